package optioncell_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/option/optioncell"
)

// The SPEs price a put, beside the formula.
func Example() {
	experiment, err := optioncell.Kernel.Parse("option/type=put/paths=100000")
	if err != nil {
		log.Fatal(err)
	}
	result, err := kernels.Run(context.Background(), experiment, kernels.Options{})
	if err != nil {
		log.Fatal(err)
	}
	price, _ := result.Metric("price")
	formula, _ := result.Metric("black-scholes")
	fmt.Printf("%.1f against %.4f\n", price, formula)
	// Output: 5.6 against 5.5735
}
