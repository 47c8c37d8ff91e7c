package creditmetrics_test

import (
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/gemm"
)

func Example() {
	model := creditmetrics.Model{
		Names: []creditmetrics.Name{{Label: "mill", Exposure: 100}, {Label: "mine", Exposure: 300}},
		Ratings: []creditmetrics.Rating{
			{Label: "sound", To: []float64{0.9, 0.1}},
			{Label: "default", To: []float64{0, 1}},
		},
		Correlations:     gemm.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 0.5, 0.5, 1}},
		LossGivenDefault: 0.5,
	}
	losses, err := model.Losses(creditmetrics.Simulation{Scenarios: 10000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f of %.0f\n", creditmetrics.ValueAtRisk(losses, 0.99), model.Value())
	// Output: 180 of 380
}
