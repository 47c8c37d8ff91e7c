package creditmetrics

// This file is compiled for the SPU too, so it keeps to the subset of docs/compiler.md. No branch in it depends on a
// floating-point value: the first Cell cannot compare doubles, and would often mispredict such a branch.

import "math"

// The Cholesky factor U of a matrix A is upper triangular, with UᵀU = A. U overwrites A a row at a time: Root computes
// the element of row i on the diagonal, and then Eliminate computes the rest of the row. The argument pivot of both is
// column i, from the top down to the diagonal.

// Root replaces the last element of the pivot column, which is still A's, by U's diagonal element.
func Root(pivot []float64) {
	square := unexplained(pivot)
	pivot[len(pivot)-1] = square * inverseRoot(square) // √square
}

// unexplained returns the square of the element that Root will put on the diagonal. For a correlation matrix, this is
// the part of the variance of a name (a borrower) that the earlier names do not explain.
func unexplained(pivot []float64) float64 {
	i := len(pivot) - 1
	return pivot[i] - dot(pivot[:i], pivot[:i])
}

// Eliminate computes U's elements in the pivot's row, for some later columns. The columns start pitch elements apart.
// Root must have finished the pivot, and the columns' rows above the pivot's must already be U's.
func Eliminate(columns []float64, pitch int, pivot []float64) {
	i := len(pivot) - 1
	reciprocal := inverseRoot(pivot[i] * pivot[i]) // 1/pivot[i], without a division
	for start := 0; start < len(columns); start += pitch {
		column := columns[start:]
		column[i] = (column[i] - dot(pivot[:i], column[:i])) * reciprocal
	}
}

func dot(x, y []float64) (sum float64) {
	for i := 0; i < len(x); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

// inverseRoot returns 1/√x for a positive x, by Newton's method. The SPU has no instruction to divide or to take a
// root, and the compiler's routines for / and math.Sqrt branch on their operands.
func inverseRoot(x float64) float64 {
	// The first guess, within 4%, is that of the "fast inverse square root". Halving x's bits halves its exponent, and
	// subtracting them from a constant negates it.
	const magic = 0x5fe6eb50c7b537a9
	y := math.Float64frombits(magic - (math.Float64bits(x) >> 1))
	const newtonSteps = 4 // each step doubles the number of correct digits
	for range newtonSteps {
		y += y * (0.5 - 0.5*x*y*y)
	}
	return y
}

// A Band is the range of asset returns at which a name ends the year in one rating. A name's bands are listed in rising
// order, starting with that of default (failure to repay).
type Band struct {
	Floor float64 // the band has the returns above this, up to the next band's floor; unused in the first band
	Loss  float64 // relative to the loan's value if the rating does not change
}

// Revalue adds one name's losses to the portfolio's. Each return makes two scenarios, one with the return and one with
// its negative, so losses has two elements for each return.
func Revalue(losses, returns []float64, bands []Band) {
	for draw := 0; draw < len(returns); draw++ {
		// A band's index is the number of floors below the return, leaving out the first band's.
		band, mirrored := 0, 0 // the bands of the return and of its negative
		for k := 1; k < len(bands); k++ {
			band += signBit(bands[k].Floor - returns[draw])
			mirrored += signBit(bands[k].Floor + returns[draw])
		}
		losses[2*draw] += bands[band].Loss
		losses[2*draw+1] += bands[mirrored].Loss
	}
}

// signBit returns 1 if x is negative or -0, and otherwise 0.
func signBit(x float64) int { return int(math.Float64bits(x) >> 63) }
