package fftcell_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/fft/fftcell"
)

// FFTC takes every stage through main memory; the tuned variant goes once each way.
func Example() {
	for _, variant := range []string{"unrolled", "tuned"} {
		experiment, err := fftcell.Kernel.Parse("fft/n=4096/variant=" + variant)
		if err != nil {
			log.Fatal(err)
		}
		result, err := kernels.Run(context.Background(), experiment, kernels.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(variant, result.Verified, result.Region.Total().MemoryBytes>>10, "KiB")
	}
	// Output:
	// unrolled true 768 KiB
	// tuned true 64 KiB
}
