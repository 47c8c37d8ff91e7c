// Package covariance computes covariance matrices as R's cov does, by Pearson's
// method and by Kendall's.
//
// The data have a column for each item and a row for each sample. The result has a
// row and a column for each item.
//
// By Pearson's method, an item's covariances are NaN if it has a NaN or an infinity,
// or fewer than two samples. Kendall's method takes a NaN for a missing sample, and
// leaves it out, as R does with use = "pairwise.complete.obs".
package covariance

import (
	"math"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// Mean is R's mean: a second pass corrects the first, so that of a constant
// column is that constant exactly.
func Mean(x []float64) float64 {
	mean := meanAbove(x, 0)
	if math.IsInf(mean, 0) {
		return mean
	}
	return mean + meanAbove(x, mean)
}

func meanAbove(x []float64, base float64) float64 {
	var sum float64
	for _, v := range x {
		sum += v - base
	}
	return sum / float64(len(x))
}

// degreesOfFreedom divides Pearson's sums.
func degreesOfFreedom(x gemm.Matrix) float64 { return float64(max(x.Rows-1, 0)) }

// Pearson returns cov(x), on up to threads threads (one per core when threads <= 0).
func Pearson(x gemm.Matrix, threads int) gemm.Matrix {
	centred := gemm.New(x.Rows, x.Cols)
	const grain = 1 << 15 // elements that repay a thread
	parallel.For(parallel.Threads(threads, x.Rows*x.Cols, grain), x.Cols, x, func(x gemm.Matrix, _, j int) {
		mean := Mean(x.Col(j))
		to := centred.Col(j)
		for k, v := range x.Col(j) {
			to[k] = v - mean
		}
	})
	c := gemm.New(x.Cols, x.Cols)
	upper(c, centred, threads)
	return symmetric(c, func(i, j int) float64 { return c.At(i, j) / degreesOfFreedom(x) })
}

// upper computes at least the upper triangle of c = xᵀx, by halves.
func upper(c, x gemm.Matrix, threads int) {
	const narrow = 128
	if x.Cols <= narrow {
		gemm.MulTrans(c, x, x, threads)
		return
	}
	n := x.Cols
	half := n / 2
	left, right := x.Slice(0, x.Rows, 0, half), x.Slice(0, x.Rows, half, n)
	upper(c.Slice(0, half, 0, half), left, threads)
	gemm.MulTrans(c.Slice(0, half, half, n), left, right, threads)
	upper(c.Slice(half, n, half, n), right, threads)
}

// PearsonPlain is the twin of Pearson, by the textbook loops.
func PearsonPlain(x gemm.Matrix) gemm.Matrix {
	means := make([]float64, x.Cols)
	for j := range means {
		means[j] = Mean(x.Col(j))
	}
	return symmetric(gemm.New(x.Cols, x.Cols), func(i, j int) (sum float64) {
		other := x.Col(j)
		for k, v := range x.Col(i) {
			sum += (v - means[i]) * (other[k] - means[j])
		}
		return sum / degreesOfFreedom(x)
	})
}

// symmetric fills both triangles of c from the elements with i <= j.
func symmetric(c gemm.Matrix, element func(i, j int) float64) gemm.Matrix {
	for j := range c.Cols {
		for i := range j + 1 {
			v := element(i, j)
			c.Set(i, j, v)
			c.Set(j, i, v)
		}
	}
	return c
}
