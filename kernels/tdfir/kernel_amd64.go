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

// short computes rows [lo, hi), whose samples number less than 2^30.
func short(level simd.Level, out, signals, filters *Matrix, lo, hi int) {
	if lo == hi {
		return
	}
	y, x, h := &out.Data[lo*out.Cols], &signals.Data[lo*signals.Cols], &filters.Data[lo*filters.Cols]
	switch level {
	case simd.AVX512:
		shortAVX512(y, x, h, hi-lo, signals.Cols, filters.Cols)
	case simd.AVX2:
		shortAVX2(y, x, h, hi-lo, signals.Cols, filters.Cols)
	default:
		plainRows(out, signals, filters, lo, hi)
	}
}
