package creditmetricscell

import (
	"testing"

	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/gemm"
)

func TestVerifyNeedsEveryScenario(t *testing.T) {
	model := creditmetrics.Model{
		Names:            []creditmetrics.Name{{Exposure: 100}},
		Ratings:          madeUpRatings(3),
		Correlations:     gemm.New(1, 1),
		LossGivenDefault: 0.5,
	}
	model.Correlations.Set(0, 0, 1)
	p := &problem{names: 1, model: model, simulation: creditmetrics.Simulation{Scenarios: 4, Threads: 1}}
	losses, err := model.Losses(p.simulation)
	if err != nil {
		t.Fatal(err)
	}
	for n := range len(losses) + 1 {
		p.losses = losses[:n]
		err := p.Verify()
		complete := n == len(losses)
		if (err == nil) != complete {
			t.Errorf("with %d of %d losses, Verify returns %v", n, len(losses), err)
		}
	}
}
