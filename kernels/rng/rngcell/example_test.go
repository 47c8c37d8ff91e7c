package rngcell_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/rng/rngcell"
)

// Two SPEs each make a stream of the Mersenne Twister, and every number is checked.
func Example() {
	experiment, err := rngcell.Kernel.Parse("rng/n=100000/spes=2")
	if err != nil {
		log.Fatal(err)
	}
	result, err := kernels.Run(context.Background(), experiment, kernels.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Work.Amount, result.Verified)
	// Output: 100000 true
}
