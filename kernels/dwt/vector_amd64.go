package dwt

// vectorLevels follow the order of the vector levels.
var vectorLevels = []vectorRoutines{
	{
		lanes:   8,
		split53: sweeps{split53CachedAVX2, split53StreamingAVX2, split53AloneAVX2},
		merge53: sweeps{merge53CachedAVX2, merge53StreamingAVX2, merge53AloneAVX2},
		split97: sweeps{split97CachedAVX2, split97StreamingAVX2, split97AloneAVX2},
		merge97: sweeps{merge97CachedAVX2, merge97StreamingAVX2, merge97AloneAVX2},
	},
	{
		lanes:   16,
		split53: sweeps{split53CachedAVX512, split53StreamingAVX512, split53AloneAVX512},
		merge53: sweeps{merge53CachedAVX512, merge53StreamingAVX512, merge53AloneAVX512},
		split97: sweeps{split97CachedAVX512, split97StreamingAVX512, split97AloneAVX512},
		merge97: sweeps{merge97CachedAVX512, merge97StreamingAVX512, merge97AloneAVX512},
	},
}

// liftBlock calls its routines by name, which keeps b on the stack.
func liftBlock[T Sample](b *block, c *cascade[T], dir direction) {
	even, odd := &c.weights[0], &c.weights[1]
	lossy := c.steps == maxSteps
	switch {
	case lossy && dir == forward:
		splitNarrow97AVX2(b, even, odd)
	case lossy:
		mergeNarrow97AVX2(b, even, odd)
	case dir == forward:
		splitNarrow53AVX2(b, even, odd)
	default:
		mergeNarrow53AVX2(b, even, odd)
	}
}
