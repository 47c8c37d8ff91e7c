package kit

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// This file emits short instruction sequences that several routines need.

// Advance adds bytes to each pointer register, in place. It can step an index or a counter in the same way.
func Advance(b *asm.Builder, bytes int, pointers ...asm.Reg) {
	for _, p := range pointers {
		b.To(p).Add(p, bytes)
	}
}

// Clear zeroes the given number of bytes at the address in p, and advances p past them. The address and the number must
// be multiples of [Quadword].
func Clear(b *asm.Builder, bytes int, p asm.Reg) {
	for offset := 0; offset < bytes; offset += Quadword {
		b.Stqd(b.Word(0), offset, p)
	}
	Advance(b, bytes, p)
}

// Multiply returns the low 32 bits of x times y, in each word. The SPU's multiplier is 16 bits wide, so this takes
// three multiplies and two adds.
func Multiply(b *asm.Builder, x, y asm.Reg) asm.Reg {
	highX := b.Mpyh(x, y) // x's high half times y's low half, shifted left by 16 bits
	highY := b.Mpyh(y, x)
	crossTerms := b.A(highX, highY)
	lows := b.Mpyu(x, y) // the product of the low halves
	return b.A(crossTerms, lows)
}

// ShiftRight shifts each word of x right by the given number of bits, and fills with zeros. The SPU's instruction for
// it, "rotate and mask", takes the count negated.
func ShiftRight(b *asm.Builder, x asm.Reg, bits int) asm.Reg { return b.Rotmi(x, -bits) }

// ShiftRightSigned is like ShiftRight, but fills with copies of the sign bit.
func ShiftRightSigned(b *asm.Builder, x asm.Reg, bits int) asm.Reg { return b.Rotmai(x, -bits) }

// Unscaled is the last argument of a conversion between floats and integers, such as Cflts, that keeps the value. Any
// other number also scales the value, by that power of two.
const Unscaled = 0

// Divide returns each word of x, taken as unsigned, divided by divisor and rounded down. The divisor must be a power of
// two, so that the division is one shift.
func Divide(b *asm.Builder, x asm.Reg, divisor int) asm.Reg {
	return ShiftRight(b, x, bits.TrailingZeros(uint(divisor)))
}

// Remainder returns what [Divide] leaves over in each word of x. The divisor must be a power of two up to 512, so that
// the remainder is one AND with an immediate mask.
func Remainder(b *asm.Builder, x asm.Reg, divisor int) asm.Reg { return b.Andi(x, divisor-1) }

// Unzip deinterleaves the eight words of two vectors: even gets words 0, 2, 4 and 6, and odd gets the others.
func Unzip(b *asm.Builder, first, second asm.Reg) (even, odd asm.Reg) {
	return b.Pick(first, second, 0, 2, 4, 6), b.Pick(first, second, 1, 3, 5, 7)
}

// Zip is the inverse of Unzip.
func Zip(b *asm.Builder, even, odd asm.Reg) (first, second asm.Reg) {
	return b.Pick(even, odd, 0, 4, 1, 5), b.Pick(even, odd, 2, 6, 3, 7)
}
