package reports

import (
	"fmt"
	"math"
	"sync"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
)

// This file has the methods with which a section looks up published numbers, and compares the model with them. Where a
// method takes a format and args, it formats them with fmt.Sprintf to get a name or a filter.

// Published returns the value of a metric that a paper gives for the named experiment, whatever the row's role. It
// returns NaN if there is no such row.
func (s *source) Published(metric, format string, args ...any) float64 {
	name := fmt.Sprintf(format, args...)
	if row, ok := publishedRow(name, metric); ok {
		return row.Value
	}
	return math.NaN()
}

// Compare compares the model with the published rows that a filter matches; see [Select].
func (s *source) Compare(format string, args ...any) []Comparison {
	return s.CompareWith("", fmt.Sprintf(format, args...))
}

// CompareOne is like Compare, for a filter that must match exactly one row.
func (s *source) CompareOne(format string, args ...any) Comparison {
	filter := fmt.Sprintf(format, args...)
	comparisons := s.Compare("%s", filter)
	if len(comparisons) != 1 {
		s.Check(fmt.Errorf("%s matches %d rows, not one", filter, len(comparisons)))
	}
	return comparisons[0]
}

// CompareWith is like Compare, but adds keys, such as "ppe.start_us=0", to each experiment.
func (s *source) CompareWith(keys, filter string) []Comparison {
	rows, err := Select(filter)
	s.Check(err)
	comparisons, err := Compare(s.runner, rows, Change{Keys: keys})
	s.Check(err)
	return comparisons
}

// canonical returns an experiment's canonical name, in which the default values are written out. If the name cannot
// be parsed, it is returned unchanged.
func canonical(name string) string {
	if e, err := bench.Parse(name); err == nil {
		return e.String()
	}
	return name
}

// A rowKey identifies a published row.
type rowKey struct{ experiment, metric string }

// publishedByName returns the published rows, indexed by canonical name and metric. Callers must not change the map.
var publishedByName = sync.OnceValue(func() map[rowKey]data.Row {
	rows := map[rowKey]data.Row{}
	for _, r := range data.Published() {
		rows[rowKey{experiment: canonical(r.Experiment), metric: r.Metric}] = r
	}
	return rows
})

// publishedRow returns the published row for an experiment's name and a metric, and whether there is such a row.
func publishedRow(name, metric string) (data.Row, bool) {
	row, ok := publishedByName()[rowKey{experiment: canonical(name), metric: metric}]
	return row, ok
}
