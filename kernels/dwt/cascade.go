package dwt

import (
	"sync"

	"github.com/cellbench/cellbench/internal/simd"
)

// weights are the constants of a 9/7 cascade: one a step, and then the scales.
// A row is scaled for both directions at once, after the steps going forward
// and before them going back.
type weights = [6]float32

const (
	scaleT = maxSteps + iota // of the first sample of a pair
	scaleU                   // of the second
)

// alone indexes the weights of a row that is not lifted down the columns.
const alone = 2

// A cascade is one filter's routines for one direction, at one vector level.
type cascade[T Sample] struct {
	steps   int
	weights [3]weights // for even rows, odd rows and a row alone

	// columns feeds the pair of rows (t, u) to one cascade a column. State
	// holds steps samples a column, in an order of the routine's own.
	columns func(outT, outU, t, u, state []T, w *weights)
	// row runs a cascade along len(t) pairs: from line to t and u going forward,
	// and from t and u to line going back.
	row func(line, t, u []T, w *weights)

	lanes  int // of a vector; 0 if there are none, and so no sweeps and no liftBlock
	sweeps sweeps
}

// A filter is a wavelet's cascades, by vector level and direction.
type filter[T Sample] struct {
	cascades [simd.AVX512 + 1][2]cascade[T]
	passes   sync.Pool
}

var (
	lossless filter[int32]
	lossy    filter[float32]
)

func filterOf[T Sample]() *filter[T] {
	if f, ok := any(&lossless).(*filter[T]); ok {
		return f
	}
	return any(&lossy).(*filter[T])
}

// scaledWeights joins the steps' weights to the scales of even rows, odd rows and a row alone.
// Even and odd are the gains down the columns.
func scaledWeights(step [maxSteps]float32, even, odd float64) (w [3]weights) {
	for i, gain := range [...]float64{even, odd, 1} {
		w[i] = weights{step[0], step[1], step[2], step[3], float32(gain * K), float32(gain / K)}
	}
	return w
}

func init() {
	var none [3]weights
	analysis := scaledWeights([...]float32{Alpha, Beta, Gamma, Delta}, 1/K, K)
	synthesis := scaledWeights([...]float32{-Delta, -Gamma, -Beta, -Alpha}, K, 1/K)
	var portable vectorRoutines // which has no sweeps
	for level, v := range append([]vectorRoutines{portable}, vectorLevels...) {
		lossless.cascades[level] = [...]cascade[int32]{
			forward: {2, none, splitColumns53, splitRow53, v.lanes, v.split53},
			inverse: {2, none, mergeColumns53, mergeRow53, v.lanes, v.merge53},
		}
		lossy.cascades[level] = [...]cascade[float32]{
			forward: {4, analysis, columns97, splitRow97, v.lanes, v.split97},
			inverse: {4, synthesis, columns97, mergeRow97, v.lanes, v.merge97},
		}
	}
}
