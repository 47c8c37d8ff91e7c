package cli

import (
	"slices"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// This file finds the metrics that get a column in a sweep's CSV. The header comes before any result, and only a run
// reveals an experiment's metrics, so a few experiments are run first as samples.

// hasAnswers reports whether x has metrics that come from its computed output, such as an option's price. Fast mode
// computes no output, so it lacks these metrics.
func hasAnswers(x kernels.Experiment) bool {
	_, problem, err := kernels.Prepare(x, kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}})
	if err != nil {
		return false // the sweep itself reports the failure
	}
	_, ok := problem.(kernels.Answerer)
	return ok
}

// sampleMetrics runs the first experiment of each case and variant in all, and returns the results, whose metrics give
// the CSV columns. Every shard runs the same samples, and so gets the same columns. The samples use fast mode unless
// that would omit metrics.
func sampleMetrics(e *env, runner *bench.Runner, all []kernels.Experiment) (samples []*kernels.Result) {
	if runner.Mode() != cellmodel.Fast && !hasAnswers(all[0]) {
		runner = bench.NewRunner(e.ctx, cellmodel.Fast)
	}
	for _, x := range all {
		sameKind := func(r *kernels.Result) bool {
			sample := &r.Experiment
			return sample.Case() == x.Case() && sample.Variant() == x.Variant() && sample.OnHost() == x.OnHost()
		}
		if slices.ContainsFunc(samples, sameKind) {
			continue
		}
		r, err := runner.Run(x)
		if err == nil { // the sweep itself reports a failure
			samples = append(samples, r)
		}
	}
	return samples
}
