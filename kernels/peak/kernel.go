// Package peak saturates the SPUs' floating-point pipelines, to check the model against the peak rates that the
// papers quote. Each SPE runs a loop of multiply-adds on many independent sums, so that no instruction waits for
// another's result. See docs/glossary.md for the Cell's terms.
package peak

import (
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// Kernel is a loop of independent multiply-adds on each SPE.
var Kernel = &kernels.Kernel{
	Name:    "peak",
	Summary: "loops that saturate single or double precision",
	Cases:   []string{"sp", "dp"},
	Machine: "qs20",
	SPEs:    8,
	Prepare: prepare,
}

// A problem is the loop in one precision.
type problem struct {
	double bool // whether the precision is double, rather than single
	spes   int
	sums   []float64 // the output: each lane (vector element) of each sum of each SPE
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	return &problem{double: r.Case() == "dp", spes: r.SPEs()}, nil
}

// lanesPerSum returns the number of vector elements in a sum, which fills one 16-byte register.
func (p *problem) lanesPerSum() int {
	if p.double {
		return kit.Quadword / kit.Double
	}
	return kit.Lanes
}

// lanes returns the total number of vector elements in the sums of all the SPEs.
func (p *problem) lanes() int { return p.lanesPerSum() * chains * p.spes }

// Work counts depth multiply-adds on every lane, in each trip of the loop.
func (p *problem) Work() kernels.Work {
	const flopsPerMultiplyAdd = 2
	flops := flopsPerMultiplyAdd * depth * trips * p.lanes()
	return kernels.Work{Amount: float64(flops), Unit: kernels.Flop, Double: p.double}
}

// Load only allocates the output, since the loop has no inputs.
func (p *problem) Load() error {
	p.sums = make([]float64, p.lanes())
	return nil
}
