package jpeg2000cell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	// blockPitch is the bytes from one row of a decoded block to the next in the local store. It leaves room for a row
	// to start at any offset in a line. The encoder packs the lines that it fetches, so its pitch is at most this.
	blockPitch       = coder.Side*kit.Word + cellmodel.Line
	blockBufferBytes = coder.Side * blockPitch
	listBytes        = coder.Side * kit.ListElement // the DMA list that fetches a block, with an element for each row
	codeBufferBytes  = codeOffset + coder.MaxBytes

	// workerBytes is all the local store that a worker allocates.
	workerBytes = blockBufferBytes + listBytes + codeBufferBytes
)

// A worker is one SPE in the block coder's stage, with its buffers and its current block.
//
// It does not prefetch, as the queue hands out a block only after the reply to the previous one. So it has one buffer
// of each kind. The quantiser and the coder pass the block to each other in the routines' own variables, so each uses
// only one of the buffers. The next block can therefore be fetched into one buffer while DMA still empties the other.
type worker struct {
	*cellmodel.SPE
	blockCoder
	coefficients, code kit.Buffer

	number int // the current block's index in the stream
	block  *stream.Block
	item   string // the key under which exact mode records the block's time for fast mode; empty for a user's image
	// quantiserCycles counts the cycles that this SPE has spent in the quantiser, over all its blocks.
	quantiserCycles int64
}

func newWorker(spe *cellmodel.SPE, routines blockCoder) *worker {
	const coefficientsTag, codeTag = 0, 1
	w := &worker{SPE: spe, blockCoder: routines}
	w.coefficients = kit.NewBuffer(spe, blockBufferBytes, coefficientsTag)
	w.coefficients.List = spe.NewList(coder.Side)
	w.code = kit.NewBuffer(spe, codeBufferBytes, codeTag)
	return w
}

// A queue is a [kit.Queue] that hands out the blocks in the stream's order. An SPE replies to each with one word.
type queue struct {
	next    int      // the index of the next block to hand out
	replies []uint32 // one for each block of the stream
}

func (q *queue) Take(*cellmodel.PPE) (block int, ok bool) {
	if q.next == len(q.replies) {
		return 0, false
	}
	block = q.next
	q.next++
	return block, true
}

func (q *queue) Finish(thread *cellmodel.PPE, spe, block int) {
	q.replies[block] = thread.ReadMailbox(spe)
}

// runBlocks has the SPEs take every block from a queue and call do on it, and returns the result of each call.
func (o *offload) runBlocks(ppe *cellmodel.PPE, do func(*worker) uint32) (replies []uint32) {
	var quantiserCycles int64 // of all the SPEs, whose control code runs one at a time and so needs no lock
	routines := o.blockCoder()
	prefix := o.keyPrefix()
	control := func(spe *cellmodel.SPE) {
		spe.CallOn("the tables", routines.initialise) // the same work for any image, so one key records it
		w := newWorker(spe, routines)
		for number := range kit.Jobs(spe) {
			w.start(o.stream, number, prefix)
			reply := do(w)
			spe.WriteMailbox(reply)
		}
		spe.Wait(w.coefficients.Tag, w.code.Tag)
		quantiserCycles += w.quantiserCycles
	}
	job := ppe.Start(o.SPEs(), control)
	q := &queue{replies: make([]uint32, len(o.stream.Blocks))}
	kit.Serve(ppe, o.SPEs(), q)
	region := ppe.Join(job)
	o.add(BlockCoder, region)

	// The SPEs alternate between quantisation and the block coder, so quantisation has no region of its own. Its stage
	// is given the mean time that an SPE spent on it.
	o.cycles[Quantisation] = quantiserCycles / int64(o.SPEs())
	o.cycles[BlockCoder] -= o.cycles[Quantisation]
	return q.replies
}

// keyPrefix returns the start of the keys under which exact mode records the blocks' times, for fast mode to reuse; see
// [cellmodel.SPE.CallOn]. It has every setting that the blocks of a generated image depend on. It is empty for a
// user's image, whose times are not recorded.
func (o *offload) keyPrefix() string {
	switch {
	case !o.generated:
		return ""
	case !o.encodes:
		return fmt.Sprint(o.Variant(), o.source)
	case o.Irreversible: // the coefficients' rounding depends on the variant of dwt
		return fmt.Sprint(o.Variant(), o.Format, o.seed, o.dwtVariant())
	}
	return fmt.Sprint(o.Variant(), o.Format, o.seed)
}

// start makes a block the worker's current one, and passes its shape to the SPE's routines. The prefix is from
// keyPrefix.
func (w *worker) start(s *stream.Stream, number int, prefix string) {
	w.number = number
	w.block = &s.Blocks[number]
	if prefix != "" {
		w.item = fmt.Sprint(prefix, ", block ", number)
	}
	shape := w.block.Shape()
	w.call(w.setBlock, shape.Width, shape.Height, shape.Orientation)
}

// call calls a routine for the current block.
func (w *worker) call(r *asm.Routine, args ...int) uint32 { return w.CallOn(w.item, r, args...) }

// callQuantiser quantises or dequantises the block. Its coefficients start offset bytes into their buffer, and their
// rows are pitch bytes apart. The factor is from [problem.factor].
func (w *worker) callQuantiser(offset, pitch, factor int) {
	// The routine takes a slice, as an address and a length. The slice runs to the end of the buffer.
	address := w.coefficients.LS + offset
	length := (blockBufferBytes - offset) / kit.Word
	stride := pitch / kit.Word
	start := w.Now()
	w.call(w.quantise, address, length, stride, factor)
	w.quantiserCycles += w.Now() - start
}

// coefficientsOf returns where a block's coefficients lie in main memory.
func (o *offload) coefficientsOf(b *stream.Block) kit.Rect {
	plane := o.transform.Bands(b.Plane)
	return kit.Rect{
		At:       plane.Row(b.Rect.Min.Y).Add(b.Rect.Min.X * kit.Word),
		RowBytes: b.Rect.Dx() * kit.Word,
		Rows:     b.Rect.Dy(),
		Pitch:    plane.Pitch,
	}
}
