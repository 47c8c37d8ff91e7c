package rngcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
)

// bufferBytes is the most blocks that one DMA command moves, and whole bus lines.
const bufferBytes = 6 * spurand.BlockBytes

type offload struct {
	*problem
	numbers    cellmodel.EA
	runs       []run
	generators []spurand.Seeded
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	o := &offload{problem: p, numbers: chip.Alloc(4 * p.n)}
	for i := range p.SPEs() {
		r := p.run(i)
		o.runs = append(o.runs, r)
		o.generators = append(o.generators, r.onSPU(kit.StyleOf(p.Experiment)).Put(chip, i))
		chip.Place(o.numbers.Add(4*r.first), 4*(r.end-r.first), i)
	}
	return o, nil
}

func (o *offload) Put(*cellmodel.Chip) {}

// Run has each SPE fill one buffer while the other is put.
func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	return kernels.Outcome{Region: ppe.Offload(o.SPEs(), func(spe *cellmodel.SPE) {
		r, fill := o.runs[spe.ID], o.generators[spe.ID].Start(spe)
		buffers := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: bufferBytes})
		total := 4 * (r.end - r.first)
		for step := range kit.Pieces(total, bufferBytes) {
			buffer := buffers.At(step)
			bytes := min(bufferBytes, total-step*bufferBytes)
			buffer.Wait()
			for at := 0; at < bytes; at += spurand.BlockBytes {
				fill(buffer.LS + at)
			}
			buffer.Put(o.numbers.Add(4*r.first+step*bufferBytes), bytes)
		}
	})}
}

func (o *offload) Get(chip *cellmodel.Chip) {
	var copied []uint32
	o.output = func(first, n int) []uint32 {
		copied = slices.Grow(copied[:0], n)[:n]
		cellmodel.Get(chip, o.numbers.Add(4*first), copied)
		return copied
	}
}
