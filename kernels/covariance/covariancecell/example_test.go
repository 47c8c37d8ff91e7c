package covariancecell_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/covariance/covariancecell"
)

// Kendall's covariances of four items are computed on the SPEs, and checked against the host's.
func Example() {
	experiment, err := covariancecell.Kernel.Parse("covariance/case=kendall/items=4/samples=100")
	if err != nil {
		log.Fatal(err)
	}
	result, err := kernels.Run(context.Background(), experiment, kernels.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Work.Amount, "flops;", result.Verified)
	// Output: 400000 flops; true
}
