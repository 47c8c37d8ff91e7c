package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// warpEffort compares each version's rate with the size of its code, as a measure of programming effort. The slides
// of Sacco et al. count lines of source, and the model counts SPU instructions. Rates are in GOPS, or billions of
// operations per second.
type warpEffort struct {
	Slides, Model table.Table
	Plot          plots.Grid
}

func findWarpEffort(s *source) warpEffort {
	slidesTable, slidesPanel := publishedWarpEffort(s)
	modelTable, modelPanel := modelledWarpEffort(s)
	return warpEffort{
		Slides: slidesTable,
		Model:  modelTable,
		Plot: plots.Grid{
			Title:   "Projective transform: performance against code size",
			Figures: []plots.Figure{slidesPanel, modelPanel},
		},
	}
}

// publishedWarpEffort tabulates and plots the rate of each of the slides' versions against its lines of source.
func publishedWarpEffort(s *source) (table.Table, plots.Scatter) {
	t := table.Table{Header: []string{"Version", "Lines", "GOPS"}}
	panel := plots.Scatter{
		Title: "The slides",
		X:     plots.Axis{Label: "Lines of source", Scale: plots.Log},
		Y:     warpRateAxis,
	}
	rows, err := Select("warp/metric=source-lines")
	s.Check(err)
	for _, row := range rows {
		version := row.Note // the note of such a row is the slides' name for the version
		lines := row.Value
		gops := s.Published("gops", "%s", row.Experiment)
		colour := cmp.Or(valueOf(row, "variant"), "PPE") // only the version for the PPE has no variant
		t.Add(version, table.Count(int(lines)), table.Digits(gops, 3))
		panel.Points = append(panel.Points, plots.Point{X: lines, Y: gops, Label: version, Colour: colour})
	}
	return t, panel
}

// modelledWarpEffort tabulates and plots the rate of our variants against their number of instructions.
func modelledWarpEffort(s *source) (table.Table, plots.Scatter) {
	t := table.Table{Header: []string{"Variant", "SPEs", "Instructions", "GOPS"}}
	panel := plots.Scatter{
		Title: "The model",
		X:     plots.Axis{Label: "SPU instructions", Scale: plots.Log},
		Y:     warpRateAxis,
	}
	onOne := s.Sweep("warp/variant=reference,simd,unrolled,tuned/spes=1")
	onEight := s.Sweep("warp/variant=simd,tuned/spes=8")
	for _, r := range slices.Concat(onOne, onEight) {
		e := r.Experiment
		size := codeSize(r)
		gops := s.Metric(r, "gops")
		label := e.Variant()
		if e.SPEs() > 1 {
			label += fmt.Sprintf(", %d SPEs", e.SPEs())
		}
		t.Add(e.Variant(), strconv.Itoa(e.SPEs()), table.Count(size), table.Digits(gops, 3))
		panel.Points = append(panel.Points, plots.Point{X: float64(size), Y: gops, Label: label, Colour: e.Variant()})
	}
	return t, panel
}
