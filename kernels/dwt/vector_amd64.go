package dwt

// vectorRoutines follow the order of the vector levels.
var vectorRoutines = []routines{
	{
		splitColumns53AVX2, mergeColumns53AVX2, splitRow53AVX2, mergeRow53AVX2, columns97AVX2,
		splitRow97AVX2, mergeRow97AVX2, bypassAVX2,
	},
	{
		splitColumns53AVX512, mergeColumns53AVX512, splitRow53AVX512, mergeRow53AVX512, columns97AVX512,
		splitRow97AVX512, mergeRow97AVX512, bypassAVX512,
	},
}

// liftBlock calls its routines by name, which keeps b on the stack.
func liftBlock[T Sample](b *block, c *cascade[T], dir direction) {
	even, odd := &c.weights[0], &c.weights[1]
	switch lossy := c.steps == maxSteps; {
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
