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

// streamToDecode returns the file's stream. Fast mode has no file but needs the sizes of its blocks, so it recalls the
// stream of an exact run.
func (p *problem) streamToDecode(chip *cellmodel.Chip) (*stream.Stream, error) {
	item := "" // a user's file has no name
	if p.generated {
		item = fmt.Sprint(p.source)
	}
	return cellmodel.Recall(chip, item, func() *stream.Stream { return p.read })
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

// Run charges the PPE for reading the file's packets and copying their codes, which the host has done by now.
func (d decoding) Run(ppe *cellmodel.PPE) kernels.Outcome {
	bytes := 0
	for _, b := range d.stream.Blocks {
		bytes += len(b.Code)
	}
	d.chargePackets(ppe, bytes)
	d.runBlocks(ppe, d.decodeBlock)
	d.add(Transform, d.transform.Run(ppe))
	d.runColour(ppe)
	return d.outcome()
}

// decodeBlock decodes and dequantises the worker's block, and has nothing to report. It does not wait for its puts, so
// they overlap the next block's decoding.
func (d decoding) decodeBlock(w *worker) uint32 {
	b := w.block
	w.code.Get(d.codes[w.number], wholeLines(len(b.Code)))
	w.code.Wait()
	w.call(w.passes, w.code.LS, len(b.Code), b.BitPlanes, b.Passes)
	w.coefficients.Wait()
	rows := d.coefficientsOf(b)
	offset := int(rows.At % cellmodel.Line)
	w.callQuantiser(offset, blockPitch, d.factor(b.Band.Step))
	// A row's ends may share quadwords with other blocks, which a list cannot put from one run of the local store.
	for y := range rows.Rows {
		w.coefficients.Add(offset+y*blockPitch).Put(rows.Row(y), rows.RowBytes)
	}
	return 0
}

func (d decoding) Get(chip *cellmodel.Chip) {
	d.decoded = jpeg2000.NewImage(d.Width, d.Height, d.Planes, d.Depth)
	for plane, samples := range d.decoded.Planes {
		kit.CopyOut(chip, d.pixels[plane], samples)
	}
}
