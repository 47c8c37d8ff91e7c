package spu

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// single holds the single-precision instructions. The format looks like
// IEEE's, but results are truncated, denormals count as zero, and exponent 255
// is an ordinary one: there is no infinity or NaN. A conversion finds its
// scale in b.
var single = map[isa.Op]operation{
	isa.Fa: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return add(widen(x), widen(y)) }) },
	isa.Fs: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return add(widen(x), -widen(y)) })
	},
	isa.Fm: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return truncate(widen(x) * widen(y)) })
	},
	isa.Fma: func(t, a, b, c *Quad) {
		eachWord3(t, a, b, c, func(x, y, z uint32) uint32 { return add(widen(x)*widen(y), widen(z)) })
	},
	isa.Fms: func(t, a, b, c *Quad) {
		eachWord3(t, a, b, c, func(x, y, z uint32) uint32 { return add(widen(x)*widen(y), -widen(z)) })
	},
	isa.Fnms: func(t, a, b, c *Quad) {
		eachWord3(t, a, b, c, func(x, y, z uint32) uint32 { return add(-widen(x)*widen(y), widen(z)) })
	},

	isa.Frest:   func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, _ uint32) uint32 { return reciprocalEstimate(x) }) },
	isa.Frsqest: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, _ uint32) uint32 { return rootEstimate(x) }) },
	isa.Fi:      func(t, a, b, _ *Quad) { eachWord(t, a, b, interpolate) },

	isa.Csflt: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return truncate(float64(int32(x)) * pow2(-y)) })
	},
	isa.Cuflt: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return truncate(float64(x) * pow2(-y)) })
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
		eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](widen(x&^sign) == widen(y&^sign)) })
	},
	isa.Fcgt: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](widen(x) > widen(y)) })
	},
	isa.Fcmgt: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](widen(x&^sign) > widen(y&^sign)) })
	},
}

// The fields of a single.
const (
	sign     = 1 << 31
	exponent = 0xff << 23
	fraction = 1<<23 - 1

	extraBits = 52 - 23                // of fraction, in a float64
	rebias    = uint64(1023-127) << 52 // between the two exponents
)

// widen returns the exact value of a single-precision word. The product of two
// such values is exact too.
func widen(x uint32) float64 {
	if x&exponent == 0 {
		return 0
	}
	magnitude := uint64(x&^sign)<<extraBits + rebias
	return math.Float64frombits(uint64(x&sign)<<32 | magnitude)
}

// truncate rounds towards zero, gives +0 on underflow and saturates on overflow.
func truncate(v float64) uint32 {
	bits := math.Float64bits(v)
	magnitude := int64(bits&^(1<<63)-rebias) >> extraBits
	if magnitude <= fraction {
		return 0
	}
	return uint32(bits>>32)&sign | uint32(min(magnitude, sign-1))
}

// add truncates the exact sum. The host's sum may have been rounded away from
// zero; its error, by Knuth's two-sum, shows when.
func add(x, y float64) uint32 {
	sum := x + y
	if bits := math.Float64bits(sum); bits&(1<<extraBits-1) == 0 {
		// The sum is exactly a single, so only here can the rounding have crossed one.
		yPart := sum - x
		xPart := sum - yPart
		lost := (x - xPart) + (y - yPart)
		if lost*sum < 0 {
			sum = math.Float64frombits(bits - 1)
		}
	}
	return truncate(sum)
}

// pow2 is two to the power of n, which is signed.
func pow2(n uint32) float64 { return math.Float64frombits(uint64(1023+int32(n)) << 52) }

// saturate truncates v to an integer within a range.
func saturate(v, lowest, highest float64) uint32 { return uint32(int64(max(lowest, min(v, highest)))) }
