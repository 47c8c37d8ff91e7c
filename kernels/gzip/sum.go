package gzip

import "github.com/cellbench/cellbench/kernels/gzip/internal/codec"

// A Sum is the length and CRC-32 of some plain data. The zero value is the sum of no data.
type Sum struct {
	Bytes int
	CRC   uint32
}

// A CRC is a polynomial with a bit for each term. Shifting it to the right multiplies it by x.
const (
	constantTerm = 1 << 31 // x⁰
	highestTerm  = 1       // x³¹
)

// Then returns the sum of s's data followed by next's data. Its CRC is next's CRC plus s's CRC times x⁸ⁿ, where n is
// next.Bytes. That power is found by repeated squaring.
func (s Sum) Then(next Sum) Sum {
	crc := s.CRC
	power := uint32(constantTerm >> 8) // x⁸, and then its squares
	for n := next.Bytes; n > 0; n /= 2 {
		if n%2 == 1 {
			crc = multiply(crc, power)
		}
		power = multiply(power, power)
	}
	return Sum{Bytes: s.Bytes + next.Bytes, CRC: crc ^ next.CRC}
}

// multiply returns the product of two polynomials, modulo the CRC's polynomial.
func multiply(a, b uint32) (product uint32) {
	for a != 0 {
		if a&constantTerm != 0 {
			product ^= b
		}
		a <<= 1 // drops the constant term, and divides by x
		overflows := b&highestTerm != 0
		b >>= 1 // times x
		if overflows {
			b ^= codec.Polynomial
		}
	}
	return product
}
