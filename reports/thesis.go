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

func speedUpTable() table.Table {
	return table.Table{Header: []string{"Work", "The thesis's speed-up", "Pentium 4, derived", "Ours", "Ours, `tuned`"}}
}

// speedUpCells is a row of [speedUpTable]. The modelled time is the given metric,
// and the names of the Pentium's published metrics start with the prefix.
func (s *section) speedUpCells(work, problem, metric, prefix string) []string {
	pentium := s.Published(prefix+"seconds", "%s/machine=pentium4", problem)
	speedUp := func(variant string) string {
		return table.Times(pentium / s.Metric(s.Run("%s/variant=%s/spes=6", problem, variant), metric))
	}
	stated := s.Published(prefix+"speedup-over-pentium4", "%s/variant=unrolled/spes=6", problem)
	return []string{work, table.Exact(stated) + "x", table.Seconds(pentium), speedUp("unrolled"), speedUp("tuned")}
}

// A stagger shows what some rows owe to the threads' starting one after another,
// which was added to the model after it had missed Aᵀx on four and six SPEs.
type stagger struct {
	Count         int
	With, Without string // the range of the errors
	Beyond        int    // rows that do not agree without it
}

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
