//go:build !amd64

package tdfir

import "github.com/cellbench/cellbench/internal/simd"

// Only amd64 has vector routines, so blocks and short ignore the level and run plain Go.

func blocks(_ simd.Level, y, window, h []complex64, n, origin, samples int) {
	blocksPortable(y, window, h, n, origin, samples)
}

func short(_ simd.Level, out, signals, filters *Matrix, lo, hi int) {
	plainRows(out, signals, filters, lo, hi)
}
