// Package covariancecell runs R's covariance computations on the modelled Cell, as in Bader's slides on fast
// transforms.
//
// The work is shared among the SPEs, the Cell's vector cores. Each SPE fetches samples by DMA into its small
// private memory, the local store. The offload files hold the control code that issues the DMA, and routines.go
// builds the code that does the arithmetic on the SPE's processor, the SPU. docs/glossary.md lists the slides, and
// explains the Cell's other terms.
package covariancecell

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// Limits on the data. They are choices, which bound the memory and the time that a run takes.
const (
	maxElements       = 1 << 27 // 1 GiB of doubles
	maxItems          = 1 << 13 // the result then takes 512 MiB
	maxSamples        = 1 << 24
	maxKendallSamples = 1 << 16 // for a Kendall variant that visits every pair of samples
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
		{
			Name: "items", Meaning: "columns of the data", Min: 1, Max: maxItems,
			Implied: true, Default: "128", ByCase: map[string]string{"pearson": "1024"},
		},
		{
			Name: "samples", Meaning: "rows of the data", Min: 2, Max: maxSamples,
			Implied: true, Default: "4096", ByCase: map[string]string{"pearson": "8192"},
		},
	},
	Inputs:  []string{"the data (.npy; a row for each sample and a column for each item, as in R)"},
	Output:  "the covariances (.npy, float64, items by items)",
	Prepare: prepare,
}

// A problem is a matrix of data, with a column of samples for each item.
type problem struct {
	kernels.Experiment
	items, samples int
	pearson        bool        // the method is Pearson's, and not Kendall's
	input          *kit.Array  // the user's data, or nil
	x, c           gemm.Matrix // the data and their covariances
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := kit.CheckArrayName(r.Out); err != nil {
		return nil, err
	}
	input, err := open(r)
	if err != nil {
		return nil, err
	}
	p := &problem{
		Experiment: r.Experiment,
		items:      r.Int("items"),
		samples:    r.Int("samples"),
		pearson:    r.Case() == "pearson",
		input:      input,
	}
	return p, p.checkSize()
}

func (p *problem) checkSize() error {
	if p.items*p.samples > maxElements {
		return fmt.Errorf("items=%d and samples=%d make more than %d elements; use smaller sizes",
			p.items, p.samples, maxElements)
	}
	visitsEveryPair := !p.pearson && !p.tunedOnHost()
	if visitsEveryPair && p.samples > maxKendallSamples {
		return fmt.Errorf("this variant visits every pair of samples, so it takes at most %d, not %d; "+
			"use machine=host/variant=tuned", maxKendallSamples, p.samples)
	}
	return nil
}

func (p *problem) tunedOnHost() bool { return p.OnHost() && p.Variant() == "tuned" }

// Work counts the flops that the definition needs for one triangle of the result, whatever the variant really does.
// Each term takes a multiplication and an addition, and for Kendall two subtractions as well.
func (p *problem) Work() kernels.Work {
	n := float64(p.samples)
	perElement := 4 * n * n // a term for each ordered pair of samples
	if p.pearson {
		perElement = 2 * n // a term for each sample
	}
	triangle := float64(p.items * (p.items + 1) / 2)
	return kernels.Work{Amount: perElement * triangle, Unit: kernels.Flop, Double: true}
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
