// Package peak saturates the SPUs' floating-point pipes, to check the model
// against the peak rates that the papers quote.
package peak

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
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
	Prepare: func(r *kernels.Request) (kernels.Problem, error) {
		return &problem{double: r.Case() == "dp", spes: r.SPEs()}, nil
	},
}

const (
	chains = 16 // more than either latency
	depth  = 32 // multiply-adds of each chain in a trip
	trips  = 1000
)

// loop adds 1*1 to each of its sums again and again, and stores them.
var loop = asm.Cached(func(double bool) *asm.Routine {
	return asm.Build(map[bool]string{false: "peak.sp", true: "peak.dp"}[double], func(b *asm.Builder) {
		out := b.Arg()
		var sums [chains]asm.Reg
		for i := range sums {
			sums[i] = b.Il(0)
		}
		b.Times(trips, func() {
			for i := range chains * depth {
				if sum := sums[i%chains]; double {
					b.Dfma(sum, b.Double(1), b.Double(1))
				} else {
					b.To(sum).Fma(b.Float(1), b.Float(1), sum)
				}
			}
		})
		for i, sum := range sums {
			b.Stqd(sum, 16*i, out)
		}
	})
})

type problem struct {
	double  bool
	spes    int
	singles []float32
	doubles []float64
}

func (p *problem) lanes() int {
	if p.double {
		return 2 * chains * p.spes
	}
	return 4 * chains * p.spes
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(2 * depth * trips * p.lanes()), Unit: kernels.Flop, Double: p.double}
}

// Load has nothing to do, since the loop has no inputs.
func (p *problem) Load() error { return nil }

// sumBytes is the size of one SPE's sums.
const sumBytes = kit.Quadword * chains

type offload struct {
	*problem
	out cellmodel.EA
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	return &offload{problem: p, out: chip.Alloc(sumBytes * p.spes)}, nil
}

func (o *offload) Put(*cellmodel.Chip) {}

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	return kernels.Outcome{Region: ppe.Offload(o.spes, func(spe *cellmodel.SPE) {
		sums := kit.NewBuffer(spe, sumBytes, 0)
		spe.Call(loop(o.double), sums.LS)
		sums.Put(o.out.Add(spe.ID*sumBytes), sumBytes)
	})}
}

func (o *offload) Get(chip *cellmodel.Chip) {
	o.singles, o.doubles = make([]float32, o.lanes()), make([]float64, o.lanes())
	if o.double {
		cellmodel.Get(chip, o.out, o.doubles)
	} else {
		cellmodel.Get(chip, o.out, o.singles)
	}
}

// Verify checks that every lane counted all its multiply-adds.
func (p *problem) Verify() error {
	for i, got := range p.doubles {
		if !p.double {
			got = float64(p.singles[i])
		}
		if got != depth*trips {
			return fmt.Errorf("sum %d is %g, not %d", i, got, depth*trips)
		}
	}
	return nil
}
