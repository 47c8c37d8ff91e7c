package dwt

// vectorRoutines follow the order of the vector levels.
var vectorRoutines = []routines{
	{splitColumns53AVX2, mergeColumns53AVX2, splitRow53AVX2, mergeRow53AVX2, columns97AVX2, splitRow97AVX2, mergeRow97AVX2, bypassAVX2},
	{splitColumns53AVX512, mergeColumns53AVX512, splitRow53AVX512, mergeRow53AVX512, columns97AVX512, splitRow97AVX512, mergeRow97AVX512, bypassAVX512},
}
