package reports

import (
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
)

// A memoryUse describes a run's load on main memory.
type memoryUse struct {
	Rate    float64 // bytes per second
	OfPeak  float64 // Rate, as a fraction of [peakBandwidth]
	Waiting float64 // the fraction of the SPEs' cycles that wait for DMA
}

// memoryUseOf measures the load that a result puts on main memory.
func memoryUseOf(r *kernels.Result) memoryUse {
	return memoryUse{
		Rate:    r.MemoryRate(),
		OfPeak:  r.MemoryRate() / peakBandwidth(r.Experiment),
		Waiting: share(r, trace.DMAWait),
	}
}

// These thresholds decide whether computation or memory bandwidth limits a run. They are our own choices. They leave a
// gap: a run between the two thresholds for waiting is neither compute-bound nor bandwidth-bound.
const (
	littleWaiting = 0.05 // for memoryUse.Waiting
	muchWaiting   = 0.25 // for memoryUse.Waiting
	nearlyFull    = 0.8  // for memoryUse.OfPeak
)

// ComputeBound reports whether the SPEs hardly wait for data.
func (u memoryUse) ComputeBound() bool { return u.Waiting < littleWaiting }

// BandwidthBound reports whether the SPEs often wait for data while memory runs near its peak bandwidth.
func (u memoryUse) BandwidthBound() bool { return u.Waiting > muchWaiting && u.OfPeak > nearlyFull }
