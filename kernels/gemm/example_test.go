package gemm_test

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/gemm"
)

func Example() {
	a := gemm.Matrix{Rows: 3, Cols: 2, Stride: 3, Data: []float64{1, 2, 3, 4, 5, 6}}
	c := gemm.New(2, 2)
	gemm.MulTrans(c, a, a, 0)
	fmt.Println(c.Col(0), c.Col(1))
	// Output: [14 32] [32 77]
}
