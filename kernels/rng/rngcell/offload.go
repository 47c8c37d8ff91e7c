package rngcell

import (
	"context"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
)

// bufferBytes is the most blocks that one DMA command moves, and whole bus lines.
const bufferBytes = 6 * spurand.BlockBytes

// Simulate has each SPE fill one buffer while the other is put.
func (p *problem) Simulate(ctx context.Context, chip *cellmodel.Chip) (outcome kernels.Outcome, err error) {
	numbers := chip.Alloc(4 * p.n)
	runs, generators := make([]run, p.SPEs()), make([]spurand.Seeded, p.SPEs())
	for i := range runs {
		r := p.run(i)
		runs[i], generators[i] = r, r.onSPU(spurand.StyleOf(p.Experiment)).Put(chip, i)
		chip.Place(numbers.Add(4*r.first), 4*(r.end-r.first), i)
	}
	err = chip.Run(ctx, func(ppe *cellmodel.PPE) {
		outcome.Region = ppe.Offload(p.SPEs(), func(spe *cellmodel.SPE) {
			r, fill := runs[spe.ID], generators[spe.ID].Start(spe)
			buffers, total := spe.Alloc(2*bufferBytes), 4*(r.end-r.first)
			for step := range (total + bufferBytes - 1) / bufferBytes {
				buffer, tag := buffers+step%2*bufferBytes, cellmodel.Tag(step%2)
				bytes := min(bufferBytes, total-step*bufferBytes)
				spe.Wait(tag)
				for at := 0; at < bytes; at += spurand.BlockBytes {
					fill(buffer + at)
				}
				spe.PutAll(buffer, numbers.Add(4*r.first+step*bufferBytes), bytes, tag)
			}
		})
	})
	var copied []uint32
	p.output = func(first, n int) []uint32 {
		copied = slices.Grow(copied[:0], n)[:n]
		cellmodel.Get(chip, numbers.Add(4*first), copied)
		return copied
	}
	return outcome, err
}
