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
		row := plots.Row{Name: settingsLabel(r.Experiment, keys)}
		for _, cycles := range r.Region.Total().Cycles {
			row.Values = append(row.Values, float64(cycles))
		}
		stack.Rows = append(stack.Rows, row)
	}
	return stack
}

// settingsLabel joins an experiment's values for the keys with spaces. It skips the keys that the experiment lacks.
func settingsLabel(e kernels.Experiment, keys []string) string {
	var values []string
	for _, key := range keys {
		if value := e.Setting(key); value != "" {
			values = append(values, value)
		}
	}
	return strings.Join(values, " ")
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
		if cause == trace.SingleIssue || cause == trace.DualIssue {
			continue
		}
		stall := causeShare{Cause: cause, Share: share(r, cause)}
		if stall.Share >= largest.Share {
			largest = stall
		}
	}
	return largest
}
