package optioncell

import (
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Verify compares the price with the Black-Scholes formula's. Unless there are very many paths, it then compares the
// price with the one that plain Go finds on the same paths.
func (p *problem) Verify() error {
	if err := p.check().Against(p.price, p.simulation.Paths); err != nil {
		return err
	}
	tuned := func(s rng.Simulation) []rng.Estimate { return []rng.Estimate{p.option.MonteCarlo(s)} }
	return spurand.Replay(p.Experiment, p.simulation, []rng.Estimate{p.price}, tuned, p.replay)
}

// check returns the exact price, and the bounds by which an estimate of it is judged.
func (p *problem) check() spurand.Check {
	exact := p.option.BlackScholes()
	// The error of single precision is proportional to the size of a payoff's terms. An SPE also converts each payoff
	// to a whole number of units, which loses at most one unit (see [problem.unit]).
	termSize := p.option.Spot + exact.Mean + exact.Deviation // an estimate
	rounding := spurand.SingleError*termSize + p.unit()
	return spurand.Check{Name: "the price", Exact: exact, Largest: p.maxPayoff(), Rounding: rounding}
}

// replay compares a simulation's only estimate, the price, with the one that plain Go finds on the same paths. It
// skips a simulation that has too many paths.
func (p *problem) replay(estimates []rng.Estimate, s rng.Simulation) error {
	if s.Paths > spurand.MaxReplay {
		return nil
	}
	check := p.check()
	// The polar method makes normal variates from random points, and accepts only those inside the unit disc. A point
	// on the rim may be accepted in one precision and rejected in the other, which changes a few paths. The other
	// methods are given the same allowance. Its size is a choice: a larger one would hide more real errors.
	const (
		pathsPerRimPoint = 1000 // one such point is allowed for in this many paths
		maxRimPoints     = 10   // but no more than these in all
	)
	rimPoints := min(float64(s.Paths)/pathsPerRimPoint, maxRimPoints)
	changed := rimPoints * check.Exact.Deviation // how far those paths may move the sum of the payoffs
	want := p.option.MonteCarloPlain(s)
	return check.Replayed(estimates[0], want, s.Paths, changed)
}
