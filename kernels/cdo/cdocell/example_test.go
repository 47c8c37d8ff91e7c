package cdocell_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/cdo/cdocell"
)

// A tranche that takes the whole pool loses the chance of default times the share not recovered.
func Example() {
	experiment, err := cdocell.Kernel.Parse("cdo/names=10/paths=20000/default=0.1/recovery=0.4/tranches=0-100")
	if err != nil {
		log.Fatal(err)
	}
	result, err := kernels.Run(context.Background(), experiment, kernels.Options{})
	if err != nil {
		log.Fatal(err)
	}
	loss, _ := result.Metric("loss-0-100")
	fmt.Printf("%.2f\n", loss)
	// Output: 0.06
}
