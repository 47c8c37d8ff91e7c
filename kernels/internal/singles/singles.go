// Package singles has vectorised Monte Carlo loops in single precision, for the kernels' native code on the host.
// Its assembly is generated from the functions of package spumath, so it uses the same formulas as the SPU code.
//
// There is no portable version: call the functions only if [Available] reports true.
package singles

import "github.com/cellbench/cellbench/internal/simd"

//go:generate go run ./internal/gen

// Length is the number of elements in a block. It equals the number of words in the Mersenne Twister's state.
const Length = 624

// A Block holds one number for each path (sample) in a batch.
type Block = [Length]float32

// NewBlock returns a block on the heap, where it starts on a cache line, because Go's allocator rounds its size up to
// a multiple of 64 bytes. A block on the stack may not, and vectors that straddle two lines take twice as long to load
// and store. Inlining could move the block to the stack.
//
//go:noinline
func NewBlock() *Block { return new(Block) }

// Available reports whether this processor can run the package.
func Available() bool { return simd.Best >= simd.AVX2 }

// wide is true if the AVX-512 routines are used. The functions below branch on it, because a call through a
// function value would make their arguments escape to the heap.
var wide = simd.Best == simd.AVX512

// Cartesian turns consecutive pairs of uniform words into pairs of normal variates in z, by the Box-Muller
// transform.
func Cartesian(z *Block, words *[Length]uint32) {
	if wide {
		cartesianAVX512(&z[0], &words[0])
	} else {
		cartesianAVX2(&z[0], &words[0])
	}
}

// Polar is like Cartesian, but uses the polar method. Every pair of words must be a point inside the unit disc.
func Polar(z *Block, words *[Length]uint32) {
	if wide {
		polarAVX512(&z[0], &words[0])
	} else {
		polarAVX2(&z[0], &words[0])
	}
}

// LowDistortion is like Cartesian, but uses Shirley and Chiu's concentric map from the square to the disc.
func LowDistortion(z *Block, words *[Length]uint32) {
	if wide {
		lowDistortionAVX512(&z[0], &words[0])
	} else {
		lowDistortionAVX2(&z[0], &words[0])
	}
}

// An Option describes a financial option whose payoff, for a normal variate z, is max(Asset·2^(Scale·z) + Cash, 0).
// Scale·z must lie between -126 and 127, where the power of two is a normal float32.
type Option struct {
	Scale  float32 // the standard deviation of the base-2 logarithm of the asset's final price
	Asset  float32 // the asset's part of the payoff when z is 0; negative if the holder gives up the asset
	Cash   float32 // the part of the payoff that does not depend on z; negative if the holder pays it
	Centre float32 // a typical payoff; summing the differences from it reduces rounding error
}

// Payoffs computes the payoff for each variate in z. It returns the sum of (payoff - Centre), and the sum of
// (payoff - Centre)².
func (o Option) Payoffs(z *Block) (sum, squares float64) {
	const widest = 16            // lanes in an AVX-512 vector
	var lanes [2][widest]float32 // each lane's part of sum, and then each lane's part of squares
	if wide {
		payoffsAVX512(&lanes[0][0], &z[0], o.Scale, o.Asset, o.Cash, o.Centre)
	} else {
		payoffsAVX2(&lanes[0][0], &z[0], o.Scale, o.Asset, o.Cash, o.Centre)
	}
	for i := range lanes[0] {
		sum += float64(lanes[0][i])
		squares += float64(lanes[1][i])
	}
	return sum, squares
}

// Defaults simulates one borrower on a block of paths. It increments counts[i] if the borrower defaults on path i,
// which is when own[i] + loading·market[i] < barrier. market is the risk factor that all borrowers share, and own
// is this borrower's.
func Defaults(counts *[Length]int32, market, own *Block, loading, barrier float32) {
	if wide {
		defaultsAVX512(&counts[0], &market[0], &own[0], loading, barrier)
	} else {
		defaultsAVX2(&counts[0], &market[0], &own[0], loading, barrier)
	}
}
