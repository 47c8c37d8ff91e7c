package jpeg2000cell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	// passWords is the size of a [coder.Pass], in 32-bit words.
	passWords = 2
	// passBytes is the room for the records of a block's passes, rounded up to whole lines. The block's code follows
	// the records.
	passBytes = (coder.MaxPasses*passWords*kit.Word + cellmodel.Line - 1) &^ (cellmodel.Line - 1)
)

// An encoding is the offload from an image to a file.
type encoding struct {
	*offload
	receipts []uint32 // each block's result, packed for [coder.Unpack]
}

func (p *problem) newEncoding(chip *cellmodel.Chip) (kernels.Offload, error) {
	s, err := stream.New(p.Format)
	if err != nil {
		return nil, err
	}
	o, err := p.newOffload(chip, s, func(b *stream.Block) int { return passBytes + roomFor(b) })
	return &encoding{offload: o}, err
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
	e.add(Transform, e.transform.Run(ppe))
	e.receipts = e.runBlocks(ppe, e.encodeBlock)

	passes, bytes := 0, 0
	for _, receipt := range e.receipts {
		bitPlanes, blockBytes := coder.Unpack(receipt)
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

// encodeBlock quantises and codes the worker's block, and returns the word for [coder.Unpack]. It does not wait for the
// DMA that writes the code, which overlaps the fetch of the next block.
func (e *encoding) encodeBlock(w *worker) uint32 {
	// The DMA fetches whole lines, so in the buffer each row starts at an offset.
	rows := e.coefficientsOf(w.block)
	offset := int(rows.At % cellmodel.Line)
	rows.At = rows.At.Add(-offset)
	rows.RowBytes = wholeLines(offset + rows.RowBytes)
	w.coefficients.GetRect(rows)
	w.Wait(w.coefficients.Tag, w.code.Tag) // for these coefficients to arrive, and the previous code to leave
	w.callQuantiser(offset, rows.RowBytes, e.factor(1/w.block.Band.Step))
	records := w.code.LS
	code := records + passBytes
	receipt := w.call(w.passes, code, roomFor(w.block), records)
	_, bytes := coder.Unpack(receipt)
	w.code.Put(e.codes[w.number], wholeLines(passBytes+bytes))
	return receipt
}

func (e *encoding) Get(chip *cellmodel.Chip) {
	for i, receipt := range e.receipts {
		bitPlanes, bytes := coder.Unpack(receipt)
		passes := getPasses(chip, e.codes[i], coder.Passes(bitPlanes))
		code := make([]byte, bytes)
		cellmodel.Get(chip, e.codes[i].Add(passBytes), code)
		e.stream.Blocks[i].SetCode(bitPlanes, code, passes)
	}
	e.file, _ = e.stream.Write(e.Target) // it cannot fail, since setSource has checked the rate
}

// getPasses copies the records of a block's passes from main memory.
func getPasses(chip *cellmodel.Chip, at cellmodel.EA, count int) []coder.Pass {
	words := make([]int32, passWords*count)
	cellmodel.Get(chip, at, words)
	passes := make([]coder.Pass, count)
	for n := range passes {
		record := words[n*passWords:]
		passes[n] = coder.Pass{Bytes: record[0], Gain: record[1]}
	}
	return passes
}
