package cli

import (
	"strconv"
	"strings"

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

// metricsKind returns a string that is the same for experiments that are expected to have the same metrics. They agree
// in their case, their variant, and whether they run on the host. They also agree in each key whose value is free text,
// since a kernel may name metrics after it: cdo's tranches=0-3-100 gives the metric loss-0-3.
func metricsKind(x kernels.Experiment) string {
	parts := []string{x.Case(), x.Variant(), strconv.FormatBool(x.OnHost())}
	for _, key := range x.Kernel.Keys {
		value := x.Value(key.Name)
		_, err := strconv.ParseFloat(value, 64)
		isNumber := err == nil
		if key.Values == nil && !isNumber {
			parts = append(parts, value)
		}
	}
	return strings.Join(parts, "/")
}

// sampleMetrics returns a result for each [metricsKind] in all, from the first experiment of that kind that succeeds.
// Every shard runs the same samples, and so gets the same columns. The samples use fast mode unless that would omit
// metrics.
func sampleMetrics(e *env, runner *bench.Runner, all []kernels.Experiment) (samples []*kernels.Result) {
	if runner.Mode() != cellmodel.Fast && !hasAnswers(all[0]) {
		runner = bench.NewRunner(e.ctx, cellmodel.Fast)
	}
	sampled := map[string]bool{}
	for _, x := range all {
		kind := metricsKind(x)
		if sampled[kind] {
			continue
		}
		r, err := runner.Run(x)
		if err == nil { // the sweep itself reports a failure
			samples = append(samples, r)
			sampled[kind] = true
		}
	}
	return samples
}
