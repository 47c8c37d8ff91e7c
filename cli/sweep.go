package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
	"github.com/cellbench/cellbench/reports"
)

type sweepCmd struct {
	Name   string `arg:"" help:"An experiment whose keys may list values: 1,2,4 or 1..8 or 0..100..25 or all. So may a --set."`
	Shard  string `default:"1/1" placeholder:"I/N" help:"Run only part I of N, counted from 1. In csv, json or bench, the parts' outputs concatenate to the whole."`
	Plot   string `placeholder:"FILE" help:"Draw the rates in this .svg or .png file."`
	Cycles string `placeholder:"FILE" help:"Draw each point's cycles by cause, for up to 40 points."`
	exactFlag
	formatFlag
	machineFlags
}

func (*sweepCmd) Help() string {
	return `Examples:

  cellbench sweep gemm/variant=all/spes=1..6 --plot scaling.svg
  cellbench sweep gemm/case=atx/variant=tuned --set memory.peak_gbs=6.4,12.8,25.6 --format csv`
}

func parseShard(text string) (shard, shards int, err error) {
	fmt.Sscanf(text, "%d/%d", &shard, &shards)
	wellFormed := text == fmt.Sprintf("%d/%d", shard, shards)
	if !wellFormed || shard < 1 || shard > shards || shards > bench.MaxPoints {
		return 0, 0, fmt.Errorf("--shard is %s; write it as 3/8, with the first number from 1 to the second", text)
	}
	return shard, shards, nil
}

func (c *sweepCmd) Run(e *env) error {
	shard, shards, err := parseShard(c.Shard)
	if err != nil {
		return err
	}
	figures := []struct {
		path string
		draw func([]*kernels.Result) plots.Figure
	}{{c.Plot, reports.SweepFigure}, {c.Cycles, reports.CyclesFigure}}
	for _, f := range figures {
		if f.path != "" {
			if err := plots.CheckName(f.path); err != nil {
				return err
			}
		}
	}
	if err := checkOutputs([]string{c.Plot, c.Cycles}, []string{c.MachineFile}); err != nil {
		return err
	}
	keys, file, err := c.changes()
	if err != nil {
		return err
	}
	all, err := bench.Expand(c.Name+keys, file)
	if err != nil {
		return err
	}
	mine := all[(shard-1)*len(all)/shards : shard*len(all)/shards]
	if c.Cycles != "" && (len(mine) > 40 || slices.ContainsFunc(mine, kernels.Experiment.OnHost)) {
		return errors.New("--cycles draws up to 40 points of a modelled machine; narrow the sweep")
	}
	runner, bar := bench.NewRunner(e.ctx, c.mode()), newProgress(e, "experiments")
	runner.Progress = bar.count
	defer bar.clear()

	var samples []*kernels.Result
	if c.Format == "csv" {
		samples = sampleMetrics(e, runner, all)
	}
	w := newResultWriter(e.stdout, c.Format, all, samples)
	for part := range strings.SplitSeq(strings.ToLower(c.Name+keys), "/") {
		if key, _, _ := strings.Cut(part, "="); slices.Contains(w.varying, strings.TrimSpace(key)) {
			w.listed = append(w.listed, strings.TrimSpace(key))
		}
	}
	if shard == 1 {
		if err := w.header(); err != nil {
			return err
		}
	}
	// A point that is refused does not cost the others.
	var results []*kernels.Result
	var failures []error
	for r, err := range runner.All(mine) {
		switch {
		case e.ctx.Err() != nil:
			return errors.Join(e.ctx.Err(), w.flush())
		case err != nil:
			failures = append(failures, err)
		default:
			results = append(results, r)
			if err := w.write(r); err != nil {
				return err
			}
		}
	}
	bar.clear()
	if err := w.flush(); err != nil {
		return err
	}
	for _, f := range figures {
		if f.path != "" && results != nil {
			if err := plots.Save(f.path, f.draw(results)); err != nil {
				return err
			}
		}
	}
	if failures != nil {
		return fmt.Errorf("%d of %d experiments failed; the first: %w", len(failures), len(mine), failures[0])
	}
	return nil
}

// hasAnswers reports whether an experiment has metrics that fast mode leaves out.
func hasAnswers(x kernels.Experiment) bool {
	_, problem, _ := kernels.Prepare(x, kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}})
	_, ok := problem.(kernels.Answerer)
	return ok
}

// sampleMetrics runs one experiment of each case and variant, which every shard
// chooses alike, to learn the metrics' names.
func sampleMetrics(e *env, runner *bench.Runner, all []kernels.Experiment) (samples []*kernels.Result) {
	if runner.Mode() != cellmodel.Fast && !hasAnswers(all[0]) {
		runner = bench.NewRunner(e.ctx, cellmodel.Fast)
	}
	for _, x := range all {
		like := func(r *kernels.Result) bool {
			return bench.ShortName(r.Experiment) == bench.ShortName(x) && r.Experiment.OnHost() == x.OnHost()
		}
		if !slices.ContainsFunc(samples, like) {
			if r, err := runner.Run(x); err == nil { // the sweep itself reports a failure
				samples = append(samples, r)
			}
		}
	}
	return samples
}
