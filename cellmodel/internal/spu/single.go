package spu

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// single holds the single-precision instructions. The format looks like IEEE's, but results are truncated, denormals
// count as zero, and exponent 255 is an ordinary exponent: there is no infinity or NaN. For a conversion to or from an
// integer, b holds the scale n, for a factor of 2^n.
var single = map[isa.Op]operation{
	isa.Fa:   func(t, a, b, _ *Quad) { multiplyAdd(t, a, &singleUnity, b, plus, plus) },
	isa.Fs:   func(t, a, b, _ *Quad) { multiplyAdd(t, a, &singleUnity, b, plus, minus) },
	isa.Fm:   func(t, a, b, _ *Quad) { multiplyAdd(t, a, b, &zero, plus, plus) },
	isa.Fma:  func(t, a, b, c *Quad) { multiplyAdd(t, a, b, c, plus, plus) },
	isa.Fms:  func(t, a, b, c *Quad) { multiplyAdd(t, a, b, c, plus, minus) },
	isa.Fnms: func(t, a, b, c *Quad) { multiplyAdd(t, a, b, c, minus, plus) },

	isa.Frest: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, _ uint32) uint32 { return reciprocalEstimate(x) })
	},
	isa.Frsqest: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, _ uint32) uint32 { return rootEstimate(x) }) },
	isa.Fi:      func(t, a, b, _ *Quad) { eachWord(t, a, b, interpolate) },

	isa.Csflt: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return truncate(fromSigned(x, y)) })
	},
	isa.Cuflt: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return truncate(fromUnsigned(x, y)) })
	},
	isa.Cflts: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return saturate(widen(x)*pow2(y), math.MinInt32, math.MaxInt32) })
	},
	isa.Cfltu: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return saturate(widen(x)*pow2(y), 0, math.MaxUint32) })
	},

	isa.Fceq: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](widen(x) == widen(y)) })
	},
	isa.Fcmeq: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](magnitude(x) == magnitude(y)) })
	},
	isa.Fcgt: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](widen(x) > widen(y)) })
	},
	isa.Fcmgt: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](magnitude(x) > magnitude(y)) })
	},
}

// The format of a single.
const (
	SignMask     = 1 << 31
	ExponentMask = 0xff << FractionBits
	FractionMask = (1 << FractionBits) - 1

	FractionBits   = 23
	Bias           = 127      // of the exponent
	smallestSingle = 0x1p-126 // the smallest positive single
)

// A float64 has a wider fraction than a single, and another bias.
const (
	doubleFractionBits = 52
	doubleBias         = 1023
	extraBits          = doubleFractionBits - FractionBits // the low fraction bits that a single lacks
	extraMask          = (1 << extraBits) - 1
	rebias             = uint64(doubleBias-Bias) << doubleFractionBits // changes a single's bias to a double's
)

// singleUnity is 1.0 in every word.
var singleUnity = Splat(math.Float32bits(1))

// magnitude returns the absolute value of widen(x).
func magnitude(x uint32) float64 { return widen(x &^ SignMask) }

// widen returns the exact value that the SPU gives a single-precision word, which is +0 for any denormal or zero. The
// product of two such values is exact too.
func widen(x uint32) float64 {
	if x&ExponentMask == 0 {
		return 0
	}
	absBits := (uint64(x&^SignMask) << extraBits) + rebias
	signBit := uint64(x&SignMask) << 32
	return math.Float64frombits(signBit | absBits)
}

// truncate converts v to an SPU single. It rounds towards zero, gives +0 on underflow and saturates on overflow.
func truncate(v float64) uint32 {
	bits := math.Float64bits(v)
	rebiased := int64(bits&^doubleSign) - int64(rebias) // negative if the single's biased exponent would be
	absBits := rebiased >> extraBits
	if absBits <= FractionMask { // the exponent is zero or less
		return 0
	}
	const largest = ExponentMask | FractionMask
	signBit := uint32(bits>>32) & SignMask
	return signBit | uint32(min(absBits, largest))
}

// The signs that a product or an addend can be given.
const (
	plus  = 1
	minus = -1
)

// multiplyAdd sets t to productSign*a*b + addendSign*c, truncated once. Each sign is plus or minus.
func multiplyAdd(t, a, b, c *Quad, productSign, addendSign float64) {
	eachWord3(t, a, b, c, func(x, y, z uint32) uint32 {
		product := productSign * widen(x) * widen(y)
		return truncate(add(product, addendSign*widen(z)))
	})
}

// add returns a float64 that truncates to the same single as the exact value of x + y does.
func add(x, y float64) float64 {
	sum, lost := twoSum(x, y)
	// The host's sum truncates wrongly only if it was rounded away from zero, so that lost has the opposite sign, and
	// landed exactly on a single. The next float64 towards zero then truncates correctly.
	bits := math.Float64bits(sum)
	if fitsSingle(bits) && lost*sum < 0 {
		return math.Float64frombits(bits - 1)
	}
	return sum
}

// fitsSingle reports whether the bits of a float64 have no more precision than a single has.
func fitsSingle(bits uint64) bool { return bits&extraMask == 0 }

// twoSum returns the rounded sum of x and y, and what the rounding lost: x + y is exactly sum + lost. It is Knuth's
// TwoSum algorithm.
func twoSum(x, y float64) (sum, lost float64) {
	sum = x + y
	yPart := sum - x
	xPart := sum - yPart
	return sum, (x - xPart) + (y - yPart)
}

// fromSigned and fromUnsigned return the exact value of x / 2^scale.
func fromSigned(x, scale uint32) float64   { return float64(int32(x)) * pow2(-scale) }
func fromUnsigned(x, scale uint32) float64 { return float64(x) * pow2(-scale) }

// pow2 returns two to the power of n, which it reads as a signed number. The result must be a normal float64.
func pow2(n uint32) float64 {
	return math.Float64frombits(uint64(doubleBias+int32(n)) << doubleFractionBits)
}

// saturate limits v to a range and truncates it to an integer, which it returns in two's complement.
func saturate(v, lowest, highest float64) uint32 {
	if v < lowest {
		v = lowest
	} else if v > highest {
		v = highest
	}
	return uint32(int64(v))
}
