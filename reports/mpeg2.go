package reports

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// frameRate is the name of the decoder's metric of speed.
const frameRate = "frames-per-second"

// mpeg2Findings holds the values that prose/mpeg2.tmpl shows.
type mpeg2Findings struct {
	SlidesOverXeon    float64 // the speed-up over a Xeon that Bader's slides give
	OverXeon, OverPPE float64 // the speed-ups of 16 SPEs that the abstract of Bader and Patel's paper gives

	Reference, SIMD, Unrolled mpeg2Run // on one SPE
	Chip, Blade               mpeg2Run // `unrolled`, on 8 SPEs and on 16

	Variants table.Table
	Scaling  plots.Lines
	Cycles   plots.Stack
}

// An mpeg2Run summarises the run of one variant on one number of SPEs.
type mpeg2Run struct {
	Rate float64 // frames per second
	// These are fractions of the SPEs' cycles.
	Parsing        float64 // reading the compressed stream
	Reconstructing float64 // the inverse DCT and motion compensation
	WithoutWork    float64 // waiting for a job, or finished

	Stall  causeShare // the commonest reason why no instruction issues
	Memory memoryUse
}

func mpeg2RunOf(s *source, r *kernels.Result) mpeg2Run {
	return mpeg2Run{
		Rate:           s.Metric(r, frameRate),
		Parsing:        s.Fraction(r, "parse-percent"),
		Reconstructing: s.Fraction(r, "reconstruct-percent"),
		WithoutWork:    share(r, trace.ChannelWait, trace.Idle),
		Stall:          largestStall(r),
		Memory:         memoryUseOf(r),
	}
}

func writeMPEG2(s *section) {
	// Fast mode remembers the routines' times from the runs on one SPE, which speeds up the runs on more.
	onOne := s.Sweep("mpeg2/variant=all/spes=1")
	scaling := s.Sweep("mpeg2/variant=all/spes=1,2,4,8,16")
	run := func(variant string, spes int) *kernels.Result {
		return s.Run("mpeg2/variant=%s/spes=%d", variant, spes)
	}
	chip, blade := run("unrolled", chipSPEs), run("unrolled", bladeSPEs)
	charted := slices.Concat(onOne, []*kernels.Result{chip, blade})
	f := mpeg2Findings{
		SlidesOverXeon: s.Published("speedup-over-xeon", "mpeg2"),
		OverXeon:       s.Published("speedup-over-xeon", "mpeg2/spes=16"),
		OverPPE:        s.Published("speedup-over-ppe", "mpeg2/spes=16"),
		Reference:      mpeg2RunOf(s.source, run("reference", oneSPE)),
		SIMD:           mpeg2RunOf(s.source, run("simd", oneSPE)),
		Unrolled:       mpeg2RunOf(s.source, run("unrolled", oneSPE)),
		Chip:           mpeg2RunOf(s.source, chip),
		Blade:          mpeg2RunOf(s.source, blade),
		Cycles:         breakdown("MPEG-2: where the cycles go", charted, "variant", "spes"),
		Scaling: plots.Lines{
			Title:  "MPEG-2 decoding on the QS20",
			X:      speAxis,
			Y:      plots.Axis{Label: "Rate", Unit: "frames/s"},
			Curves: s.Grid(scaling, frameRate, "variant", "spes").Curves(),
		},
	}
	f.Variants.Header = []string{"Variant", "Frames per second", "Parsing", "Reconstruction", "DMA wait"}
	for _, r := range onOne {
		v := mpeg2RunOf(s.source, r)
		f.Variants.Add(r.Experiment.Variant(), table.Digits(v.Rate, 3),
			table.Percent(v.Parsing), table.Percent(v.Reconstructing), table.Percent(v.Memory.Waiting))
	}
	s.Write(f)
}
