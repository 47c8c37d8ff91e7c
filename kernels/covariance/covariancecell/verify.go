package covariancecell

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// Verify checks every element against the host's fast code, and that code by
// the definition on a few items.
func (p *problem) Verify() error {
	if p.OnHost() && p.Variant() == "tuned" {
		return p.spotCheck()
	}
	if p.pearson {
		return p.compare(covariance.Pearson(p.x, 0), nil)
	}
	return p.compare(covariance.Kendall(p.x, 0), nil)
}

func (p *problem) spotCheck() error {
	const budget = 1 << 28 // terms
	plain, terms := covariance.PearsonPlain, p.samples
	if !p.pearson {
		plain, terms = covariance.KendallPlain, p.samples*p.samples/2
	}
	if terms > budget {
		return p.checkReversed()
	}
	chosen := make([]int, min(p.items, int(math.Sqrt(float64(budget/terms)))+1))
	some := gemm.New(p.samples, len(chosen))
	for i := range chosen {
		chosen[i] = i * (p.items - 1) / max(len(chosen)-1, 1)
		copy(some.Col(i), p.x.Col(chosen[i]))
	}
	return p.compare(plain(some), chosen)
}

// checkReversed stands in where the definition would take too long. With the items
// in reverse order, the two of each pair swap their very different roles.
func (p *problem) checkReversed() error {
	chosen, reversed := make([]int, p.items), gemm.New(p.samples, p.items)
	for i := range chosen {
		chosen[i] = p.items - 1 - i
		copy(reversed.Col(i), p.x.Col(chosen[i]))
	}
	return p.compare(covariance.Kendall(reversed, 0), chosen)
}

// compare checks the chosen items' elements, or if that is nil, all. Kendall's are
// whole numbers, and must be equal.
func (p *problem) compare(want gemm.Matrix, chosen []int) error {
	const epsilon, underflow = 0x1p-52, 0x1p-1000
	item := func(i int) int {
		if chosen == nil {
			return i
		}
		return chosen[i]
	}
	// A sum of n terms rounds n times, and each side may round a mean its own way.
	deviations, slips := make([]float64, want.Cols), make([]float64, want.Cols)
	if p.pearson {
		for i := range deviations {
			deviations[i], slips[i] = math.Sqrt(want.At(i, i)+underflow), 2*epsilon*math.Abs(covariance.Mean(p.x.Col(item(i))))
		}
	}
	for j := range want.Cols {
		for i := range want.Rows {
			allowed := float64(p.samples+16)*epsilon*deviations[i]*deviations[j] + 4*slips[i]*slips[j]
			if p.pearson {
				allowed += underflow
			}
			if got := p.c.At(item(i), item(j)); !(math.Abs(got-want.At(i, j)) <= allowed) {
				return fmt.Errorf("the covariance of items %d and %d is %g, not %g", item(i), item(j), got, want.At(i, j))
			}
		}
	}
	return nil
}
