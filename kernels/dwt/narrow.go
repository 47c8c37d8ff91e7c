package dwt

import (
	"unsafe"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/round"
)

// This file transforms a level that is only a few vectors wide. There, a call for each pair of rows would take
// longer than the lifting, so one assembly routine does a whole block of rows. It walks down a strip of columns two
// AVX2 vectors wide, lifts each row in registers, and then moves on to the next strip. Neighbouring strips overlap,
// because the columns at a strip's edges lack their neighbours and cannot be finished. Down each
// column runs a cascade (see cascade.go), which takes a pair of rows through all the lifting steps at once.

const (
	stripColumns = 16  // the columns that a strip reads: two AVX2 vectors
	blockHeight  = 128 // rows per block: few enough to stay in the cache from one strip to the next
	// narrowStrips is the most strips in a narrow level; a wider level is done in tiles. It is a choice: strips save
	// the same calls at any width, but each further strip lifts its overlap again.
	narrowStrips = 7
)

// A block is the arguments of the routine that transforms rows [top, bottom) of a narrow level. Rows and columns
// count from the image's top left. The generator's blockType must have the same fields.
type block = struct {
	samples, ll, hl, lh, hh area
	// endsOnOdd is 1 if the last lifting step along a row changes the odd-numbered columns, and 0 if it changes the
	// even-numbered ones.
	endsOnOdd int
	// Reading starts at row firstIn, and moves by inStep, which is 1 or -1. It reverses at row 0 and at lastRow, the
	// image's edges, and so mirrors the image.
	firstIn, inStep, lastRow int
	firstOut                 int // the first row that the cascade produces, which is above top
	top, bottom              int
	// Only the inverse uses the remaining fields. It reads rows [lo, hi), and first lifts along each of them.
	lo, hi   int
	loParity int   // the parity of row lo's coordinate on the reference grid
	lifted   *byte // scratch space for the lifted rows of a strip, with stripColumns samples per row
}

// An area locates an image or a band for the assembly. at is its top left sample, and stride is in bytes.
type area = struct {
	at           *byte
	stride, cols int
}

// setArea sets a to cols columns of p, starting at row top and column left.
func setArea[T Sample](a *area, p *Plane[T], top, left, cols int) {
	a.at = bytePointer(&p.Pix[top*p.Stride+left])
	a.stride = sampleSize * p.Stride
	a.cols = cols
}

// bytePointer converts a pointer to a sample into a *byte, which the assembly takes for both types of sample.
func bytePointer[T Sample](p *T) *byte { return (*byte)(unsafe.Pointer(p)) }

// isNarrow reports whether the level should be done in strips, and not in tiles.
func (p *pass[T]) isNarrow() bool {
	size := p.image.Rect.Size()
	finishedPerStrip := stripColumns - 2*p.steps // each lifting step leaves two more columns unfinished
	fewStrips := size.X <= narrowStrips*finishedPerStrip
	return p.hasVectors() && fewStrips && size.Y > 1
}

// runNarrow cuts a narrow level into blocks, and transforms the blocks in parallel.
func (p *pass[T]) runNarrow() {
	size := p.image.Rect.Size()
	threads := p.readyWorkers(size.X * size.Y)
	count := round.Pieces(size.Y, blockHeight)
	parallel.For(threads, count, task(blocks[T]{p}), task.do)
}

// blocks is a task that transforms one block of a narrow level per iteration.
type blocks[T Sample] struct{ *pass[T] }

// do transforms the ith block.
func (p blocks[T]) do(worker, i int) {
	size := p.image.Rect.Size()
	low := p.low.Rect.Size()
	highCols := size.X - low.X
	var b block
	setArea(&b.samples, &p.image, 0, 0, size.X)
	setArea(&b.ll, &p.low, 0, 0, low.X)
	setArea(&b.hl, &p.bands, 0, low.X, highCols)
	setArea(&b.lh, &p.bands, low.Y, 0, low.X)
	setArea(&b.hh, &p.bands, low.Y, low.X, highCols)
	b.top = i * blockHeight
	b.bottom = min(b.top+blockHeight, size.Y)
	b.lastRow = size.Y - 1

	// The parities are those of coordinates on the reference grid, and the block counts from the image's origin.
	origin := p.image.Rect.Min
	firstParity := p.dir.firstParity()
	lastParity := 1 - firstParity // that of the coordinates that the last step changes
	b.endsOnOdd = (lastParity - origin.X) & 1
	midPair := (firstParity - origin.Y) & 1 // 1 if row top, which is even-numbered, is the second of its pair

	// Reading starts p.steps rows early, so that the block's rows do not depend on the cascade's initial state.
	y := b.top - midPair - p.steps // the first row to read, before mirroring
	b.firstIn = Mirror(y, 0, size.Y)
	b.inStep = Mirror(y+1, 0, size.Y) - b.firstIn
	b.firstOut = y - p.steps // the cascade's output lags its input by p.steps rows
	if p.dir == inverse {
		// Each lifting step reads one row further beyond the block. Two more rows allow for reading whole pairs.
		const margin = maxSteps + 2
		b.lo = max(b.top-margin, 0)
		b.hi = min(b.bottom+margin, size.Y)
		b.loParity = (origin.Y + b.lo) & 1
		lifted := p.workers[worker].take((b.hi - b.lo) * stripColumns)
		b.lifted = bytePointer(&lifted[0])
	}
	liftBlock(&b, p.cascade, p.dir)
}
