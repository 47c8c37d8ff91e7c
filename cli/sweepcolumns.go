package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// This file finds the metrics that get a column in a sweep's CSV. The header comes before any result, and only a run
// reveals an experiment's metrics, so a few experiments are run first as samples.

// hasAnswers reports whether x has metrics that come from its computed output, such as an option's price. Fast mode
// computes no output, so it lacks these metrics.
func hasAnswers(x kernels.Experiment) bool {
	options := kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}}
	_, problem, err := kernels.Prepare(x, options)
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
		isFreeText := key.Values == nil && !table.IsNumber(value)
		if isFreeText {
			parts = append(parts, value)
		}
	}
	return strings.Join(parts, "/")
}

// sampleMetrics returns a result for each [metricsKind] among the experiments, from the first experiment of that kind
// that succeeds. Every shard runs the same samples, and so gets the same columns.
func sampleMetrics(e *env, runner *bench.Runner, all []kernels.Experiment) (samples []*kernels.Result) {
	fast := runner
	if runner.Mode() != cellmodel.Fast {
		fast = bench.NewRunner(e.ctx, cellmodel.Fast)
	}
	sampled := map[string]bool{}
	for _, x := range all {
		kind := metricsKind(x)
		if sampled[kind] {
			continue
		}
		sampler := fast
		if x.OnHost() || hasAnswers(x) { // fast mode would save no time, or would omit metrics
			sampler = runner
		}
		r, err := sampler.Run(x)
		if err == nil { // the sweep itself reports a failure
			samples = append(samples, r)
			sampled[kind] = true
		}
	}
	return samples
}

// warnOfMissingColumns prints a warning for each metric of results that is not among columns. That can happen with
// a user's kernel that reports a metric only for some sizes or data.
func warnOfMissingColumns(e *env, columns []string, results []*kernels.Result) {
	warned := map[string]bool{}
	for _, r := range results {
		for _, m := range r.Metrics {
			if slices.Contains(columns, m.Name) || warned[m.Name] {
				continue
			}
			e.messagef("%s: warning: the CSV has no column for %s, which %v reports; use --format json\n",
				e.program, m.Name, r.Experiment)
			warned[m.Name] = true
		}
	}
}
