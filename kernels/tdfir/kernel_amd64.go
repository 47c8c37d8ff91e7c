package tdfir

import (
	"unsafe"

	"github.com/cellbench/cellbench/internal/simd"
)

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

// short computes rows [lo, hi), each no more than shortWork.
func short(level simd.Level, out, signals, filters *Matrix, lo, hi int) {
	if level == simd.Portable || lo == hi {
		plainRows(out, signals, filters, lo, hi)
		return
	}
	samples, taps := signals.Cols, filters.Cols
	y, x, h := out.Data[lo*out.Cols:], signals.Data[lo*samples:], filters.Data[lo*taps:]
	// A masked load that reaches back into a page never touched takes about
	// 100 ns, and allocations often begin a page. A lone row would feel that.
	const page, elem = 4096, 8
	if hi-lo == 1 && uintptr(unsafe.Pointer(&x[0]))%page < uintptr(taps*elem) {
		var moved [shortWork / minTaps]complex64
		copy(moved[:], x[:samples])
		x = moved[:]
	}
	if level == simd.AVX512 {
		shortAVX512(&y[0], &x[0], &h[0], hi-lo, samples, taps)
	} else {
		shortAVX2(&y[0], &x[0], &h[0], hi-lo, samples, taps)
	}
}
