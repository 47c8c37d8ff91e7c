package gzipcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gzip"
	"github.com/cellbench/cellbench/kernels/gzip/internal/codec"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A compression is the offload that compresses. Each block has a separate output area in main memory, with room for
// data that do not compress.
type compression struct {
	problem *problem
	queue   *queue
	in      cellmodel.EA // the plain data
	outputs kit.Rect     // a row for each block's output area
}

func (p *problem) newCompression(chip *cellmodel.Chip) *compression {
	blocks := max(kit.Pieces(p.bytes, p.Block), 1) // empty data are one empty block
	mostGrowth := codec.Chunks(p.Block) * codec.Growth
	room := cellmodel.RoundUp(p.Block+mostGrowth, cellmodel.Line)
	return &compression{
		problem: p,
		queue:   newQueue(blocks),
		in:      chip.Alloc(p.bytes + kit.Quadword), // a quadword to spare, as the last DMA is rounded up
		outputs: kit.Rect{At: chip.Alloc(blocks * room), RowBytes: room, Rows: blocks, Pitch: room},
	}
}

func (c *compression) Put(chip *cellmodel.Chip) { cellmodel.Put(chip, c.in, c.problem.plain) }

func (c *compression) Run(ppe *cellmodel.PPE) kernels.Outcome {
	region := c.queue.run(ppe, c.problem, c.newWorker)
	fileBytes := gzip.Overhead(c.outputs.Rows)
	for _, r := range c.queue.receipts {
		fileBytes += r.bytes
	}
	return kernels.Outcome{Region: region, Metrics: c.problem.sizes(fileBytes)}
}

// Get assembles the file from the blocks' output areas.
func (c *compression) Get(chip *cellmodel.Chip) {
	pieces := make([]gzip.Piece, c.outputs.Rows)
	for i, r := range c.queue.receipts {
		pieces[i].Sum = gzip.Sum{Bytes: c.blockBytes(i), CRC: r.crc}
		pieces[i].Deflated = make([]byte, r.bytes)
		cellmodel.Get(chip, c.outputs.Row(i), pieces[i].Deflated)
	}
	c.problem.out = gzip.Assemble(pieces)
}

// blockBytes returns the size of a block's plain data. Only the last block may be short.
func (c *compression) blockBytes(block int) int {
	return min(c.problem.Block, c.problem.bytes-block*c.problem.Block)
}

// newWorker returns the function with which an SPE compresses a block, one buffer-sized chunk at a time. A chunk is
// compressed in place, so the DMA that fetches a later chunk into the same buffer is fenced: it waits for the DMA that
// writes the output.
func (c *compression) newWorker(spe *cellmodel.SPE) worker {
	p := c.problem
	ring := kit.NewRing(spe, kit.Buffers{Count: buffers, Bytes: codec.Room})
	return func(block int) receipt {
		offset := block * p.Block
		bytes := c.blockBytes(block)
		last := block == c.outputs.Rows-1
		in := c.in.Add(offset)
		out := c.outputs.Row(block)
		fetch := func(i int) {
			chunkBytes, _ := codec.ChunkOf(bytes, i, last)
			b := ring.At(i)
			spe.GetAll(b.LS, in.Add(i*codec.Chunk), wholeQuadwords(chunkBytes), b.Tag.Fenced())
		}
		calls := caller{spe: spe, block: p.item(offset, bytes)}
		calls.call(p.code.start, p.Level)
		written := 0
		chunks := codec.Chunks(bytes)
		for i := range kit.Prefetch(chunks, buffers-1, fetch) {
			b := ring.At(i)
			b.Wait()
			chunkBytes, ending := codec.ChunkOf(bytes, i, last)
			deflated := int(calls.call(p.code.step, b.LS, codec.Room, chunkBytes, int(ending)))
			b.Put(out.Add(written), wholeQuadwords(deflated))
			written += deflated // whole lines until the last chunk, so the next DMA is aligned too
		}
		crc := calls.call(p.code.crc)
		ring.Wait()
		return receipt{bytes: written, crc: crc}
	}
}
