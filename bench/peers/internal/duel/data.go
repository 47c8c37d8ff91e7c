package duel

import (
	"math/rand/v2"
	"unsafe"

	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// LineBytes is the size of the host's cache line.
const LineBytes = 64

// BytesToLine returns how far it is from p to the start of the next cache line, or 0 if p is the start of one.
func BytesToLine(p unsafe.Pointer) int { return alias.BytesToAlign((*byte)(p), LineBytes) }

// Aligned returns n zeros that start on a cache line, as the allocators of the libraries under comparison would
// give. The size of T must divide that of a line.
func Aligned[T any](n int) []T {
	var zero T
	size := int(unsafe.Sizeof(zero))
	s := make([]T, n+LineBytes/size)
	start := BytesToLine(unsafe.Pointer(&s[0])) / size
	end := start + n
	return s[start:end:end]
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

// RandomComplex fills s with numbers whose real and imaginary parts come from [Random].
func RandomComplex(s []complex64, seed uint64) {
	parts := Floats(s)
	copy(parts, Random[float32](len(parts), seed))
}

// Floats returns the memory of s as alternating real and imaginary parts. It does not copy.
func Floats(s []complex64) []float32 {
	first := unsafe.Pointer(unsafe.SliceData(s))
	return unsafe.Slice((*float32)(first), 2*len(s))
}
