package reports

import (
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file has the machines' limits, which results are set against.

// These are the values of peakFlops's second argument.
const (
	singlePrecision = false
	doublePrecision = true
)

// peakFlops is one SPE's peak rate, in FLOP/s. It issues a vector multiply-add every
// cycle in single precision, and one after each stall in double.
func peakFlops(m machine.Machine, double bool) float64 {
	const (
		singleLanes = 4
		doubleLanes = 2
	)
	hertz := m.ClockGHz * giga
	if double {
		cyclesPerIssue := float64(1 + m.SPU.DPStall)
		return flopsPerMultiplyAdd * doubleLanes * hertz / cyclesPerIssue
	}
	return flopsPerMultiplyAdd * singleLanes * hertz
}

// ofPeakFlops is a result's rate as a share of its SPEs' peak, in the precision of its work.
func ofPeakFlops(r *kernels.Result) float64 {
	e := r.Experiment
	return r.Rate() / peakFlops(e.Machine, r.Work.Double) / float64(e.SPEs())
}

// peakGain is one preset's peak rate over another's, in double precision.
func (s *section) peakGain(of, over string) float64 {
	return peakFlops(s.Preset(of), doublePrecision) / peakFlops(s.Preset(over), doublePrecision)
}

// peakBandwidth is the bytes per second that the memories of an experiment's chips give together.
func peakBandwidth(e kernels.Experiment) float64 {
	chips := kit.Pieces(e.SPEs(), e.Machine.SPEsPerChip)
	return e.Machine.Memory.PeakGBs * giga * float64(chips)
}
