package tdfircell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

const (
	sample  = 8                       // bytes of a complex number
	perLine = cellmodel.Line / sample // samples

	// maxSpan bounds a block's samples plus its taps. Six buffers of that
	// length fit the local store, and set 1 is one block.
	maxSpan = 4352
	maxTaps = 512
)

// A blocking cuts each convolution into pieces that fit the local store. A
// segment of the output is the sum of some blocks, each the full convolution of
// a run of samples with a chunk of taps.
type blocking struct {
	samples, taps int // of every block
	segments      int // of each output
	chunks        int // of each filter
	outputs       int // in a segment
	// margin is how many of a block's first outputs belong to an earlier
	// segment, and are dropped. Its samples start that much earlier too.
	margin int
}

func newBlocking(samples, taps int) blocking {
	if taps <= maxTaps && samples+taps <= maxSpan {
		return blocking{
			samples: cellmodel.RoundUp(samples, 4), taps: cellmodel.RoundUp(taps, 4),
			segments: 1, chunks: 1, outputs: cellmodel.RoundUp(samples+taps-1, perLine),
		}
	}
	var b blocking
	b.chunks = sizes.Pieces(taps, maxTaps/2)
	b.taps = cellmodel.RoundUp(sizes.Pieces(taps, b.chunks), perLine)
	b.segments = sizes.Pieces(samples+taps-1, maxSpan-2*b.taps)
	b.outputs = cellmodel.RoundUp(sizes.Pieces(samples+taps-1, b.segments), perLine)
	b.samples, b.margin = b.outputs+b.taps, b.taps
	return b
}

// rows are the rows of a matrix in main memory, interleaved as in HPEC's files.
// Each starts a line, with zeros around it for the blocks that reach past its ends.
type rows struct {
	first cellmodel.EA
	pitch int // samples
}

func newRows(chip *cellmodel.Chip, count, length, zeros int) rows {
	zeros = cellmodel.RoundUp(zeros, perLine)
	pitch := cellmodel.RoundUp(length, perLine) + zeros
	return rows{chip.Alloc((count*pitch + zeros) * sample).Add(zeros * sample), pitch}
}

func (r rows) at(row, i int) cellmodel.EA { return r.first.Add((row*r.pitch + i) * sample) }

func (r rows) put(chip *cellmodel.Chip, m tdfir.Matrix) {
	for i := range m.Rows {
		cellmodel.Put(chip, r.at(i, 0), m.Row(i))
	}
}

func (r rows) get(chip *cellmodel.Chip, m tdfir.Matrix) {
	for i := range m.Rows {
		cellmodel.Get(chip, r.at(i, 0), m.Row(i))
	}
}
