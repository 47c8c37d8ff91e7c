package covariancecell

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// Verify checks every element against the host's fast code. Where that code made the
// output, it checks some items by a method that shares nothing with it.
func (p *problem) Verify() error {
	if p.tunedOnHost() {
		return p.spotCheck()
	}
	all := spread(p.items, p.items)
	if p.pearson {
		return p.compare(covariance.Pearson(p.x, 0), all)
	}
	return p.compare(covariance.Kendall(p.x, 0), all)
}

// spotCheck checks as many items as take a second or so.
func (p *problem) spotCheck() error {
	const budget = 1 << 28  // the terms of Pearson's sums that take that long
	const sortingCost = 256 // of a sample, in such terms
	method := covariance.PearsonPlain
	costOfPair := p.samples
	if !p.pearson {
		method = kendallBySorting
		costOfPair = p.samples * sortingCost
	}
	affordable := int(math.Sqrt(float64(budget / costOfPair)))
	chosen := spread(min(max(affordable+1, 2), p.items), p.items)
	some := gemm.New(p.samples, len(chosen))
	for i, item := range chosen {
		copy(some.Col(i), p.x.Col(item))
	}
	return p.compare(method(some), chosen)
}

// spread chooses count of n items, evenly from the first to the last.
func spread(count, n int) []int {
	chosen := make([]int, count)
	for i := 1; i < count; i++ {
		chosen[i] = i * (n - 1) / (count - 1)
	}
	return chosen
}

// compare checks the covariances of the chosen items, which want holds in that order.
func (p *problem) compare(want gemm.Matrix, chosen []int) error {
	allowed := func(i, j int) float64 { return 0 } // Kendall's are whole numbers
	if p.pearson {
		allowed = p.roundingBound(want, chosen)
	}
	for j, column := range chosen {
		for i, row := range chosen {
			got := p.c.At(row, column)
			if !(math.Abs(got-want.At(i, j)) <= allowed(i, j)) {
				return fmt.Errorf("the covariance of items %d and %d is %g, not %g", row, column, got, want.At(i, j))
			}
		}
	}
	return nil
}

// roundingBound gives the most by which two right values of a Pearson's covariance differ.
// A sum of n terms rounds n times, and each side may round a mean its own way.
func (p *problem) roundingBound(want gemm.Matrix, chosen []int) func(i, j int) float64 {
	const epsilon, underflow = 0x1p-52, 0x1p-1000
	deviations := make([]float64, len(chosen))
	meanErrors := make([]float64, len(chosen))
	for i, item := range chosen {
		deviations[i] = math.Sqrt(want.At(i, i) + underflow)
		meanErrors[i] = 2 * epsilon * math.Abs(covariance.Mean(p.x.Col(item)))
	}
	return func(i, j int) float64 {
		ofSum := float64(p.samples+16) * epsilon * deviations[i] * deviations[j]
		ofMeans := 4 * meanErrors[i] * meanErrors[j]
		return ofSum + ofMeans + underflow
	}
}

// kendallBySorting is Kendall's covariance by Knight's method (1966), for data with no
// NaN. It takes time n log n, like covariance.Kendall, but uses no ranks.
func kendallBySorting(x gemm.Matrix) gemm.Matrix {
	c := gemm.New(x.Cols, x.Cols)
	for j := range x.Cols {
		for i := range j + 1 {
			sum := 2 * float64(concordance(x.Col(i), x.Col(j)))
			c.Set(i, j, sum)
			c.Set(j, i, sum)
		}
	}
	return c
}

// concordance counts the pairs of samples that x and y order alike, less those that
// they order oppositely. Once the samples are sorted by x and then y, the opposite
// pairs are the inversions in y, and every other pair is alike or tied.
func concordance(x, y []float64) int {
	type sample struct{ x, y float64 }
	n := len(x)
	samples := make([]sample, n)
	for k := range samples {
		samples[k] = sample{x[k], y[k]}
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y)) })
	ys := make([]float64, n)
	for k, s := range samples {
		ys[k] = s.y
	}
	opposite := mergeSort(ys, make([]float64, n))
	tiedInX := tiedPairs(n, func(k int) bool { return samples[k].x == samples[k-1].x })
	tiedInY := tiedPairs(n, func(k int) bool { return ys[k] == ys[k-1] })
	tiedInBoth := tiedPairs(n, func(k int) bool { return samples[k] == samples[k-1] })
	untied := n*(n-1)/2 - tiedInX - tiedInY + tiedInBoth
	return untied - 2*opposite
}

// tiedPairs counts the equal pairs among n sorted values, given which equal the one before.
func tiedPairs(n int, repeats func(k int) bool) (pairs int) {
	earlierEquals := 0
	for k := 1; k < n; k++ {
		if repeats(k) {
			earlierEquals++
			pairs += earlierEquals
		} else {
			earlierEquals = 0
		}
	}
	return pairs
}

// mergeSort sorts values, and returns how many pairs of them were out of order.
func mergeSort(values, scratch []float64) (inversions int) {
	if len(values) < 2 {
		return 0
	}
	half := len(values) / 2
	inversions = mergeSort(values[:half], scratch) + mergeSort(values[half:], scratch)
	left := append(scratch[:0], values[:half]...)
	right := values[half:]
	for k := 0; len(left) > 0; k++ {
		if len(right) > 0 && right[0] < left[0] {
			inversions += len(left)
			values[k] = right[0]
			right = right[1:]
		} else {
			values[k] = left[0]
			left = left[1:]
		}
	}
	return inversions
}
