package cdocell

import (
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Verify compares each loss with its value by integration. Unless there are very many paths, it then compares the
// losses with those that plain Go finds on the same paths.
func (p *problem) Verify() error {
	p.exact = p.pool.Integrate(p.tranches)
	for i, loss := range p.losses {
		if err := p.check(i).Against(loss, p.simulation.Paths); err != nil {
			return err
		}
	}
	tuned := func(s rng.Simulation) []rng.Estimate { return p.pool.MonteCarlo(p.tranches, s) }
	return spurand.Replay(p.Experiment, p.simulation, p.losses, tuned, p.replay)
}

// check returns the exact value of a tranche's loss, and the bounds by which an estimate of it is judged.
func (p *problem) check(tranche int) spurand.Check {
	t := p.tranches[tranche]
	// The pool's loss, up to t.Detach, is rounded to single precision, and then divided by the tranche's width.
	return spurand.Check{
		Name:     "the loss of tranche " + p.labels[tranche],
		Exact:    p.exact[tranche],
		Largest:  1,
		Rounding: spurand.SingleError * t.Detach / (t.Detach - t.Attach),
	}
}

// replay compares a simulation's losses with those that plain Go finds on the same paths. It skips a simulation that
// has too many draws.
func (p *problem) replay(losses []rng.Estimate, s rng.Simulation) error {
	draws := s.Paths * (len(p.pool.Defaults) + 1) // a variate for each borrower, and one for the market
	if draws > spurand.MaxReplay {
		return nil
	}
	// A borrower defaults if its variate plus the market's effect is below a barrier. One that lies almost exactly at
	// the barrier may default in single precision and not in double, or the reverse. The comparison tolerates a few
	// such crossings.
	const (
		// Rounding moves a variate by about SingleError. The normal density is below 1, so at most about that share of
		// the variates cross a barrier.
		crossingShare = spurand.SingleError
		spare         = 2 // crossings that are tolerated even in a short run
	)
	crossings := spare + crossingShare*float64(draws)
	want := p.pool.MonteCarloPlain(p.tranches, s)
	for i, t := range p.tranches {
		lossOfOne := min(p.pool.LossPerDefault()/(t.Detach-t.Attach), 1) // the most of t that one default can cost
		lossOfCrossings := crossings * lossOfOne
		if err := p.check(i).Replayed(losses[i], want[i], s.Paths, lossOfCrossings); err != nil {
			return err
		}
	}
	return nil
}
