package cellsscell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/cellss"
	"github.com/cellbench/cellbench/kernels"
)

// An offload runs the problem's program under the task runtime.
type offload struct {
	problem *problem
	layout
}

// A layout holds the addresses of a problem's matrices in main memory. The LU factorisation works in place, so for it c
// equals a and b is unused.
type layout struct {
	a, b, c blockMatrix
	scratch cellmodel.EA // the temporary block of the case "scratch"
}

// A blockMatrix is a matrix in main memory, block after block.
type blockMatrix cellmodel.EA

// block returns the address of a block. The blocks are numbered row by row.
func (m blockMatrix) block(i int) cellmodel.EA { return cellmodel.EA(m).Add(i * blockBytes) }

// put copies a matrix into m. An absent (nil) block is not written, and keeps the zeros that main memory starts with.
func (m blockMatrix) put(chip *cellmodel.Chip, from matrix) {
	for i, values := range from.blocks {
		cellmodel.Put(chip, m.block(i), values)
	}
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) { return p.newOffload(chip), nil }

func (p *problem) newOffload(chip *cellmodel.Chip) *offload {
	allocate := func() blockMatrix { return blockMatrix(chip.Alloc(p.blocks * p.blocks * blockBytes)) }
	o := &offload{problem: p}
	o.a = allocate()
	if p.isLU() {
		o.c = o.a
		return o
	}
	o.b = allocate()
	o.c = allocate()
	if p.Case() == "scratch" {
		o.scratch = chip.Alloc(blockBytes)
	}
	return o
}

func (o *offload) Put(chip *cellmodel.Chip) {
	o.a.put(chip, o.problem.a)
	if !o.problem.isLU() {
		o.b.put(chip, o.problem.b)
	}
}

// Run starts the runtime, makes the program's calls, and waits until every task has finished.
func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	p := o.problem
	options := cellss.Options{
		SPEs:              p.SPEs(),
		Window:            p.Int("window"),
		NoRenaming:        p.Value("renaming") == "off",
		NoBundling:        p.Value("bundling") == "off",
		NoLocality:        p.Value("locality") == "off",
		NoDoubleBuffering: p.Value("doublebuffering") == "off",
		Graph:             p.graph,
	}
	rt := cellss.Start(ppe, options, p.program.tasks...)
	p.program.call(rt, o.layout)
	stats := rt.Finish()
	return kernels.Outcome{Region: stats.Region, Metrics: metrics(&stats)}
}

// Get copies the output to the problem. The blocks that LU never touches stay absent.
func (o *offload) Get(chip *cellmodel.Chip) {
	p := o.problem
	var filled []bool // which blocks the output has, or nil for all
	if p.isLU() {
		ignore := func(operation, ...int) {}
		filled = eachLUTask(p.blocks, p.pattern, ignore)
	}
	p.c = newMatrix(p.blocks)
	for i := range p.c.blocks {
		if filled == nil || filled[i] {
			p.c.blocks[i] = make([]float32, side*side)
			cellmodel.Get(chip, o.c.block(i), p.c.blocks[i])
		}
	}
}
