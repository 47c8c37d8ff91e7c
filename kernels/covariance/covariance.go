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
	"sync"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/simd"
	"github.com/cellbench/cellbench/kernels/gemm"
)

//go:generate go run ./internal/gen

// Mean is R's mean: a second pass corrects the first, so that of a constant
// column is that constant exactly.
func Mean(x []float64) float64 {
	mean := meanAbove(x, 0)
	if math.IsInf(mean, 0) {
		return mean
	}
	return mean + meanAbove(x, mean)
}

func meanAbove(x []float64, base float64) float64 { return sumAbovePortable(x, base) / float64(len(x)) }

// degreesOfFreedom divides Pearson's sums.
func degreesOfFreedom(x gemm.Matrix) float64 { return float64(max(x.Rows-1, 0)) }

// Pearson returns cov(x), on up to threads threads (one per core when threads <= 0).
func Pearson(x gemm.Matrix, threads int) gemm.Matrix { return pearson(x, threads, simd.Best) }

func pearson(x gemm.Matrix, threads int, level simd.Level) gemm.Matrix {
	memory := scratch.Get().(*[]float64)
	defer scratch.Put(memory)
	if len(*memory) < x.Rows*x.Cols {
		*memory = make([]float64, x.Rows*x.Cols)
	}
	centred := gemm.Matrix{Rows: x.Rows, Cols: x.Cols, Stride: x.Rows, Data: *memory}
	const grain = 1 << 15 // elements that repay a thread
	centringThreads := parallel.Threads(threads, x.Rows*x.Cols, grain)
	parallel.For(centringThreads, x.Cols, centring{centred, x, level}, centring.column)
	c := gemm.New(x.Cols, x.Cols)
	gemm.MulTrans(c, centred, centred, threads)
	divide(level, c.Data, degreesOfFreedom(x))
	return c
}

// scratch holds the memory for centred data between calls.
var scratch = sync.Pool{New: func() any { return new([]float64) }}

// A centring takes each column's mean from it.
type centring struct {
	to, from gemm.Matrix
	level    simd.Level
}

// column finds the mean as Mean does, but adds in its own order.
func (c centring) column(_, j int) {
	x := c.from.Col(j)
	n := float64(len(x))
	mean := sumAbove(c.level, x, 0) / n
	mean += sumAbove(c.level, x, mean) / n
	subtract(c.level, c.to.Col(j), x, mean)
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
