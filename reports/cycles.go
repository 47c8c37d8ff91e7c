package reports

import (
	"strings"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// This file has the views of a result's cycles that most studies need.

// breakdown draws the share of each result's cycles that had each cause. A row
// is named by its values of the keys.
func breakdown(title string, results []*kernels.Result, keys ...string) plots.Stack {
	stack := plots.Stack{Title: title, X: plots.Axis{Label: "Share of the SPEs' cycles", Unit: "%"}, Share: true}
	for cause := range trace.NumCauses {
		stack.Parts = append(stack.Parts, cause.String())
	}
	for _, r := range results {
		var row plots.Row
		for _, key := range keys {
			row.Name = strings.TrimSpace(row.Name + " " + r.Experiment.Setting(key))
		}
		for _, cycles := range r.Region.Total().Cycles {
			row.Values = append(row.Values, float64(cycles))
		}
		stack.Rows = append(stack.Rows, row)
	}
	return stack
}

// share is the fraction of a result's cycles that had any of the causes.
func share(r *kernels.Result, causes ...trace.Cause) float64 {
	return r.Region.Total().Cycles.Share(causes...)
}

// A causeShare is a cause, and the fraction of some cycles that had it.
type causeShare struct {
	Cause trace.Cause
	Share float64
}

// largestStall is the cause that takes most of the cycles in which nothing issues.
func largestStall(r *kernels.Result) causeShare {
	var largest causeShare
	for cause := range trace.NumCauses {
		issuing := cause == trace.SingleIssue || cause == trace.DualIssue
		if !issuing && share(r, cause) >= largest.Share {
			largest = causeShare{Cause: cause, Share: share(r, cause)}
		}
	}
	return largest
}

// memoryRate is the bytes per second that a result moves through main memory.
func memoryRate(r *kernels.Result) float64 { return float64(r.Region.Total().MemoryBytes) / r.Seconds }

// A memoryUse says how hard a run presses on main memory.
type memoryUse struct {
	Rate    float64 // bytes per second
	OfPeak  float64 // the rate, as a fraction of the memories' peak
	Waiting float64 // the fraction of the SPEs' cycles that wait for DMA
}

func memoryUseOf(r *kernels.Result) memoryUse {
	return memoryUse{
		Rate:    memoryRate(r),
		OfPeak:  memoryRate(r) / peakBandwidth(r.Experiment),
		Waiting: share(r, trace.DMAWait),
	}
}

// These thresholds decide what a run is bound by.
const (
	littleWaiting = 0.05 // of the SPEs' cycles
	muchWaiting   = 0.25
	nearlyFull    = 0.8 // of the memories' peak
)

// ComputeBound reports whether the SPEs hardly wait for data.
func (u memoryUse) ComputeBound() bool { return u.Waiting < littleWaiting }

// BandwidthBound reports whether the SPEs wait much while the memory is nearly full.
func (u memoryUse) BandwidthBound() bool { return u.Waiting > muchWaiting && u.OfPeak > nearlyFull }

// codeSize counts the instructions of a result's routines.
func codeSize(r *kernels.Result) (instructions int) {
	for _, routine := range r.Routines {
		instructions += routine.Instructions
	}
	return instructions
}
