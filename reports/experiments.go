package reports

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
)

// This file has the methods with which a section runs experiments and reads their results. Where a method takes a
// format and args, it formats them with fmt.Sprintf to get a name or a pattern.

// parse returns the named experiment.
func (s *source) parse(name string) kernels.Experiment {
	e, err := bench.Parse(name)
	s.Check(err)
	return e
}

// runAll runs experiments in parallel, and returns their results in order.
func (s *source) runAll(experiments []kernels.Experiment) []*kernels.Result {
	results, err := s.runner.Results(experiments)
	s.Check(err)
	return results
}

// Run returns the result of the named experiment.
func (s *source) Run(format string, args ...any) *kernels.Result {
	e := s.parse(fmt.Sprintf(format, args...))
	r, err := s.runner.Run(e)
	s.Check(err)
	return r
}

// Sweep runs the experiments of a pattern (see [bench.Expand]) in parallel. Results are cached, so a study should
// sweep first, and can then call Run on the same experiments at no cost.
func (s *source) Sweep(format string, args ...any) []*kernels.Result {
	experiments, err := bench.Expand(fmt.Sprintf(format, args...), "")
	s.Check(err)
	return s.runAll(experiments)
}

// RunExact runs an experiment in exact mode, whatever the report's mode, so that its output is computed and verified.
// A wrong output ends the report.
func (s *source) RunExact(name string) *kernels.Result {
	e := s.parse(name)
	var r *kernels.Result
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		r, err = kernels.Run(ctx, e, kernels.Options{}) // the default mode is exact
		return err
	})
	return r
}

// Do runs a simulation that no experiment's name can describe, such as one that records a timeline. simulate receives
// options with the report's mode and its cache of routine timings. It must not call the section's methods.
func (s *source) Do(simulate func(context.Context, cellmodel.Options) error) {
	s.Check(s.runner.Do(simulate))
}

// Preset returns the preset machine with the given name.
func (s *source) Preset(name string) machine.Machine {
	m, err := machine.Preset(name)
	s.Check(err)
	return m
}

// Metric returns one of a result's metrics, which must exist.
func (s *source) Metric(r *kernels.Result, name string) float64 {
	value, ok := r.Metric(name)
	if !ok {
		s.Check(fmt.Errorf("%v has no metric %s", r.Experiment, name))
	}
	return value
}

// Fraction returns a metric that is in percent, as a fraction.
func (s *source) Fraction(r *kernels.Result, name string) float64 { return s.Metric(r, name) / 100 }

// standard runs those of an entry's benchmarks that have the default value for every key but the case and the variant.
func (s *source) standard(entry bench.Entry) []*kernels.Result {
	experiments, err := entry.Standard()
	s.Check(err)
	return s.runAll(experiments)
}
