package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
	"github.com/cellbench/cellbench/reports"
)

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

func parseShard(text string) (shard, error) {
	var s shard
	fmt.Sscanf(text, "%d/%d", &s.index, &s.count) // the next line catches any error, and any trailing text
	wellFormed := text == fmt.Sprintf("%d/%d", s.index, s.count)
	if !wellFormed || s.index < 1 || s.index > s.count || s.count > bench.MaxPoints {
		return s, fmt.Errorf("--shard is %s; write it as 3/8, with the first number from 1 to the second", text)
	}
	return s, nil
}

// of returns the experiments of all that belong to the shard.
func (s shard) of(all []kernels.Experiment) []kernels.Experiment {
	start := (s.index - 1) * len(all) / s.count
	end := s.index * len(all) / s.count
	return all[start:end]
}

// maxCyclesPoints is the most bars that --cycles draws.
const maxCyclesPoints = 40

func (c *sweepCmd) Run(e *env) error {
	part, err := parseShard(c.Shard)
	if err != nil {
		return err
	}
	if err := c.checkPlots(); err != nil {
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
	// An experiment that fails does not stop the others.
	var results []*kernels.Result
	var failures []error
	for r, err := range runner.All(selected) {
		if e.ctx.Err() != nil {
			return errors.Join(e.ctx.Err(), w.flush())
		}
		if err != nil {
			failures = append(failures, err)
			continue
		}
		results = append(results, r)
		if err := w.write(r); err != nil {
			return err
		}
	}
	bar.clear()
	if err := w.flush(); err != nil {
		return err
	}
	if err := c.savePlots(results); err != nil {
		return err
	}
	if failures != nil {
		return fmt.Errorf("%d of %d experiments failed; the first: %w", len(failures), len(selected), failures[0])
	}
	return nil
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

// checkPlots validates the file names of --plot and --cycles, so that a bad name fails before the sweep runs.
func (c *sweepCmd) checkPlots() error {
	paths := []string{c.Plot, c.Cycles}
	for _, path := range paths {
		if path == "" {
			continue
		}
		if err := plots.CheckName(path); err != nil {
			return err
		}
	}
	return checkOutputs(paths, []string{c.MachineFile})
}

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
