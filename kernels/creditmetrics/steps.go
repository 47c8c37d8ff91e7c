package creditmetrics

// This file is compiled for the SPU too, so it keeps to the subset of docs/compiler.md. No branch in it depends on a
// floating-point value, which the first Cell could not compare, and on which it would often mispredict.

import "math"

// The Cholesky factor U of a matrix A is upper triangular, with UᵀU = A. It replaces A a row at a time: Root for the
// element on the diagonal, and then Eliminate for the rest. Both take column i down to the diagonal, as the pivot.

// Root finishes the pivot, whose last element is still A's.
func Root(pivot []float64) {
	square := unexplained(pivot)
	pivot[len(pivot)-1] = square * inverseRoot(square)
}

// unexplained is the square of what Root will put on the diagonal. For correlations, it is the part of a name's
// variance that the names before it leave.
func unexplained(pivot []float64) float64 {
	i := len(pivot) - 1
	return pivot[i] - dot(pivot[:i], pivot[:i])
}

// Eliminate finishes the pivot's row in some later columns, which start a pitch apart.
func Eliminate(columns []float64, pitch int, pivot []float64) {
	i := len(pivot) - 1
	reciprocal := inverseRoot(pivot[i] * pivot[i])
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

// inverseRoot is 1/√x for a positive x, by Newton's method: the SPU has no instruction to divide or to take a root.
func inverseRoot(x float64) float64 {
	const bias = 0x5fe6eb50c7b537a9 // with which halving the exponent gives a guess within 4%
	y := math.Float64frombits(bias - (math.Float64bits(x) >> 1))
	const newtonSteps = 4 // each of which doubles the digits that are right
	for range newtonSteps {
		y += y * (0.5 - 0.5*x*y*y)
	}
	return y
}

// A Band is the asset returns at which a name ends the year in one rating. A name's bands rise from default.
type Band struct {
	Floor float64 // the band has the returns above this, up to the next band's floor; default's is not used
	Loss  float64 // against keeping the rating
}

// Revalue adds one name's losses to those of the portfolio. Each return makes two scenarios: itself, and its negative.
func Revalue(losses, returns []float64, bands []Band) {
	for draw := 0; draw < len(returns); draw++ {
		// A band's index is the number of floors below the return, leaving out default's.
		band, mirrored := 0, 0
		for k := 1; k < len(bands); k++ {
			band += signBit(bands[k].Floor - returns[draw])
			mirrored += signBit(bands[k].Floor + returns[draw])
		}
		losses[2*draw] += bands[band].Loss
		losses[2*draw+1] += bands[mirrored].Loss
	}
}

// signBit is 1 if x is negative, and otherwise 0.
func signBit(x float64) int { return int(math.Float64bits(x) >> 63) }
