package reports

import (
	"fmt"
	"strconv"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// warpEffort sets rate against the size of the code: the slides' in lines of
// source, and ours in instructions.
type warpEffort struct {
	Slides, Model table.Table
	Plot          plots.Grid
}

func findWarpEffort(s *section) warpEffort {
	f := warpEffort{
		Slides: table.Table{Header: []string{"Version", "Lines", "GOPS"}},
		Model:  table.Table{Header: []string{"Variant", "SPEs", "Instructions", "GOPS"}},
	}

	slides := plots.Scatter{Title: "The slides", X: plots.Axis{Label: "Lines of source", Scale: plots.Log}, Y: warpRate}
	for _, lines := range s.Compare("warp/metric=source-lines") {
		version := lines.Note
		gops := s.Published("gops", "%s", lines.Experiment)
		colour := "PPE"
		if e, err := bench.Parse(lines.Experiment); err == nil {
			colour = e.Variant()
		}
		f.Slides.Add(version, table.Count(int(lines.Value)), table.Digits(gops, 3))
		slides.Points = append(slides.Points, plots.Point{X: lines.Value, Y: gops, Label: version, Colour: colour})
	}

	model := plots.Scatter{Title: "The model", X: plots.Axis{Label: "SPU instructions", Scale: plots.Log}, Y: warpRate}
	onOne := s.Sweep("warp/variant=reference,simd,unrolled,tuned/spes=1")
	for _, r := range append(onOne, s.Sweep("warp/variant=simd,tuned/spes=8")...) {
		e := r.Experiment
		gops := s.Metric(r, "gops")
		label := e.Variant()
		if e.SPEs() > 1 {
			label += fmt.Sprintf(", %d SPEs", e.SPEs())
		}
		f.Model.Add(e.Variant(), strconv.Itoa(e.SPEs()), table.Count(codeSize(r)), table.Digits(gops, 3))
		point := plots.Point{X: float64(codeSize(r)), Y: gops, Label: label, Colour: e.Variant()}
		model.Points = append(model.Points, point)
	}

	f.Plot = plots.Grid{
		Title:   "Projective transform: performance against code size",
		Figures: []plots.Figure{slides, model},
	}
	return f
}
