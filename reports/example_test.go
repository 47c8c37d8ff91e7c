package reports_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/reports"
)

func Example() {
	rows, err := reports.Select("gemm/case=atb/variant=reference/spes=6")
	if err != nil {
		log.Fatal(err)
	}
	runner := bench.NewRunner(context.Background(), cellmodel.Fast)
	comparisons, err := reports.Compare(runner, rows, reports.Change{})
	if err != nil {
		log.Fatal(err)
	}
	c := comparisons[0]
	fmt.Printf("published %.2f s; the model is within 10%%: %v\n", c.Value, c.Agrees())
	// Output: published 0.33 s; the model is within 10%: true
}

func ExampleSelect() {
	rows, err := reports.Select("gemm/case=atb/variant=simd/spes=4,6")
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range rows {
		fmt.Println(r.Experiment, r.Value, r.Role)
	}
	// Output:
	// gemm/case=atb/variant=simd/spes=4 0.415497 predict
	// gemm/case=atb/variant=simd/spes=6 0.27317 predict
}
