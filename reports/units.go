package reports

import "github.com/cellbench/cellbench/plots"

// This file has the units, and the metrics and axes in those units, that the studies share.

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
	flopsAxis    = plots.Axis{Label: "Rate", Unit: "FLOP/s"}
	gflopsAxis   = plots.Axis{Label: "Rate", Unit: "GFLOP/s"}
)
