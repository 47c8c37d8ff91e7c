package reports

import (
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/data"
)

func TestCellSsPredictsTable1(t *testing.T) {
	t.Parallel()
	s := &section{id: "cellss", runner: bench.NewRunner(t.Context(), cellmodel.Fast)}
	var score Score
	if err := s.write(func(s *section) { score = ScoreOf(s.Compare("cellss/role=predict"), data.Predict) }); err != nil {
		t.Fatal(err)
	}
	if score.Count != 16 || score.Mean > 0.09 {
		t.Errorf("%d rows are off by %.1f%% on average", score.Count, 100*score.Mean)
	}
}
