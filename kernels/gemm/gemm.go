// Package gemm multiplies column-major float64 matrices.
package gemm

// Mul computes C = AB on up to threads threads (one a core when threads <= 0).
// C must not overlap A or B. Mul panics if the shapes do not match.
func Mul(c, a, b Matrix, threads int) { MulPlain(c, a, b) }

// MulTrans computes C = AᵀB, under the same terms as [Mul].
func MulTrans(c, a, b Matrix, threads int) { MulTransPlain(c, a, b) }
