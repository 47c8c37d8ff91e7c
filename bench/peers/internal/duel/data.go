package duel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"unsafe"

	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Aligned returns n zeros that start on a cache line, as the peers' own
// allocators would give.
func Aligned[T any](n int) []T {
	const line = 64 // bytes in a cache line
	size := int(unsafe.Sizeof(*new(T)))
	s := make([]T, n+line)
	toLine := -uintptr(unsafe.Pointer(&s[0])) % line // bytes from s[0] to the next line
	skip := int(toLine) / size
	return s[skip : skip+n : skip+n]
}

// Random returns n aligned numbers, uniform on [-1, 1), that depend only on seed.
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
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(s))), 2*len(s))
}

// Agree returns an error for the first index at which ours and theirs differ by more than tolerance. A NaN counts as a
// difference.
func Agree[T uint8 | uint16 | uint32 | int32 | float32 | float64](ours, theirs []T, tolerance float64) error {
	if len(ours) != len(theirs) {
		return fmt.Errorf("we have %d elements and the peer has %d", len(ours), len(theirs))
	}
	for i := range ours {
		if !(math.Abs(float64(ours[i])-float64(theirs[i])) <= tolerance) {
			return fmt.Errorf("element %d is %v here and %v in the peer, more than %.3g apart",
				i, ours[i], theirs[i], tolerance)
		}
	}
	return nil
}

// AgreeUpToSign is like [Agree], but also accepts the negative of theirs. It is for eigenvectors, which may point
// either way.
func AgreeUpToSign(ours, theirs []float64, tolerance float64) error {
	negated := make([]float64, len(theirs))
	for i, v := range theirs {
		negated[i] = -v
	}
	if Agree(ours, negated, tolerance) == nil {
		return nil
	}
	return Agree(ours, theirs, tolerance)
}

// AgreeByChance returns an error if two Monte Carlo estimates differ by more than chance explains. The estimates must
// come from independent samples of equal size, so that their standard errors should be nearly equal. The smaller one
// sets the tolerance, because a wild value in a sample raises the standard error as much as it moves the mean.
func AgreeByChance(ours, theirs rng.Estimate) error {
	errorOfDifference := math.Sqrt2 * min(ours.StandardError, theirs.StandardError)
	const deviations = 6
	if !(math.Abs(ours.Mean-theirs.Mean) <= deviations*errorOfDifference) {
		return fmt.Errorf("the mean is %g ± %g here and %g ± %g in the peer",
			ours.Mean, ours.StandardError, theirs.Mean, theirs.StandardError)
	}
	return nil
}
