package reports

import (
	"context"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/reports/internal/witness"
)

// A scalarLoop compares a paper's scalar loop, compiled from plain Go by package witness, with our hand-built routine
// for the same loop. The times are in cycles on one SPE, per iteration of the innermost loop.
type scalarLoop struct {
	Name      string
	Published float64 // averaged over the paper's whole run; NaN if the paper has none
	Whole     float64 // averaged over a whole modelled run with the hand-built routine
	Busy      float64 // Whole, without the cycles that are spent waiting or idle
	Compiled  float64 // the time of the compiled loop alone
}

// Ratio returns Compiled divided by Busy. The two are comparable, because neither includes waiting for DMA.
func (l scalarLoop) Ratio() float64 { return l.Compiled / l.Busy }

// A wholeRun is a kernel's run on one SPE, which a compiled loop is compared with.
type wholeRun struct {
	result           *kernels.Result
	iterations       float64 // of the innermost loop, in the whole run
	publishedSeconds float64 // NaN if the paper has none
}

// findScalarLoop times the compiled loop of a trial, and compares the time with a whole run.
func findScalarLoop(s *source, name string, trial witness.Trial, run wholeRun) scalarLoop {
	r := run.result
	m := r.Experiment.Machine
	cyclesPerIteration := func(seconds float64) float64 { return seconds * m.ClockHz() / run.iterations }
	whole := cyclesPerIteration(r.Seconds)
	waitingOrIdle := share(r, trace.DMAWait, trace.ChannelWait, trace.Idle)
	loop := scalarLoop{
		Name:      name,
		Published: cyclesPerIteration(run.publishedSeconds),
		Whole:     whole,
		Busy:      whole * (1 - waitingOrIdle),
	}
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		loop.Compiled, err = trial.Cycles(ctx, m)
		return err
	})
	return loop
}

// scalarLoops holds the loops that one study's table compares.
type scalarLoops []scalarLoop

func (loops scalarLoops) Table() table.Table {
	t := table.Table{Header: []string{
		"Loop", "Published", "Ours", "Ours, without waits", "Compiled", "Compiled / ours without waits",
	}}
	cycles := func(n float64) string { return table.Digits(n, 3) }
	for _, l := range loops {
		t.Add(l.Name, cycles(l.Published), cycles(l.Whole), cycles(l.Busy), cycles(l.Compiled), table.Times(l.Ratio()))
	}
	return t
}

// gemmLoops compares the scalar loops of the products AᵀB and AB. AB also runs without the fitted code shape
// `column-table`, because the compiled loop indexes a flat array and has no table of columns.
func gemmLoops(s *source) scalarLoops {
	loop := func(name string, trial witness.Trial, keys string) scalarLoop {
		r := s.Run("gemm/variant=reference/spes=1/%s", keys)
		published := s.Published("seconds", "%v", r.Experiment)
		run := wholeRun{result: r, iterations: multiplyAdds(r), publishedSeconds: published}
		return findScalarLoop(s, name, trial, run)
	}
	return scalarLoops{
		loop("AᵀB", witness.AtB(), "case=atb"),
		loop("AB", witness.AB(), "case=ab"),
		loop("AB without `column-table`", witness.AB(), "case=ab/without=column-table"),
	}
}

// tdfirLoops compares the filter's scalar loop on each data set. The slides give no time for that loop.
func tdfirLoops(s *source) (loops scalarLoops) {
	for _, set := range tdfirSets {
		r := s.Run("tdfir/case=%s/variant=reference/spes=1", set)
		e := r.Experiment
		samples := e.Int("samples")
		taps := e.Int("taps")
		iterations := float64(e.Int("filters") * samples * taps)
		run := wholeRun{result: r, iterations: iterations, publishedSeconds: math.NaN()}
		trial := witness.Filter(samples, taps)
		loops = append(loops, findScalarLoop(s, set, trial, run))
	}
	return loops
}

// warpLoops compares the projective transform's scalar loop, with constants in double precision and in single.
func warpLoops(s *source) scalarLoops {
	loop := func(name string, trial witness.Trial, r *kernels.Result) scalarLoop {
		run := wholeRun{result: r, iterations: warpPixels(r), publishedSeconds: warpPublishedSeconds(s, r)}
		return findScalarLoop(s, name, trial, run)
	}
	inSingles := s.Run("warp/variant=reference/spes=1/without=doubles")
	return scalarLoops{
		loop("`reference`", witness.Warp(), runWarp(s, "reference", 1)),
		loop("`reference-gcc`", witness.Warp(), runWarp(s, "reference-gcc", 1)),
		loop("`reference` without `doubles`", witness.WarpSingle(), inSingles),
	}
}
