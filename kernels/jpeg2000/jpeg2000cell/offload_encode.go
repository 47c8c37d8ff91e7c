package jpeg2000cell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The encoder writes a record of each coding pass, a [coder.Pass], for rate control. In the local store and in main
// memory, a block's records come first, padded to whole lines of 128 bytes, and its code follows.
const (
	recordWords     = 2 // Bytes and Gain
	mostRecordBytes = coder.MaxPasses * recordWords * kit.Word
	recordLines     = (mostRecordBytes + cellmodel.Line - 1) / cellmodel.Line
	codeOffset      = recordLines * cellmodel.Line // bytes from the first record to the code
)

// An encoding is the offload from an image to a file.
type encoding struct {
	*offload
	replies []uint32 // each block's numbers of bit planes and of bytes, packed for [coder.Unpack]
}

func (p *problem) newEncoding(chip *cellmodel.Chip) (kernels.Offload, error) {
	s, err := stream.New(p.Format)
	if err != nil {
		return nil, err
	}
	o, err := p.newOffload(chip, s, func(b *stream.Block) int { return codeOffset + roomFor(b) })
	if err != nil {
		return nil, err
	}
	return &encoding{offload: o}, nil
}

// roomFor returns the most bytes that a block's code can take.
func roomFor(b *stream.Block) int { return coder.Room(b.Rect.Dx() * b.Rect.Dy()) }

func (e *encoding) Put(chip *cellmodel.Chip) {
	for plane, samples := range e.original.Planes {
		kit.CopyIn(chip, e.pixels[plane], samples)
	}
}

// Run runs the stages of encoding. The PPE is only charged for rate control and the packets: the host does that work
// later, in Get.
func (e *encoding) Run(ppe *cellmodel.PPE) kernels.Outcome {
	e.runColour(ppe)
	e.runTransform(ppe)
	e.replies = e.runBlocks(ppe, e.encodeBlock)

	passes, bytes := 0, 0
	for _, reply := range e.replies {
		bitPlanes, blockBytes := coder.Unpack(reply)
		passes += coder.Passes(bitPlanes)
		bytes += blockBytes
	}
	if e.Irreversible {
		e.charge(ppe, RateControl, float64(passes)*e.Float("pass_ns"))
		bytes = min(bytes, int(e.Rate*e.RawBytes())) // about what rate control leaves
	}
	e.chargePackets(ppe, bytes)
	return e.outcome()
}

// encodeBlock quantises and codes the worker's block, and returns its entry of e.replies. It does not wait for the
// DMA that writes the code, which overlaps the fetch of the next block.
func (e *encoding) encodeBlock(w *worker) uint32 {
	// The DMA fetches whole lines, so in the buffer each row starts at an offset.
	rows := e.coefficientsOf(w.block)
	offset := int(rows.At % cellmodel.Line)
	rows.At = rows.At.Add(-offset)
	rows.RowBytes = wholeLines(offset + rows.RowBytes)
	w.coefficients.GetRect(rows)
	w.Wait(w.coefficients.Tag, w.code.Tag) // for these coefficients to arrive, and the previous code to leave

	reciprocalStep := e.factor(1 / w.block.Band.Step)
	w.callQuantiser(offset, rows.RowBytes, reciprocalStep)

	records := w.code.LS
	code := records + codeOffset
	reply := w.call(w.passes, code, roomFor(w.block), records)
	_, bytes := coder.Unpack(reply)
	w.code.Put(e.codes[w.number], wholeLines(codeOffset+bytes))
	return reply
}

func (e *encoding) Get(chip *cellmodel.Chip) {
	for i, reply := range e.replies {
		bitPlanes, bytes := coder.Unpack(reply)
		passes := getPasses(chip, e.codes[i], coder.Passes(bitPlanes))
		code := make([]byte, bytes)
		cellmodel.Get(chip, e.codes[i].Add(codeOffset), code)
		e.stream.Blocks[i].SetCode(bitPlanes, code, passes)
	}
	e.file, _ = e.stream.Write(e.Target) // it cannot fail, since setSource has checked the rate
}

// getPasses copies the records of a block's passes from main memory.
func getPasses(chip *cellmodel.Chip, at cellmodel.EA, count int) []coder.Pass {
	words := make([]int32, recordWords*count)
	cellmodel.Get(chip, at, words)
	passes := make([]coder.Pass, count)
	for n := range passes {
		record := words[n*recordWords:]
		passes[n] = coder.Pass{Bytes: record[0], Gain: record[1]}
	}
	return passes
}
