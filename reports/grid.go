package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// A grid holds one metric of a sweep's results, arranged by the values of two keys. Each value of the first key is a
// series (a curve, or a colour of bar), and each value of the second is a group (a position on the X axis).
type grid struct {
	metric         string
	series, groups []string // the values of the two keys

	// Each of these is indexed by series and then group, with NaN where there is no value.
	modelled  [][]float64
	published [][]float64
	original  [][]float64 // the authors' own code, run on the model
}

// Grid arranges a metric of the results by two keys, such as "variant" and "spes". It also looks up each result's
// published value. No two results may have the same pair of values for the keys.
func (s *source) Grid(results []*kernels.Result, metric, seriesKey, groupKey string) grid {
	g := grid{metric: metric, series: valuesOf(results, seriesKey), groups: valuesOf(results, groupKey)}
	blank := func() []float64 { return slices.Repeat([]float64{math.NaN()}, len(g.groups)) }
	for range g.series {
		g.modelled = append(g.modelled, blank())
		g.published = append(g.published, blank())
		g.original = append(g.original, blank())
	}
	for _, r := range results {
		series := slices.Index(g.series, r.Experiment.Setting(seriesKey))
		group := slices.Index(g.groups, r.Experiment.Setting(groupKey))
		g.modelled[series][group] = s.Metric(r, metric)

		row, ok := publishedRow(r.Experiment.String(), metric)
		if !ok || row.Role == data.Bound { // a lower bound gets no marker
			continue
		}
		if row.Role == data.Original {
			g.original[series][group] = row.Value
		} else {
			g.published[series][group] = row.Value
		}
	}
	return g
}

// valuesOf lists the values that a key takes, in the order of first use.
func valuesOf(results []*kernels.Result, key string) (values []string) {
	for _, r := range results {
		value := r.Experiment.Setting(key)
		if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// Series returns the grid as the series of a bar chart, with the published and original values as markers.
func (g grid) Series() (series []plots.Series) {
	for i, name := range g.series {
		series = append(series, plots.Series{
			Name:      name,
			Values:    g.modelled[i],
			Published: g.published[i],
			Original:  g.original[i],
		})
	}
	return series
}

// Curves returns the grid as the curves of a line chart, with the groups on the X axis.
func (g grid) Curves() (curves []plots.Curve) {
	for i, name := range g.series {
		curves = append(curves, plots.Curve{
			Name:      name,
			Points:    g.points(g.modelled[i]),
			Published: g.points(g.published[i]),
			Original:  g.points(g.original[i]),
		})
	}
	return curves
}

// points pairs each of a series' values with its group's number. It skips values that are NaN, and groups that
// are not numbers.
func (g grid) points(values []float64) (points []plots.XY) {
	for j, group := range g.groups {
		x, err := strconv.ParseFloat(group, 64)
		if err == nil && !math.IsNaN(values[j]) {
			points = append(points, plots.XY{X: x, Y: values[j]})
		}
	}
	return points
}

// Table returns the modelled values, with a row for each series and a column for each group. corner is the heading of
// the first column, and groupFormat is a format, such as "n=%s", for the other headings.
func (g grid) Table(corner, groupFormat string) table.Table {
	t := table.Table{Header: []string{corner}}
	for _, group := range g.groups {
		t.Header = append(t.Header, fmt.Sprintf(groupFormat, group))
	}
	for i, name := range g.series {
		cells := []string{name}
		for _, value := range g.modelled[i] {
			cells = append(cells, Spell(g.metric, value))
		}
		t.Add(cells...)
	}
	return t
}
