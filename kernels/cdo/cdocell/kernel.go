// Package cdocell estimates a CDO's tranche losses by Monte Carlo on the modelled
// Cell. The fast transforms slides name this workload, and give no figure for it.
package cdocell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/cdo"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

const (
	maxTranches = 100
	thinnest    = 0.01 // percent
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
		{Name: "tranches", Meaning: "the tranches' bounds, in percent, joined by dashes", Parse: spellBounds, Default: "0-3-7-10-15-30-100", Implied: true},
		spurand.SeedKey,
	},
	Inputs:  []string{"each name's probability of default (.npy, a vector)"},
	Output:  "a row for each tranche: its bounds, loss and standard error, as shares (.npy, float64)",
	Prepare: prepare,
}

var defaultKey = kernels.Real("default", "each name's probability of default by maturity", 0.05, 0, 1)

// spellBounds checks a list of bounds, and returns its one spelling.
func spellBounds(text string) (string, error) {
	bounds, last := strings.Split(text, "-"), -1.0
	for i, bound := range bounds {
		x, err := strconv.ParseFloat(bound, 64)
		if err != nil || !(x-last > 0.999*thinnest && x <= 100) || len(bounds) < 2 || len(bounds) > maxTranches+1 {
			return "", fmt.Errorf("tranches is %s; give 2 to %d bounds from 0 to 100 percent, rising by %g or more, as in 0-3-7-100", text, maxTranches+1, thinnest)
		}
		bounds[i], last = strconv.FormatFloat(x, 'f', -1, 64), x
	}
	return strings.Join(bounds, "-"), nil
}

type problem struct {
	kernels.Experiment
	pool       cdo.Pool
	tranches   []cdo.Tranche
	labels     []string // of the tranches, such as 3-7
	simulation rng.Simulation
	losses     []rng.Estimate
	exact      []rng.Expectation
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := arrays.CheckName(r.Out); err != nil {
		return nil, err
	}
	defaults, err := probabilities(r)
	if err != nil {
		return nil, err
	}
	p := &problem{
		Experiment: r.Experiment,
		pool:       cdo.Pool{Defaults: defaults, Correlation: r.Float("correlation"), Recovery: r.Float("recovery")},
		simulation: spurand.SimulationOf(r.Experiment, rng.Cartesian),
	}
	bounds := strings.Split(r.Value("tranches"), "-")
	share := func(i int) float64 {
		percent, _ := strconv.ParseFloat(bounds[i], 64)
		return percent / 100
	}
	for i := range len(bounds) - 1 {
		p.tranches = append(p.tranches, cdo.Tranche{Attach: share(i), Detach: share(i + 1)})
		p.labels = append(p.labels, bounds[i]+"-"+bounds[i+1])
	}
	return p, nil
}

// probabilities returns each name's chance of default, from the keys or a file.
func probabilities(r *kernels.Request) ([]float64, error) {
	if len(r.In) == 0 {
		return slices.Repeat([]float64{r.Float("default")}, r.Int("names")), nil
	}
	if r.Value("default") != defaultKey.Default {
		return nil, fmt.Errorf("both default=%s and %s give the probabilities; leave one out", r.Value("default"), r.In[0])
	}
	a, err := arrays.Read[float64](r.In[0])
	if err != nil {
		return nil, err
	}
	if !slices.Contains(a.Shape, len(a.Data)) {
		return nil, fmt.Errorf("%s has the shape %v; give a vector, with a probability for each name", r.In[0], a.Shape)
	}
	if i := slices.IndexFunc(a.Data, func(x float64) bool { return !(x >= 0 && x <= 1) }); i >= 0 {
		return nil, fmt.Errorf("%s: element %d is %g; a probability is from 0 to 1", r.In[0], i, a.Data[i])
	}
	return a.Data, r.Set("names", len(a.Data))
}

// Load has nothing to do, since the plan needs the probabilities, and prepare has read them.
func (p *problem) Load() error { return nil }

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

func (p *problem) Verify() (err error) {
	paths := p.simulation.Paths
	draws := paths * (len(p.pool.Defaults) + 1)
	var replayed []rng.Estimate
	if draws <= spurand.MaxReplay {
		replayed = p.pool.MonteCarloPlain(p.tranches, p.simulation)
	}
	p.exact = p.pool.Integrate(p.tranches)
	for i, t := range p.tranches {
		width := t.Detach - t.Attach
		check := spurand.Check{Name: "the loss of tranche " + p.labels[i], Exact: p.exact[i], Largest: 1, Rounding: 1e-6 * t.Detach / width}
		err = cmp.Or(err, check.Against(p.losses[i], paths))
		if replayed != nil {
			// A name at its very barrier may default in one precision alone.
			changed := (2 + 1e-6*float64(draws)) * min(p.pool.LossPerDefault()/width, 1)
			err = cmp.Or(err, check.Replayed(p.losses[i], replayed[i], paths, changed))
		}
	}
	return err
}

func (p *problem) Answers() (metrics []kernels.Metric) {
	for i, label := range p.labels {
		metrics = append(metrics,
			kernels.Metric{Name: "loss-" + label, Value: p.losses[i].Mean},
			kernels.Metric{Name: "error-" + label, Value: p.losses[i].StandardError},
			kernels.Metric{Name: "integral-" + label, Value: p.exact[i].Mean})
	}
	return metrics
}

func (p *problem) Save(path string) error {
	a := arrays.Array[float64]{Shape: []int{len(p.tranches), 4}}
	for i, t := range p.tranches {
		a.Data = append(a.Data, t.Attach, t.Detach, p.losses[i].Mean, p.losses[i].StandardError)
	}
	return arrays.Write(path, a)
}
