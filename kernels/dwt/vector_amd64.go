package dwt

import "github.com/cellbench/cellbench/internal/simd"

// vectorLevels has the sweep routines for each simd.Level.
var vectorLevels = [...]vectorRoutines{
	simd.Portable: {},
	simd.AVX2: {
		lanes:   8,
		split53: sweeps{cached: split53CachedAVX2, streaming: split53StreamingAVX2, alone: split53AloneAVX2},
		merge53: sweeps{cached: merge53CachedAVX2, streaming: merge53StreamingAVX2, alone: merge53AloneAVX2},
		split97: sweeps{cached: split97CachedAVX2, streaming: split97StreamingAVX2, alone: split97AloneAVX2},
		merge97: sweeps{cached: merge97CachedAVX2, streaming: merge97StreamingAVX2, alone: merge97AloneAVX2},
	},
	simd.AVX512: {
		lanes:   16,
		split53: sweeps{cached: split53CachedAVX512, streaming: split53StreamingAVX512, alone: split53AloneAVX512},
		merge53: sweeps{cached: merge53CachedAVX512, streaming: merge53StreamingAVX512, alone: merge53AloneAVX512},
		split97: sweeps{cached: split97CachedAVX512, streaming: split97StreamingAVX512, alone: split97AloneAVX512},
		merge97: sweeps{cached: merge97CachedAVX512, streaming: merge97StreamingAVX512, alone: merge97AloneAVX512},
	},
}

// liftBlock transforms a block of a narrow level. It calls the routines by name, because a call through a function
// value would make b escape to the heap.
func liftBlock[T Sample](b *block, c *cascade[T], dir direction) {
	even, odd := &c.weights[evenRow], &c.weights[oddRow]
	is97 := c.steps == maxSteps
	switch {
	case is97 && dir == forward:
		splitNarrow97AVX2(b, even, odd)
	case is97:
		mergeNarrow97AVX2(b, even, odd)
	case dir == forward:
		splitNarrow53AVX2(b, even, odd)
	default:
		mergeNarrow53AVX2(b, even, odd)
	}
}
