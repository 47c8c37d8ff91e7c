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

// A cascade is one filter's routines for one direction. The vector versions
// round their lengths up to whole vectors, and read and write that far.
// For each sample of the row that they work on they prefetch half of one from
// next, so that between them they keep the memory busy with the next two rows.
type cascade[T Sample] struct {
	steps   int
	weights [3]weights // for even rows, odd rows and a row alone

	// columns feeds the pair of rows (t, u) to one cascade a column. State
	// holds steps samples a column, in an order of the routine's own.
	columns func(outT, outU, t, u, state []T, w *weights, next *T)
	// row runs a cascade along len(t) pairs: from line to t and u going forward,
	// and from t and u to line going back.
	row func(line, t, u []T, w *weights, next *T, d drain)
	// bypass copies cache lines to an aligned dst with non-temporal stores,
	// which other threads see after a fence.
	bypass func(dst, src, next *byte, lines int)
	narrow bool // whether liftBlock exists
}

// A drain is copying that the vector row routines do going forward, a little
// behind their lifting, so that the wait for memory overlaps the arithmetic. It
// takes n samples, in whole cache lines, from each of two arrays that they
// fill. The stores bypass the cache, except the first array's if cached is set.
// As many samples are prefetched from next. The assembly's declarations repeat this type.
type drain = struct {
	to, from [2]*byte
	next     *byte
	n        int
	cached   bool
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

// routines are the cascades' code at one vector level.
type routines struct {
	splitColumns53, mergeColumns53 func(outT, outU, t, u, state []int32, w *weights, next *int32)
	splitRow53, mergeRow53         func(line, t, u []int32, w *weights, next *int32, d drain)
	columns97                      func(outT, outU, t, u, state []float32, w *weights, next *float32)
	splitRow97, mergeRow97         func(line, t, u []float32, w *weights, next *float32, d drain)
	bypass                         func(dst, src, next *byte, lines int)
}

func init() {
	scaled := func(step [maxSteps]float32, even, odd float64) (w [3]weights) {
		for i, row := range [...]float64{even, odd, 1} {
			w[i] = weights{step[0], step[1], step[2], step[3], float32(row * K), float32(row / K)}
		}
		return w
	}
	var none [3]weights
	analysis := scaled([...]float32{Alpha, Beta, Gamma, Delta}, 1/K, K)
	synthesis := scaled([...]float32{-Delta, -Gamma, -Beta, -Alpha}, K, 1/K)
	for level, r := range append([]routines{portable}, vectorRoutines...) {
		narrow := simd.Level(level) != simd.Portable
		lossless.cascades[level] = [...]cascade[int32]{
			forward: {2, none, r.splitColumns53, r.splitRow53, r.bypass, narrow},
			inverse: {2, none, r.mergeColumns53, r.mergeRow53, r.bypass, narrow},
		}
		lossy.cascades[level] = [...]cascade[float32]{
			forward: {4, analysis, r.columns97, r.splitRow97, r.bypass, narrow},
			inverse: {4, synthesis, r.columns97, r.mergeRow97, r.bypass, narrow},
		}
	}
}
