package optioncell

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Verify compares the price with the Black-Scholes formula's. Unless there are very many paths, it then compares the
// price with the one that plain Go finds on the same paths.
//
// After a long run of the host's variant "tuned", plain Go would take far longer than the run did. The tuned code
// must then instead reproduce its own price exactly, and agree with plain Go on a shorter simulation.
func (p *problem) Verify() error {
	if err := p.check().Against(p.price, p.simulation.Paths); err != nil {
		return err
	}
	shorter := p.simulation.Shortened()
	longTunedRun := p.OnHost() && p.Variant() == "tuned" && shorter != p.simulation
	if !longTunedRun {
		return p.replay(p.price, p.simulation)
	}
	again := p.option.MonteCarlo(p.simulation)
	if again != p.price {
		return fmt.Errorf("the price is %v, but the same paths again give %v", p.price, again)
	}
	shorterPrice := p.option.MonteCarlo(shorter)
	return p.replay(shorterPrice, shorter)
}

// check returns the exact price, and the bounds by which an estimate of it is judged.
func (p *problem) check() spurand.Check {
	exact := p.option.BlackScholes()
	// The error of single precision is proportional to the size of a payoff's terms. On an SPE, the conversion to an
	// integer adds up to one unit.
	termSize := p.option.Spot + exact.Mean + exact.Deviation // an estimate
	rounding := spurand.SingleError*termSize + p.unit()
	return spurand.Check{Name: "the price", Exact: exact, Largest: p.maxPayoff(), Rounding: rounding}
}

// replay compares a simulation's price with the one that plain Go finds on the same paths. It skips a simulation that
// has too many paths.
func (p *problem) replay(price rng.Estimate, s rng.Simulation) error {
	if s.Paths > spurand.MaxReplay {
		return nil
	}
	check := p.check()
	// The polar method accepts points inside the unit disc. A point on the rim may be accepted in one precision and
	// rejected in the other, which changes a few paths. The other methods are given the same allowance.
	const (
		pathsPerRimPoint = 1000 // one such point is allowed for in this many paths
		maxRimPoints     = 10   // but no more than these in all
	)
	rimPoints := min(float64(s.Paths)/pathsPerRimPoint, maxRimPoints)
	changed := rimPoints * check.Exact.Deviation // how far those paths may move the sum of the payoffs
	want := p.option.MonteCarloPlain(s)
	return check.Replayed(price, want, s.Paths, changed)
}
