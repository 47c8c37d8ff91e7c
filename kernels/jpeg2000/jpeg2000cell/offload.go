package jpeg2000cell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/dwt/dwtcell"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
	"github.com/cellbench/cellbench/kernels/kit"
)

// An offload is the state that encoding and decoding on the Cell have in common: the data in main memory, and the time
// of the stages so far.
type offload struct {
	*problem
	stream    *stream.Stream
	pixels    []kit.Rect     // each plane's samples, in 16 bits
	transform *dwtcell.Stage // the wavelet transform, which has each plane's 32-bit samples and its coefficients
	codes     []cellmodel.EA // where each block's code lies, together with its pass records when encoding

	region cellmodel.Region // the timed part of the run, which covers all the stages so far
	cycles map[Stage]int64  // the time of each stage so far
}

// sampleBytes is the size of a sample in offload.pixels. The transform works on samples of 32 bits.
const sampleBytes = 2

// newOffload allocates a problem's planes in main memory. For each block's code it allocates the bytes that the
// function room returns.
func (p *problem) newOffload(chip *cellmodel.Chip, s *stream.Stream, room func(*stream.Block) int) (*offload, error) {
	transform, err := dwtcell.NewStage(chip, dwtcell.Design{
		Variant: p.dwtVariant(),
		Lossy:   s.Irreversible,
		Inverse: !p.encodes,
		Size:    s.Rect().Size(),
		Planes:  s.Planes,
		Levels:  s.Levels,
		SPEs:    p.SPEs(),
	})
	if err != nil {
		return nil, err
	}
	o := &offload{problem: p, stream: s, transform: transform, cycles: map[Stage]int64{}}
	rowBytes := s.Width * sampleBytes
	pitch := kit.OddLines(rowBytes)
	for range s.Planes {
		at := chip.Alloc(s.Height * pitch)
		o.pixels = append(o.pixels, kit.Rect{At: at, RowBytes: rowBytes, Rows: s.Height, Pitch: pitch})
	}
	o.codes = allocCodes(chip, s.Blocks, room)
	return o, nil
}

// allocCodes allocates the room for each block's code, in whole lines, and returns the addresses.
func allocCodes(chip *cellmodel.Chip, blocks []stream.Block, room func(*stream.Block) int) []cellmodel.EA {
	offsets := make([]int, len(blocks))
	bytes := 0
	for i := range blocks {
		offsets[i] = bytes
		bytes += wholeLines(room(&blocks[i]))
	}
	first := chip.Alloc(bytes + cellmodel.Line) // with a spare line, so that an empty last code still lies inside
	codes := make([]cellmodel.EA, len(blocks))
	for i, offset := range offsets {
		codes[i] = first.Add(offset)
	}
	return codes
}

// wholeLines rounds a size up to a multiple of 128 bytes, at which DMA is fastest.
func wholeLines(bytes int) int { return cellmodel.RoundUp(bytes, cellmodel.Line) }

// checkFit refuses a machine whose local store or main memory is too small.
func (p *problem) checkFit() error {
	entry := p.blockCoder().passes
	const contents = "the block coder and its buffers"
	err := kit.CheckProgram(entry, wholeLines(workerBytes), contents, &p.Machine, kit.LargerStore)
	if err != nil {
		return err
	}
	what := fmt.Sprintf("the stages of %d x %d x %d samples", p.Width, p.Height, p.Planes)
	return kit.CheckMemory(p.Experiment, what, "machine=host", func(chip *cellmodel.Chip) {
		// Only the allocations matter here. Plan makes the same calls later, and reports their errors.
		if p.parsed != nil {
			_, _ = p.newDecoding(chip, p.parsed)
		} else {
			// This also stands in for decoding a generated image, which has no file yet. Decoding takes no more memory.
			_, _ = p.newEncoding(chip)
		}
	})
}
