package dwt

import "github.com/cellbench/cellbench/internal/simd"

// vectorLevels has the sweep routines for each simd.Level.
var vectorLevels = [...]vectorRoutines{
	simd.Portable: {},
	simd.AVX2: {
		lanes: 8,
		analyse53: sweeps{
			cached:    analyse53CachedAVX2,
			streaming: analyse53StreamingAVX2,
			alone:     analyse53AloneAVX2,
		},
		synthesise53: sweeps{
			cached:    synthesise53CachedAVX2,
			streaming: synthesise53StreamingAVX2,
			alone:     synthesise53AloneAVX2,
		},
		analyse97: sweeps{
			cached:    analyse97CachedAVX2,
			streaming: analyse97StreamingAVX2,
			alone:     analyse97AloneAVX2,
		},
		synthesise97: sweeps{
			cached:    synthesise97CachedAVX2,
			streaming: synthesise97StreamingAVX2,
			alone:     synthesise97AloneAVX2,
		},
	},
	simd.AVX512: {
		lanes: 16,
		analyse53: sweeps{
			cached:    analyse53CachedAVX512,
			streaming: analyse53StreamingAVX512,
			alone:     analyse53AloneAVX512,
		},
		synthesise53: sweeps{
			cached:    synthesise53CachedAVX512,
			streaming: synthesise53StreamingAVX512,
			alone:     synthesise53AloneAVX512,
		},
		analyse97: sweeps{
			cached:    analyse97CachedAVX512,
			streaming: analyse97StreamingAVX512,
			alone:     analyse97AloneAVX512,
		},
		synthesise97: sweeps{
			cached:    synthesise97CachedAVX512,
			streaming: synthesise97StreamingAVX512,
			alone:     synthesise97AloneAVX512,
		},
	},
}

// liftBlock transforms a block of a narrow level (see narrow.go). Its routines exist only for AVX2, and serve AVX-512
// too. It calls them by name, because a call through a function value would make b escape to the heap.
func liftBlock[T Sample](b *block, c *cascade[T], dir direction) {
	even, odd := &c.weights[evenRow], &c.weights[oddRow]
	is97 := c.steps == steps97
	switch {
	case is97 && dir == forward:
		analyseNarrow97AVX2(b, even, odd)
	case is97:
		synthesiseNarrow97AVX2(b, even, odd)
	case dir == forward:
		analyseNarrow53AVX2(b, even, odd)
	default:
		synthesiseNarrow53AVX2(b, even, odd)
	}
}
