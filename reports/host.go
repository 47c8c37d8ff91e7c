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

// hostProblems lists the problems that [Host] times. Each comes from a paper about the Cell. It has a variant that
// follows that paper's code, a variant `tuned`, and native code for the host, the computer that runs cellbench.
var hostProblems = []string{
	"gemm/case=atx", "gemm/case=atb", "gemm/case=ab", "fft",
	"dwt/case=lossless", "dwt/case=lossy", "warp", "tdfir/case=set1", "tdfir/case=set2",
}

// Host times the native code of gemm, fft, dwt, warp and tdfir on this computer, repeats times for each problem. It
// returns a table and a figure that compare the median times with the modelled Cell, and with the x86 processor of the
// problem's paper, if it has one.
//
// repeats must be at least 1. progress is called after each native run, and must not be nil.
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
	timer := hostTimer{repeats: repeats, total: len(hostProblems) * repeats, progress: progress}
	for _, name := range hostProblems {
		paper, tuned, err := runOnCell(runner, name)
		if err != nil {
			return t, nil, err
		}
		native, err := timer.measure(ctx, paper.Experiment)
		if err != nil {
			return t, nil, err
		}
		x86 := x86Seconds(name, paper)
		speedup := tuned.Seconds / native.Center
		t.Add(problemName(paper), table.Seconds(x86), table.Seconds(paper.Seconds), table.Seconds(tuned.Seconds),
			table.Seconds(native.Center), intervalText(native), table.Times(speedup))

		figure.Groups = append(figure.Groups, problemName(paper))
		bySeries := []float64{x86, paper.Seconds, tuned.Seconds, native.Center} // in the order of figure.Series
		for i, seconds := range bySeries {
			figure.Series[i].Values = append(figure.Series[i].Values, paper.Seconds/seconds)
		}
	}
	return t, figure, nil
}

// HostSuite is like [Host], for any suite of kernels, such as a user's. For each case, it compares the default
// variant on this computer with the default variant on the Cell.
func HostSuite(ctx context.Context, suite bench.Suite, repeats int,
	progress func(done, total int)) (table.Table, plots.Figure, error) {
	problems, err := nativeProblems(suite)
	if err != nil {
		return table.Table{}, nil, err
	}
	t := table.Table{Header: []string{"Problem", "Cell", thisComputer(), "95% interval", "Over the Cell"}}
	figure := plots.Bars{Title: "This computer and the Cell", Y: plots.Axis{Label: "Speed over the Cell"}}
	var speedups plots.Series
	runner := bench.NewRunner(ctx, cellmodel.Fast)
	timer := hostTimer{repeats: repeats, total: len(problems) * repeats, progress: progress}
	for _, e := range problems {
		cell, err := runner.Run(e)
		if err != nil {
			return t, nil, err
		}
		native, err := timer.measure(ctx, e)
		if err != nil {
			return t, nil, err
		}
		speedup := cell.Seconds / native.Center
		t.Add(problemName(cell), table.Seconds(cell.Seconds), table.Seconds(native.Center),
			intervalText(native), table.Times(speedup))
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

// thisComputer returns the heading of the column of native times.
func thisComputer() string {
	return fmt.Sprintf("This computer (%d threads, %v)", runtime.GOMAXPROCS(0), simd.Best)
}

// intervalText formats the confidence interval of a native time, as a percentage of the median.
func intervalText(native benchmath.Summary) string { return "±" + native.PctRangeString() }

// runOnCell runs a problem on the model twice: in the default variant, and in `tuned`. The default is the paper's best
// code, or for fft and warp an unrolled version of that code.
func runOnCell(runner *bench.Runner, name string) (paper, tuned *kernels.Result, err error) {
	byDefault, err := bench.Parse(name)
	if err != nil {
		return nil, nil, err
	}
	asTuned, err := bench.Parse(name + "/variant=tuned")
	if err != nil {
		return nil, nil, err
	}
	results, err := runner.Results([]kernels.Experiment{byDefault, asTuned})
	if err != nil {
		return nil, nil, err
	}
	return results[0], results[1], nil
}

// A hostTimer times problems on this computer, and reports progress after each run.
type hostTimer struct {
	repeats     int // the number of runs of each problem
	done, total int // the numbers of runs so far and in all, over all the problems
	progress    func(done, total int)
}

// measure runs the kernel and case of a modelled experiment natively, t.repeats times, and verifies each run. It
// returns the median time in seconds as Center, with a 95% confidence interval.
func (t *hostTimer) measure(ctx context.Context, modelled kernels.Experiment) (benchmath.Summary, error) {
	k := modelled.Kernel
	name := kernels.Name{Kernel: k.Name, Parts: kernels.Parts{{Key: "machine", Value: kernels.Host}}}
	if modelled.Case() != "" {
		name = name.With(kernels.Part{Key: "case", Value: modelled.Case()})
	}
	e, err := k.ParseName(name, "")
	if err != nil {
		return benchmath.Summary{}, err
	}
	times := make([]float64, t.repeats)
	for i := range times {
		r, err := kernels.Run(ctx, e, kernels.Options{})
		if err != nil {
			return benchmath.Summary{}, err
		}
		times[i] = r.Seconds
		t.done++
		t.progress(t.done, t.total)
	}
	sample := benchmath.NewSample(times, &benchmath.DefaultThresholds)
	const confidence = 0.95
	return benchmath.AssumeNothing.Summary(sample, confidence), nil
}

// x86Seconds returns a problem's time on the x86 processor of its paper. That is either a Pentium 4's published time,
// or an AMD Barcelona's time as implied by the published speed-up. It returns NaN if the paper has neither. cell is
// the problem's run in the paper's code.
func x86Seconds(name string, cell *kernels.Result) float64 {
	if row, ok := publishedRow(name+"/machine=pentium4", "seconds"); ok {
		return row.Value
	}
	if row, ok := publishedRow(cell.Experiment.String(), "speedup-over-barcelona"); ok {
		return row.Value * cell.Seconds
	}
	return math.NaN()
}
