package reports

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// warpEffort compares each version's rate with the size of its code, as a measure of programming effort. The slides
// count lines of source, and the model counts SPU instructions.
type warpEffort struct {
	Slides, Model table.Table
	Plot          plots.Grid
}

func findWarpEffort(s *section) warpEffort {
	f := warpEffort{Plot: plots.Grid{Title: "Projective transform: performance against code size"}}
	f.findSlides(s)
	f.findModel(s)
	return f
}

// findSlides fills f.Slides with the published numbers, and adds a panel of them to the plot.
func (f *warpEffort) findSlides(s *section) {
	f.Slides.Header = []string{"Version", "Lines", "GOPS"}
	slides := plots.Scatter{Title: "The slides", X: plots.Axis{Label: "Lines of source", Scale: plots.Log}, Y: warpRate}
	for _, lines := range s.Compare("warp/metric=source-lines") {
		version := lines.Note // the note of such a row is the slides' name for the version
		gops := s.Published("gops", "%s", lines.Experiment)
		colour := "PPE" // for the versions that the model cannot run
		e, err := bench.Parse(lines.Experiment)
		if err == nil {
			colour = e.Variant()
		}
		f.Slides.Add(version, table.Count(int(lines.Value)), table.Digits(gops, 3))
		slides.Points = append(slides.Points, plots.Point{X: lines.Value, Y: gops, Label: version, Colour: colour})
	}
	f.Plot.Figures = append(f.Plot.Figures, slides)
}

// findModel fills f.Model with the modelled numbers, and adds a panel of them to the plot.
func (f *warpEffort) findModel(s *section) {
	f.Model.Header = []string{"Variant", "SPEs", "Instructions", "GOPS"}
	model := plots.Scatter{Title: "The model", X: plots.Axis{Label: "SPU instructions", Scale: plots.Log}, Y: warpRate}
	onOne := s.Sweep("warp/variant=reference,simd,unrolled,tuned/spes=1")
	onEight := s.Sweep("warp/variant=simd,tuned/spes=8")
	for _, r := range slices.Concat(onOne, onEight) {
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
	f.Plot.Figures = append(f.Plot.Figures, model)
}
