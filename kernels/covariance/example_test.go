package covariance_test

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
)

func Example() {
	x := gemm.New(4, 2)
	copy(x.Col(0), []float64{1, 2, 3, 6})
	copy(x.Col(1), []float64{4, 4, 1, 7})
	fmt.Println(covariance.Pearson(x, 0).At(0, 1), covariance.Kendall(x, 0).At(0, 1))
	// Output: 3 2
}
