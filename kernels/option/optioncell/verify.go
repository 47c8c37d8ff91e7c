package optioncell

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Verify compares the price with the Black-Scholes formula's. Unless there are very many paths, it then compares the
// price with the one that plain Go finds on the same paths.
//
// After a long run of the host's variant tuned, plain Go would take far longer than the run did. The tuned code must
// then instead reproduce its own price exactly, and agree with plain Go on a shorter simulation.
func (p *problem) Verify() error {
	if err := p.check().Against(p.price, p.simulation.Paths); err != nil {
		return err
	}
	fewer := p.simulation.Shortened()
	longTunedRun := p.OnHost() && p.Variant() == "tuned" && fewer != p.simulation
	if !longTunedRun {
		return p.replay(p.price, p.simulation)
	}
	again := p.option.MonteCarlo(p.simulation)
	if again != p.price {
		return fmt.Errorf("the price is %v, but the same paths again give %v", p.price, again)
	}
	return p.replay(p.option.MonteCarlo(fewer), fewer)
}

// check returns the exact price, and the bounds by which an estimate of it is judged.
func (p *problem) check() spurand.Check {
	exact := p.option.BlackScholes()
	// Single precision errs in proportion to a payoff's terms, whose size scale estimates. On an SPE, the conversion
	// to an integer adds up to one unit.
	scale := p.option.Spot + exact.Mean + exact.Deviation
	rounding := spurand.SingleError*scale + p.unit()
	return spurand.Check{Name: "the price", Exact: exact, Largest: p.largest(), Rounding: rounding}
}

// replay compares a simulation's price with the one that plain Go finds on the same paths. It skips a simulation that
// has too many paths.
func (p *problem) replay(price rng.Estimate, s rng.Simulation) error {
	if s.Paths > spurand.MaxReplay {
		return nil
	}
	check := p.check()
	// The polar method accepts points inside the unit disc. A point on the rim may be accepted in one precision and
	// rejected in the other, which changes a few paths.
	const (
		mostOnRim   = 10   // the most such points that are allowed for
		pathsForOne = 1000 // a short run is allowed one such point for this many paths
	)
	onRim := min(mostOnRim, float64(s.Paths)/pathsForOne)
	changed := onRim * check.Exact.Deviation // how far those paths may move the sum of the payoffs
	return check.Replayed(price, p.option.MonteCarloPlain(s), s.Paths, changed)
}
