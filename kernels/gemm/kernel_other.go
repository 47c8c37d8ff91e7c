//go:build !amd64

package gemm

import "github.com/cellbench/cellbench/internal/simd"

func outer(_ simd.Level, s *strip) { outerPortable(s) }
func inner(_ simd.Level, s *strip) { innerPortable(s) }

func pack(level simd.Level, dst []float64, a Matrix, trans bool) {
	packPortable(dst, a, trans, tiles[level].rows, 0, 0)
}
