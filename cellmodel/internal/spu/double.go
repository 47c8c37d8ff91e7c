package spu

import (
	"cmp"
	"math"
	"math/big"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// doubleLanes is the number of doubles in a register.
const doubleLanes = 2

// double holds the double-precision instructions. They follow IEEE 754, except that denormal inputs read as zero and
// every NaN result is the default NaN. Operand c is always the status register, which holds the rounding modes.
// A register has two lanes, each a double with a mode of its own. Lane 0 is the less significant.
var double = map[isa.Op]operation{
	isa.Dfa:   func(t, a, b, c *Quad) { fused(t, a, &doubleUnity, b, c, plus, plus) },
	isa.Dfs:   func(t, a, b, c *Quad) { fused(t, a, &doubleUnity, b, c, minus, plus) },
	isa.Dfma:  func(t, a, b, c *Quad) { fused(t, a, b, t, c, plus, plus) },
	isa.Dfms:  func(t, a, b, c *Quad) { fused(t, a, b, t, c, minus, plus) },
	isa.Dfnms: func(t, a, b, c *Quad) { fused(t, a, b, t, c, minus, minus) },
	isa.Dfnma: func(t, a, b, c *Quad) { fused(t, a, b, t, c, plus, minus) },
	isa.Dfm: func(t, a, b, c *Quad) {
		var signedZero Quad
		signedZero.setWide(neutralAddend(a.hi(), b.hi()), neutralAddend(a.lo(), b.lo()))
		fused(t, a, b, &signedZero, c, plus, plus)
	},

	// These convert between each double and the single in its upper word.
	isa.Fesd: func(t, a, _, _ *Quad) { t.setWide(extend(a[upperOfLane1]), extend(a[upperOfLane0])) },
	isa.Frds: func(t, a, _, c *Quad) {
		*t = Quad{
			upperOfLane0: narrow(a.float(0), c.rounding(0)),
			upperOfLane1: narrow(a.float(1), c.rounding(1)),
		}
	},

	isa.Dfceq: func(t, a, b, _ *Quad) { compare(t, a, b, func(x, y float64) bool { return x == y }) },
	isa.Dfcgt: func(t, a, b, _ *Quad) { compare(t, a, b, func(x, y float64) bool { return x > y }) },
	isa.Dfcmeq: func(t, a, b, _ *Quad) {
		compare(t, a, b, func(x, y float64) bool { return math.Abs(x) == math.Abs(y) })
	},
	isa.Dfcmgt: func(t, a, b, _ *Quad) {
		compare(t, a, b, func(x, y float64) bool { return math.Abs(x) > math.Abs(y) })
	},

	// This is "test special value". Operand b is a mask of the classes to test for.
	isa.Dftsv: func(t, a, b, _ *Quad) {
		for i, x := range a.doublewords() {
			selected := specialClass(x) & b[Preferred]
			t.doublewords()[i] = ones[uint64](selected != 0)
		}
	},
}

// The masks of a double's fields, and the limit of its normal range.
const (
	doubleSign     = 1 << 63
	doubleExponent = 0x7ff << doubleFractionBits
	smallestDouble = 0x1p-1022 // the smallest normal double
)

// The top bit of the fraction is set in a quiet NaN, and clear in a signalling NaN.
const (
	doubleQuietBit = 1 << (doubleFractionBits - 1)
	singleQuietBit = 1 << (FractionBits - 1)
)

// A default NaN is positive and quiet: of its fraction, only the top bit is set.
const (
	defaultNaN       = doubleExponent | doubleQuietBit
	defaultSingleNaN = ExponentMask | singleQuietBit
)

// The indices in a Quad of the upper words of its two doubles.
const (
	upperOfLane0 = 1
	upperOfLane1 = 3
)

// upperOfOne is the upper word of the double 1.0, whose lower word is zero.
const upperOfOne = (doubleBias << doubleFractionBits) >> 32

// doubleUnity is 1.0 in both doublewords.
var doubleUnity = Quad{upperOfLane0: upperOfOne, upperOfLane1: upperOfOne}

// float returns one doubleword as the SPU reads an operand: a denormal becomes a zero of the same sign.
func (q *Quad) float(lane int) float64 {
	bits := q.doublewords()[lane]
	if bits&doubleExponent == 0 {
		bits &= doubleSign
	}
	return math.Float64frombits(bits)
}

// A rounding is a double-precision rounding mode, numbered as in the status register.
type rounding uint32

const (
	nearest rounding = iota
	towardsZero
	upwards
	downwards
)

// rounding reads a lane's mode from the status register.
func (q *Quad) rounding(lane int) rounding {
	modes := q[Preferred] >> roundingShift
	const modeMask = (1 << roundingBits) - 1
	return rounding(modes>>(roundingBits*lane)) & modeMask
}

// RoundsToNearest reports whether both lanes of double precision are in the default rounding mode.
func (c *Core) RoundsToNearest() bool { return c.status.roundsToNearest() }

// roundsToNearest reports whether q, a status register, has both lanes in the default rounding mode.
func (q *Quad) roundsToNearest() bool { return q[Preferred]&roundingModes == 0 }

// The lanes' modes are side by side in the status register's preferred slot.
const (
	roundingBits  = 2 // the width of one lane's mode
	roundingShift = 8
	roundingModes = 0xf << roundingShift // the mask of both lanes' modes
)

// toward returns the second argument for math.Nextafter that corrects v, a result rounded to nearest, to this mode.
// excess is the sign of v minus the exact value. The result is an infinity, or v itself if v needs no correction.
func (mode rounding) toward(v float64, excess int) float64 {
	roundsDown := mode == downwards || (mode == towardsZero && v > 0)
	roundsUp := mode == upwards || (mode == towardsZero && v < 0)
	switch {
	case roundsDown && excess > 0:
		return math.Inf(-1)
	case roundsUp && excess < 0:
		return math.Inf(1)
	}
	return v
}

// fused sets t to resultSign * (a*b + addendSign*addend). It rounds once, before it applies resultSign. Each sign is
// plus or minus.
func fused(t, a, b, addend, status *Quad, addendSign, resultSign float64) {
	for lane := range doubleLanes {
		x, y := a.float(lane), b.float(lane)
		z := addendSign * addend.float(lane)
		v := math.FMA(x, y, z)
		if math.IsNaN(v) {
			t.doublewords()[lane] = defaultNaN
			continue
		}
		mode := status.rounding(lane)
		if mode != nearest {
			v = reround(v, x, y, z, mode)
		}
		t.doublewords()[lane] = math.Float64bits(resultSign * v)
	}
}

// neutralAddend returns the double whose addition leaves x*y unchanged in every rounding mode: a zero with the sign of
// that product. All three are given as bits.
func neutralAddend(x, y uint64) uint64 { return (x ^ y) & doubleSign }

// reround returns x*y + z rounded in the given mode. v must be that value rounded to nearest.
func reround(v, x, y, z float64, mode rounding) float64 {
	excess := excessOf(v, x, y, z)
	isExactZero := v == 0 && excess == 0
	if isExactZero && mode == downwards {
		// In this mode alone, terms that cancel give -0. Negating the terms and the sum has that effect.
		return -math.FMA(-x, y, -z)
	}
	return math.Nextafter(v, mode.toward(v, excess))
}

// excessOf returns the sign of v - (x*y + z), where v is the nearest double to that sum. None may be a NaN.
func excessOf(v, x, y, z float64) int {
	if !isModerate(x) || !isModerate(y) || !isModerate(z) {
		return big.NewFloat(v).Cmp(exactFMA(x, y, z))
	}
	// This is Boldo and Muller's exact error of a fused multiply-add. Each step splits a result into its rounded value
	// and its error, so that x*y + z is exactly sum + sumError + tailError.
	product := float64(x * y) // the conversion keeps Go from fusing the product with a later addition
	productError := math.FMA(x, y, -product)
	tail, tailError := twoSum(z, productError)
	sum, sumError := twoSum(product, tail)
	shortfall := (sum - v) + sumError + tailError
	return cmp.Compare(0, shortfall)
}

// isModerate reports whether v is zero, or is of a size for which products and their rounding errors cannot overflow or
// underflow.
func isModerate(v float64) bool {
	// Every bit of a product of two such numbers lies between 2⁻⁹⁰⁴ and 2⁸⁰⁰, well within a double's normal range.
	const smallest, largest = 0x1p-400, 0x1p400
	return v == 0 || (smallest < math.Abs(v) && math.Abs(v) < largest)
}

// exactFMA returns x*y + z without rounding. The result must not be a NaN.
func exactFMA(x, y, z float64) *big.Float {
	// A finite double is less than 2¹⁰²⁴, and a multiple of 2⁻¹⁰⁷⁴. A product spans twice as many bits, and the
	// addition may carry into one more.
	const enoughBits = 2*(1024+1074) + 1
	exact := new(big.Float).SetPrec(enoughBits).Mul(big.NewFloat(x), big.NewFloat(y))
	return exact.Add(exact, big.NewFloat(z))
}

// extend converts a single to a double, for fesd. Unlike the single-precision instructions, it recognises IEEE
// infinities and NaNs.
func extend(x uint32) uint64 {
	if x&ExponentMask == 0 { // a denormal reads as zero
		x &= SignMask
	}
	if isNaNSingle(x) {
		return defaultNaN
	}
	return math.Float64bits(float64(math.Float32frombits(x)))
}

// narrow rounds v to an IEEE single, for frds.
func narrow(v float64, mode rounding) uint32 {
	if math.IsNaN(v) {
		return defaultSingleNaN
	}
	closest := float32(v)
	excess := cmp.Compare(float64(closest), v)
	direction := float32(mode.toward(float64(closest), excess))
	return math.Float32bits(math.Nextafter32(closest, direction))
}

// compare fills each doubleword of t with ones where a relation holds between those of a and b.
func compare(t, a, b *Quad, holds func(x, y float64) bool) {
	for lane := range doubleLanes {
		t.doublewords()[lane] = ones[uint64](holds(a.float(lane), b.float(lane)))
	}
}

// specialClass returns the bit of dftsv's mask that selects the class of a double, or 0 for a normal number.
func specialClass(bits uint64) uint32 {
	// These are the bits for positive numbers. A negative number has the next bit down, unless it is a NaN.
	const (
		nan      = 0x40
		infinity = 0x20
		zero     = 0x08
		denormal = 0x02
	)
	signBit := bits >> 63
	magnitude := bits &^ doubleSign
	switch {
	case magnitude > doubleExponent:
		return nan
	case magnitude == doubleExponent:
		return infinity >> signBit
	case magnitude == 0:
		return zero >> signBit
	case magnitude&doubleExponent == 0:
		return denormal >> signBit
	}
	return 0
}
