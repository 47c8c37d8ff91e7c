package tdfir

import "github.com/cellbench/cellbench/internal/simd"

func blocks(level simd.Level, y, window, h []complex64, n, origin, samples int) {
	switch level {
	case simd.AVX512:
		blocksAVX512(&y[0], &window[0], &h[0], len(y), len(h), n, origin, samples)
	case simd.AVX2:
		blocksAVX2(&y[0], &window[0], &h[0], len(y), len(h), n, origin, samples)
	default:
		blocksPortable(y, window, h, n, origin, samples)
	}
}
