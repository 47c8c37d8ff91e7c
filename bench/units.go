package bench

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
)

// Units declares the units of [Measures] to benchstat, in the Go benchmark format.
const Units = `Unit cell-ns/op assume=exact better=lower
Unit flop/s assume=exact better=higher
Unit op/s assume=exact better=higher
Unit sample/s assume=exact better=higher
Unit dma-wait-% assume=exact better=lower
Unit host-flop/s better=higher
Unit host-op/s better=higher
Unit host-sample/s better=higher
`

// A Measure is one column of a benchmark's line.
type Measure struct {
	Value float64
	Unit  string
}

// Measures returns a result's time and rate, and the share of the SPEs' cycles
// spent waiting for DMA. Those of the host have units of their own,
// because benchstat takes each unit to be either exact or noisy.
func Measures(r *kernels.Result) []Measure {
	nanoseconds, rateUnit := r.Seconds*1e9, string(r.Work.Unit)+"/s"
	if r.Experiment.OnHost() {
		return []Measure{{nanoseconds, "ns/op"}, {r.Rate(), "host-" + rateUnit}}
	}
	dmaWait := r.Region.Total().Cycles.Share(trace.DMAWait)
	return []Measure{{nanoseconds, "cell-ns/op"}, {r.Rate(), rateUnit}, {100 * dmaWait, "dma-wait-%"}}
}

// BenchmarkName is the name of the benchmark that runs an experiment, such as
// BenchmarkGEMM/case=atb/variant=simd/spes=4/machine=ps3.
//
// The benchmark format reads a final dash and digits as GOMAXPROCS, so a last
// value that ends so is spelt with a decimal point: rate=-1.0, or spot=0.000001.
func BenchmarkName(experiment string) string {
	kernel, keys, _ := strings.Cut(experiment, "/")
	if entry, err := Find(kernel); err == nil {
		kernel = entry.Name
	}
	if gomaxprocsSuffix.MatchString(keys) {
		last := strings.LastIndex(keys, "=") + 1
		keys = keys[:last] + withPoint(keys[last:])
	}
	return "Benchmark" + kernel + "/" + keys
}

var gomaxprocsSuffix = regexp.MustCompile(`-\d+$`)

// withPoint respells a number, or a list of them joined by dashes, so that it
// ends in a decimal fraction.
func withPoint(value string) string {
	if x, err := strconv.ParseFloat(value, 64); err == nil && x != math.Trunc(x) {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return value + ".0"
}
