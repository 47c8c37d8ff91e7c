package kernels

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A Result holds the measurements of one run, on the modelled Cell or on the host, which is the real computer. The
// region is the part of a modelled run that is timed.
type Result struct {
	Experiment Experiment // with the sizes of any input files
	Mode       string     // "exact", "fast" or "host"
	Verified   bool       // false only in fast mode, which models the time and computes no output
	// Seconds is the modelled time of the region. On the host, it is the median time of the warm runs.
	Seconds float64
	Work    Work
	// Metrics holds the rate first, and then the kernel's own metrics.
	Metrics []Metric

	// Region, Routines and Instructions are zero on the host.
	Region       cellmodel.Region
	Routines     []*asm.Routine // the routines that the SPEs called
	Instructions int64          // SPU instructions in the whole run, including those outside the region

	// HostSeconds is the wall-clock time of the simulation, without loading and verifying the data. On the host, it
	// equals Seconds.
	HostSeconds float64
}

// Rate returns the units of work done per second.
func (r *Result) Rate() float64 { return r.Work.Amount / r.Seconds }

// MemoryRate returns the mean rate of the SPEs' traffic to and from main memory, in bytes per second.
func (r *Result) MemoryRate() float64 { return float64(r.Region.Total().MemoryBytes) / r.Seconds }

// Metric returns the value of the metric with the given name. The name "seconds" gives r.Seconds.
func (r *Result) Metric(name string) (value float64, ok bool) {
	for _, m := range r.Metrics {
		if m.Name == name {
			return m.Value, true
		}
	}
	if name == "seconds" {
		return r.Seconds, true
	}
	return 0, false
}

// A Metric is a named measurement. If a paper reports the same quantity, Name is the name that package data uses
// for it. The name of a time ends in "seconds", and the name of a percentage ends in "percent".
type Metric struct {
	Name  string
	Value float64
}

// Work is an amount of computation.
type Work struct {
	Amount float64
	Unit   Unit
	// Double is true if the floating-point operations are in double precision.
	Double bool
}

// A Unit is what work is counted in.
type Unit string

const (
	Flop   Unit = "flop"
	Op     Unit = "op" // an integer operation, or an operation of any kind in mixed code
	Sample Unit = "sample"
	Byte   Unit = "B"
)

// PerSecond returns the unit of a rate as it is displayed, such as "FLOP/s".
func (u Unit) PerSecond() string {
	if u == Flop {
		return "FLOP/s"
	}
	return string(u) + "/s"
}

// rate returns the metric, such as gflops, for a rate of perSecond units per second. Any unit other than Flop, Op and
// Byte counts as Sample.
func (u Unit) rate(perSecond float64) Metric {
	switch u {
	case Flop:
		return Metric{Name: "gflops", Value: perSecond / 1e9}
	case Op:
		return Metric{Name: "gops", Value: perSecond / 1e9}
	case Byte:
		return Metric{Name: "mbytes-per-second", Value: perSecond / 1e6}
	}
	return Metric{Name: "msamples-per-second", Value: perSecond / 1e6}
}
