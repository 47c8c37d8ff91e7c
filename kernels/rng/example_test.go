package rng_test

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/rng"
)

func ExampleMT_Fill() {
	numbers := make([]uint32, 10000)
	rng.NewMT(rng.DefaultSeed).Fill(numbers)
	fmt.Println(numbers[0], numbers[9999])
	// Output: 3499211612 4123659995
}
