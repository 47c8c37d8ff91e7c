package duel

import (
	"math/rand/v2"
	"unsafe"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// Aligned returns n zeros that start on a cache line, as the peers' own allocators would give. The size of T must
// divide that of a line.
func Aligned[T any](n int) []T {
	const line = 64 // bytes in a cache line
	var zero T
	size := int(unsafe.Sizeof(zero))
	s := make([]T, n+line/size)
	toLine := -uintptr(unsafe.Pointer(&s[0])) % line // bytes from s[0] to the next line
	skip := int(toLine) / size
	return s[skip : skip+n : skip+n]
}

// Random returns n aligned numbers, uniform between -1 and 1, that depend only on seed.
func Random[T float32 | float64](n int, seed uint64) []T {
	r := rand.New(rand.NewPCG(seed, 0))
	s := Aligned[T](n)
	for i := range s {
		s[i] = T(2*r.Float64() - 1)
	}
	return s
}

// Matrix returns a column-major matrix filled by [Random].
func Matrix(rows, cols int, seed uint64) gemm.Matrix {
	return gemm.Matrix{Rows: rows, Cols: cols, Stride: rows, Data: Random[float64](rows*cols, seed)}
}

// Floats returns the memory of s as alternating real and imaginary parts. It does not copy.
func Floats(s []complex64) []float32 {
	first := unsafe.Pointer(unsafe.SliceData(s))
	return unsafe.Slice((*float32)(first), 2*len(s))
}
