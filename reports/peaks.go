package reports

import (
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels"
)

// This file computes the machines' peak rates, which results are compared with.

// These are the values of peakFlops's second argument.
const (
	singlePrecision = false
	doublePrecision = true
)

// peakFlops returns one SPE's peak rate, in FLOP/s. In single precision, an SPE can issue a vector multiply-add every
// cycle. In double precision, it stalls for m.SPU.DPStall cycles after each one.
func peakFlops(m machine.Machine, double bool) float64 {
	const ( // the numbers of values in a vector
		singleLanes = 4
		doubleLanes = 2
	)
	hertz := m.ClockHz()
	if double {
		cyclesPerIssue := float64(1 + m.SPU.DPStall)
		return flopsPerMultiplyAdd * doubleLanes * hertz / cyclesPerIssue
	}
	return flopsPerMultiplyAdd * singleLanes * hertz
}

// ofPeakFlops returns a result's rate as a fraction of the combined peak rate of its SPEs, in the precision that the
// kernel uses. The result's work must be counted in floating-point operations.
func ofPeakFlops(r *kernels.Result) float64 {
	e := r.Experiment
	perSPE := peakFlops(e.Machine, r.Work.Double)
	return r.Rate() / perSPE / float64(e.SPEs())
}

// peakGain returns the double-precision peak rate of the preset named faster, divided by that of the preset named
// baseline.
func peakGain(s *source, faster, baseline string) float64 {
	return peakFlops(s.Preset(faster), doublePrecision) / peakFlops(s.Preset(baseline), doublePrecision)
}

// peakBandwidth returns the combined peak memory bandwidth of the chips whose SPEs an experiment uses, in bytes per
// second. Each chip has its own main memory.
func peakBandwidth(e kernels.Experiment) float64 {
	chips := round.Pieces(e.SPEs(), e.Machine.SPEsPerChip)
	return e.Machine.PeakBandwidth() * float64(chips)
}
