package covariancecell

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// Verify checks the output against the host's fast code. If that same code made the output, an independent test
// replaces the comparison for Pearson, and follows it for Kendall.
func (p *problem) Verify() error {
	if p.pearson {
		return p.verifyPearson()
	}
	return p.verifyKendall()
}

// verifyKendall compares every element with the host's fast code. If that code made the output, it also checks some
// elements by another algorithm.
func (p *problem) verifyKendall() error {
	want := covariance.Kendall(p.x, p.Threads())
	zeroTolerance := func(i, j int) float64 { return 0 } // as Kendall's covariances are whole numbers
	if err := p.compare(want, zeroTolerance); err != nil {
		return err
	}
	if p.tunedOnHost() {
		return p.checkBySorting()
	}
	return nil
}

// compare returns an error unless each covariance (i, j) is within allowed(i, j) of want.
func (p *problem) compare(want gemm.Matrix, allowed func(i, j int) float64) error {
	for j := range p.items {
		for i, got := range p.c.Col(j) {
			expected := want.At(i, j)
			agrees := math.Abs(got-expected) <= allowed(i, j) // false for a NaN
			if !agrees {
				return p.wrongElement(i, j, expected)
			}
		}
	}
	return nil
}

func (p *problem) wrongElement(i, j int, want float64) error {
	return fmt.Errorf("the covariance of items %d and %d is %g, not %g", i, j, p.c.At(i, j), want)
}

// checkBySorting checks about one of Kendall's covariances in sixteen by Knight's method (1966). That takes time
// n log n, like covariance.Kendall, but uses no ranks.
func (p *problem) checkBySorting() error {
	const oneIn = 16
	triangle := p.items * p.items / 2 // the distinct covariances, roughly
	// The first trial takes the first item and the last, so that a small problem is checked too. The rest are random.
	trials := 1 + triangle/oneIn
	errs := make([]error, trials)
	parallel.For(p.Threads(), trials, p, func(p *problem, _, trial int) {
		i, j := 0, p.items-1
		if trial > 0 {
			random := rand.New(rand.NewPCG(uint64(trial), 0))
			i, j = random.IntN(p.items), random.IntN(p.items)
		}
		balance := concordance(p.x.Col(i), p.x.Col(j))
		want := 2 * float64(balance) // the covariance counts each pair of samples in both orders
		if p.c.At(i, j) != want {
			errs[trial] = p.wrongElement(i, j, want)
		}
	})
	return cmp.Or(errs...)
}

// concordance returns the number of pairs of samples that x and y put in the same order, minus the number that they
// put in opposite orders. The data must have no NaN. Once the samples are sorted by x and then y, the opposite
// pairs are the inversions in y, and every other pair is in the same order or tied.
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
	opposite := mergeSort(ys, make([]float64, n)) // also sorts ys, as tiedInY needs
	tiedInX := tiedPairs(n, func(k int) bool { return samples[k].x == samples[k-1].x })
	tiedInY := tiedPairs(n, func(k int) bool { return ys[k] == ys[k-1] })
	tiedInBoth := tiedPairs(n, func(k int) bool { return samples[k] == samples[k-1] })
	all := n * (n - 1) / 2
	tied := tiedInX + tiedInY - tiedInBoth
	same := all - tied - opposite
	return same - opposite
}

// tiedPairs counts the pairs of equal values among n sorted values. repeats(k) reports whether value k equals value
// k-1.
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

// mergeSort sorts values, and returns how many pairs of them were out of order. scratch must have room for half
// of the values.
func mergeSort(values, scratch []float64) (inversions int) {
	if len(values) < 2 {
		return 0
	}
	half := len(values) / 2
	inversions = mergeSort(values[:half], scratch)
	inversions += mergeSort(values[half:], scratch)
	left := append(scratch[:0], values[:half]...)
	right := values[half:]
	for k := 0; len(left) > 0; k++ { // what then remains of right is already in place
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
