package reports

import (
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// This file has what the two studies of the face recognition thesis share.

// thesisBars draws a time as the thesis does: each variant at each count of SPEs.
func (s *section) thesisBars(title string, results []*kernels.Result, metric string) plots.Bars {
	g := s.Grid(results, metric, "variant", "spes")
	return plots.Bars{
		Title:  title,
		XLabel: "SPEs",
		Groups: g.groups,
		Y:      plots.Axis{Label: "Time", Unit: "s"},
		Series: g.Series(),
	}
}

// pentiumLine is the time that the thesis's speed-up implies for a problem on its Pentium 4.
func (s *section) pentiumLine(problem, metric string) []plots.Level {
	return []plots.Level{{Name: "Pentium 4 (derived)", Value: s.Published(metric, "%s/machine=pentium4", problem)}}
}

// speedUpTable is an empty table of speed-ups over the Pentium 4, on six SPEs.
func speedUpTable() table.Table {
	return table.Table{Header: []string{"Work", "The thesis's speed-up", "Pentium 4, derived", "Ours", "Ours, `tuned`"}}
}

// A thesisTime names the metrics of one of the times that the thesis sets against its Pentium 4.
type thesisTime struct{ onCell, onPentium, speedUp string }

var (
	wholeTime    = thesisTime{onCell: "seconds", onPentium: "seconds", speedUp: "speedup-over-pentium4"}
	productsTime = thesisTime{
		onCell:    "spe-seconds",
		onPentium: "multiply-seconds",
		speedUp:   "multiply-speedup-over-pentium4",
	}
)

// speedUpCells is a row of [speedUpTable].
func (s *section) speedUpCells(work, problem string, metrics thesisTime) []string {
	pentium := s.Published(metrics.onPentium, "%s/machine=pentium4", problem)
	speedUp := func(variant string) string {
		r := s.Run("%s/variant=%s/spes=6", problem, variant)
		return table.Times(pentium / s.Metric(r, metrics.onCell))
	}
	stated := s.Published(metrics.speedUp, "%s/variant=unrolled/spes=6", problem)
	return []string{work, table.Exact(stated) + "x", table.Seconds(pentium), speedUp("unrolled"), speedUp("tuned")}
}

// A stagger shows how far some rows' agreement rests on the model's starting the SPE
// threads one after another. That rule was fitted to Aᵀx on four and six SPEs.
type stagger struct {
	Count         int    // of the rows
	With, Without string // the range of their errors, with the rule and without it
	Beyond        int    // rows that do not agree without it
}

// stagger runs the rows of a filter again, with all threads starting at once.
func (s *section) stagger(filter string) stagger {
	with := s.Compare("%s", filter)
	without := s.CompareWith("ppe.start_us=0", filter)
	score := comparisonSet{All: without}.Scored()
	return stagger{
		Count:   len(with),
		With:    errorRange(with),
		Without: errorRange(without),
		Beyond:  score.Count - score.Agreeing,
	}
}
