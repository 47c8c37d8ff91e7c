package optioncell

import "github.com/cellbench/cellbench/kernels/internal/spurand"

// Verify compares the price with Black and Scholes's, and then, unless there are
// very many, with that of the same paths in plain Go.
func (p *problem) Verify() error {
	exact := p.option.BlackScholes()
	paths := p.simulation.Paths
	scale := p.option.Spot + exact.Mean + exact.Deviation
	check := spurand.Check{Name: "the price", Exact: exact, Largest: p.largest(), Rounding: 1e-6*scale + p.unit()}
	if err := check.Against(p.price, paths); err != nil {
		return err
	}
	if paths > spurand.MaxReplay {
		return nil
	}
	// A point on the disc's rim may be accepted in one precision alone.
	changed := min(10, float64(paths)/1000) * exact.Deviation
	return check.Replayed(p.price, p.option.MonteCarloPlain(p.simulation), paths, changed)
}
