package cdo_test

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/kernels/cdo"
	"github.com/cellbench/cellbench/kernels/rng"
)

func ExamplePool_MonteCarlo() {
	pool := cdo.Pool{Defaults: slices.Repeat([]float64{0.05}, 125), Correlation: 0.3, Recovery: 0.4}
	equity := []cdo.Tranche{{Attach: 0, Detach: 0.03}}
	loss := pool.MonteCarlo(equity, rng.Simulation{Paths: 20_000, Seed: 1})[0]
	fmt.Printf("%.2f ± %.3f, against %.4f\n", loss.Mean, loss.StandardError, pool.Integrate(equity)[0].Mean)
	// Output: 0.52 ± 0.003, against 0.5214
}
