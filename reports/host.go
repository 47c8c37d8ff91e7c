package reports

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"golang.org/x/perf/benchmath"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/simd"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// hostProblems are those that have a tuned native kernel.
var hostProblems = []string{
	"gemm/case=atx", "gemm/case=atb", "gemm/case=ab", "fft",
	"dwt/case=lossless", "dwt/case=lossy", "warp", "tdfir/case=set1", "tdfir/case=set2",
}

// Host measures the native kernels on this computer, each a number of times, and
// sets them beside the modelled Cell and the x86 that the papers compared it with.
func Host(ctx context.Context, repeats int, progress func(done, total int)) (table.Table, plots.Figure, error) {
	t := table.Table{Header: []string{
		"Problem", "The paper's x86", "Cell, the paper's code", "Cell, tuned",
		thisComputer(), "95% interval", "Over the tuned Cell",
	}}
	figure := plots.Bars{
		Title: "The Cell, the papers' x86 and this computer",
		Y:     plots.Axis{Label: "Speed over the paper's code", Scale: plots.Log},
		Series: []plots.Series{
			{Name: "the paper's x86"}, {Name: "the paper's code"}, {Name: "tuned"}, {Name: "this computer"},
		},
	}
	runner := bench.NewRunner(ctx, cellmodel.Fast)
	for i, name := range hostProblems {
		original, tuned, err := runOnCell(runner, name)
		if err != nil {
			return t, nil, err
		}
		afterRun := func(done int) { progress(i*repeats+done, len(hostProblems)*repeats) }
		native, err := measureOnHost(ctx, original.Experiment, repeats, afterRun)
		if err != nil {
			return t, nil, err
		}
		cells := []string{problemName(original)}
		bySeries := []float64{x86Seconds(name, original), original.Seconds, tuned.Seconds, native.Center}
		for j, seconds := range bySeries {
			cells = append(cells, table.Seconds(seconds))
			figure.Series[j].Values = append(figure.Series[j].Values, original.Seconds/seconds)
		}
		figure.Groups = append(figure.Groups, problemName(original))
		cells = append(cells, "±"+native.PctRangeString(), table.Times(tuned.Seconds/native.Center))
		t.Add(cells...)
	}
	return t, figure, nil
}

// HostPlain is like [Host] for any kernels, such as a user's. It sets each case's
// default variant on this computer beside its default variant on the Cell.
func HostPlain(ctx context.Context, suite bench.Suite, repeats int,
	progress func(done, total int)) (table.Table, plots.Figure, error) {
	problems, err := nativeProblems(suite)
	if err != nil {
		return table.Table{}, nil, err
	}
	t := table.Table{Header: []string{"Problem", "Cell", thisComputer(), "95% interval", "Over the Cell"}}
	figure := plots.Bars{Title: "This computer and the Cell", Y: plots.Axis{Label: "Speed over the Cell"}}
	var speedups plots.Series
	runner := bench.NewRunner(ctx, cellmodel.Fast)
	for i, e := range problems {
		cell, err := runner.Run(e)
		if err != nil {
			return t, nil, err
		}
		afterRun := func(done int) { progress(i*repeats+done, len(problems)*repeats) }
		native, err := measureOnHost(ctx, e, repeats, afterRun)
		if err != nil {
			return t, nil, err
		}
		speedup := cell.Seconds / native.Center
		t.Add(problemName(cell), table.Seconds(cell.Seconds), table.Seconds(native.Center),
			"±"+native.PctRangeString(), table.Times(speedup))
		figure.Groups = append(figure.Groups, problemName(cell))
		speedups.Values = append(speedups.Values, speedup)
	}
	figure.Series = []plots.Series{speedups}
	return t, figure, nil
}

// nativeProblems lists each case of each kernel that also runs on the host.
func nativeProblems(suite bench.Suite) ([]kernels.Experiment, error) {
	var problems []kernels.Experiment
	for _, entry := range suite {
		if entry.Kernel.HostVariants == nil {
			continue
		}
		pattern := kernels.Name{Kernel: entry.Kernel.Name}
		if entry.Kernel.Cases != nil {
			pattern = pattern.With(kernels.Part{Key: "case", Value: "all"})
		}
		cases, err := suite.Expand(pattern, "")
		if err != nil {
			return nil, err
		}
		problems = append(problems, cases...)
	}
	if problems == nil {
		return nil, errors.New(
			"no kernel here runs on the host; give one HostVariants, and its problem a method Native")
	}
	return problems, nil
}

func thisComputer() string {
	return fmt.Sprintf("This computer (%d threads, %v)", runtime.GOMAXPROCS(0), simd.Best)
}

// runOnCell models a problem in its paper's best code, which is the default, and in ours.
func runOnCell(runner *bench.Runner, name string) (original, tuned *kernels.Result, err error) {
	best, err := bench.Parse(name)
	if err != nil {
		return nil, nil, err
	}
	experiments, err := bench.Expand(name+"/variant="+best.Variant()+",tuned", "")
	if err != nil {
		return nil, nil, err
	}
	results, err := runner.Results(experiments)
	if err != nil {
		return nil, nil, err
	}
	return results[0], results[1], nil
}

// measureOnHost runs a modelled experiment's case natively, and returns the median
// of some verified runs, with its interval.
func measureOnHost(ctx context.Context, modelled kernels.Experiment, repeats int,
	progress func(done int)) (benchmath.Summary, error) {
	k := modelled.Kernel
	name := kernels.Name{Kernel: k.Name, Parts: kernels.Parts{{Key: "machine", Value: kernels.Host}}}
	if modelled.Case() != "" {
		name = name.With(kernels.Part{Key: "case", Value: modelled.Case()})
	}
	e, err := k.ParseName(name, "")
	if err != nil {
		return benchmath.Summary{}, err
	}
	times := make([]float64, repeats)
	for i := range times {
		r, err := kernels.Run(ctx, e, kernels.Options{})
		if err != nil {
			return benchmath.Summary{}, err
		}
		times[i] = r.Seconds
		progress(i + 1)
	}
	sample := benchmath.NewSample(times, &benchmath.DefaultThresholds)
	const confidence = 0.95
	return benchmath.AssumeNothing.Summary(sample, confidence), nil
}

// x86Seconds is a problem's time on its paper's x86: a Pentium 4's as published, or an
// AMD Barcelona's by its published ratio to the Cell. It is NaN if there is neither.
func x86Seconds(name string, cell *kernels.Result) float64 {
	if row, ok := publishedRow(name+"/machine=pentium4", "seconds"); ok {
		return row.Value
	}
	if row, ok := publishedRow(cell.Experiment.String(), "speedup-over-barcelona"); ok {
		return row.Value * cell.Seconds
	}
	return math.NaN()
}
