package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// newBoxRing allocates a ring of count buffers in the local store, for boxes no larger than largest. Each buffer
// has a DMA list, with which one command moves all of a box's columns.
func newBoxRing(spe *cellmodel.SPE, count int, largest box, firstTag cellmodel.Tag) kit.Ring {
	const furthestInLine = cellmodel.Line - kit.Quadword // the greatest offset that alignedWith adds
	return kit.NewRing(spe, kit.Buffers{
		Count:      count,
		Bytes:      furthestInLine + largest.bytes(),
		FirstTag:   firstTag,
		ListLength: largest.cols,
	})
}

// boxBufferBytes returns the most bytes of local store that each buffer from newBoxRing takes.
func boxBufferBytes(largest box) int {
	const alignment = 2 * cellmodel.Line // one line to align the buffer, and one for the offset of alignedWith
	list := largest.cols * kit.ListElement
	return largest.bytes() + list + alignment
}

// alignedWith returns the part of b that starts at the same offset within a cache line as r does. A DMA between
// addresses with equal offsets needs fewer bus requests.
func alignedWith(r kit.Rect, b kit.Buffer) kit.Buffer { return b.Add(int(r.At % cellmodel.Line)) }

// An operands value holds the rings of buffers for the parts of A and B that tiles need. Step i of a loop over
// tiles uses buffer i of each ring, modulo the ring's size. An SPE waits for transfers by their DMA tag, and
// buffer i of both rings has tag i.
type operands struct {
	*Product
	a, b kit.Ring
}

// newOperands allocates rings of the given number of buffers, for tiles no larger than largest.
func newOperands(spe *cellmodel.SPE, p *Product, largest tile, buffers int) operands {
	inA, inB := largest.boxes(p.Transposed)
	const firstTag = 0
	return operands{
		Product: p,
		a:       newBoxRing(spe, buffers, inA, firstTag),
		b:       newBoxRing(spe, buffers, inB, firstTag),
	}
}

// rects returns where a tile's operands lie in main memory.
func (o operands) rects(part tile) (a, b kit.Rect) {
	inA, inB := part.boxes(o.Transposed)
	return o.A.rect(inA), o.B.rect(inB)
}

// fetch starts the DMA that brings a tile's operands into the buffers for the given step.
func (o operands) fetch(step int, part tile) {
	inA, inB := o.rects(part)
	alignedWith(inA, o.a.At(step)).GetRect(inA)
	alignedWith(inB, o.b.At(step)).GetRect(inB)
}

// await waits for the operands of a step's tile, and returns their addresses.
func (o operands) await(step int, part tile) (a, b cellmodel.LS) {
	o.a.At(step).Wait() // also waits for B's buffer, which has the same tag
	inA, inB := o.rects(part)
	return alignedWith(inA, o.a.At(step)).LS, alignedWith(inB, o.b.At(step)).LS
}
