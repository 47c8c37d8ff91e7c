// Package bits is math/bits for the SPU, where uint has 32 bits. Each function does what the standard library's does.
//
// It uses these instructions: clz counts leading zeros, cntb counts the ones in each byte, sumb adds up a word's bytes,
// rot and roth rotate words and halfwords, shufb picks bytes, selb picks bits, and cgx gives the carry of a sum.
package bits

import "machine"

const UintSize = 32

func LeadingZeros(x uint) int     { return LeadingZeros32(uint32(x)) }
func LeadingZeros8(x uint8) int   { return LeadingZeros32(uint32(x)) - (32 - 8) }
func LeadingZeros16(x uint16) int { return LeadingZeros32(uint32(x)) - (32 - 16) }
func LeadingZeros32(x uint32) int { return int(machine.Word("clz", x, 0, 0)) }
func LeadingZeros64(x uint64) int {
	if high := uint32(x >> 32); high != 0 {
		return LeadingZeros32(high)
	}
	return 32 + LeadingZeros32(uint32(x))
}

func Len(x uint) int     { return Len32(uint32(x)) }
func Len8(x uint8) int   { return Len32(uint32(x)) }
func Len16(x uint16) int { return Len32(uint32(x)) }
func Len32(x uint32) int { return 32 - LeadingZeros32(x) }
func Len64(x uint64) int { return 64 - LeadingZeros64(x) }

// For 8 and 16 bits, a one just above x stops the count when x is zero.

func TrailingZeros(x uint) int     { return TrailingZeros32(uint32(x)) }
func TrailingZeros8(x uint8) int   { return TrailingZeros32(uint32(x) | (1 << 8)) }
func TrailingZeros16(x uint16) int { return TrailingZeros32(uint32(x) | (1 << 16)) }
func TrailingZeros32(x uint32) int { return Len32((x - 1) &^ x) } // a one for each trailing zero
func TrailingZeros64(x uint64) int {
	if low := uint32(x); low != 0 {
		return TrailingZeros32(low)
	}
	return 32 + TrailingZeros32(uint32(x>>32))
}

func OnesCount(x uint) int     { return OnesCount32(uint32(x)) }
func OnesCount8(x uint8) int   { return int(machine.Word("cntb", uint32(x), 0, 0)) }
func OnesCount16(x uint16) int { return OnesCount32(uint32(x)) }
func OnesCount64(x uint64) int { return OnesCount32(uint32(x)) + OnesCount32(uint32(x>>32)) }
func OnesCount32(x uint32) int {
	perByte := machine.Word("cntb", x, 0, 0)
	const countMask = 63 // removes the second copy of the sum, which sumb leaves in the upper halfword
	return int(machine.Word("sumb", perByte, perByte, 0) & countMask)
}

// A count is taken modulo the width of x, so a negative count rotates right.

func RotateLeft(x uint, k int) uint    { return uint(RotateLeft32(uint32(x), k)) }
func RotateLeft8(x uint8, k int) uint8 { return (x << (k & 7)) | (x >> (8 - (k & 7))) }
func RotateLeft16(x uint16, k int) uint16 {
	return uint16(machine.Word("roth", uint32(x), uint32(k), 0))
}
func RotateLeft32(x uint32, k int) uint32 { return machine.Word("rot", x, uint32(k), 0) }
func RotateLeft64(x uint64, k int) uint64 { return (x << (k & 63)) | (x >> (-k & 63)) }

func ReverseBytes(x uint) uint       { return uint(ReverseBytes32(uint32(x))) }
func ReverseBytes16(x uint16) uint16 { return RotateLeft16(x, 8) }
func ReverseBytes32(x uint32) uint32 {
	const backwards = 0x03020100 // a shuffle pattern that picks bytes 3, 2, 1 and 0
	return machine.Word("shufb", x, x, backwards)
}
func ReverseBytes64(x uint64) uint64 {
	return (uint64(ReverseBytes32(uint32(x))) << 32) | uint64(ReverseBytes32(uint32(x>>32)))
}

func Reverse(x uint) uint       { return uint(Reverse32(uint32(x))) }
func Reverse8(x uint8) uint8    { return uint8(reverseInBytes(uint32(x))) }
func Reverse16(x uint16) uint16 { return ReverseBytes16(uint16(reverseInBytes(uint32(x)))) }
func Reverse32(x uint32) uint32 { return ReverseBytes32(reverseInBytes(x)) }
func Reverse64(x uint64) uint64 {
	return (uint64(Reverse32(uint32(x))) << 32) | uint64(Reverse32(uint32(x>>32)))
}

