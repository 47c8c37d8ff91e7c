package jpeg2000cell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/jpeg2000"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A decoding is the offload from a file to an image.
type decoding struct{ *offload }

// streamToDecode returns the parsed file. Fast mode runs without data but needs the sizes of the blocks, so there the
// stream is the one that an exact run recorded.
func (p *problem) streamToDecode(chip *cellmodel.Chip) (*stream.Stream, error) {
	item := "" // the key of the record; a user's file has none
	if p.generated {
		item = fmt.Sprint(p.source)
	}
	return cellmodel.Recall(chip, item, func() *stream.Stream { return p.parsed })
}

func (p *problem) newDecoding(chip *cellmodel.Chip, s *stream.Stream) (kernels.Offload, error) {
	o, err := p.newOffload(chip, s, func(b *stream.Block) int { return len(b.Code) })
	return decoding{o}, err
}

func (d decoding) Put(chip *cellmodel.Chip) {
	for i, b := range d.stream.Blocks {
		cellmodel.Put(chip, d.codes[i], b.Code)
	}
}

// Run runs the stages of decoding. The host has already read the packets, so the PPE is only charged for that work.
func (d decoding) Run(ppe *cellmodel.PPE) kernels.Outcome {
	bytes := 0
	for _, b := range d.stream.Blocks {
		bytes += len(b.Code)
	}
	d.chargePackets(ppe, bytes)
	d.runBlocks(ppe, d.decodeBlock)
	d.runTransform(ppe)
	d.runColour(ppe)
	return d.outcome()
}

// decodeBlock decodes and dequantises the worker's block, and returns 0, as it has nothing to report. It does not wait
// for the DMA of the coefficients, which overlaps the next block's decoding.
func (d decoding) decodeBlock(w *worker) uint32 {
	b := w.block
	w.code.Get(d.codes[w.number], wholeLines(len(b.Code)))
	w.code.Wait()
	w.call(w.passes, w.code.LS, len(b.Code), b.BitPlanes, b.Passes)
	w.coefficients.Wait() // for the previous block's rows to leave the buffer
	rows := d.coefficientsOf(b)
	offset := int(rows.At % cellmodel.Line) // so that each row is aligned in the buffer as it is in main memory
	w.callQuantiser(offset, blockPitch, d.factor(b.Band.Step))
	// Each row has its own DMA. A row's ends may share quadwords with other blocks, and a DMA list cannot write such
	// rows from contiguous bytes of the local store.
	for y := range rows.Rows {
		row := w.coefficients.Add(offset + y*blockPitch)
		row.Put(rows.Row(y), rows.RowBytes)
	}
	return 0
}

func (d decoding) Get(chip *cellmodel.Chip) {
	d.decoded = jpeg2000.NewImage(d.Width, d.Height, d.Planes, d.Depth)
	for plane, samples := range d.decoded.Planes {
		kit.CopyOut(chip, d.pixels[plane], samples)
	}
}
