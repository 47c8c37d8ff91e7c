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
	// blockPitch leaves room in the local store for a row of a block at any offset in a line.
	blockPitch       = coder.Side*kit.Word + cellmodel.Line
	blockBufferBytes = coder.Side * blockPitch
	codeBufferBytes  = passBytes + coder.MaxBytes

	// workerBytes is all that a worker allocates.
	workerBytes = blockBufferBytes + coder.Side*kit.ListElement + codeBufferBytes
)

// A worker is an SPE's control code for the block that it has been given.
type worker struct {
	*cellmodel.SPE
	blockCoder
	coefficients, code kit.Buffer

	number int // of the block
	block  *stream.Block
	item   string // the block's name for fast mode; empty if it is a user's
	// quantising counts the cycles that this SPE has spent in the quantiser, over all its blocks.
	quantising int64
}

func newWorker(spe *cellmodel.SPE, routines blockCoder) *worker {
	const coefficientsTag, codeTag = 0, 1
	w := &worker{SPE: spe, blockCoder: routines}
	w.coefficients = kit.NewBuffer(spe, blockBufferBytes, coefficientsTag)
	w.coefficients.List = spe.NewList(coder.Side)
	w.code = kit.NewBuffer(spe, codeBufferBytes, codeTag)
	return w
}

// A queue is a [kit.Queue] that hands out the blocks in the stream's order. An SPE answers each with one word.
type queue struct {
	next     int
	receipts []uint32 // those words
}

func (q *queue) Take(*cellmodel.PPE) (block int, ok bool) {
	if q.next == len(q.receipts) {
		return 0, false
	}
	block = q.next
	q.next++
	return block, true
}

func (q *queue) Finish(thread *cellmodel.PPE, spe, block int) {
	q.receipts[block] = thread.ReadMailbox(spe)
}

// runBlocks quantises and codes all the blocks, or does the inverse, and returns the word that each gave.
func (o *offload) runBlocks(ppe *cellmodel.PPE, do func(*worker) uint32) (receipts []uint32) {
	var quantising int64
	routines := o.blockCoder()
	name := o.blocksName()
	job := ppe.Start(o.SPEs(), func(spe *cellmodel.SPE) {
		spe.CallOn("the tables", routines.initialise)
		w := newWorker(spe, routines)
		for number := range kit.Jobs(spe) {
			w.start(o.stream, number, name)
			receipt := do(w)
			spe.WriteMailbox(receipt)
		}
		spe.Wait(w.coefficients.Tag, w.code.Tag)
		quantising += w.quantising
	})
	q := &queue{receipts: make([]uint32, len(o.stream.Blocks))}
	kit.Serve(ppe, o.SPEs(), q)
	o.add(BlockCoder, ppe.Join(job))

	// Quantisation is mingled with the block coder, so it counts as its mean time on an SPE.
	o.cycles[Quantisation] = quantising / int64(o.SPEs())
	o.cycles[BlockCoder] -= o.cycles[Quantisation]
	return q.receipts
}

// blocksName stands for all that decides a generated image's blocks. A user's have no name.
func (o *offload) blocksName() string {
	switch {
	case !o.generated:
		return ""
	case !o.encodes:
		return fmt.Sprint(o.Variant(), o.source)
	case o.Irreversible: // whose rounding depends on the code
		return fmt.Sprint(o.Variant(), o.Format, o.seed, o.dwtVariant())
	}
	return fmt.Sprint(o.Variant(), o.Format, o.seed)
}

// start tells the SPE's routines the shape of its next block. The name is from blocksName.
func (w *worker) start(s *stream.Stream, number int, name string) {
	w.number, w.block = number, &s.Blocks[number]
	if name != "" {
		w.item = fmt.Sprint(name, ", block ", number)
	}
	shape := w.block.Shape()
	w.call(w.setBlock, shape.Width, shape.Height, shape.Orientation)
}

func (w *worker) call(r *asm.Routine, args ...int) uint32 { return w.CallOn(w.item, r, args...) }

// callQuantiser quantises or dequantises the block. Its coefficients start offset bytes into their buffer, and their
// rows are pitch bytes apart. The factor is from [problem.factor].
func (w *worker) callQuantiser(offset, pitch, factor int) {
	words := (blockBufferBytes - offset) / kit.Word
	stride := pitch / kit.Word
	start := w.Now()
	w.call(w.quantise, w.coefficients.LS+offset, words, stride, factor)
	w.quantising += w.Now() - start
}

// coefficientsOf says where a block's coefficients lie in main memory.
func (o *offload) coefficientsOf(b *stream.Block) kit.Rect {
	plane := o.transform.Bands(b.Plane)
	return kit.Rect{
		At:       plane.Row(b.Rect.Min.Y).Add(b.Rect.Min.X * kit.Word),
		RowBytes: b.Rect.Dx() * kit.Word,
		Rows:     b.Rect.Dy(),
		Pitch:    plane.Pitch,
	}
}
