package eigen

import (
	"context"
	"math"

	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// tridiagonalise factorises the symmetric matrix in the lower triangle of a as QTQᵀ, by Householder reflections. No
// element may exceed 1 in magnitude. It overwrites each column of a, below the diagonal, with the vector v of that
// column's reflection I - vvᵀ.
func tridiagonalise(ctx context.Context, a gemm.Matrix) (*tridiagonal, error) {
	n := a.Cols
	t := &tridiagonal{diagonal: make([]float64, n), offDiagonal: make([]float64, n), q: newSquare(n)}
	work := make([]float64, n)
	for k := range n {
		t.diagonal[k] = a.At(k, k)
		if k == n-1 {
			break
		}
		v := a.Col(k)[k+1:]
		t.offDiagonal[k] = makeReflection(v)
		reflectBothSides(a.Slice(k+1, n, k+1, n), v, work[:len(v)])
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if err := multiplyReflections(ctx, t.q, a); err != nil {
		return nil, err
	}
	return t, nil
}

// multiplyReflections sets q, which must be zero, to the product of the reflections that tridiagonalise has left in a.
// It applies them in reverse order, so that each changes only a lower right corner of q.
func multiplyReflections(ctx context.Context, q, a gemm.Matrix) error {
	n := a.Cols
	for k := n - 1; k >= 0; k-- {
		q.Set(k, k, 1)
		v := a.Col(k)[k+1:]
		for j := k + 1; j < n; j++ {
			column := q.Col(j)[k+1:]
			doubles.AddScaled(column, v, -doubles.Dot(v, column))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// makeReflection overwrites x with the vector v for which (I - vvᵀ)x is zero except in its first element. It
// returns that first element.
func makeReflection(x []float64) (first float64) {
	norm := math.Sqrt(doubles.Dot(x, x))
	if norm < epsilon*epsilon { // far below the rounding errors, and its square may have underflowed
		clear(x)
		return 0
	}
	first = -math.Copysign(norm, x[0]) // the sign for which the next line does not cancel
	x[0] -= first
	halfSquare := norm * math.Abs(x[0])       // |x|²/2, for the new x
	doubles.Scale(x, 1/math.Sqrt(halfSquare)) // so that |v|² = 2
	return first
}

// reflectBothSides replaces the symmetric A in the lower triangle of a by (I - vvᵀ)A(I - vvᵀ). That product equals
// A - vwᵀ - wvᵀ, for w = Av - (vᵀAv/2)v. The argument w is scratch space for that vector.
func reflectBothSides(a gemm.Matrix, v, w []float64) {
	// Set w to Av. Column j of the lower triangle also stands for row j of the upper one.
	clear(w)
	for j := range v {
		column := a.Col(j)[j:]
		w[j] += doubles.Dot(column, v[j:])
		doubles.AddScaled(w[j+1:], column[1:], v[j])
	}
	doubles.AddScaled(w, v, -doubles.Dot(v, w)/2)
	for j := range v {
		column := a.Col(j)[j:]
		doubles.AddScaled(column, v[j:], -w[j])
		doubles.AddScaled(column, w[j:], -v[j])
	}
}
