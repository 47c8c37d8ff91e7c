package reports

import (
	"strings"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// This file summarises where a result's cycles went. The model attributes every cycle of every SPE to one
// [trace.Cause], such as issuing an instruction or waiting for DMA.

// breakdown plots a bar for each result, which divides the result's cycles by cause. Each bar is labelled with the
// result's values for the given keys.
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

// share returns the fraction of a result's SPE cycles that are attributed to any of the causes.
func share(r *kernels.Result, causes ...trace.Cause) float64 {
	return r.Region.Total().Cycles.Share(causes...)
}

// A causeShare is a cause, and the fraction of a run's cycles that are attributed to that cause.
type causeShare struct {
	Cause trace.Cause
	Share float64
}

// largestStall returns the commonest cause of the cycles in which no instruction issues. The share is a fraction of
// all the run's cycles.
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

// memoryRate returns a result's traffic to and from main memory, in bytes per second.
func memoryRate(r *kernels.Result) float64 { return float64(r.Region.Total().MemoryBytes) / r.Seconds }

// A memoryUse describes a run's load on main memory.
type memoryUse struct {
	Rate    float64 // bytes per second
	OfPeak  float64 // Rate, as a fraction of [peakBandwidth]
	Waiting float64 // the fraction of the SPEs' cycles that wait for DMA
}

func memoryUseOf(r *kernels.Result) memoryUse {
	return memoryUse{
		Rate:    memoryRate(r),
		OfPeak:  memoryRate(r) / peakBandwidth(r.Experiment),
		Waiting: share(r, trace.DMAWait),
	}
}

// These thresholds decide whether computation or memory bandwidth limits a run.
const (
	littleWaiting = 0.05 // for memoryUse.Waiting
	muchWaiting   = 0.25 // for memoryUse.Waiting
	nearlyFull    = 0.8  // for memoryUse.OfPeak
)

// ComputeBound reports whether the SPEs hardly wait for data.
func (u memoryUse) ComputeBound() bool { return u.Waiting < littleWaiting }

// BandwidthBound reports whether the SPEs often wait for data while memory runs near its peak bandwidth.
func (u memoryUse) BandwidthBound() bool { return u.Waiting > muchWaiting && u.OfPeak > nearlyFull }

// codeSize returns the total number of instructions in the code of a result's SPU routines.
func codeSize(r *kernels.Result) (instructions int) {
	for _, routine := range r.Routines {
		instructions += routine.Instructions
	}
	return instructions
}
