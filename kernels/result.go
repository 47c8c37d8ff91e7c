package kernels

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A Result is what one run found.
type Result struct {
	Experiment Experiment // with the sizes of any input files
	Mode       string     // "exact", "fast" or "host"
	Verified   bool       // false only in fast mode, which has no output
	// Seconds is the modelled time; on the host, a warm median.
	Seconds float64
	Work    Work
	// Metrics start with the rate; the rest are the kernel's.
	Metrics []Metric

	// These three are zero on the host.
	Region       cellmodel.Region
	Routines     []*asm.Routine // those that the SPEs called
	Instructions int64          // of the whole program, with any that are outside the region

	HostSeconds float64 // what the simulation alone took; on the host, the same as Seconds
}

// Rate is the units of work per second.
func (r *Result) Rate() float64 { return r.Work.Amount / r.Seconds }

// Metric returns "seconds" or one of the Metrics.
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

// A Metric is a named number. One that a paper prints has its name in the
// published data; a time ends in "seconds", and a share in "percent".
type Metric struct {
	Name  string
	Value float64
}

// Work is an amount of computation.
type Work struct {
	Amount float64
	Unit   Unit
	// Double says that the flops are of double precision.
	Double bool
}

// A Unit is what work is counted in.
type Unit string

const (
	Flop   Unit = "flop"
	Op     Unit = "op" // integer or mixed
	Sample Unit = "sample"
	Byte   Unit = "B"
)

// PerSecond is the unit of a rate, for people to read.
func (u Unit) PerSecond() string {
	if u == Flop {
		return "FLOP/s"
	}
	return string(u) + "/s"
}

// rate is the metric for a number of units per second.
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
