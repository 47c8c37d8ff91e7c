package cli

import (
	"strings"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/kernels"
)

func TestAMetricWithoutAColumnGetsOneWarning(t *testing.T) {
	experiment, err := bench.Parse("gemm")
	if err != nil {
		t.Fatal(err)
	}
	result := &kernels.Result{Experiment: experiment, Metrics: []kernels.Metric{{Name: "usual"}, {Name: "rare"}}}
	var stderr strings.Builder
	warnOfMissingColumns(&env{stderr: &stderr}, []string{"usual"}, []*kernels.Result{result, result})
	got := stderr.String()
	if strings.Count(got, "\n") != 1 || !strings.Contains(got, "no column for rare") {
		t.Errorf("the warnings are %q", got)
	}
}
