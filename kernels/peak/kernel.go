// Package peak saturates the SPUs' floating-point pipes, to check the model
// against the peak rates that the papers quote.
package peak

import "github.com/cellbench/cellbench/kernels"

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
	double bool // precision
	spes   int
	sums   []float64 // every lane of every SPE's sums
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	return &problem{double: r.Case() == "dp", spes: r.SPEs()}, nil
}

// lanes counts the sums of all the SPEs.
func (p *problem) lanes() int {
	perRegister := 4
	if p.double {
		perRegister = 2
	}
	return perRegister * chains * p.spes
}

func (p *problem) Work() kernels.Work {
	multiplyAdds := depth * trips * p.lanes() // each of two flops
	return kernels.Work{Amount: float64(2 * multiplyAdds), Unit: kernels.Flop, Double: p.double}
}

// Load only makes room for the output, since the loop has no inputs.
func (p *problem) Load() error {
	p.sums = make([]float64, p.lanes())
	return nil
}
