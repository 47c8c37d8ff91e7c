package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
	"github.com/cellbench/cellbench/reports"
)

// sweepCmd runs many experiments of one kernel. Each of them is a point of the sweep.
type sweepCmd struct {
	Name   string `arg:"" help:"An experiment whose keys may list values: 1,2,4 or 1..8 or 0..100..25 or all."`
	Shard  string `default:"1/1" placeholder:"I/N" help:"Run only part I of N, counted from 1."`
	Plot   string `placeholder:"FILE" help:"Draw the rates in this .svg or .png file."`
	Cycles string `placeholder:"FILE" help:"Draw each point's cycles by cause, for up to 40 points."`
	exactFlag
	formatFlag
	machineFlags
}

func (*sweepCmd) Help() string {
	return `A --set may list values too. In csv, json or bench, the shards' outputs concatenate to the whole.

Examples:

  cellbench sweep gemm/variant=all/spes=1..6 --plot scaling.svg
  cellbench sweep gemm/case=atx/variant=tuned --set memory.peak_gbs=6.4,12.8,25.6 --format csv`
}

// A shard selects one of count nearly equal parts of a sweep. index runs from 1 to count.
type shard struct{ index, count int }

// parseShard parses the value of --shard, such as "3/8".
func parseShard(text string) (shard, error) {
	var s shard
	fmt.Sscanf(text, "%d/%d", &s.index, &s.count) // wellFormed catches any error, and any trailing text
	wellFormed := text == fmt.Sprintf("%d/%d", s.index, s.count)
	indexInRange := 1 <= s.index && s.index <= s.count
	if !wellFormed || !indexInRange {
		return s, fmt.Errorf("--shard is %s; write it as 3/8, with the first number from 1 to the second", text)
	}
	if s.count > bench.MaxPoints { // the limit also keeps the products in [parallel.Split] from overflowing
		return s, fmt.Errorf("--shard is %s; use at most %d parts, the most points that a sweep has",
			text, bench.MaxPoints)
	}
	return s, nil
}

// of returns the experiments of all that belong to the shard.
func (s shard) of(all []kernels.Experiment) []kernels.Experiment {
	start, end := parallel.Split(len(all), 1, s.count, s.index-1)
	return all[start:end]
}

// maxCyclesPoints is the most bars that --cycles draws. It is a choice: more would be hard to take in as one plot.
const maxCyclesPoints = 40

func (c *sweepCmd) Run(e *env) error {
	part, err := parseShard(c.Shard)
	if err != nil {
		return err
	}
	if err := checkPlots([]string{c.Plot, c.Cycles}, []string{c.MachineFile}); err != nil {
		return err
	}
	pattern, file, err := c.name(c.Name)
	if err != nil {
		return err
	}
	all, err := e.suite.Expand(pattern, file)
	if err != nil {
		return err
	}
	selected := part.of(all)
	canDrawCycles := len(selected) <= maxCyclesPoints && !slices.ContainsFunc(selected, kernels.Experiment.OnHost)
	if c.Cycles != "" && !canDrawCycles {
		return fmt.Errorf("--cycles draws up to %d points of a modelled machine; narrow the sweep", maxCyclesPoints)
	}
	bar := newProgress(e, "experiments")
	defer bar.clear()
	runner := bench.NewRunner(e.ctx, c.mode())
	runner.Progress = bar.count

	w := c.newWriter(e, runner, pattern, all)
	if part.index == 1 { // the other shards' outputs are appended to the first's
		if err := w.header(); err != nil {
			return err
		}
	}
	results, failures, runErr := runPoints(e.ctx, runner, selected, w)
	bar.clear()
	flushErr := w.flush() // even after an interrupt, to show the points that finished
	if err := errors.Join(runErr, flushErr); err != nil {
		return err
	}
	if c.Format == "csv" {
		warnOfMissingColumns(e, w.metrics, results)
	}
	if err := c.savePlots(results); err != nil {
		return err
	}
	if failures != nil {
		return fmt.Errorf("%d of %d experiments failed; the first: %w", len(failures), len(selected), failures[0])
	}
	return nil
}

// runPoints runs experiments, and writes each result to w. An experiment that fails adds to failures, and does not stop
// the others. err is set only if ctx ends or a write fails.
func runPoints(
	ctx context.Context, runner *bench.Runner, experiments []kernels.Experiment, w *resultWriter,
) (results []*kernels.Result, failures []error, err error) {
	for r, failure := range runner.All(experiments) {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		if failure != nil {
			failures = append(failures, failure)
			continue
		}
		results = append(results, r)
		if err := w.write(r); err != nil {
			return nil, nil, err
		}
	}
	return results, failures, nil
}

// newWriter returns the writer for the sweep's results. Its columns come from all the sweep's experiments, so that
// every shard has the same columns.
func (c *sweepCmd) newWriter(
	e *env, runner *bench.Runner, pattern kernels.Name, all []kernels.Experiment,
) *resultWriter {
	var samples []*kernels.Result
	if c.Format == "csv" {
		samples = sampleMetrics(e, runner, all)
	}
	w := newResultWriter(e, c.Format, all, samples)
	for _, key := range pattern.Parts.Keys() {
		if slices.Contains(w.varying, key) {
			w.listed = append(w.listed, key)
		}
	}
	return w
}

// savePlots draws the files of --plot and --cycles, unless there are no results to draw.
func (c *sweepCmd) savePlots(results []*kernels.Result) error {
	if results == nil {
		return nil
	}
	if c.Plot != "" {
		if err := plots.Save(c.Plot, reports.SweepFigure(results)); err != nil {
			return err
		}
	}
	if c.Cycles != "" {
		return plots.Save(c.Cycles, reports.CyclesFigure(results))
	}
	return nil
}
