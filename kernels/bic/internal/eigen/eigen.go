// Package eigen finds the eigenvalues and eigenvectors of a symmetric matrix.
//
// The method is the usual one: Householder reflections make the matrix tridiagonal, and
// implicit QR steps then make it diagonal. The tests compare this solver with gonum's, which uses
// the same method. Here the inner loops use SIMD instructions, and the work can be cancelled.
package eigen

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// epsilon is the relative rounding error of a float64.
const epsilon = 0x1p-53

// ErrNoConvergence is returned for a matrix that holds a NaN or an infinity, or if the QR steps reach their limit.
var ErrNoConvergence = errors.New("the eigenvalues did not converge")

// Symmetric returns the eigenvalues of a, largest first, and the matching unit eigenvectors as the columns of
// vectors. It reads only a's lower triangle. Rounding errors are a small multiple of epsilon times a's norm.
func Symmetric(ctx context.Context, a gemm.Matrix) (values []float64, vectors gemm.Matrix, err error) {
	largest := largestMagnitude(a)
	if !finite.Is(largest) {
		return nil, gemm.Matrix{}, ErrNoConvergence
	}
	// The work is done on elements below 1, whose squares cannot overflow. A power of two scales them exactly.
	_, exponent := math.Frexp(largest)
	scaled := scaledCopy(a, -exponent)

	t, err := tridiagonalise(ctx, scaled)
	if err != nil {
		return nil, gemm.Matrix{}, err
	}
	if err := t.diagonalise(ctx); err != nil {
		return nil, gemm.Matrix{}, err
	}

	values = make([]float64, a.Cols)
	vectors = scaled // reuse the memory
	for j, from := range descendingOrder(t.diagonal) {
		values[j] = math.Ldexp(t.diagonal[from], exponent)
		copy(vectors.Col(j), t.q.Col(from))
	}
	return values, vectors, nil
}

// largestMagnitude returns the largest absolute value in a's lower triangle, or NaN if that holds a NaN.
func largestMagnitude(a gemm.Matrix) (largest float64) {
	for j := range a.Cols {
		for _, v := range a.Col(j)[j:] {
			largest = max(largest, math.Abs(v))
		}
	}
	return largest
}

// scaledCopy returns a's lower triangle times 2 to the power of exponent.
func scaledCopy(a gemm.Matrix, exponent int) gemm.Matrix {
	scaled := newSquare(a.Cols)
	for j := range a.Cols {
		to, from := scaled.Col(j), a.Col(j)
		for i := j; i < a.Rows; i++ {
			to[i] = math.Ldexp(from[i], exponent)
		}
	}
	return scaled
}

// descendingOrder returns the indices of values, starting with that of the largest value.
func descendingOrder(values []float64) []int {
	order := make([]int, len(values))
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(values[j], values[i]) })
	return order
}

// lineElements is the number of float64s in a 64-byte cache line of the host.
const lineElements = 8

// newSquare returns a matrix of zeros whose columns are padded to whole cache lines, and so to whole SIMD vectors.
func newSquare(n int) gemm.Matrix {
	m := gemm.New(round.Up(n, lineElements), n)
	m.Rows = n
	return m
}
