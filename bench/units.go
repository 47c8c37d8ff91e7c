package bench

import (
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
)

// Units declares the units of [Measures] to benchstat, in the Go benchmark format.
const Units = `Unit cell-ns/op assume=exact better=lower
Unit flop/s assume=exact better=higher
Unit op/s assume=exact better=higher
Unit sample/s assume=exact better=higher
Unit B/s assume=exact better=higher
Unit dma-wait-% assume=exact better=lower
Unit host-flop/s better=higher
Unit host-op/s better=higher
Unit host-sample/s better=higher
Unit host-B/s better=higher
`

// A Measure is one column of a benchmark's row.
type Measure struct {
	Value float64
	Unit  string
}

// Measures returns a result's time and rate and, for a modelled run, the percentage of the SPEs' cycles spent waiting
// for DMA. Results from the host use different units from modelled results, because benchstat treats all values of one
// unit as either exact or noisy.
func Measures(r *kernels.Result) []Measure {
	nanoseconds := r.Seconds * 1e9
	rateUnit := string(r.Work.Unit) + "/s"
	if r.Experiment.OnHost() {
		return []Measure{
			{Value: nanoseconds, Unit: "ns/op"},
			{Value: r.Rate(), Unit: "host-" + rateUnit},
		}
	}
	dmaWait := r.Region.Total().Cycles.Share(trace.DMAWait)
	return []Measure{
		{Value: nanoseconds, Unit: "cell-ns/op"},
		{Value: r.Rate(), Unit: rateUnit},
		{Value: 100 * dmaWait, Unit: "dma-wait-%"},
	}
}
