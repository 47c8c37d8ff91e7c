package runtime

import (
	"machine"
	"math"
)

// The fields of a float32, which is also called a single. The SPU's singles have no infinities and no NaN: the highest
// exponent is an ordinary one.
const (
	singleSignBit      = 1 << wordTop
	singleFractionBits = 23
	singleFractionMask = (1 << singleFractionBits) - 1
	singleBias         = 127
	singleMaxExponent  = 0xff                             // biased
	singleOne          = singleBias << singleFractionBits // the bits of 1.0
	singleLargest      = singleSignBit - 1                // the bits of the largest number
)

// selectBits returns the bits of b where mask has ones, and those of a elsewhere.
func selectBits(a, b, mask uint32) uint32 { return machine.Word("selb", a, b, mask) }

// singleSignificand returns the significand, from 1 to 2, of the normal single with the given bits.
func singleSignificand(bits uint32) float32 {
	return math.Float32frombits(selectBits(singleOne, bits, singleFractionMask))
}

// reciprocal returns the chip's estimate of 1/x, to 12 bits: frest looks it up in a table, and fi interpolates.
func reciprocal(x float32) float32 {
	const unused = 0 // an operand that the instruction does not have
	bits := math.Float32bits(x)
	entry := machine.Word("frest", bits, unused, unused)
	estimate := machine.Word("fi", bits, entry, unused)
	return math.Float32frombits(estimate)
}

// DivideFloat32 returns x/y. Like the SPU's other float32 operations it rounds towards zero, treats denormals as zero,
// and gives the largest number on overflow. That is also the result of a division by zero, except that 0/0 is 0.
//
// It divides the significands and subtracts the exponents, so that no intermediate result can overflow or underflow.
// It is always inlined, and its conditions become selects, so its time does not depend on its operands.
//
//go:inline
func DivideFloat32(x, y float32) float32 {
	xBits, yBits := math.Float32bits(x), math.Float32bits(y)
	quotient := divideSignificands(singleSignificand(xBits), singleSignificand(yBits))
	// The upper bits of difference are the result's unbiased exponent: the subtraction borrows from them exactly
	// when the significands' quotient is below 1.
	difference := int32(xBits&^singleSignBit) - int32(yBits&^singleSignBit)
	const (
		tooLarge = (singleMaxExponent + 1 - singleBias) << singleFractionBits // the least difference that overflows
		smallest = (1 - singleBias) << singleFractionBits                     // the least that does not underflow
	)
	// Adding singleOne biases the exponent. The fraction is that of quotient.
	bits := selectBits(uint32(difference)+singleOne, math.Float32bits(quotient), singleFractionMask)
	if difference >= tooLarge || y == 0 {
		bits = singleLargest
	}
	bits = selectBits(bits, xBits^yBits, singleSignBit)
	if difference < smallest || x == 0 {
		bits = 0
	}
	return math.Float32frombits(bits)
}

// divideSignificands returns x/y, rounded towards zero, for x and y from 1 to 2. After one step of Newton's method the
// quotient is either correct or one unit in the last place too small, so the next float32 is tried too. Both
// steps rely on the compiler fusing each product with its sum: x - y*q and y*next - x are rounded only once, so excess
// has the sign of the exact difference.
//
//go:inline
func divideSignificands(x, y float32) float32 {
	r := reciprocal(y)
	q := x * r
	q += (x - y*q) * r
	next := math.Float32frombits(math.Float32bits(q) + 1)
	excess := y*next - x
	if excess > 0 {
		return q
	}
	return next
}
