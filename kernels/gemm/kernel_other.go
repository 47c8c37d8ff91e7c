//go:build !amd64

package gemm

import "github.com/cellbench/cellbench/internal/simd"

// These are the kernels for processors that have no assembly; kernel_amd64.go documents them. The level is always
// simd.Portable here, so low and pairs are never called.

func outer(_ simd.Level, s *strip) { outerPortable(s) }
func inner(_ simd.Level, s *strip) { innerPortable(s) }

func pack(level simd.Level, dst []float64, a Matrix, trans bool) {
	packPortable(dst, a, trans, tiles[level].rows, corner{})
}

func transposeInto(_ simd.Level, dst, src *Matrix) { transposePortable(dst, src, corner{}) }

func low(simd.Level, *Matrix, *Matrix, *Matrix) { panic("gemm: no vector code") }

func pairs(_, _, _ *Matrix) { panic("gemm: no vector code") }
