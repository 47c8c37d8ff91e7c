// Package singles is the host's vector code for Monte Carlo work in single
// precision. Its generator makes it from the SPU's own functions, in package
// spumath. Call its functions only if [Available] reports true.
package singles

import "github.com/cellbench/cellbench/internal/simd"

//go:generate go run ./internal/gen

// Length is that of a block: the Mersenne Twister's state.
const Length = 624

// A Block holds one number for each of a batch of paths.
type Block = [Length]float32

// NewBlock returns a block that starts on a cache line, as one on the stack may not.
// Vectors that straddle two lines take twice as long to load and store.
//
//go:noinline
func NewBlock() *Block { return new(Block) }

// Available reports whether this processor can run the package.
func Available() bool { return simd.Best >= simd.AVX2 }

// wide selects AVX-512. The routines are called by name, which keeps their blocks on the stack.
var wide = simd.Best == simd.AVX512

// Cartesian turns consecutive pairs of uniform words into pairs of normal variates.
func Cartesian(z *Block, words *[Length]uint32) {
	if wide {
		cartesianAVX512(&z[0], &words[0])
	} else {
		cartesianAVX2(&z[0], &words[0])
	}
}

// Polar does the same, for pairs that lie in the unit disc.
func Polar(z *Block, words *[Length]uint32) {
	if wide {
		polarAVX512(&z[0], &words[0])
	} else {
		polarAVX2(&z[0], &words[0])
	}
}

// LowDistortion does the same by the concentric map.
func LowDistortion(z *Block, words *[Length]uint32) {
	if wide {
		lowDistortionAVX512(&z[0], &words[0])
	} else {
		lowDistortionAVX2(&z[0], &words[0])
	}
}

// An Option pays max(Asset·2^(Width·z) + Cash, 0).
type Option struct {
	Width, Asset, Cash float32
	Centre             float32 // a typical payoff; sums taken from it lose fewer digits
}

// Payoffs returns the sum of the payoffs' distances from Centre, and that of their squares.
func (o Option) Payoffs(z *Block) (sum, squares float64) {
	const widest = 16            // lanes in a vector
	var lanes [2][widest]float32 // the partial sums, and those of the squares
	if wide {
		payoffsAVX512(&lanes[0][0], &z[0], o.Width, o.Asset, o.Cash, o.Centre)
	} else {
		payoffsAVX2(&lanes[0][0], &z[0], o.Width, o.Asset, o.Cash, o.Centre)
	}
	for i := range lanes[0] {
		sum += float64(lanes[0][i])
		squares += float64(lanes[1][i])
	}
	return sum, squares
}

// Defaults adds one to each count for which own + loading·market < barrier.
func Defaults(counts *[Length]int32, market, own *Block, loading, barrier float32) {
	if wide {
		defaultsAVX512(&counts[0], &market[0], &own[0], loading, barrier)
	} else {
		defaultsAVX2(&counts[0], &market[0], &own[0], loading, barrier)
	}
}
