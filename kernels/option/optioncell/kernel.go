// Package optioncell prices a European option by Monte Carlo on the modelled Cell, as in the slides on fast
// transforms. See docs/glossary.md for those slides, and for the Cell's terms.
package optioncell

import (
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/option"
	"github.com/cellbench/cellbench/kernels/rng"
)

const (
	// maxVariate is about the largest normal variate that the Cartesian method can make from a 32-bit word:
	// √(-2·ln 2⁻³²) is 6.66. The other methods exceed it about once in 10¹¹ draws.
	maxVariate = 6.7
	// maxTotalVolatility limits the volatility times the root of the years. The variates that contribute most to a
	// call's price lie around that number, so it must stay far below maxVariate, beyond which hardly any are drawn.
	maxTotalVolatility = 2
)

// Kernel draws the asset's price at expiry, one path from each normal variate.
var Kernel = &kernels.Kernel{
	Name:         "option",
	Summary:      "a European option by Monte Carlo, with three ways to make normal variates",
	Cases:        []string{"polar", "cartesian", "low-distortion"},
	Variants:     kit.Variants,
	HostVariants: []string{"reference", "tuned"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{Name: "paths", Meaning: "paths to draw", Min: 1, Max: 1 << 32, Default: "16777216", Implied: true},
		{
			Name: "type", Meaning: "the right to buy or to sell",
			Values: []string{"call", "put"}, Default: "call", Implied: true,
		},
		// The numbers of each real key are its default, its least value and its greatest.
		kernels.Real("spot", "the asset's price now", 100, 1e-6, 1e12),
		kernels.Real("strike", "the price at which it may be bought or sold", 100, 1e-6, 1e12),
		kernels.Real("rate", "the riskless rate per year, 0.05 for 5%", 0.05, -1, 1),
		kernels.Real("volatility", "the asset's volatility per year, 0.2 for 20%", 0.2, 1e-4, 5),
		kernels.Real("years", "the time to expiry", 1, 1e-4, 50),
		spurand.SeedKey,
		kit.Without(overlap, packing),
	},
	Prepare: prepare,
}

// A problem is one option to price.
type problem struct {
	kernels.Experiment
	option     option.Option
	simulation rng.Simulation
	price      rng.Estimate // the output
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	o := option.Option{
		Spot:       r.Float("spot"),
		Strike:     r.Float("strike"),
		Rate:       r.Float("rate"),
		Volatility: r.Float("volatility"),
		Years:      r.Float("years"),
		Put:        r.Value("type") == "put",
	}
	if o.TotalVolatility() > maxTotalVolatility {
		return nil, fmt.Errorf("volatility times the root of years is %.3g, and past %d the price rests on "+
			"paths too rare to draw; lower one of them", o.TotalVolatility(), maxTotalVolatility)
	}
	method := rng.Method(slices.Index(rng.Methods, r.Case()))
	return &problem{Experiment: r.Experiment, option: o, simulation: spurand.SimulationOf(r.Experiment, method)}, nil
}

// Load has nothing to do, since the keys are the only inputs.
func (p *problem) Load() error { return nil }

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(p.simulation.Paths), Unit: kernels.Sample}
}

func (p *problem) Native() (kernels.Native, error) {
	estimate := p.option.MonteCarlo
	if p.Variant() == "reference" {
		estimate = p.option.MonteCarloPlain
	}
	return kernels.Native{Run: func() { p.price = estimate(p.simulation) }}, nil
}

// maxPayoff returns an upper bound on the discounted payoff, for variates up to maxVariate. The bound is the payoff's
// positive term: the asset for a call, and the cash for a put.
func (p *problem) maxPayoff() float64 {
	asset, cash := p.option.Terms()
	return max(asset*math.Exp(maxVariate*p.option.TotalVolatility()), cash)
}

// Answers returns the estimated price, its standard error, and the price by the Black-Scholes formula.
func (p *problem) Answers() []kernels.Metric {
	return []kernels.Metric{
		{Name: "price", Value: p.price.Mean},
		{Name: "standard-error", Value: p.price.StandardError},
		{Name: "black-scholes", Value: p.option.BlackScholes().Mean},
	}
}
