package peak

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// sumBytes is the size of one SPE's sums.
const sumBytes = chains * kit.Quadword

// An offload is a problem laid out on one chip.
type offload struct {
	problem *problem
	out     cellmodel.EA // the sums in main memory: sumBytes for each SPE in turn
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	return &offload{problem: p, out: chip.Alloc(p.spes * sumBytes)}, nil
}

// Put has nothing to do, since the loop has no inputs.
func (o *offload) Put(*cellmodel.Chip) {}

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	return kernels.Outcome{Region: ppe.Offload(o.problem.spes, o.control)}
}

// control is an SPE's control code. It runs the loop, and then sends the sums to main memory by DMA. The SPE
// does not end until that DMA is complete.
func (o *offload) control(spe *cellmodel.SPE) {
	const tag = 0
	sums := kit.NewBuffer(spe, sumBytes, tag)
	spe.Call(multiplyAdds(o.problem.double), sums.LS)
	sums.Put(o.out.Add(spe.ID*sumBytes), sumBytes)
}

// Get copies the sums to the problem, and widens them if they are in single precision.
func (o *offload) Get(chip *cellmodel.Chip) {
	sums := o.problem.sums
	if o.problem.double {
		cellmodel.Get(chip, o.out, sums)
		return
	}
	singles := make([]float32, len(sums))
	cellmodel.Get(chip, o.out, singles)
	for i, sum := range singles {
		sums[i] = float64(sum)
	}
}
