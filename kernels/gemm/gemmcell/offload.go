package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// An offload runs a problem's product on the modelled Cell.
type offload struct {
	*problem
	plan *Plan
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	product := p.product(chip)
	return offload{problem: p, plan: product.Plan(chip)}, nil
}

// product allocates the problem's matrices on a chip.
func (p *problem) product(chip *cellmodel.Chip) Product {
	product := NewProduct(chip, p.m, p.n, p.k, p.transposed, p.Variant(), p.SPEs())
	product.chosen = choices{
		tile:    p.Int("tile"),
		buffers: p.Int("buffers"),
		unroll:  p.Int("unroll"),
		without: p.Value("without"),
	}
	return product
}

func (o offload) Put(chip *cellmodel.Chip) {
	o.plan.A.Put(chip, o.a)
	o.plan.B.Put(chip, o.b)
}

func (o offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	ppe.CreateContexts(o.SPEs())
	if o.plan.isTuned() { // the call of Run below charges the other variants for starting their threads
		ppe.StartThreads(o.SPEs())
	}
	region := Run(ppe, o.plan)
	return kernels.Outcome{Region: region, Metrics: Costs(ppe)}
}

func (o offload) Get(chip *cellmodel.Chip) { o.plan.Get(chip, o.c) }
