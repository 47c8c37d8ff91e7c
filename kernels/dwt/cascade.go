package dwt

import (
	"sync"

	"github.com/cellbench/cellbench/internal/simd"
)

// weights are the constants of a 9/7 cascade: one per step, and then the scales.
// A row is scaled for both directions at once, after the steps going forward
// and before them going back.
type weights = [maxSteps + 2]float32

const (
	scaleT = maxSteps + iota // of the first sample of a pair
	scaleU                   // of the second
)

// The kinds of row, which index a cascade's weights.
const (
	evenRow = iota
	oddRow
	alone // a row that is not lifted down the columns
	rowKinds
)

// A cascade is one filter's routines for one direction, at one vector level.
type cascade[T Sample] struct {
	steps   int               // of lifting
	weights [rowKinds]weights // unused by 5/3

	// columns feeds the pair of rows (t, u) to a cascade for each column. State
	// holds steps samples per column, in an order of the routine's own.
	columns func(outT, outU, t, u, state []T, w *weights)
	// row runs a cascade along len(t) pairs: from line to t and u going forward,
	// and from t and u to line going back.
	row func(line, t, u []T, w *weights)

	lanes  int // of a vector; 0 if there are none, and so no sweeps and no liftBlock
	sweeps sweeps
}

// cascades are indexed by vector level, and then by direction.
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

func filterOf[T Sample]() *filter[T] {
	if f, ok := any(&lossless).(*filter[T]); ok {
		return f
	}
	return any(&lossy).(*filter[T])
}

func losslessCascades() (all cascades[int32]) {
	const steps = 2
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

// scaledWeights joins the steps' weights to the scales of each kind of row.
// Even and odd are the gains down the columns.
func scaledWeights(steps [maxSteps]float32, even, odd float64) (w [rowKinds]weights) {
	for kind, gain := range [rowKinds]float64{evenRow: even, oddRow: odd, alone: 1} {
		copy(w[kind][:], steps[:])
		w[kind][scaleT] = float32(gain * K)
		w[kind][scaleU] = float32(gain / K)
	}
	return w
}
