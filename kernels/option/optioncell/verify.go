package optioncell

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Verify compares the price with Black and Scholes's, and then, unless there are
// very many, with that of the same paths in plain Go. The host's fast code is far
// quicker than that, so it must repeat its price exactly, and pass on fewer paths.
func (p *problem) Verify() error {
	if err := p.check().Against(p.price, p.simulation.Paths); err != nil {
		return err
	}
	fewer := p.simulation.Shortened()
	if !p.OnHost() || p.Variant() != "tuned" || fewer == p.simulation {
		return p.replay(p.price, p.simulation)
	}
	again := p.option.MonteCarlo(p.simulation)
	if again != p.price {
		return fmt.Errorf("the price is %v, but the same paths again give %v", p.price, again)
	}
	return p.replay(p.option.MonteCarlo(fewer), fewer)
}

// check is what is known about the price.
func (p *problem) check() spurand.Check {
	exact := p.option.BlackScholes()
	scale := p.option.Spot + exact.Mean + exact.Deviation
	rounding := spurand.SingleError*scale + p.unit()
	return spurand.Check{Name: "the price", Exact: exact, Largest: p.largest(), Rounding: rounding}
}

// replay compares a simulation's price with that of the same paths in plain Go.
func (p *problem) replay(price rng.Estimate, s rng.Simulation) error {
	if s.Paths > spurand.MaxReplay {
		return nil
	}
	check := p.check()
	// A point on the disc's rim may be accepted in one precision alone.
	const (
		mostOnRim   = 10   // points that are allowed for
		pathsForOne = 1000 // paths for each such point, in a short run
	)
	onRim := min(mostOnRim, float64(s.Paths)/pathsForOne)
	changed := onRim * check.Exact.Deviation
	return check.Replayed(price, p.option.MonteCarloPlain(s), s.Paths, changed)
}
