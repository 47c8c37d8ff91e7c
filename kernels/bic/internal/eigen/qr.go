package eigen

import (
	"context"
	"math"

	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// A tridiagonal is the factorisation QTQᵀ of a symmetric matrix, with Q orthogonal and T tridiagonal.
type tridiagonal struct {
	diagonal    []float64   // T's diagonal
	offDiagonal []float64   // offDiagonal[k] is T's element (k, k+1); the last is unused
	q           gemm.Matrix // Q, with the padded columns of newSquare
}

// diagonalise makes T diagonal, so that it holds the eigenvalues and Q the eigenvectors.
// Unless the matrix is zero, its largest element must be near 1, since splitAfter assumes that scale.
func (t *tridiagonal) diagonalise(ctx context.Context) error {
	const mostStepsPerValue = 30 // LAPACK's limit; an eigenvalue usually takes about two steps
	stepsLeft := mostStepsPerValue * len(t.diagonal)
	// The rows after last are done. Each step works on the block that ends at last, and reaches up to the next split.
	for last := len(t.diagonal) - 1; last > 0; {
		converged := t.splitAfter(last - 1)
		if converged {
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
	neighbours := max(math.Abs(t.diagonal[k]), math.Abs(t.diagonal[k+1]))
	size := max(neighbours, epsilon) // so that T also splits between zeros on its diagonal
	if math.Abs(t.offDiagonal[k]) > epsilon*size {
		return false
	}
	t.offDiagonal[k] = 0
	return true
}

// step makes one implicit QR step on the rows from first to last, inclusive. The first Givens rotation creates an
// element outside the three diagonals, called the bulge. Each later rotation moves the bulge down one row, until it
// leaves the block.
func (t *tridiagonal) step(first, last int) {
	d, e := t.diagonal, t.offDiagonal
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
		t.rotateBlock(k, cos, sin)
		if k+1 < last { // the rotation also reaches row k+2, where it makes the next bulge
			x = e[k]
			bulge = sin * e[k+1]
			e[k+1] *= cos
		}
		doubles.Rotate(t.paddedColumn(k), t.paddedColumn(k+1), cos, sin)
	}
}

// rotateBlock replaces B, the 2×2 block of T that starts at row k, by GBGᵀ, where G has the rows (cos, sin) and
// (-sin, cos). With cos² + sin² = 1, one term serves for all three elements.
func (t *tridiagonal) rotateBlock(k int, cos, sin float64) {
	d, e := t.diagonal, t.offDiagonal
	term := sin*(d[k+1]-d[k]) + 2*cos*e[k]
	d[k] += sin * term
	d[k+1] -= sin * term
	e[k] = cos*term - e[k]
}

// wilkinsonShift returns an eigenvalue of the 2×2 block of T that ends at row last. Of the two eigenvalues, it
// takes the one nearer to the block's last diagonal element.
func (t *tridiagonal) wilkinsonShift(last int) float64 {
	halfGap := (t.diagonal[last-1] - t.diagonal[last]) / 2
	e := t.offDiagonal[last-1]
	radius := math.Copysign(math.Hypot(halfGap, e), halfGap)
	return t.diagonal[last] - e*e/(halfGap+radius)
}

// paddedColumn returns column j of Q with its padding of zeros, so that a SIMD loop over it has no remainder.
func (t *tridiagonal) paddedColumn(j int) []float64 { return t.q.Data[j*t.q.Stride:][:t.q.Stride] }
