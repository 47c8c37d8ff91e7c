package gzipcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gzip"
	"github.com/cellbench/cellbench/kernels/gzip/internal/codec"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A decompression is the offload that decompresses. Each block has a separate output area in main memory. The file's
// members are done one after another, since a reader finds the start of a member only by finishing the one before.
type decompression struct {
	problem    *problem
	queue      *queue
	fileBytes  int          // the size of the compressed file
	blocks     []gzip.Block // of all the members
	in, out    cellmodel.EA // the file, and the first output area
	outOffsets []int        // where each block's output starts, in bytes after out; a multiple of the 128-byte line
}

// newDecompression allocates main memory for a file and its output, and queues each member as a batch of blocks.
func (p *problem) newDecompression(chip *cellmodel.Chip, file layout) *decompression {
	d := &decompression{problem: p, fileBytes: file.bytes}
	var batches []int
	for _, blocks := range file.members {
		batches = append(batches, len(blocks))
		d.blocks = append(d.blocks, blocks...)
	}
	d.queue = newQueue(batches...)
	outBytes := 0
	for _, b := range d.blocks {
		d.outOffsets = append(d.outOffsets, outBytes)
		outBytes += cellmodel.RoundUp(b.Bytes, cellmodel.Line)
	}
	d.in = chip.Alloc(file.bytes + kit.Quadword) // a fetch is rounded up to whole quadwords, and may pass the end
	d.out = chip.Alloc(outBytes)
	return d
}

func (d *decompression) Put(chip *cellmodel.Chip) { cellmodel.Put(chip, d.in, d.problem.file.Data) }

func (d *decompression) Run(ppe *cellmodel.PPE) kernels.Outcome {
	region := d.queue.run(ppe, d.problem, d.newWorker)
	for i, r := range d.queue.receipts {
		got := gzip.Sum{Bytes: r.bytes, CRC: r.crc}
		if got != d.blocks[i].Sum {
			ppe.Fail(fmt.Errorf("block %d inflates to %+v, and the file has %+v", i, got, d.blocks[i].Sum))
		}
	}
	return kernels.Outcome{Region: region, Metrics: d.problem.sizes(d.fileBytes)}
}

func (d *decompression) Get(chip *cellmodel.Chip) {
	for i, b := range d.blocks {
		plain := d.problem.out[b.Offset:][:b.Bytes]
		cellmodel.Get(chip, d.output(i), plain)
	}
}

// output returns the address of a block's output area.
func (d *decompression) output(block int) cellmodel.EA { return d.out.Add(d.outOffsets[block]) }

// item is like [problem.item], but the name also has skip, the block's offset in a line, which decides how the input is
// cut into chunks.
func (d *decompression) item(b gzip.Block, skip int) string {
	name := d.problem.item(b.Offset, b.Bytes)
	if name == "" {
		return ""
	}
	return fmt.Sprint(name, ", after ", skip)
}

// A decompressor is one SPE's part of a decompression.
type decompressor struct {
	*decompression
	spe             *cellmodel.SPE
	inputs, outputs kit.Ring // each buffer holds a chunk

	// These describe the block in progress.
	calls   caller
	written int // the bytes of its output that have been put so far
}

// newWorker returns the function with which an SPE decompresses a block.
func (d *decompression) newWorker(spe *cellmodel.SPE) worker {
	w := &decompressor{decompression: d, spe: spe}
	w.inputs = kit.NewRing(spe, kit.Buffers{Count: buffers, Bytes: codec.Chunk})
	const firstOutTag = buffers // after the inputs' tags
	w.outputs = kit.NewRing(spe, kit.Buffers{Count: buffers, Bytes: codec.Chunk, FirstTag: firstOutTag})
	return w.decompress
}

// decompress feeds a block to the inflater a chunk at a time, and returns once all the output is in main memory.
func (w *decompressor) decompress(block int) receipt {
	code := w.problem.code
	b := w.blocks[block]
	// DMA is fastest from the start of a line, so fetch from there. The inflater skips the bytes before the block.
	skip := b.Start % cellmodel.Line
	first := w.in.Add(b.Start - skip)
	bytes := skip + b.End - b.Start
	const last = true // no other stream is fed after this one
	fetch := func(i int) {
		n, _ := codec.ChunkOf(bytes, i, last)
		w.inputs.At(i).Get(first.Add(i*codec.Chunk), wholeQuadwords(n))
	}

	w.calls = caller{spe: w.spe, block: w.item(b, skip)}
	w.written = 0
	w.calls.call(code.start, skip)
	chunks := codec.Chunks(bytes)
	for i := range kit.Prefetch(chunks, buffers-1, fetch) {
		fed, ending := codec.ChunkOf(bytes, i, last)
		w.inputs.At(i).Wait()
		w.calls.call(code.feed, w.inputs.At(i).LS, fed, int(ending))
		w.drain(block)
	}
	crc := w.calls.call(code.crc)
	w.outputs.Wait()
	return receipt{bytes: w.written, crc: crc}
}

// drain inflates until the input that has been fed is used up, and puts the output in the block's area. Output comes in
// whole chunks, except at the end of the block.
func (w *decompressor) drain(block int) {
	for {
		buffer := w.outputs.At(w.written / codec.Chunk)
		buffer.Wait()
		result := w.calls.call(w.problem.code.step, buffer.LS, codec.Chunk)
		n, status := codec.Unpack(result)
		total := w.written + n
		if status.IsFault() || total > w.blocks[block].Bytes {
			w.spe.Fail(fmt.Errorf("block %d has status %d after %d bytes", block, status, total))
		}
		buffer.Put(w.output(block).Add(w.written), wholeQuadwords(n))
		w.written = total
		if status != codec.Full {
			return
		}
	}
}
