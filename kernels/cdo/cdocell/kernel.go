// Package cdocell estimates the losses of a collateralised debt obligation (CDO) by Monte Carlo on the modelled Cell.
// A CDO is a pool of borrowers, called names, whose losses are divided into slices, called tranches. Package cdo
// explains the model.
//
// Bader, Kang and Agarwal's slides on fast transforms (see docs/glossary.md) list this workload, but report no result
// for it.
package cdocell

import (
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/cdo"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Kernel draws the defaults of a pool under the one-factor Gaussian copula.
var Kernel = &kernels.Kernel{
	Name:         "cdo",
	Summary:      "a CDO's tranche losses by Monte Carlo, under the one-factor Gaussian copula",
	Variants:     kit.Variants,
	HostVariants: []string{"reference", "tuned"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{Name: "paths", Meaning: "paths to draw", Min: 1, Max: 1 << 32, Default: "200000", Implied: true},
		{Name: "names", Meaning: "names in the pool", Min: 1, Max: 2000, Default: "125", Implied: true},
		defaultKey,
		kernels.Real("correlation", "the correlation between names", 0.3, 0, 0.99),
		kernels.Real("recovery", "the share of a name that survives its default", 0.4, 0, 1),
		tranchesKey,
		spurand.SeedKey,
	},
	Inputs:  []string{"each name's probability of default (.npy, a vector)"},
	Output:  "a row for each tranche: its bounds, loss and standard error, as shares (.npy, float64)",
	Prepare: prepare,
}

// defaultKey gives every name the same probability of default. An input file can give a probability for each name
// instead.
var defaultKey = kernels.Real("default", "each name's probability of default by maturity", 0.05, 0, 1)

// A problem is a pool of names, and the tranches whose losses are wanted.
type problem struct {
	kernels.Experiment
	pool       cdo.Pool
	simulation rng.Simulation

	// These have an element for each tranche.
	tranches []cdo.Tranche
	labels   []string          // the bounds in percent, such as 3-7
	losses   []rng.Estimate    // the output, as shares of the tranche
	exact    []rng.Expectation // the losses by integration, which Verify sets
}

// prepare reads the pool, even in fast mode, and makes a tranche of each two neighbouring bounds.
func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := kit.CheckArrayName(r.Out); err != nil {
		return nil, err
	}
	defaults, err := probabilities(r)
	if err != nil {
		return nil, err
	}
	bounds, err := parseBounds(r.Value("tranches"))
	if err != nil {
		return nil, err
	}
	p := &problem{
		Experiment: r.Experiment,
		pool:       cdo.Pool{Defaults: defaults, Correlation: r.Float("correlation"), Recovery: r.Float("recovery")},
		simulation: spurand.SimulationOf(r.Experiment, rng.Cartesian),
		losses:     make([]rng.Estimate, len(bounds)-1),
	}
	for i := range len(bounds) - 1 {
		tranche := cdo.Tranche{Attach: bounds[i] / wholePool, Detach: bounds[i+1] / wholePool}
		p.tranches = append(p.tranches, tranche)
		p.labels = append(p.labels, spell(bounds[i:i+2]))
	}
	return p, nil
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(p.simulation.Paths), Unit: kernels.Sample}
}

func (p *problem) Native() (kernels.Native, error) {
	estimate := p.pool.MonteCarlo
	if p.Variant() == "reference" {
		estimate = p.pool.MonteCarloPlain
	}
	return kernels.Native{Run: func() { p.losses = estimate(p.tranches, p.simulation) }}, nil
}

// Answers returns each tranche's estimated loss, its standard error, and its loss by integration. It must follow
// Verify, which does the integration.
func (p *problem) Answers() (metrics []kernels.Metric) {
	for i, label := range p.labels {
		metrics = append(metrics,
			kernels.Metric{Name: "loss-" + label, Value: p.losses[i].Mean},
			kernels.Metric{Name: "error-" + label, Value: p.losses[i].StandardError},
			kernels.Metric{Name: "integral-" + label, Value: p.exact[i].Mean})
	}
	return metrics
}
