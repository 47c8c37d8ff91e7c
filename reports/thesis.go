package reports

import (
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// This file has the helpers that the studies gemm and bic share. Both reproduce the BIC thesis, which ports a face
// recogniser to the PS3 and compares it with a Pentium 4.

// thesisBars plots a time metric in the thesis's layout: a group of bars for each SPE count, with a bar for each
// variant.
func thesisBars(s *source, title string, results []*kernels.Result, metric string) plots.Bars {
	g := s.Grid(results, metric, "variant", "spes")
	return plots.Bars{
		Title:  title,
		XLabel: "SPEs",
		Groups: g.groups,
		Y:      plots.Axis{Label: "Time", Unit: "s"},
		Series: g.Series(),
	}
}

// pentiumLine returns one reference line at a problem's time on the Pentium 4, as derived from the thesis's speed-up.
// problem is a kernel and a case, as in "gemm/case=atb".
func pentiumLine(s *source, problem, metric string) []plots.Level {
	seconds := s.Published(metric, "%s/machine=pentium4", problem)
	return []plots.Level{{Name: "Pentium 4 (derived)", Value: seconds}}
}

// speedUpTable returns an empty table for the speed-ups of six SPEs over the Pentium 4.
func speedUpTable() table.Table {
	return table.Table{Header: []string{"Work", "The thesis's speed-up", "Pentium 4, derived", "Ours", "Ours, `tuned`"}}
}

// A thesisTime names the three metrics with which the thesis compares a time: the time on the Cell, the time on the
// Pentium 4, and the speed-up.
type thesisTime struct{ onCell, onPentium, speedUp string }

var (
	// wholeTime is the time of a whole run.
	wholeTime = thesisTime{onCell: "seconds", onPentium: "seconds", speedUp: "speedup-over-pentium4"}
	// productsTime is the time of a run's matrix products, which on the Cell run on the SPEs.
	productsTime = thesisTime{
		onCell:    "spe-seconds",
		onPentium: "multiply-seconds",
		speedUp:   "multiply-speedup-over-pentium4",
	}
)

// speedUpCells returns a problem's row of [speedUpTable]. work is the row's label. `unrolled` is our version of the
// thesis's fastest code, whose speed-up the thesis states.
func speedUpCells(s *source, work, problem string, metrics thesisTime) []string {
	pentium := s.Published(metrics.onPentium, "%s/machine=pentium4", problem)
	speedUp := func(variant string) string {
		r := s.Run("%s/variant=%s/spes=6", problem, variant)
		return table.Times(pentium / s.Metric(r, metrics.onCell))
	}
	stated := s.Published(metrics.speedUp, "%s/variant=unrolled/spes=6", problem)
	return []string{work, table.Exact(stated) + "x", table.Seconds(pentium), speedUp("unrolled"), speedUp("tuned")}
}

// A stagger shows how much the model's agreement with some published rows depends on a fitted rule: that the SPE
// threads start one after another rather than all at once. The rule was fitted to the matrix-vector product Aᵀx on
// four and six SPEs.
type stagger struct {
	Count         int    // the number of rows
	With, Without string // the range of the rows' errors, with the rule and without the rule
	Beyond        int    // how many rows do not agree without the rule
}

// findStagger compares the rows that a filter matches twice: as usual, and with all the threads starting at once.
func findStagger(s *source, filter string) stagger {
	with := s.Compare("%s", filter)
	without := s.CompareWith("ppe.start_us=0", filter) // the delay between one thread's start and the next
	score := scoreAgainstModel(without)
	return stagger{
		Count:   len(with),
		With:    errorRange(with),
		Without: errorRange(without),
		Beyond:  score.Count - score.Agreeing,
	}
}
