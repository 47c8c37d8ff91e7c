package reports

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/data"
)

// within gives a test a section to ask for results through.
func within(t *testing.T, test func(*section)) {
	t.Helper()
	s := &section{id: t.Name(), runner: bench.NewRunner(t.Context(), cellmodel.Fast)}
	if err := s.write(test); err != nil {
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
			{"gemm", data.Predict, 38, 0.05, 0.15},
			{"bic", data.Predict, 61, 0.05, 0.15},
			{"tdfir", data.Predict, 8, 0.06, 0.15},
			{"tdfir", data.Fit, 2, 0.1, 0.1},
			{"peak", data.Spec, 5, 0.01, 0.01},
		} {
			if got := ScoreOf(s.Compare("%s", c.kernel), c.role); got.Count != c.count || got.Mean > c.mean || got.Worst > c.worst {
				t.Errorf("got %+v, want %+v", got, c)
			}
		}
	})
}

func TestTunedBeatsTheThesis(t *testing.T) {
	within(t, func(s *section) {
		for name, least := range map[string]float64{
			"gemm/case=atb/spes=1": 3, "gemm/case=ab/spes=1": 3, "gemm/case=atx/spes=1": 2,
			"gemm/case=atb/spes=6": 3, "gemm/case=ab/spes=6": 3, "gemm/case=atx/spes=6": 2,
			"bic/case=project/spes=6": 100,
		} {
			if gain := s.Published("seconds", "%s", name) / s.Run("%s/variant=tuned", name).Seconds; !(gain >= least) {
				t.Errorf("%s: tuned is %.2fx the thesis's best, want %gx", name, gain, least)
			}
		}
	})
}

func TestScoreOf(t *testing.T) {
	row := func(role data.Role, modelled float64) Comparison {
		return Comparison{data.Row{Value: 10, Role: role}, modelled}
	}
	got := ScoreOf([]Comparison{row(data.Predict, 11), row(data.Predict, 7), row(data.Fit, 100)}, data.Predict)
	if got.Count != 2 || math.Abs(got.Mean-0.2) > 1e-12 || math.Abs(got.Worst-0.3) > 1e-12 {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkReport(b *testing.B) {
	run := func(name string, chosen ...string) {
		b.Run("study="+name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Build(b.Context(), Options{Studies: chosen}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, st := range studies {
		run(st.id, st.id)
	}
	run("all")
}

func Example() {
	rows, _ := Select("gemm/case=atb/variant=reference/spes=6")
	comparisons, _ := Compare(bench.NewRunner(context.Background(), cellmodel.Fast), rows, Change{})
	c := comparisons[0]
	fmt.Printf("published %.2f s, modelled %.2f s\n", c.Value, c.Modelled)
	// Output: published 0.33 s, modelled 0.32 s
}
