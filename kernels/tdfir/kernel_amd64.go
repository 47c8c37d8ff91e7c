package tdfir

import "github.com/cellbench/cellbench/internal/simd"

// blocks is [blocksPortable] at the given SIMD level.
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

// short is [plainRows] at the given SIMD level. Each row must take at most shortWork complex multiply-adds.
func short(level simd.Level, out, signals, filters *Matrix, lo, hi int) {
	if level == simd.Portable || lo == hi { // with no rows, there may be no element to point at
		plainRows(out, signals, filters, lo, hi)
		return
	}
	samples, taps := signals.Cols, filters.Cols
	y := &out.Data[lo*out.Cols]
	x := &signals.Data[lo*samples]
	h := &filters.Data[lo*taps]
	if level == simd.AVX512 {
		shortAVX512(y, x, h, hi-lo, samples, taps)
	} else {
		shortAVX2(y, x, h, hi-lo, samples, taps)
	}
}
