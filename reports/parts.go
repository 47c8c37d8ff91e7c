package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// This file has the tables and figures that most studies need.

// canonical is an experiment's one name, or for one that cannot be run, its name as given.
func canonical(name string) string {
	if e, err := bench.Parse(name); err == nil {
		return e.String()
	}
	return name
}

var publishedByName = sync.OnceValue(func() map[[2]string]data.Row {
	rows := map[[2]string]data.Row{}
	for _, r := range data.Published() {
		rows[[2]string{canonical(r.Experiment), r.Metric}] = r
	}
	return rows
})

func publishedRow(name, metric string) (data.Row, bool) {
	row, ok := publishedByName()[[2]string{canonical(name), metric}]
	return row, ok
}

// CompareTable appends the rows that a filter matches, published beside
// modelled, with a column for each key that varies. It returns them.
func (s *section) CompareTable(caption, filter string) []Comparison {
	comparisons := s.Compare("%s", filter)
	keys := []string{"kernel"}
	for _, c := range comparisons {
		for _, part := range strings.Split(c.Experiment, "/")[1:] {
			if key, _, _ := strings.Cut(part, "="); !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	keys = slices.DeleteFunc(append(keys, "metric"), func(key string) bool {
		varies := slices.ContainsFunc(comparisons, func(c Comparison) bool { return valueOf(c.Row, key) != valueOf(comparisons[0].Row, key) })
		return !varies && (key != "metric" || comparisons[0].Metric == "seconds")
	})
	t := table.Table{Header: slices.Concat(keys, []string{"Published", "Modelled", "Error", "Role"})}
	for _, c := range comparisons {
		var cells []string
		for _, key := range keys {
			cells = append(cells, cmp.Or(valueOf(c.Row, key), table.None))
		}
		t.Add(append(cells, Spell(c.Metric, c.Value), Spell(c.Metric, c.Modelled), table.Signed(c.Miss()), string(c.Role))...)
	}
	s.Table(caption, "compare "+filter, t)
	return comparisons
}

// A grid is a metric over the results of a sweep, by the values of two keys.
type grid struct {
	metric              string
	series, groups      []string
	modelled, published [][]float64 // by series, then group; NaN where there is none
}

// Grid arranges a metric of some results by two keys, such as variant and spes.
func (s *section) Grid(results []*kernels.Result, metric, seriesKey, groupKey string) grid {
	g := grid{metric: metric, series: valuesOf(results, seriesKey), groups: valuesOf(results, groupKey)}
	for range g.series {
		g.modelled = append(g.modelled, slices.Repeat([]float64{math.NaN()}, len(g.groups)))
		g.published = append(g.published, slices.Repeat([]float64{math.NaN()}, len(g.groups)))
	}
	for _, r := range results {
		i, j := slices.Index(g.series, r.Experiment.Setting(seriesKey)), slices.Index(g.groups, r.Experiment.Setting(groupKey))
		g.modelled[i][j], g.published[i][j] = s.Metric(r, metric), s.Published(metric, "%v", r.Experiment)
	}
	return g
}

// valuesOf lists the values that a key takes, in the order of first use.
func valuesOf(results []*kernels.Result, key string) (values []string) {
	for _, r := range results {
		if value := r.Experiment.Setting(key); !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// Series returns the grid as bars, with the published values as markers.
func (g grid) Series() (series []plots.Series) {
	for i, name := range g.series {
		series = append(series, plots.Series{Name: name, Values: g.modelled[i], Published: g.published[i]})
	}
	return series
}

// Curves returns the grid as lines, for groups that are numbers.
func (g grid) Curves() (curves []plots.Curve) {
	for i, name := range g.series {
		c := plots.Curve{Name: name}
		for j, group := range g.groups {
			var x float64
			fmt.Sscan(group, &x)
			if y := g.modelled[i][j]; !math.IsNaN(y) {
				c.Points = append(c.Points, plots.XY{X: x, Y: y})
			}
			if y := g.published[i][j]; !math.IsNaN(y) {
				c.Published = append(c.Published, plots.XY{X: x, Y: y})
			}
		}
		curves = append(curves, c)
	}
	return curves
}

// Table returns the modelled values, a row to a series. The corner heads the
// series, and the format makes a group's heading.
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

// breakdown draws the share of each result's cycles that had each cause. A row
// is named by its values of the keys.
func breakdown(title string, results []*kernels.Result, keys ...string) plots.Stack {
	stack := plots.Stack{Title: title, X: plots.Axis{Label: "Share of the SPEs' cycles", Unit: "%"}, Share: true}
	for cause := range trace.NumCauses {
		stack.Parts = append(stack.Parts, cause.String())
	}
	for _, r := range results {
		var row plots.Row
		for _, key := range keys {
			row.Name = strings.TrimSpace(row.Name + " " + r.Experiment.Setting(key))
		}
		for _, cycles := range r.Region.Total().Cycles {
			row.Values = append(row.Values, float64(cycles))
		}
		stack.Rows = append(stack.Rows, row)
	}
	return stack
}

// share is the fraction of a result's cycles that had any of the causes.
func share(r *kernels.Result, causes ...trace.Cause) float64 {
	return r.Region.Total().Cycles.Share(causes...)
}

// memoryRate is the bytes a second that a result moves through main memory.
func memoryRate(r *kernels.Result) float64 { return float64(r.Region.Total().MemoryBytes) / r.Seconds }

// defaultSection is that of a kernel that no study covers.
func defaultSection(entry bench.Entry) func(*section) {
	return func(s *section) {
		name := entry.Kernel.Name
		if _, err := Select(name); err == nil {
			s.CompareTable("Published beside modelled", name)
		}
		results := s.standard(entry)
		t := table.Table{Header: []string{"Experiment", "Time", "Rate", "Main memory", "Waiting for DMA"}}
		for _, r := range results {
			t.Add("`"+r.Experiment.String()+"`", table.Seconds(r.Seconds), table.SI(r.Rate(), r.Work.Unit.PerSecond()),
				table.SI(memoryRate(r), "B/s"), table.Percent(share(r, trace.DMAWait)))
		}
		s.Table("At the paper's sizes", "", t)
		if results != nil {
			s.Figure(name+"-cycles", "The cycles of each variant, by cause.", breakdown(name+": where the cycles go", results, "case", "variant"))
		}
	}
}

// standard runs each case and variant of a kernel at the paper's sizes.
func (s *section) standard(entry bench.Entry) []*kernels.Result {
	experiments, err := entry.Standard()
	s.Check(err)
	results, err := s.runner.Results(experiments)
	s.Check(err)
	return results
}
