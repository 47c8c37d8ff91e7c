package reports

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/kernels"
)

// This file has the methods with which a section runs experiments and looks up published numbers. Where a method
// takes a format and args, it formats them with fmt.Sprintf to get a name, pattern or filter.

// Run returns the result of the named experiment.
func (s *section) Run(format string, args ...any) *kernels.Result {
	e, err := bench.Parse(fmt.Sprintf(format, args...))
	s.Check(err)
	r, err := s.runner.Run(e)
	s.Check(err)
	return r
}

// Sweep runs the experiments of a pattern (see [bench.Expand]) in parallel. Results are cached, so a study should
// sweep first, and can then call Run on the same experiments at no cost.
func (s *section) Sweep(format string, args ...any) []*kernels.Result {
	experiments, err := bench.Expand(fmt.Sprintf(format, args...), "")
	s.Check(err)
	results, err := s.runner.Results(experiments)
	s.Check(err)
	return results
}

// RunExact runs an experiment in exact mode, whatever the report's mode, so that its output is computed and verified.
// A wrong output ends the report.
func (s *section) RunExact(name string) *kernels.Result {
	e, err := bench.Parse(name)
	s.Check(err)
	var r *kernels.Result
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		r, err = kernels.Run(ctx, e, kernels.Options{}) // the default mode is exact
		return err
	})
	return r
}

// Do runs a simulation that no experiment's name can describe, such as one that records a timeline. simulate receives
// options with the report's mode and its cache of routine timings. It must not call the section's methods.
func (s *section) Do(simulate func(context.Context, cellmodel.Options) error) {
	s.Check(s.runner.Do(simulate))
}

// Preset returns the preset machine with the given name.
func (s *section) Preset(name string) machine.Machine {
	m, err := machine.Preset(name)
	s.Check(err)
	return m
}

// Metric returns one of a result's metrics, which must exist.
func (s *section) Metric(r *kernels.Result, name string) float64 {
	value, ok := r.Metric(name)
	if !ok {
		s.Check(fmt.Errorf("%v has no metric %s", r.Experiment, name))
	}
	return value
}

// Fraction returns a metric that is in percent, as a fraction.
func (s *section) Fraction(r *kernels.Result, name string) float64 { return s.Metric(r, name) / 100 }

// Published returns the value of a metric that a paper gives for the named experiment, whatever the row's role. It
// returns NaN if there is no such row.
func (s *section) Published(metric, format string, args ...any) float64 {
	name := fmt.Sprintf(format, args...)
	if row, ok := publishedRow(name, metric); ok {
		return row.Value
	}
	return math.NaN()
}

// Compare compares the model with the published rows that a filter matches; see [Select].
func (s *section) Compare(format string, args ...any) []Comparison {
	return s.CompareWith("", fmt.Sprintf(format, args...))
}

// CompareOne is like Compare, for a filter that must match exactly one row.
func (s *section) CompareOne(format string, args ...any) Comparison {
	comparisons := s.Compare(format, args...)
	if len(comparisons) != 1 {
		s.Check(fmt.Errorf("%s matches %d rows, not one", fmt.Sprintf(format, args...), len(comparisons)))
	}
	return comparisons[0]
}

// CompareWith is like Compare, with some key=value parts added to each experiment.
func (s *section) CompareWith(keys, filter string) []Comparison {
	rows, err := Select(filter)
	s.Check(err)
	comparisons, err := Compare(s.runner, rows, Change{Keys: keys})
	s.Check(err)
	return comparisons
}

// standard runs those of an entry's benchmarks that set no key but the case and the variant; see [bench.IsStandard].
func (s *section) standard(entry bench.Entry) []*kernels.Result {
	experiments, err := entry.Standard()
	s.Check(err)
	results, err := s.runner.Results(experiments)
	s.Check(err)
	return results
}

// canonical returns an experiment's canonical name, in which the default values are written out. It returns a name
// that cannot be parsed unchanged.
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
