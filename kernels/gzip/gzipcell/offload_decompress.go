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
	fileBytes  int
	blocks     []gzip.Block // of all the members
	in, out    cellmodel.EA // the file, and the first output area
	outOffsets []int        // the offset from out of each block's output; a multiple of the 128-byte line
}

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
	// Each area has a quadword to spare, as transfers are rounded up.
	d.in = chip.Alloc(file.bytes + kit.Quadword)
	d.out = chip.Alloc(outBytes + kit.Quadword)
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
		cellmodel.Get(chip, d.out.Add(d.outOffsets[i]), d.problem.out[b.Offset:][:b.Bytes])
	}
}

// newWorker returns the function with which an SPE decompresses a block. The function feeds the inflater a chunk of
// input at a time, and writes each chunk of output to main memory.
func (d *decompression) newWorker(spe *cellmodel.SPE) worker {
	code := d.problem.code
	inflate := code.step(d.problem.Variant())
	in := kit.NewRing(spe, kit.Buffers{Count: buffers, Bytes: codec.Chunk})
	out := kit.NewRing(spe, kit.Buffers{Count: buffers, Bytes: codec.Chunk, FirstTag: buffers})
	return func(block int) receipt {
		b := d.blocks[block]
		// DMA is fastest from the start of a line, so fetch from there. The inflater skips the bytes before the block.
		skip := b.Start % cellmodel.Line
		first := d.in.Add(b.Start - skip)
		bytes := skip + b.End - b.Start
		const last = true // no other stream is fed after this one
		fetch := func(i int) {
			n, _ := codec.ChunkOf(bytes, i, last)
			in.At(i).Get(first.Add(i*codec.Chunk), wholeQuadwords(n))
		}
		calls := caller{spe: spe, block: d.item(b, skip)}
		calls.call(code.start, skip)
		written := 0
		for i := range kit.Prefetch(codec.Chunks(bytes), buffers-1, fetch) {
			fed, ending := codec.ChunkOf(bytes, i, last)
			in.At(i).Wait()
			calls.call(code.feed, in.At(i).LS, fed, int(ending))
			// Inflate until the input is used up. Output comes in whole chunks, except at the end of the block.
			for {
				buffer := out.At(written / codec.Chunk)
				buffer.Wait()
				n, status := codec.Unpack(calls.call(inflate, buffer.LS, codec.Chunk))
				if status.IsFault() || written+n > b.Bytes {
					spe.Fail(fmt.Errorf("block %d has status %d after %d bytes", block, status, written+n))
				}
				buffer.Put(d.out.Add(d.outOffsets[block]+written), wholeQuadwords(n))
				written += n
				if status != codec.Full {
					break
				}
			}
		}
		crc := calls.call(code.crc)
		out.Wait()
		return receipt{bytes: written, crc: crc}
	}
}

// item is like [problem.item], but the key also has skip, the block's offset in a line, which decides how the input is
// cut into chunks.
func (d *decompression) item(b gzip.Block, skip int) string {
	name := d.problem.item(b.Offset, b.Bytes)
	if name == "" {
		return ""
	}
	return fmt.Sprint(name, ", after ", skip)
}
