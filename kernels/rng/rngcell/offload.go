package rngcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	// bufferBlocks is the most whole blocks of numbers that one DMA command can move, which is six.
	bufferBlocks = cellmodel.MaxDMA / spurand.BlockBytes
	// bufferBytes is the size of an output buffer. Six blocks are also a whole number of cache lines. An SPE's share
	// starts on a line, so every DMA does too, which is when it is fastest.
	bufferBytes = bufferBlocks * spurand.BlockBytes
)

// An offload makes each SPE generate its share of the numbers, with the routines of package spurand.
type offload struct {
	problem *problem
	numbers cellmodel.EA
	parts   []part // by SPE
}

// A part is an SPE's generator, and the memory that it fills.
type part struct {
	generator spurand.Placed
	at        cellmodel.EA
	bytes     int
}

// Plan allocates the numbers and the generators' states, and declares which SPE uses each part.
func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	o := &offload{problem: p, numbers: chip.Alloc(p.n * kit.Word)}
	style := kit.StyleOf(p.Experiment)
	for spe := range p.SPEs() {
		s := p.share(spe)
		own := part{
			generator: s.onSPU(style).Place(chip, spe),
			at:        o.numbers.Add(s.first * kit.Word),
			bytes:     (s.end - s.first) * kit.Word,
		}
		chip.Place(own.at, own.bytes, spe)
		o.parts = append(o.parts, own)
	}
	return o, nil
}

func (o *offload) Put(chip *cellmodel.Chip) {
	for _, own := range o.parts {
		own.generator.Put(chip)
	}
}

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	return kernels.Outcome{Region: ppe.Offload(len(o.parts), o.control)}
}

// control is the code that each SPE runs. It fills one buffer while DMA writes the other to main memory. It need not
// wait for the last buffers, since an SPE does not end until its DMA is complete.
func (o *offload) control(spe *cellmodel.SPE) {
	own := o.parts[spe.ID]
	fill := own.generator.Start(spe)
	out := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: bufferBytes})
	for step := range kit.Pieces(own.bytes, bufferBytes) {
		done := step * bufferBytes
		bytes := min(bufferBytes, own.bytes-done)
		buffer := out.At(step)
		buffer.Wait() // until the buffer's previous numbers have been written out
		// The last block may make more numbers than the share needs. They fit the buffer, and are not written out.
		for at := 0; at < bytes; at += spurand.BlockBytes {
			fill(buffer.LS + at)
		}
		buffer.Put(own.at.Add(done), bytes)
	}
}

// Get copies nothing yet. It makes the problem's output read from the chip's memory, into one reused buffer.
func (o *offload) Get(chip *cellmodel.Chip) {
	var copied []uint32
	o.problem.output = func(first, n int) []uint32 {
		copied = slices.Grow(copied[:0], n)[:n]
		cellmodel.Get(chip, o.numbers.Add(first*kit.Word), copied)
		return copied
	}
}
