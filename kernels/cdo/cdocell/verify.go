package cdocell

import (
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Verify compares each loss with the integral, and then, unless there are very
// many, with that of the same paths in plain Go.
func (p *problem) Verify() error {
	paths := p.simulation.Paths
	draws := paths * (len(p.pool.Defaults) + 1)
	var replayed []rng.Estimate
	if draws <= spurand.MaxReplay {
		replayed = p.pool.MonteCarloPlain(p.tranches, p.simulation)
	}
	p.exact = p.pool.Integrate(p.tranches)
	for i, t := range p.tranches {
		width := t.Detach - t.Attach
		check := spurand.Check{
			Name:     "the loss of tranche " + p.labels[i],
			Exact:    p.exact[i],
			Largest:  1,
			Rounding: 1e-6 * t.Detach / width,
		}
		if err := check.Against(p.losses[i], paths); err != nil {
			return err
		}
		if replayed == nil {
			continue
		}
		// A name at its very barrier may default in one precision alone.
		atBarrier := 2 + 1e-6*float64(draws)
		lossOfOne := min(p.pool.LossPerDefault()/width, 1)
		if err := check.Replayed(p.losses[i], replayed[i], paths, atBarrier*lossOfOne); err != nil {
			return err
		}
	}
	return nil
}
