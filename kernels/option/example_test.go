package option_test

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/option"
	"github.com/cellbench/cellbench/kernels/rng"
)

func ExampleOption_MonteCarlo() {
	call := option.Option{Spot: 100, Strike: 100, Rate: 0.05, Volatility: 0.2, Years: 1}
	price := call.MonteCarlo(rng.Simulation{Paths: 1_000_000, Seed: 1, Streams: 4})
	fmt.Printf("%.1f ± %.3f, against %.4f\n", price.Mean, price.StandardError, call.BlackScholes().Mean)
	// Output: 10.5 ± 0.015, against 10.4506
}
