// Package gemmcell runs the BIC thesis's three matrix products on the modelled
// Cell, in the thesis's four versions and in a tuned one.
package gemmcell

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// Limits on a product.
const (
	maxSide     = 1 << 26
	maxElements = 1 << 28 // of one matrix
)

// Kernel is C = AᵀB or C = AB in column-major float64, C being m by n with sums
// of k terms.
var Kernel = &kernels.Kernel{
	Name:         "gemm",
	Summary:      "the BIC thesis's double-precision matrix products: AᵀB, AB and Aᵀx",
	Cases:        []string{"atb", "ab", "atx"},
	Variants:     []string{"reference", "simd", "unroll5", "unrolled", "tuned"},
	HostVariants: []string{"reference", "tuned"},
	Machine:      "ps3",
	SPEs:         6,
	Keys: []kernels.Key{
		{Name: "m", Meaning: "rows of C", Min: 1, Max: maxSide, Implied: true, Default: "100", ByCase: map[string]string{"ab": "19500", "atx": "59"}},
		{Name: "n", Meaning: "columns of C", Min: 1, Max: maxSide, Implied: true, Default: "100", ByCase: map[string]string{"atx": "1"}},
		{Name: "k", Meaning: "terms in each sum", Min: 1, Max: maxSide, Implied: true, Default: "19500", ByCase: map[string]string{"ab": "100"}},
	},
	Inputs:  []string{"A (.npy; m by k for ab, otherwise k by m)", "B (.npy; k by n, or a vector)"},
	Output:  "C (.npy, float64)",
	Prepare: prepare,
}

type problem struct {
	kernels.Experiment
	m, n, k    int
	transposed bool
	vector     bool // B came as one, so C leaves as one
	a, b, c    gemm.Matrix
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{transposed: r.Case() != "ab"}
	if r.Out != "" {
		if err := arrays.CheckName(r.Out); err != nil {
			return nil, err
		}
	}
	if len(r.In) > 0 {
		if err := p.read(r); err != nil {
			return nil, err
		}
	}
	p.Experiment, p.m, p.n, p.k = r.Experiment, r.Int("m"), r.Int("n"), r.Int("k")
	switch {
	case r.Case() == "atx" && p.n != 1:
		return nil, fmt.Errorf("case=atx multiplies by one column, not %d; use case=atb", p.n)
	case max(p.m*p.n, p.m*p.k, p.k*p.n) > maxElements:
		return nil, fmt.Errorf("m=%d, n=%d and k=%d make a matrix of more than %d elements; use smaller sizes", p.m, p.n, p.k, maxElements)
	}
	if r.Data {
		if len(r.In) == 0 {
			rows, cols := p.m, p.k
			if p.transposed {
				rows, cols = cols, rows
			}
			p.a, p.b = random(rows, cols, 1), random(p.k, p.n, 2)
		}
		p.c = gemm.New(p.m, p.n)
	}
	return p, nil
}

func random(rows, cols int, seed uint64) gemm.Matrix {
	m, source := gemm.New(rows, cols), rand.New(rand.NewPCG(seed, 0))
	for i := range m.Data {
		m.Data[i] = 2*source.Float64() - 1
	}
	return m
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: 2 * float64(p.m) * float64(p.n) * float64(p.k), Unit: kernels.Flop, Double: true}
}

func (p *problem) Simulate(ctx context.Context, chip *cellmodel.Chip) (outcome kernels.Outcome, err error) {
	plan := NewProduct(chip, p.m, p.n, p.k, p.transposed, p.Variant(), p.SPEs()).Plan(chip)
	if chip.Mode == cellmodel.Exact {
		plan.A.Put(chip, p.a)
		plan.B.Put(chip, p.b)
		defer plan.C.Get(chip, p.c)
	}
	err = chip.Run(ctx, func(ppe *cellmodel.PPE) {
		ppe.CreateContexts(p.SPEs())
		if p.Variant() == "tuned" {
			ppe.StartThreads(p.SPEs())
		}
		outcome.Region = Run(ppe, plan)
		outcome.Metrics = Costs(ppe)
	})
	return outcome, err
}

// Costs returns what the PPE has spent on adding, merging and scheduling.
func Costs(ppe *cellmodel.PPE) (metrics []kernels.Metric) {
	for _, name := range []string{AddCost, MergeCost, cellmodel.ScheduleCost} {
		metrics = append(metrics, kernels.Metric{Name: name + "-seconds", Value: ppe.Chip().Machine.Seconds(ppe.Stats().Costs[name])})
	}
	return metrics
}

func (p *problem) Native() (kernels.Native, error) {
	plain, tuned, threads := gemm.MulPlain, gemm.Mul, p.Threads()
	if p.transposed {
		plain, tuned = gemm.MulTransPlain, gemm.MulTrans
	}
	if p.Variant() == "reference" {
		return kernels.Native{Run: func() { plain(p.c, p.a, p.b) }}, nil
	}
	return kernels.Native{Run: func() { tuned(p.c, p.a, p.b, threads) }}, nil
}
