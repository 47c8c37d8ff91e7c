// Package covariancecell runs the covariance kernels of the fast transforms
// slides, which are R's, on the modelled Cell.
package covariancecell

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
)

const (
	maxElements = 1 << 27
	// maxKendall bounds the samples for the versions that visit every pair of them.
	maxKendall = 1 << 16
)

// Kernel is the float64 covariance of every pair of a matrix's columns.
var Kernel = &kernels.Kernel{
	Name:         "covariance",
	Summary:      "R's covariance matrix in double precision, by Pearson's method and by Kendall's",
	Cases:        []string{"pearson", "kendall", "kendall-inline"},
	Variants:     []string{"reference", "simd", "unrolled", "tuned"},
	HostVariants: []string{"reference", "tuned"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{Name: "items", Meaning: "columns of the data", Min: 1, Max: 1 << 13, Implied: true, Default: "128", ByCase: map[string]string{"pearson": "1024"}},
		{Name: "samples", Meaning: "rows of the data", Min: 2, Max: 1 << 24, Implied: true, Default: "4096", ByCase: map[string]string{"pearson": "8192"}},
	},
	Inputs:  []string{"the data (.npy; a row for each sample and a column for each item, as in R)"},
	Output:  "the covariances (.npy, float64, items by items)",
	Prepare: prepare,
}

type problem struct {
	kernels.Experiment
	blocking
	items, samples int
	pearson        bool
	x, c           gemm.Matrix
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{pearson: r.Case() == "pearson"}
	if err := arrays.CheckName(r.Out); err != nil {
		return nil, err
	}
	if len(r.In) > 0 {
		if err := p.read(r); err != nil {
			return nil, err
		}
	}
	p.Experiment, p.items, p.samples = r.Experiment, r.Int("items"), r.Int("samples")
	switch {
	case p.items*p.samples > maxElements:
		return nil, fmt.Errorf("items=%d and samples=%d make more than %d elements; use smaller sizes", p.items, p.samples, maxElements)
	case !p.pearson && p.samples > maxKendall && !(r.OnHost() && r.Variant() == "tuned"):
		return nil, fmt.Errorf("this variant visits every pair of samples, so it takes at most %d, not %d; use machine=host/variant=tuned", maxKendall, p.samples)
	}
	if !r.OnHost() {
		p.blocking = blockingFor(&r.Machine)
	}
	return p, nil
}

func (p *problem) Load() error {
	if p.x.Data == nil {
		p.x = madeUp(p.samples, p.items)
	}
	return nil
}

// read takes the data and the sizes from the user's file.
func (p *problem) read(r *kernels.Request) (err error) {
	const smallest, largest = 0x1p-1022, 1e140
	if p.x, _, err = gemmcell.ReadMatrix(r.In[0]); err != nil {
		return err
	}
	for i, v := range p.x.Data {
		advice := ""
		switch size := math.Abs(v); {
		case !(size <= math.MaxFloat64):
			advice = "drop or fill in the samples that are missing"
		case p.pearson && size > largest:
			advice = "its square may overflow, so rescale that column"
		case !r.OnHost() && size > 0 && size < smallest:
			advice = "the SPU reads a denormal as zero, so rescale that column"
		default:
			continue
		}
		return fmt.Errorf("%s: element [%d, %d] is %g; %s", r.In[0], i%p.x.Rows, i/p.x.Rows, v, advice)
	}
	if err := r.Set("items", p.x.Cols); err != nil {
		return err
	}
	return r.Set("samples", p.x.Rows)
}

// madeUp returns correlated columns with unequal means, rounded so that there are ties.
func madeUp(samples, items int) gemm.Matrix {
	x, source := gemm.New(samples, items), rand.New(rand.NewPCG(1, 0))
	for j := range items {
		weight := 2*source.Float64() - 1
		for k := range samples {
			x.Set(k, j, float64(j%7)+math.Round(1000*(source.Float64()+weight*x.At(k, 0)))/1000)
		}
	}
	return x
}

// Work counts the definition's flops for one triangle, whatever a variant does: a
// multiply and an add for each term, and for Kendall two subtractions more.
func (p *problem) Work() kernels.Work {
	n, pairs := float64(p.samples), float64(p.items*(p.items+1)/2)
	if p.pearson {
		return kernels.Work{Amount: 2 * n * pairs, Unit: kernels.Flop, Double: true}
	}
	return kernels.Work{Amount: 4 * n * n * pairs, Unit: kernels.Flop, Double: true}
}

type offload struct {
	*problem
	data    gemmcell.Matrix
	run     runner
	element locator
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	o := &offload{problem: p, data: gemmcell.NewMatrix(chip, p.samples, p.items)}
	plan := p.planPairs
	if p.pearson && p.Variant() == "tuned" {
		plan = p.planProduct
	}
	o.run, o.element = plan(chip, o.data)
	return o, nil
}

func (o *offload) Put(chip *cellmodel.Chip) { o.data.Put(chip, o.x) }

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome { return kernels.Outcome{Region: o.run(ppe)} }

func (o *offload) Get(chip *cellmodel.Chip) {
	o.c = gemm.New(o.items, o.items)
	for j := range o.items {
		for i := range j + 1 {
			var v [1]float64
			cellmodel.Get(chip, o.element(i, j), v[:])
			o.c.Set(i, j, v[0])
			o.c.Set(j, i, v[0])
		}
	}
}

func (p *problem) Native() (kernels.Native, error) {
	plain, tuned := covariance.KendallPlain, covariance.Kendall
	if p.pearson {
		plain, tuned = covariance.PearsonPlain, covariance.Pearson
	}
	if p.Variant() == "reference" {
		return kernels.Native{Run: func() { p.c = plain(p.x) }}, nil
	}
	return kernels.Native{Run: func() { p.c = tuned(p.x, p.Threads()) }}, nil
}

func (p *problem) Save(path string) error {
	return arrays.Write(path, arrays.Array[float64]{Shape: []int{p.items, p.items}, Data: p.c.Data})
}
