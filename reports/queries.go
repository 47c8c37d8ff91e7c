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

// This file has what a section may ask of the model and of the published data.

// Run returns the result of the experiment with the formatted name.
func (s *section) Run(format string, args ...any) *kernels.Result {
	e, err := bench.Parse(fmt.Sprintf(format, args...))
	s.Check(err)
	r, err := s.runner.Run(e)
	s.Check(err)
	return r
}

// Sweep runs a formatted pattern of [bench.Expand] on all cores. Asking for its
// experiments again costs nothing, so sweep first and then use Run freely.
func (s *section) Sweep(format string, args ...any) []*kernels.Result {
	experiments, err := bench.Expand(fmt.Sprintf(format, args...), "")
	s.Check(err)
	results, err := s.runner.Results(experiments)
	s.Check(err)
	return results
}

// RunExact runs an experiment in exact mode whatever the report's, so that it has real data and is verified.
func (s *section) RunExact(name string) *kernels.Result {
	e, err := bench.Parse(name)
	s.Check(err)
	var r *kernels.Result
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		r, err = kernels.Run(ctx, e, kernels.Options{})
		return err
	})
	return r
}

// Do runs a simulation that the catalogue has no name for, such as one with a
// timeline, with the report's mode and memo. It must not call the section.
func (s *section) Do(simulate func(context.Context, cellmodel.Options) error) {
	s.Check(s.runner.Do(simulate))
}

// Preset returns a machine.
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

// Published returns a metric that a paper gives for the experiment with the
// formatted name, in any role, or NaN if none does.
func (s *section) Published(metric, format string, args ...any) float64 {
	name := fmt.Sprintf(format, args...)
	if row, ok := publishedRow(name, metric); ok {
		return row.Value
	}
	return math.NaN()
}

// Compare sets the model beside the rows that a formatted filter of [Select] matches.
func (s *section) Compare(format string, args ...any) []Comparison {
	return s.CompareWith("", fmt.Sprintf(format, args...))
}

// CompareWith is like Compare, with some key=value parts added to each experiment.
func (s *section) CompareWith(keys, filter string) []Comparison {
	rows, err := Select(filter)
	s.Check(err)
	comparisons, err := Compare(s.runner, rows, Change{Keys: keys})
	s.Check(err)
	return comparisons
}

// standard runs each case and variant of a kernel at the paper's sizes.
func (s *section) standard(entry bench.Entry) []*kernels.Result {
	experiments, err := entry.Standard()
	s.Check(err)
	results, err := s.runner.Results(experiments)
	s.Check(err)
	return results
}

// canonical is an experiment's full name, with every default spelt out. A name that cannot be run stays as it is.
func canonical(name string) string {
	if e, err := bench.Parse(name); err == nil {
		return e.String()
	}
	return name
}

// A rowKey identifies a published row.
type rowKey struct{ experiment, metric string }

// publishedByName indexes the published rows by their canonical names. The map is never changed.
var publishedByName = sync.OnceValue(func() map[rowKey]data.Row {
	rows := map[rowKey]data.Row{}
	for _, r := range data.Published() {
		rows[rowKey{experiment: canonical(r.Experiment), metric: r.Metric}] = r
	}
	return rows
})

func publishedRow(name, metric string) (data.Row, bool) {
	row, ok := publishedByName()[rowKey{experiment: canonical(name), metric: metric}]
	return row, ok
}
