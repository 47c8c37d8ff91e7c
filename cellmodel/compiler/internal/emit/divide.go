package emit

import (
	"math"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// divide expands a quotient or a remainder into code with no branch, since the SPU has no instruction to divide. For
// signed operands, it divides the magnitudes and then restores the sign.
func (x *expander) divide(v *ir.Value) *ir.Value {
	a, b := v.Args[0], v.Args[1]
	largest := uint64(math.MaxUint32) // an upper bound on the magnitude of the dividend
	aNegative := x.Bool(false)
	bNegative := x.Bool(false)
	signed := v.Op == ir.Div || v.Op == ir.Rem
	if signed {
		largest = uint64(max(a.Range.Max, -a.Range.Min))
		aNegative = x.WithConst(ir.Less, a, 0)
		bNegative = x.WithConst(ir.Less, b, 0)
	} else if a.Range.NonNegative() {
		largest = uint64(a.Range.Max)
	}
	shift, isPowerOfTwo := b.Log2()
	if isPowerOfTwo && v.Op == ir.Div && b.Int > 0 {
		// An arithmetic shift rounds down. Adding b-1 to a negative dividend makes it round towards zero.
		towardsZero := x.WithConst(ir.And, aNegative, b.Int-1)
		biased := x.Op(ir.Add, a, towardsZero)
		return x.WithConst(ir.Sar, biased, shift)
	}
	a = x.negateIf(aNegative, a)
	b = x.negateIf(bNegative, b)

	var quotient, remainder *ir.Value
	if b.Op == ir.Const && b.Int != 0 {
		quotient = x.divideByConstant(a, b, largest)
		remainder = x.Op(ir.Sub, a, x.multiply(quotient, b))
	} else {
		quotient, remainder = x.divideByReciprocal(a, b)
	}
	if v.Op == ir.Rem || v.Op == ir.RemU {
		return x.negateIf(aNegative, remainder)
	}
	signsDiffer := x.Op(ir.Xor, aNegative, bNegative)
	return x.negateIf(signsDiffer, quotient)
}

func (x *expander) negateIf(condition, v *ir.Value) *ir.Value {
	return x.Select(condition, x.Negate(v), v)
}

// divideByConstant returns the unsigned quotient a/b, given that a <= largest. It uses Granlund and Montgomery's
// division by invariant integers:
//
//	a/d = (a * m) >> shift, where m = ceil(2^shift / d)
//
// The formula is exact if (m*d - 2^shift) * largest < 2^shift. The smallest shift that works gives the cheapest
// product. The divisor b must be a Const other than zero, and d is its value.
func (x *expander) divideByConstant(a, b *ir.Value, largest uint64) *ir.Value {
	exponent, isPowerOfTwo := b.Log2()
	if isPowerOfTwo {
		return x.WithConst(ir.Shr, a, exponent)
	}
	divisor := uint32(b.Int)
	d := uint64(divisor)
	for shift := range int32(2 * ir.WordBits) {
		scale := uint64(1) << shift
		m := (scale + d - 1) / d
		excess := m*d - scale
		isExact := excess*largest < scale
		if m > math.MaxUint32 || !isExact {
			continue
		}
		switch {
		case m*largest <= math.MaxUint32: // the product fits a word
			product := x.multiply(a, x.Const(int32(m)))
			return x.WithConst(ir.Shr, product, shift)
		case shift >= ir.WordBits: // the shift drops all of the product's lower word
			upper := x.multiplyHigh(a, x.Const(int32(m)))
			return x.WithConst(ir.Shr, upper, shift-ir.WordBits)
		}
	}
	// No shift suited, so m takes 33 bits, and is split as 2^32+low. The upper part of a*m is then
	// a+multiplyHigh(a, low), and the quotient is that sum shifted right by width.
	width := bits.Len32(divisor - 1) // the base-2 logarithm of the divisor, rounded up
	gap := (1 << width) - d          // the distance from the divisor to the next power of two
	low := (gap<<ir.WordBits)/d + 1  // m's low 32 bits, rounded up
	product := x.multiplyHigh(a, x.Const(int32(low)))
	halfDifference := x.WithConst(ir.Shr, x.Op(ir.Sub, a, product), 1)
	half := x.Op(ir.Add, halfDifference, product) // (a + product) / 2, with no overflow
	return x.WithConst(ir.Shr, half, int32(width-1))
}

// divideByReciprocal divides unsigned words by way of floating point. It multiplies a by a single-precision reciprocal
// of b, which is good to 19 bits and deliberately a little too small, so the partial quotient is never too large. It
// then divides the remainder in the same way. The sum of the two partial quotients is exact or one too small, and a
// final comparison corrects it.
//
// The instruction cuflt converts an unsigned word to a float, and cfltu converts back. The pair frest and fi estimates
// a reciprocal. The instruction fm computes x*y, fma x*y + z, and fnms z - x*y.
func (x *expander) divideByReciprocal(a, b *ir.Value) (quotient, remainder *ir.Value) {
	// margin is subtracted from the reciprocal, in units in the last place. It exceeds all the rounding errors
	// together.
	const margin = 8
	const unscaled = 0 // the power of two by which cuflt and cfltu scale their numbers
	divisor := x.Inst(isa.Cuflt, unscaled, b)
	one := x.Const(int32(math.Float32bits(1)))
	coarse := x.Inst(isa.Frest, ir.NoImmediate, divisor)
	estimate := x.Inst(isa.Fi, ir.NoImmediate, divisor, coarse)
	shortfall := x.Inst(isa.Fnms, ir.NoImmediate, divisor, estimate, one)
	refined := x.Inst(isa.Fma, ir.NoImmediate, shortfall, estimate, estimate) // by a step of Newton's method
	reciprocal := x.WithConst(ir.Add, refined, -margin)                       // an integer addition, on its bits

	quotient = x.Const(0)
	remainder = a
	for range 2 {
		dividend := x.Inst(isa.Cuflt, unscaled, remainder)
		ratio := x.Inst(isa.Fm, ir.NoImmediate, dividend, reciprocal)
		part := x.Inst(isa.Cfltu, unscaled, ratio)
		quotient = x.Op(ir.Add, quotient, part)
		remainder = x.Op(ir.Sub, remainder, x.multiply(part, b))
	}
	isExact := x.Op(ir.LessU, remainder, b)
	quotient = x.Select(isExact, quotient, x.WithConst(ir.Add, quotient, 1))
	remainder = x.Select(isExact, remainder, x.Op(ir.Sub, remainder, b))
	return quotient, remainder
}
