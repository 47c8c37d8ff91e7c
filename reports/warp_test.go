package reports

import (
	"math"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/data"
)

func TestWarpMeetsItsTargets(t *testing.T) {
	t.Parallel()
	s := &section{id: "warp", runner: bench.NewRunner(t.Context(), cellmodel.Fast)}
	err := s.write(func(s *section) {
		fitted := 0
		for _, c := range s.Compare("warp") {
			if c.Role != data.Fit {
				continue
			}
			if fitted++; !(math.Abs(c.Miss()) <= 0.1) {
				t.Errorf("%s is modelled at %.3g GOPS, and published at %.3g", c.Experiment, c.Modelled, c.Value)
			}
		}
		if fitted != 4 {
			t.Errorf("%d rows were compared, want 4", fitted)
		}
		tuned, slides := s.Metric(s.warp("tuned", 1), "gops"), s.Published("gops", "warp/variant=simd/spes=1")
		if !(tuned >= 2*slides) {
			t.Errorf("tuned reaches %.3g GOPS on one SPE, want twice the slides' %.3g", tuned, slides)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
