package bench

import (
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
	rate := string(r.Work.Unit) + "/s"
	if r.Experiment.OnHost() {
		return []Measure{{r.Seconds * 1e9, "ns/op"}, {r.Rate(), "host-" + rate}}
	}
	return []Measure{{r.Seconds * 1e9, "cell-ns/op"}, {r.Rate(), rate}, {100 * r.Region.Total().Cycles.Share(trace.DMAWait), "dma-wait-%"}}
}

// BenchmarkName is the name of the benchmark that runs an experiment, such as
// BenchmarkGEMM/case=atb/variant=simd/spes=4/machine=ps3.
func BenchmarkName(experiment string) string {
	kernel, keys, _ := strings.Cut(experiment, "/")
	if entry, err := Find(kernel); err == nil {
		kernel = entry.Name
	}
	return "Benchmark" + kernel + "/" + keys
}
