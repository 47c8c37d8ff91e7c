package reports

import (
	"math"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
)

func TestFinanceMeetsItsTargets(t *testing.T) {
	s := &section{id: "finance", runner: bench.NewRunner(t.Context(), cellmodel.Fast)}
	err := s.write(func(s *section) {
		for _, c := range s.Compare("rng,option/role=fit") {
			if !(math.Abs(c.Miss()) <= tolerance) {
				t.Errorf("%s is %g, against %g", c.Experiment, c.Modelled, c.Value)
			}
		}
		for _, c := range []string{"pearson", "kendall", "kendall-inline"} {
			qs20, qs22 := s.Run("covariance/case=%s", c), s.Run("covariance/case=%s/machine=qs22", c)
			if !computeBound(qs20) || bandwidthBound(qs22) != (c == "pearson") || computeBound(qs22) == (c == "pearson") {
				t.Errorf("%s moves %g B/s on the QS20, and %g on the QS22", c, memoryRate(qs20), memoryRate(qs22))
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
