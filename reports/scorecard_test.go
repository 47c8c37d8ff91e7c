package reports

import (
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

func TestTheFiveKernelsComeFirst(t *testing.T) {
	var got []string
	for _, st := range allStudies()[:5] {
		got = append(got, st.id)
	}
	want := []string{"gemm", "fft", "dwt", "warp", "tdfir"}
	if !slices.Equal(got, want) {
		t.Errorf("the scorecard starts with %v", got)
	}
}

func TestReportOpensWithTheHeadlines(t *testing.T) {
	report, err := Build(t.Context(), Options{Studies: []string{"finance", "tdfir"}})
	if err != nil {
		t.Fatal(err)
	}
	first := report.sections[0].blocks[0].Table
	if first == nil || len(first.Rows) != 2 || first.Rows[0][0] != "TDFIR" || first.Rows[1][0] != "Finance" {
		t.Fatalf("the report opens with %+v", first)
	}
	texts := slices.Concat(first.Rows...)
	for _, s := range report.sections {
		for _, b := range s.blocks {
			texts = append(texts, b.Text)
		}
	}
	for _, text := range texts {
		if strings.Contains(text, "NaN") || strings.Contains(text, table.None) {
			t.Errorf("a number is missing from %q", text)
		}
	}
}

func TestAKernelWithoutAStudyGetsAHeadline(t *testing.T) {
	for _, entry := range bench.Catalogue {
		want, ok := map[string]string{"peak": "Matches", "cdo": "Nothing to score"}[entry.Kernel.Name]
		if !ok {
			continue
		}
		within(t, func(s *section) {
			defaultStudy(entry).write(s)
			if !strings.HasPrefix(s.headline.verdict, want) {
				t.Errorf("%s has the verdict %q", entry.Name, s.headline.verdict)
			}
		})
	}
}

func TestErrorRows(t *testing.T) {
	rows := errorRows("K", []Comparison{
		against100("k", data.Fit, 98),
		against100("k", data.Predict, 109),
		against100("k", data.Predict, 89),
		against100("k", data.Bound, 188),
		against100("k", data.Original, 112),
		against100("k", data.Suspect, 30),
	})
	wantRows(t, table.Table{Rows: rows},
		[]string{"K", "predict", "1 of 2", "10.0%", "11.0%"},
		[]string{"K", "fit", "1 of 1", "2.0%", "2.0%"},
		[]string{"K", "bound", "1 of 1", table.None, table.None},
		[]string{"K", "original", "0 of 1", "12.0%", "12.0%"})
}

func TestPredictionsAreSortedByTheirDistanceFromAFit(t *testing.T) {
	var f scorecardFindings
	f.countPredictions([]Comparison{
		against100("k/variant=a/spes=1", data.Fit, 100),
		against100("k/variant=a/spes=2", data.Predict, 100),
		against100("k/variant=a/spes=4", data.Predict, 100),
		against100("bic/spes=2", data.Predict, 100),
		against100("k/variant=b/spes=2", data.Predict, 50),
	})
	independent := Score{Count: 1, Mean: 0.5, Worst: 0.5}
	if f.Predicted.Count != 4 || f.Rescaled != 2 || f.Sums != 1 || f.Independent != independent {
		t.Errorf("got %+v", f)
	}
}

func TestScorecardPlotDrawsSuspectRowsWithoutAskingForAMatch(t *testing.T) {
	figure := scorecardPlot([]Comparison{
		against100("k", data.Predict, 105),
		against100("k", data.Original, 95),
		against100("k", data.Bound, 188),
		against100("k", data.Suspect, 30),
	})
	values := figure.Figures[0].(plots.Scatter).Points
	errors := figure.Figures[1].(plots.Scatter).Points
	if len(values) != 4 || len(errors) != 2 {
		t.Errorf("the panels have %d and %d points, want 4 and 2", len(values), len(errors))
	}
	if strings.Contains(figure.Title, "match") {
		t.Errorf("the title is %q, but the model is not expected to match a suspect row", figure.Title)
	}
}

func TestEveryMissIsListed(t *testing.T) {
	slow := against100("k/case=a/spes=1", data.Predict, 80)
	fast := against100("k/case=a/spes=2", data.Predict, 111)
	near := against100("k/case=a/spes=4", data.Predict, 109)
	suspect := against100("k/case=d", data.Suspect, 35)
	suspect.Note = "impossible"
	all := []Comparison{
		slow, fast, near, suspect,
		against100("k/case=b", data.Original, 150),
		against100("k/case=c", data.Bound, 99),
		against100("k/case=e", data.Bound, 188),
	}
	reasons := []reason{{[]data.Row{slow.Row, fast.Row, near.Row}, "Because."}}
	wantRows(t, missTable(all, reasons),
		[]string{"k case=a (gflops)", "predict", "2", "-20.0% to +11.0%", "Because."},
		[]string{"k case=b (gflops)", "original", "1", "+50.0%", "The cause is not known."},
		[]string{"k case=c (gflops)", "bound", "1", "not met", "The cause is not known."})
	wantRows(t, suspectTable(all, reasons), []string{"k case=d (gflops)", "suspect", "1", "-65.0%", "impossible"})
}

func TestFittedShapesCountOnlyTheRowsThatMove(t *testing.T) {
	rows := func(a, b float64) []Comparison {
		return []Comparison{against100("k/case=a", data.Fit, a), against100("k/case=b", data.Fit, b)}
	}
	var f fittedShapes
	f.add("small", rows(101, 95), rows(104, 97))
	f.add("large", rows(101, 95), rows(101, 70))
	f.add("idle", rows(101, 95), rows(101, 95))
	wantRows(t, f.Table,
		[]string{"`small`", "2", "-5.0% to +1.0%", "-3.0% to +4.0%", "0"},
		[]string{"`large`", "1", "-5.0%", "-30.0%", "1"},
		[]string{"`idle`", "0", table.None, table.None, "0"})
	if f.WorstShape != "large" || !closeTo(f.Worst, 0.3) || !slices.Equal(f.Needed, []string{"`large`"}) {
		t.Errorf("got %+v", f)
	}
}

func TestClaimsAreTalliedByVerdict(t *testing.T) {
	study := &section{source: new(source)}
	for v, n := range map[verdict]int{holds: 1, doesNotHold: 2, fitted: 3, notTestable: 4} {
		for range n {
			study.Claim("words", v, "evidence")
		}
	}
	s := &section{source: &source{id: "claims"}}
	if err := s.build(func(s *section) { writeClaims(s, []*section{study}) }); err != nil {
		t.Fatal(err)
	}
	const want = `"holds" for 1, "does not hold" for 2, "fitted" for 3 and "not testable" for 4`
	got := s.blocks[0].Text
	if !strings.Contains(got, want) {
		t.Errorf("got %q", got)
	}
}
