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

// A scalarLoop sets a paper's scalar loop, compiled from plain Go, beside our hand-built routine for it. Its times are
// in cycles on one SPE, per step of the innermost loop.
type scalarLoop struct {
	Name      string
	Published float64 // of a whole run; NaN if the paper has none
	Whole     float64 // of our whole run
	Busy      float64 // the same, less its waits and idle cycles
	Compiled  float64 // of the compiled loop alone
}

// Ratio is the compiled loop's time over our busy time, as neither has any wait for DMA.
func (l scalarLoop) Ratio() float64 { return l.Compiled / l.Busy }

// scalarLoop times a trial beside a result on one SPE, which has some steps and a published time in seconds.
func (s *section) scalarLoop(name string, trial witness.Trial, r *kernels.Result, steps, published float64) scalarLoop {
	m := r.Experiment.Machine
	cyclesPerStep := func(seconds float64) float64 { return seconds / m.Seconds(1) / steps }
	whole := cyclesPerStep(r.Seconds)
	l := scalarLoop{
		Name:      name,
		Published: cyclesPerStep(published),
		Whole:     whole,
		Busy:      whole * (1 - share(r, trace.DMAWait, trace.ChannelWait, trace.Idle)),
	}
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		l.Compiled, err = trial.Cycles(ctx, m)
		return err
	})
	return l
}

// scalarLoops are the rows of one table.
type scalarLoops []scalarLoop

func (loops scalarLoops) Table() table.Table {
	t := table.Table{Header: []string{
		"Loop", "Published", "Ours", "Ours, without waits", "Compiled", "Compiled / ours without waits",
	}}
	for _, l := range loops {
		t.Add(l.Name, table.Digits(l.Published, 3), table.Digits(l.Whole, 3), table.Digits(l.Busy, 3),
			table.Digits(l.Compiled, 3), table.Times(l.Ratio()))
	}
	return t
}

func gemmLoops(s *section) scalarLoops {
	loop := func(name string, trial witness.Trial, keys string) scalarLoop {
		r := s.Run("gemm/variant=reference/spes=1/%s", keys)
		multiplyAdds := r.Work.Amount / 2
		return s.scalarLoop(name, trial, r, multiplyAdds, s.Published("seconds", "%v", r.Experiment))
	}
	return scalarLoops{
		loop("AᵀB", witness.AtB(), "case=atb"),
		loop("AB", witness.AB(), "case=ab"),
		loop("AB without `column-table`", witness.AB(), "case=ab/without=column-table"),
	}
}

func tdfirLoops(s *section) (loops scalarLoops) {
	for _, set := range tdfirSets {
		r := s.Run("tdfir/case=%s/variant=reference/spes=1", set)
		e := r.Experiment
		samples, taps := e.Int("samples"), e.Int("taps")
		steps := float64(e.Int("filters") * samples * taps)
		loops = append(loops, s.scalarLoop(set, witness.Filter(samples, taps), r, steps, math.NaN()))
	}
	return loops
}

func warpLoops(s *section) scalarLoops {
	loop := func(name string, trial witness.Trial, r *kernels.Result) scalarLoop {
		return s.scalarLoop(name, trial, r, warpPixels(r), warpPublishedSeconds(s, r))
	}
	inSingles := s.Run("warp/variant=reference/spes=1/without=doubles")
	return scalarLoops{
		loop("`reference`", witness.Warp(), s.warp("reference", 1)),
		loop("`reference-gcc`", witness.Warp(), s.warp("reference-gcc", 1)),
		loop("`reference` without `doubles`", witness.WarpSingle(), inSingles),
	}
}
