package gzip

import "github.com/cellbench/cellbench/kernels/gzip/internal/codec"

// A Sum is the length and CRC-32 of some plain data. The zero value is the sum of no data.
type Sum struct {
	Bytes int
	CRC   uint32
}

// Then returns the sum of s's data followed by next's data. Each byte of next's data multiplies s's CRC by x⁸, and the
// power for all the bytes is found by repeated squaring.
func (s Sum) Then(next Sum) Sum {
	crc := s.CRC
	const one = 1 << 31       // the polynomial 1; each shift to the right multiplies it by x
	power := uint32(one >> 8) // x⁸, and then its squares
	for n := next.Bytes; n > 0; n /= 2 {
		if n%2 == 1 {
			crc = multiply(crc, power)
		}
		power = multiply(power, power)
	}
	return Sum{Bytes: s.Bytes + next.Bytes, CRC: crc ^ next.CRC}
}

// multiply returns the product of two polynomials, modulo the CRC's polynomial. The highest bit of each word is the
// constant term.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		ifTerm := -(a >> 31) // all ones if a has this term
		product ^= b & ifTerm
		ifOverflow := -(b & 1)                         // all ones if b has the term x³¹
		b = (b >> 1) ^ (codec.Polynomial & ifOverflow) // times x
	}
	return product
}
