// Package creditmetricscell simulates a portfolio's credit losses on the modelled Cell. Bader's slides on fast
// transforms run this model in R, on the Cell's libraries for linear algebra and random numbers, but our copy of the
// slides gives no time to compare with.
//
// The work is shared among the SPEs, the Cell's vector cores. Each SPE fetches data by DMA into its small private
// memory, the local store, and calls routines that are compiled for its processor, the SPU. docs/glossary.md lists the
// slides, and explains the Cell's other terms. Package creditmetrics explains the model's terms.
package creditmetricscell

import (
	"gonum.org/v1/gonum/stat"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	// maxNames limits the names (borrowers) in a portfolio. It is a round number at which two blocks of the
	// correlations' Cholesky factor still fit a local store: see blockColumns.
	maxNames = 1000
	// maxRatings is a choice, which sizes the SPEs' buffers: they hold a [creditmetrics.Band] for each rating.
	maxRatings = 32
)

// Kernel draws a portfolio's losses from rating migrations and defaults.
var Kernel = &kernels.Kernel{
	Name:         "creditmetrics",
	Summary:      "a portfolio's credit value at risk, by the model of R's package CreditMetrics",
	Variants:     []string{"reference", "simd", "unrolled", "tuned"},
	HostVariants: []string{"reference", "tuned"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{Name: "scenarios", Meaning: "scenarios to draw", Min: 1, Max: 1 << 26, Default: "10000", Implied: true},
		{Name: "names", Meaning: "names in the portfolio", Min: 1, Max: maxNames, Default: "50", Implied: true},
		{Name: "ratings", Meaning: "ratings, with default", Min: 2, Max: maxRatings, Default: "8", Implied: true},
		correlationKey,
		kernels.Real("lgd", "the share of an exposure that its default loses", 0.45, 0, 1),
		kernels.Real("rate", "the riskless rate of interest", 0.03, 0, 1),
		kernels.Real("confidence", "the confidence of the value at risk", 0.99, 0, 1),
		spurand.SeedKey,
	},
	Inputs: []string{
		"the portfolio (CSV or .npy; an exposure and a rating for each name)",
		"the transition matrix (CSV or .npy; default last)",
		"the correlations (CSV or .npy)",
	},
	Output:  "each scenario's loss (.npy, float64)",
	Prepare: prepare,
}

var correlationKey = kernels.Real("correlation", "the correlation between made-up names", 0.3, 0, 0.99)

// A problem is one experiment's portfolio and simulation, and the losses once they are drawn.
type problem struct {
	kernels.Experiment
	names, ratings int
	model          creditmetrics.Model // has no names until it is read or made up
	simulation     creditmetrics.Simulation
	losses         []float64 // the output, by scenario
	failure        error     // the error, if any, of the run on the host
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := kit.CheckArrayName(r.Out); err != nil {
		return nil, err
	}
	model, err := read(r)
	if err != nil {
		return nil, err
	}
	model.LossGivenDefault = r.Float("lgd")
	model.Rate = r.Float("rate")
	p := &problem{
		Experiment: r.Experiment,
		names:      r.Int("names"),
		ratings:    r.Int("ratings"),
		model:      model,
		simulation: creditmetrics.Simulation{
			Scenarios: r.Int("scenarios"),
			Seed:      uint32(r.Int("seed")),
			Threads:   r.Threads(),
		},
	}
	allocate := func(chip *cellmodel.Chip) { p.allocate(chip) }
	return p, kit.CheckMemory(r.Experiment, "the names' returns", "machine=host", allocate)
}

// Work counts a scenario as a sample.
func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(p.simulation.Scenarios), Unit: kernels.Sample}
}

func (p *problem) Native() (kernels.Native, error) {
	draw := p.model.Losses
	if p.Variant() == "reference" {
		draw = p.model.LossesPlain
	}
	return kernels.Native{Run: func() { p.losses, p.failure = draw(p.simulation) }}, nil
}

func (p *problem) Answers() []kernels.Metric {
	return []kernels.Metric{
		{Name: "value", Value: p.model.Value()},
		{Name: "mean-loss", Value: stat.Mean(p.losses, nil)},
		{Name: "value-at-risk", Value: creditmetrics.ValueAtRisk(p.losses, p.Float("confidence"))},
	}
}
