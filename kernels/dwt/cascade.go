package dwt

import (
	"sync"

	"github.com/cellbench/cellbench/internal/simd"
)

// The cascade is the recurrence that takes a pair of neighbouring samples, (t, u), through all of a wavelet's lifting
// steps in one pass. The package doc gives its formula.

// The numbers of lifting steps of the wavelets 5/3 and 9/7.
const (
	steps53  = 2
	steps97  = 4
	maxSteps = max(steps53, steps97)
)

// weights are the constants of a 9/7 cascade: the weight of each lifting step, and then two scale factors. A scale
// factor is the product of the vertical and the horizontal gain, so that a sample is scaled only once: after the
// steps in the forward transform, and before them in the inverse.
type weights = [steps97 + 2]float32

// The indices of the scale factors in weights.
const (
	scaleT = steps97 + iota // for the first sample of a pair
	scaleU                  // for the second sample of a pair
)

// The kinds of row, which index a cascade's weights. The first two equal the parity of the row's coordinate.
const (
	evenRow = iota
	oddRow
	loneRow // a level's only row, which is not lifted down the columns
	rowKinds
)

// A cascade holds the routines and constants that run the recurrence, for one wavelet, direction and instruction set.
type cascade[T Sample] struct {
	steps   int               // the number of lifting steps
	weights [rowKinds]weights // unused by 5/3

	// columns feeds the pair of rows (t, u) to one cascade per column, and writes the pair that comes out to outT
	// and outU. state holds steps samples per column from call to call, in a layout that the routine chooses. It
	// does len(t) columns. It does not scale, so the weights of any kind of row will do for w.
	columns func(outT, outU, t, u, state []T, w *weights)
	// row runs a cascade along len(t) pairs. line has the samples in order, and t and u have the first and the
	// second coefficient of each pair. The forward transform reads line, and the inverse writes it.
	row func(line, t, u []T, w *weights)

	lanes  int // samples per vector; 0 in plain Go, where sweeps and liftBlock must not be called
	sweeps sweeps
}

func (c *cascade[T]) hasVectors() bool { return c.lanes > 0 }

// highLag returns how many pairs a forward cascade produces along a row before the pair with the first high-band
// coefficient that is wanted. parity is that of the first column that is wanted. For the low band, the number is
// always steps.
func highLag(steps, parity int) int {
	// An even column is the second of its pair, so the high-band coefficient of that pair is not wanted.
	unwantedPairs := 1 - parity
	return steps + unwantedPairs
}

// cascades are indexed by simd.Level, and then by direction.
type cascades[T Sample] [simd.AVX512 + 1][inverse + 1]cascade[T]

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

// losslessCascades returns the cascades of 5/3.
func losslessCascades() (all cascades[int32]) {
	for vectors, v := range vectorLevels {
		all[vectors][forward] = cascade[int32]{
			steps:   steps53,
			columns: analyseColumns53,
			row:     analyseRow53,
			lanes:   v.lanes,
			sweeps:  v.analyse53,
		}
		all[vectors][inverse] = cascade[int32]{
			steps:   steps53,
			columns: synthesiseColumns53,
			row:     synthesiseRow53,
			lanes:   v.lanes,
			sweeps:  v.synthesise53,
		}
	}
	return all
}

// lossyCascades returns the cascades of 9/7.
func lossyCascades() (all cascades[float32]) {
	analysis := scaledWeights([...]float32{Alpha, Beta, Gamma, Delta}, 1/K, K)
	synthesis := scaledWeights([...]float32{-Delta, -Gamma, -Beta, -Alpha}, K, 1/K)
	for vectors, v := range vectorLevels {
		all[vectors][forward] = cascade[float32]{
			steps:   steps97,
			weights: analysis,
			columns: columns97,
			row:     analyseRow97,
			lanes:   v.lanes,
			sweeps:  v.analyse97,
		}
		all[vectors][inverse] = cascade[float32]{
			steps:   steps97,
			weights: synthesis,
			columns: columns97,
			row:     synthesiseRow97,
			lanes:   v.lanes,
			sweeps:  v.synthesise97,
		}
	}
	return all
}

// scaledWeights returns the weights for each kind of row, given the weights of the lifting steps. even and odd are
// the vertical gains of the even and the odd rows.
//
// Horizontally, the forward transform multiplies the odd samples by K, and the inverse the even ones. Either way
// that is a pair's first sample, and its second is divided by K.
func scaledWeights(lifting [steps97]float32, even, odd float64) (w [rowKinds]weights) {
	gains := [rowKinds]float64{evenRow: even, oddRow: odd, loneRow: 1}
	for kind, gain := range gains {
		copy(w[kind][:], lifting[:])
		w[kind][scaleT] = float32(gain * K)
		w[kind][scaleU] = float32(gain / K)
	}
	return w
}
