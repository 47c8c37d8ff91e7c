package reports

import (
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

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

// Spell formats the value of a metric. The metric's name decides the format: times and percentages get their units,
// and whole numbers are written in full, except for the rates that the papers give, such as "gflops".
func Spell(metric string, value float64) string {
	const largestCount = 1e15 // a larger float64 is often whole only because it has so few bits left for a fraction
	isWhole := value == math.Trunc(value) && math.Abs(value) < largestCount
	isRate := slices.Contains([]string{"gflops", "gops", sampleRate, byteRate}, metric)
	switch {
	case strings.HasSuffix(metric, "seconds"):
		return table.Seconds(value)
	case strings.HasSuffix(metric, "percent"):
		return table.Percent(value / 100)
	case isWhole && !isRate:
		return table.Count(int64(value))
	}
	return table.Number(value)
}

// These are axes that several studies use.
var (
	speAxis      = plots.Axis{Label: "SPEs"}
	byteRateAxis = plots.Axis{Label: "Rate", Unit: "MB/s"}
	flopsAxis    = plots.Axis{Label: "Rate", Unit: "FLOP/s"}
	gflopsAxis   = plots.Axis{Label: "Rate", Unit: "GFLOP/s"}
)
