package eigen

import (
	"context"
	"math"

	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// A tridiagonal is the factorisation QTQᵀ of a symmetric matrix, with Q orthogonal and T tridiagonal.
type tridiagonal struct {
	diagonal []float64   // T's diagonal
	beside   []float64   // beside[k] is T's element (k, k+1); the last is unused
	q        gemm.Matrix // Q, with the padded columns of newSquare
}

// diagonalise makes T diagonal, so that it holds the eigenvalues and Q the eigenvectors.
// The largest element of the matrix must be near 1.
func (t *tridiagonal) diagonalise(ctx context.Context) error {
	const mostStepsPerValue = 30 // LAPACK's limit; two is usual
	stepsLeft := mostStepsPerValue * len(t.diagonal)
	// The rows after last are done. Each step works on the block that ends at last, and reaches up to the next split.
	for last := len(t.diagonal) - 1; last > 0; {
		if t.splitAfter(last - 1) {
			last--
			continue
		}
		first := last - 1
		for first > 0 && !t.splitAfter(first-1) {
			first--
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if stepsLeft == 0 {
			return ErrNoConvergence
		}
		stepsLeft--
		t.step(first, last)
	}
	return nil
}

// splitAfter reports whether T's element (k, k+1) is negligible. If so, it sets the element to zero, which splits T
// into two independent blocks after row k.
func (t *tridiagonal) splitAfter(k int) bool {
	size := max(math.Abs(t.diagonal[k]), math.Abs(t.diagonal[k+1]), epsilon)
	if math.Abs(t.beside[k]) > epsilon*size {
		return false
	}
	t.beside[k] = 0
	return true
}

// step makes one implicit QR step on the rows from first to last, inclusive. The first Givens rotation creates an
// element outside the three diagonals, called the bulge. Each later rotation moves the bulge down one row, until it
// leaves the block.
func (t *tridiagonal) step(first, last int) {
	d, e := t.diagonal, t.beside
	// Each rotation turns the vector (x, bulge) onto its first axis.
	x := d[first] - t.wilkinsonShift(last)
	bulge := e[first]
	for k := first; k < last; k++ {
		length := math.Hypot(x, bulge)
		cos, sin := 1.0, 0.0
		if length != 0 {
			cos = x / length
			sin = bulge / length
		}
		if k > first {
			e[k-1] = length
		}
		// These rotate rows and columns k and k+1 of T.
		mixed := sin*(d[k+1]-d[k]) + 2*cos*e[k]
		d[k] += sin * mixed
		d[k+1] -= sin * mixed
		e[k] = cos*mixed - e[k]
		if k+1 < last {
			x = e[k]
			bulge = sin * e[k+1]
			e[k+1] *= cos
		}
		doubles.Rotate(t.paddedColumn(k), t.paddedColumn(k+1), cos, sin)
	}
}

// wilkinsonShift returns an eigenvalue of the 2×2 block of T that ends at row last. Of the two eigenvalues, it
// takes the one nearer to the block's last diagonal element.
func (t *tridiagonal) wilkinsonShift(last int) float64 {
	halfGap := (t.diagonal[last-1] - t.diagonal[last]) / 2
	e := t.beside[last-1]
	radius := math.Copysign(math.Hypot(halfGap, e), halfGap)
	return t.diagonal[last] - e*e/(halfGap+radius)
}

// paddedColumn returns column j of Q with its padding of zeros, so that the length is a whole number of vectors.
func (t *tridiagonal) paddedColumn(j int) []float64 { return t.q.Data[j*t.q.Stride:][:t.q.Stride] }