// reverseInBytes reverses the bits within each byte of x. It swaps neighbouring bits, then pairs of bits, then nibbles.
// selb takes each bit from its second operand where the mask has a one, and otherwise from its first.
func reverseInBytes(x uint32) uint32 {
	x = machine.Word("selb", x<<1, x>>1, 0x55555555)
	x = machine.Word("selb", x<<2, x>>2, 0x33333333)
	return machine.Word("selb", x<<4, x>>4, 0x0f0f0f0f)
}

func Add(x, y, carry uint) (sum, carryOut uint) {
	s, c := Add32(uint32(x), uint32(y), uint32(carry))
	return uint(s), uint(c)
}

// Add32 passes the carry in as the first operand of cgx, which reads the register that it writes.
func Add32(x, y, carry uint32) (sum, carryOut uint32) {
	return x + y + carry, machine.Word("cgx", carry, x, y)
}

func Add64(x, y, carry uint64) (sum, carryOut uint64) {
	low, c := Add32(uint32(x), uint32(y), uint32(carry))
	high, c := Add32(uint32(x>>32), uint32(y>>32), c)
	return (uint64(high) << 32) | uint64(low), uint64(c)
}

func Sub(x, y, borrow uint) (diff, borrowOut uint) {
	d, b := Sub32(uint32(x), uint32(y), uint32(borrow))
	return uint(d), uint(b)
}

// Sub32 uses the identity x - y - borrow = x + ^y + (1-borrow), in which a carry out means no borrow.
func Sub32(x, y, borrow uint32) (diff, borrowOut uint32) {
	diff, carry := Add32(x, ^y, borrow^1)
	return diff, carry ^ 1
}

func Sub64(x, y, borrow uint64) (diff, borrowOut uint64) {
	diff, carry := Add64(x, ^y, borrow^1)
	return diff, carry ^ 1
}

func Mul(x, y uint) (hi, lo uint) {
	h, l := Mul32(uint32(x), uint32(y))
	return uint(h), uint(l)
}

func Mul32(x, y uint32) (hi, lo uint32) {
	product := uint64(x) * uint64(y)
	return uint32(product >> 32), uint32(product)
}

// Mul64 is long multiplication with 32-bit digits. Neither partial sum can overflow.
func Mul64(x, y uint64) (hi, lo uint64) {
	xHigh, xLow := x>>32, uint64(uint32(x))
	yHigh, yLow := y>>32, uint64(uint32(y))
	first := xHigh*yLow + ((xLow * yLow) >> 32)
	second := xLow*yHigh + uint64(uint32(first))
	return xHigh*yHigh + (first >> 32) + (second >> 32), x * y
}

func Div(hi, lo, y uint) (quo, rem uint) {
	q, r := Div32(uint32(hi), uint32(lo), uint32(y))
	return uint(q), uint(r)
}

func Div32(hi, lo, y uint32) (quo, rem uint32) {
	n := (uint64(hi) << 32) | uint64(lo)
	q := n / uint64(y) // comes before the test, so that a y of zero faults as a division by zero
	if y <= hi {
		panic("integer overflow")
	}
	return uint32(q), lo - uint32(q)*y
}

// Div64 is long division, one bit at a time. The bits of the quotient enter lo as the dividend leaves it.
func Div64(hi, lo, y uint64) (quo, rem uint64) {
	if y <= hi {
		panic("integer overflow, or division by zero")
	}
	for range 64 {
		overflows := (hi >> 63) != 0
		hi = (hi << 1) | (lo >> 63)
		lo <<= 1
		if overflows || hi >= y {
			hi -= y
			lo |= 1
		}
	}
	return lo, hi
}

func Rem(hi, lo, y uint) uint { return uint(Rem32(uint32(hi), uint32(lo), uint32(y))) }

func Rem32(hi, lo, y uint32) uint32 {
	n := (uint64(hi) << 32) | uint64(lo)
	return uint32(n % uint64(y))
}

func Rem64(hi, lo, y uint64) uint64 {
	_, rem := Div64(hi%y, lo, y) // reducing hi keeps the remainder, and stops the quotient from overflowing
	return rem
}
