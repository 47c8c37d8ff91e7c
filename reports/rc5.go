package reports

import (
	"slices"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/rc5/rc5cell"
	"github.com/cellbench/cellbench/plots"
)

// rc5Findings holds the values that prose/rc5.tmpl shows.
type rc5Findings struct {
	Blocks, Rounds             int     // the number of 8-byte blocks in the input, and the cipher's number of rounds
	Reference, Unrolled, Tuned rc5Run  // encryption on one SPE
	Chip, Blade                rc5Run  // encryption in `tuned`, on 8 SPEs and on 16
	Worst                      float64 // the lowest OfBound of any run of `tuned`

	Runs    table.Table
	Scaling plots.Lines
	Cycles  plots.Stack
}

// An rc5Run compares a run's rate with the lower of two upper bounds. One bound is set by the SPU's even pipe, the
// pipeline that does the arithmetic, and the other by memory bandwidth.
type rc5Run struct {
	Rate    float64 // bytes per second
	OfBound float64 // Rate, as a fraction of the lower of the two bounds
	Bound   string  // which bound is lower: "even pipe" or "memory"
	Stall   causeShare
	Memory  memoryUse
}

func rc5RunOf(r *kernels.Result) rc5Run {
	run := rc5Run{Rate: r.Rate(), Bound: "even pipe", Stall: largestStall(r), Memory: memoryUseOf(r)}
	pipeBound := rc5cell.PipeBound(r.Experiment)
	memoryBound := peakBandwidth(r.Experiment) / 2 // each byte is read once and written once
	if memoryBound < pipeBound {
		run.Bound = "memory"
	}
	run.OfBound = r.Rate() / min(pipeBound, memoryBound)
	return run
}

func writeRC5(s *section) {
	runs := s.Sweep("rc5/case=all/variant=all")
	scaling := s.Sweep("rc5/case=encrypt/variant=unrolled,tuned/spes=1,8,16")
	encrypt := func(variant string, spes int) rc5Run {
		return rc5RunOf(s.Run("rc5/case=encrypt/variant=%s/spes=%d", variant, spes))
	}
	f := rc5Findings{
		Blocks:    runs[0].Experiment.Int("blocks"),
		Rounds:    runs[0].Experiment.Int("rounds"),
		Reference: encrypt("reference", 1),
		Unrolled:  encrypt("unrolled", 1),
		Tuned:     encrypt("tuned", 1),
		Chip:      encrypt("tuned", 8),
		Blade:     encrypt("tuned", 16),
		Worst:     worstOfTuned(slices.Concat(runs, scaling)),
		Runs:      rc5Table(runs),
		Cycles:    breakdown("RC5: where the cycles go", runs, "case", "variant"),
		Scaling: plots.Lines{
			Title:  "RC5 encryption on the QS20",
			X:      speAxis,
			Y:      byteRateAxis,
			Curves: s.Grid(scaling, byteRate, "variant", "spes").Curves(),
		},
	}
	s.Write(f)
}

// worstOfTuned returns the lowest OfBound among the results of `tuned`.
func worstOfTuned(results []*kernels.Result) float64 {
	var fractions []float64
	for _, r := range results {
		if r.Experiment.Variant() == "tuned" {
			fractions = append(fractions, rc5RunOf(r).OfBound)
		}
	}
	return slices.Min(fractions)
}

// rc5Table tabulates each result's time and rate, and how near the rate is to its bound.
func rc5Table(results []*kernels.Result) table.Table {
	t := table.Table{Header: []string{"Case", "Variant", "Time", "Rate", "Bound", "Of the bound"}}
	for _, r := range results {
		e := r.Experiment
		run := rc5RunOf(r)
		t.Add(e.Case(), e.Variant(), table.Seconds(r.Seconds), table.SI(run.Rate, "B/s"), run.Bound,
			table.Percent(run.OfBound))
	}
	return t
}
