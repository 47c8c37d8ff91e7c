package reports

import (
	"slices"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// This file has the units and small quantities that the studies share.

// These scale rates and sizes, as in GFLOP/s and megapixels.
const (
	mega = 1e6
	giga = 1e9
)

// These are the names of metrics that several kernels report.
const (
	sampleRate = "msamples-per-second"
	byteRate   = "mbytes-per-second"
)

// These are axes that several studies use.
var (
	speAxis      = plots.Axis{Label: "SPEs"}
	byteRateAxis = plots.Axis{Label: "Rate", Unit: "MB/s"}
	gflopsAxis   = plots.Axis{Label: "Rate", Unit: "GFLOP/s"}
)

// A valueRange is the least and the greatest of some values.
type valueRange struct{ Least, Most float64 }

func rangeOf(values []float64) valueRange {
	return valueRange{Least: slices.Min(values), Most: slices.Max(values)}
}

const flopsPerMultiplyAdd = 2

// multiplyAdds returns the number of multiply-adds in a result whose work consists only of matrix products.
func multiplyAdds(r *kernels.Result) float64 { return r.Work.Amount / flopsPerMultiplyAdd }

// codeSize returns the total number of instructions in the code of a result's SPU routines.
func codeSize(r *kernels.Result) (instructions int) {
	for _, routine := range r.Routines {
		instructions += routine.Instructions
	}
	return instructions
}
