package reports

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// A sweep holds some results of one kernel, and the keys that distinguish them.
type sweep struct {
	results []*kernels.Result
	title   string   // the kernel, and the key=value parts that all the results share
	varying []string // the keys whose values differ
}

// noKey takes the place of the key on the X axis, in a figure that has no such key.
const noKey = ""

// newSweep describes one or more results of one kernel.
func newSweep(results []*kernels.Result) sweep {
	var experiments []kernels.Experiment
	for _, r := range results {
		experiments = append(experiments, r.Experiment)
	}
	_, varying := bench.KeysOf(experiments)
	shared := bench.SharedName(experiments)
	title := shared.Kernel
	if shared.Parts != nil {
		// Unlike the slashes of an experiment's name, these separators have spaces, at which the title can wrap.
		title += ": " + strings.Join(shared.Parts.Strings(), ", ")
	}
	return sweep{results: results, title: title, varying: varying}
}

// SweepFigure plots the rates of one or more results of one kernel. If a numeric key varies, the figure has curves
// against the numeric key that has the most values. Otherwise it has a bar for each result.
func SweepFigure(results []*kernels.Result) plots.Figure {
	s := newSweep(results)
	along := s.longestNumericKey()
	if along == noKey {
		return s.bars()
	}
	return s.curves(along)
}

// CyclesFigure plots a bar for each result, which splits the result's time by the causes of the SPEs' cycles. There
// must be at least one result, and all must be of one kernel on a modelled machine, since the host has no SPEs.
func CyclesFigure(results []*kernels.Result) plots.Figure {
	s := newSweep(results)
	stack := breakdown(s.title, results)
	stack.X = plots.Axis{Label: "Time", Unit: "s"}
	stack.Share = false
	for i, r := range results {
		row := &stack.Rows[i]
		row.Name = s.pointName(r, noKey)
		// The values are cycles, summed over all the SPEs. Scale them so that they add up to the run's time.
		cycles := floats.Sum(row.Values)
		floats.Scale(r.Seconds/cycles, row.Values)
	}
	return stack
}

// longestNumericKey returns the key that has the most distinct values, among the varying keys whose values are all
// numbers. It returns noKey if there is no such key.
func (s sweep) longestNumericKey() (longest string) {
	notNumber := func(value string) bool { return !table.IsNumber(value) }
	most := 0
	for _, key := range s.varying {
		values := valuesOf(s.results, key)
		if len(values) > most && !slices.ContainsFunc(values, notNumber) {
			longest = key
			most = len(values)
		}
	}
	return longest
}

// rateAxis returns the axis for the results' rates. If the results have different units, the axis lists them all.
func (s sweep) rateAxis() plots.Axis {
	var units []string
	for _, r := range s.results {
		unit := r.Work.Unit.PerSecond()
		if !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	return plots.Axis{Label: "Rate", Unit: strings.Join(units, " or ")}
}

// bars plots the rate of each result as a bar.
func (s sweep) bars() plots.Bars {
	var rates plots.Series
	var names []string
	for _, r := range s.results {
		names = append(names, s.pointName(r, noKey))
		rates.Values = append(rates.Values, r.Rate())
	}
	return plots.Bars{Title: s.title, Y: s.rateAxis(), Groups: names, Series: []plots.Series{rates}}
}

// curves plots the rates against the given numeric key, with a curve for each combination of the other varying keys.
func (s sweep) curves(along string) plots.Lines {
	var curves []plots.Curve
	for _, r := range s.results {
		name := s.pointName(r, along)
		i := slices.IndexFunc(curves, func(c plots.Curve) bool { return c.Name == name })
		if i < 0 {
			i = len(curves)
			curves = append(curves, plots.Curve{Name: name})
		}
		if slices.Contains(s.varying, "variant") {
			curves[i].Colour = r.Experiment.Variant()
		}
		x, _ := strconv.ParseFloat(r.Experiment.Setting(along), 64) // cannot fail, since the key is numeric
		curves[i].Points = append(curves[i].Points, plots.XY{X: x, Y: r.Rate()})
	}
	for _, c := range curves {
		slices.SortStableFunc(c.Points, func(a, b plots.XY) int { return cmp.Compare(a.X, b.X) })
	}
	return plots.Lines{Title: s.title, X: plots.Axis{Label: along}, Y: s.rateAxis(), Curves: curves}
}

// pointName returns a label for a result, made from its values of the varying keys. The label omits the given key,
// which is on the X axis and may be noKey. If nothing is left, the label is the result's variant.
func (s sweep) pointName(r *kernels.Result, along string) string {
	selfExplanatory := []string{"variant", "case", "machine"} // the keys whose values are clear without the key
	var parts []string
	for _, key := range s.varying {
		value := r.Experiment.Setting(key)
		switch {
		case key == along || value == "":
			continue
		case slices.Contains(selfExplanatory, key):
			parts = append(parts, value)
		default:
			parts = append(parts, key+"="+value)
		}
	}
	return cmp.Or(strings.Join(parts, " "), r.Experiment.Variant())
}
