package tdfir_test

import (
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels/tdfir"
)

func Example() {
	signals := tdfir.Matrix{Rows: 1, Cols: 3, Data: []complex64{1, 2, 3}}
	filters := tdfir.Matrix{Rows: 1, Cols: 2, Data: []complex64{1, 1i}}
	out, err := tdfir.NewOutput(signals, filters)
	if err != nil {
		log.Fatal(err)
	}
	tdfir.Convolve(out, signals, filters, 0)
	fmt.Println(out.Row(0))
	// Output: [(1+0i) (2+1i) (3+2i) (0+3i)]
}
