package reports

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// SweepFigure draws the rates of some results of one kernel: as curves along the
// numeric key that has the most values, or as bars if no such key varies.
func SweepFigure(results []*kernels.Result) plots.Figure {
	varying := varyingKeys(results)
	along := ""
	for _, key := range varying {
		values := valuesOf(results, key)
		numeric := !slices.ContainsFunc(values, func(v string) bool { _, err := strconv.ParseFloat(v, 64); return err != nil })
		if numeric && (along == "" || len(values) > len(valuesOf(results, along))) {
			along = key
		}
	}
	label := func(r *kernels.Result) string { return pointName(r, varying, along) }
	title, rate := sweepTitle(results[0], varying), plots.Axis{Label: "Rate", Unit: results[0].Work.Unit.PerSecond()}
	if along == "" {
		bars := plots.Bars{Title: title, Y: rate, Series: make([]plots.Series, 1)}
		for _, r := range results {
			bars.Groups, bars.Series[0].Values = append(bars.Groups, label(r)), append(bars.Series[0].Values, r.Rate())
		}
		return bars
	}
	lines := plots.Lines{Title: title, X: plots.Axis{Label: along}, Y: rate}
	for _, r := range results {
		i := slices.IndexFunc(lines.Curves, func(c plots.Curve) bool { return c.Name == label(r) })
		if i < 0 {
			i, lines.Curves = len(lines.Curves), append(lines.Curves, plots.Curve{Name: label(r), Colour: r.Experiment.Variant()})
		}
		x, _ := strconv.ParseFloat(r.Experiment.Setting(along), 64)
		lines.Curves[i].Points = append(lines.Curves[i].Points, plots.XY{X: x, Y: r.Rate()})
	}
	for i, c := range lines.Curves {
		slices.SortStableFunc(c.Points, func(a, b plots.XY) int { return cmp.Compare(a.X, b.X) })
		if !slices.Contains(varying, "variant") {
			lines.Curves[i].Colour = ""
		}
	}
	return lines
}

// CyclesFigure draws each result's time, divided by cause.
func CyclesFigure(results []*kernels.Result) plots.Figure {
	varying := varyingKeys(results)
	stack := breakdown(sweepTitle(results[0], varying), results)
	stack.X, stack.Share = plots.Axis{Label: "Time", Unit: "s"}, false
	for i, r := range results {
		row := &stack.Rows[i]
		row.Name = pointName(r, varying, "")
		floats.Scale(r.Seconds/floats.Sum(row.Values), row.Values)
	}
	return stack
}

func varyingKeys(results []*kernels.Result) []string {
	var experiments []kernels.Experiment
	for _, r := range results {
		experiments = append(experiments, r.Experiment)
	}
	_, varying := bench.KeysOf(experiments)
	return varying
}

// sweepTitle is the part of a name that all the points share.
func sweepTitle(r *kernels.Result, varying []string) string {
	title := r.Experiment.Kernel.Name
	for _, key := range []string{"case", "variant", "spes", "machine"} {
		if value := r.Experiment.Value(key); value != "" && !slices.Contains(varying, key) {
			title += "/" + key + "=" + value
		}
	}
	return title
}

// pointName tells a result from the others, but for the key along an axis.
func pointName(r *kernels.Result, varying []string, along string) string {
	var parts []string
	for _, key := range varying {
		if value := r.Experiment.Setting(key); key == "variant" || key == "case" || key == "machine" {
			parts = append(parts, value)
		} else if key != along && value != "" {
			parts = append(parts, key+"="+value)
		}
	}
	return cmp.Or(strings.Join(parts, " "), r.Experiment.Variant())
}
