package dwt

import (
	"sync"

	"github.com/cellbench/cellbench/internal/simd"
)

// weights are the constants of a 9/7 cascade: the weight of each lifting step, and then two scale factors. A scale
// factor is the product of the vertical and the horizontal gain, so that a sample is scaled only once: after the
// steps in the forward transform, and before them in the inverse.
type weights = [maxSteps + 2]float32

// The indices of the scale factors in weights.
const (
	scaleT = maxSteps + iota // for the first sample of a pair
	scaleU                   // for the second sample of a pair
)

// The kinds of row, which index a cascade's weights.
const (
	evenRow = iota
	oddRow
	alone // a row that is not lifted down the columns
	rowKinds
)

// A cascade is the routines and constants of one filter, for one direction and one instruction set.
type cascade[T Sample] struct {
	steps   int               // the number of lifting steps
	weights [rowKinds]weights // unused by 5/3

	// columns feeds the pair of rows (t, u) to one cascade per column, and writes the pair that comes out to outT
	// and outU. state holds steps samples per column from call to call, in a layout that the routine chooses.
	columns func(outT, outU, t, u, state []T, w *weights)
	// row runs a cascade along len(t) pairs. line has the samples in order, and t and u have the first and the
	// second coefficient of each pair. The forward transform reads line, and the inverse writes it.
	row func(line, t, u []T, w *weights)

	lanes  int // samples per vector; 0 in plain Go, where sweeps and liftBlock must not be called
	sweeps sweeps
}

// cascades are indexed by simd.Level, and then by direction.
type cascades[T Sample] [simd.AVX512 + 1][2]cascade[T]

// A filter is all that the transforms of one wavelet share.
type filter[T Sample] struct {
	cascades cascades[T]
	passes   sync.Pool // of *pass[T], for their scratch space
}

var (
	lossless = filter[int32]{cascades: losslessCascades()}
	lossy    = filter[float32]{cascades: lossyCascades()}
)

// filterOf returns the 5/3 filter if T is int32, and the 9/7 filter if T is float32.
func filterOf[T Sample]() *filter[T] {
	if f, ok := any(&lossless).(*filter[T]); ok {
		return f
	}
	return any(&lossy).(*filter[T])
}

func losslessCascades() (all cascades[int32]) {
	const steps = 2 // the lifting steps of 5/3
	for level, v := range vectorLevels {
		all[level] = [...]cascade[int32]{
			forward: {steps: steps, columns: splitColumns53, row: splitRow53, lanes: v.lanes, sweeps: v.split53},
			inverse: {steps: steps, columns: mergeColumns53, row: mergeRow53, lanes: v.lanes, sweeps: v.merge53},
		}
	}
	return all
}

func lossyCascades() (all cascades[float32]) {
	analysis := scaledWeights([...]float32{Alpha, Beta, Gamma, Delta}, 1/K, K)
	synthesis := scaledWeights([...]float32{-Delta, -Gamma, -Beta, -Alpha}, K, 1/K)
	for level, v := range vectorLevels {
		all[level] = [...]cascade[float32]{
			forward: {
				steps: maxSteps, weights: analysis,
				columns: columns97, row: splitRow97, lanes: v.lanes, sweeps: v.split97,
			},
			inverse: {
				steps: maxSteps, weights: synthesis,
				columns: columns97, row: mergeRow97, lanes: v.lanes, sweeps: v.merge97,
			},
		}
	}
	return all
}

// scaledWeights returns the weights for each kind of row, given the weights of the lifting steps. even and odd are
// the vertical gains of the even and the odd rows. The horizontal gains are the same in both directions: a pair's
// first sample is multiplied by K, and its second is divided by K.
func scaledWeights(steps [maxSteps]float32, even, odd float64) (w [rowKinds]weights) {
	for kind, gain := range [rowKinds]float64{evenRow: even, oddRow: odd, alone: 1} {
		copy(w[kind][:], steps[:])
		w[kind][scaleT] = float32(gain * K)
		w[kind][scaleU] = float32(gain / K)
	}
	return w
}
