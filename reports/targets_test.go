package reports

import (
	"context"
	"sync"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/data"
)

// testRunner is shared, so that an experiment runs once for all the tests.
var testRunner = sync.OnceValue(func() *bench.Runner { return bench.NewRunner(context.Background(), cellmodel.Fast) })

// within gives a test a section to ask for results through.
func within(t *testing.T, test func(*section)) {
	t.Helper()
	s := &section{source: &source{id: t.Name(), runner: testRunner()}}
	if err := s.build(test); err != nil {
		t.Fatal(err)
	}
}

func TestStudiesMeetTheirErrors(t *testing.T) {
	within(t, func(s *section) {
		for _, c := range []struct {
			kernel      string
			role        data.Role
			count       int
			mean, worst float64
		}{
			{"gemm", data.Predict, 31, 0.05, 0.15},
			{"gemm", data.Fit, 16, 0.05, 0.1},
			{"bic", data.Predict, 61, 0.05, 0.15},
			{"tdfir", data.Predict, 8, 0.06, 0.15},
			{"tdfir", data.Fit, 2, 0.1, 0.1},
			{"warp", data.Fit, 4, 0.1, 0.1},
			{"option", data.Fit, 2, 0.1, 0.1},
			{"cellss", data.Predict, 16, 0.09, 0.25},
			{"peak", data.Spec, 5, 0.01, 0.01},
		} {
			got := ScoreOf(s.Compare("%s/role=%s", c.kernel, c.role), c.role)
			if got.Count != c.count || got.Mean > c.mean || got.Worst > c.worst {
				t.Errorf("got %+v, want %+v", got, c)
			}
		}
		twister := s.CompareOne("rng/role=bound")
		if !twister.Agrees() {
			t.Errorf("the Mersenne Twister is below its bound: %+v", twister)
		}
	})
}

func TestTunedBeatsThePapers(t *testing.T) {
	within(t, func(s *section) {
		for name, least := range map[string]float64{
			"gemm/case=atb/spes=1": 3, "gemm/case=ab/spes=1": 3, "gemm/case=atx/spes=1": 2,
			"gemm/case=atb/spes=6": 3, "gemm/case=ab/spes=6": 3, "gemm/case=atx/spes=6": 2,
			"bic/case=project/spes=6": 100,
		} {
			gain := s.Published("seconds", "%s", name) / s.Run("%s/variant=tuned", name).Seconds
			if !(gain >= least) {
				t.Errorf("%s: tuned is %.2fx the thesis's best, want %gx", name, gain, least)
			}
		}
		tuned := s.Metric(runWarp(s.source, "tuned", 1), "gops")
		slides := s.Published("gops", "warp/variant=simd/spes=1")
		if !(tuned >= 2*slides) {
			t.Errorf("warp's tuned reaches %.3g GOPS on one SPE, want twice the slides' %.3g", tuned, slides)
		}
	})
}

func TestCovarianceIsBoundAsTheSlidesSay(t *testing.T) {
	within(t, func(s *section) {
		m := findCovarianceRuns(s.source, "pearson", "unrolled")
		if !m.QS20.ComputeBound() || !m.QS22.BandwidthBound() {
			t.Errorf("pearson: %+v", m)
		}
		for _, method := range []string{"kendall", "kendall-inline"} {
			m := findCovarianceRuns(s.source, method, "unrolled")
			if !m.ComputeBound() {
				t.Errorf("%s: %+v", method, m)
			}
		}
	})
}

func TestEveryFittedShapeAffectsAFittedRow(t *testing.T) {
	within(t, func(s *section) {
		for _, kernel := range []string{"tdfir", "option"} {
			shapes := findFittedShapes(s.source, kernel)
			if len(shapes.Table.Rows) == 0 || len(shapes.Table.Rows) != len(shapeNames(s.source, kernel)) {
				t.Errorf("%s has the shapes %v, and the rows %v", kernel, shapeNames(s.source, kernel), shapes.Table.Rows)
			}
			for _, row := range shapes.Table.Rows {
				if row[1] == "0" {
					t.Errorf("%s is the same without %s", kernel, row[0])
				}
			}
		}
	})
}
