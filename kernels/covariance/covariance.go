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
	"github.com/cellbench/cellbench/internal/scratch"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// Mean returns the mean of x as R computes it. A second pass corrects the rounding error of the first, so a
// constant column gives exactly that constant. The mean is infinite if the sum overflows.
func Mean(x []float64) float64 {
	mean := meanAbove(x, 0)
	if math.IsInf(mean, 0) { // the correction would make it NaN
		return mean
	}
	return mean + meanAbove(x, mean)
}

// meanAbove returns the mean of x - base.
func meanAbove(x []float64, base float64) float64 {
	sum := 0.0
	for _, v := range x {
		sum += v - base
	}
	return sum / float64(len(x))
}

// degreesOfFreedom returns the divisor of Pearson's sums: one less than the number of samples, but not below 0.
func degreesOfFreedom(samples int) float64 { return float64(max(samples-1, 0)) }

// Pearson returns cov(x), on up to threads threads (one per core when threads <= 0).
func Pearson(x gemm.Matrix, threads int) gemm.Matrix {
	elements := x.Rows * x.Cols
	memory := spareMemory.Get(elements)
	centred := gemm.Matrix{Rows: x.Rows, Cols: x.Cols, Stride: x.Rows, Data: (*memory)[:elements]}
	centre(centred.Data, x, threads)
	// Dividing the result by the degrees of freedom gives the least rounding error. But if the result is larger
	// than both the cache and the data, it is quicker to scale the data by the square root instead.
	const cachedItems = 512 // the result is then 2 MiB, which stands for the size of the cache
	largeResult := x.Cols > max(cachedItems, x.Rows)
	divisor := degreesOfFreedom(x.Rows)
	scaleData := largeResult && divisor > 0
	if scaleData {
		doubles.Scale(centred.Data, 1/math.Sqrt(divisor))
	}
	c := gemm.New(x.Cols, x.Cols)
	gemm.MulTrans(c, centred, centred, threads)
	spareMemory.Put(memory)
	if !scaleData {
		doubles.Divide(c.Data, divisor)
	}
	return c
}

// spareMemory lets calls of Pearson reuse the memory for the centred data.
var spareMemory scratch.Pool[float64]

// centre stores each column of x, minus its mean, in centred, a contiguous matrix of the same shape.
func centre(centred []float64, x gemm.Matrix, threads int) {
	const grain = 1 << 15 // the fewest elements for which another thread is worth starting
	threads = parallel.Threads(threads, len(centred), grain)
	if threads == 1 { // parallel.For would copy x for each column
		for j := range x.Cols {
			centreColumn(centred, &x, j)
		}
		return
	}
	parallel.For(threads, x.Cols, x, func(x gemm.Matrix, _, j int) {
		centreColumn(centred, &x, j)
	})
}

// centreColumn does the work of centre for column j.
func centreColumn(centred []float64, x *gemm.Matrix, j int) {
	if x.Rows > 0 { // an empty column has no mean
		column := centred[j*x.Rows:][:x.Rows]
		doubles.Centre(column, x.Col(j))
	}
}

// PearsonPlain computes what [Pearson] does, by the textbook loops. It is the reference implementation.
func PearsonPlain(x gemm.Matrix) gemm.Matrix {
	means := make([]float64, x.Cols)
	for j := range means {
		means[j] = Mean(x.Col(j))
	}
	covariance := func(i, j int) float64 {
		sum := 0.0
		other := x.Col(j)
		for k, v := range x.Col(i) {
			sum += (v - means[i]) * (other[k] - means[j])
		}
		return sum / degreesOfFreedom(x.Rows)
	}
	return symmetric(gemm.New(x.Cols, x.Cols), covariance)
}

// symmetric sets both (i, j) and (j, i) of c to element(i, j), for all i <= j. It returns c.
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
