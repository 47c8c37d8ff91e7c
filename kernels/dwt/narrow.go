package dwt

import "github.com/cellbench/cellbench/internal/parallel"

// This file transforms a level that is only a few vectors wide. There, a call for each pair of rows would take
// longer than the lifting, so one assembly routine does a whole block of rows. It walks down a strip of columns two
// AVX2 vectors wide, lifts each row in registers, and then moves on to the next strip. Neighbouring strips overlap,
// because the columns at a strip's edges lack their neighbours and cannot be finished.

const (
	narrowStrips = 7   // the most strips in a narrow level; a wider level is done in tiles
	blockHeight  = 128 // rows per block: few enough to stay in the cache from one strip to the next
)

// A block is the arguments of the routine that transforms rows [top, bottom) of a narrow level. Rows and columns
// count from the image's top left. The generator's blockType must have the same fields.
type block = struct {
	samples, ll, hl, lh, hh area
	// late is 1 if the last lifting step along a row changes the odd-numbered columns, and 0 if it changes the
	// even-numbered ones.
	late int
	// Reading starts at row first, and moves by step, which is 1 or -1. It reverses at row 0 and at row last, the
	// image's edges, and so mirrors the image.
	first, step, last int
	start             int // the first row that the cascade produces, which is above top
	top, bottom       int
	// Only the inverse uses the remaining fields. It reads rows [lo, hi), and first lifts along each of them.
	lo, hi   int
	loParity int   // the parity of row lo's coordinate on the reference grid
	lifted   *byte // scratch space for the lifted rows of a strip, one cache line per row
}

// An area locates an image or a band for the assembly. at is its top left sample, and stride is in bytes.
type area = struct {
	at           *byte
	stride, cols int
}

// area sets a to cols columns of p, starting at row top and column left.
func (p *Plane[T]) area(a *area, top, left, cols int) {
	a.at = bytes(&p.Pix[top*p.Stride+left])
	a.stride = sampleSize * p.Stride
	a.cols = cols
}

// isNarrow reports whether the level should be done in strips, and not in tiles. A strip reads lineSamples columns,
// and each lifting step reduces by two the number that it can finish.
func (p *pass[T]) isNarrow() bool {
	size := p.image.Rect.Size()
	stripWidth := lineSamples - 2*p.steps
	return p.lanes > 0 && size.Y > 1 && size.X <= narrowStrips*stripWidth
}

func (p *pass[T]) runNarrow(threads int) {
	count := (p.image.Rect.Dy() + blockHeight - 1) / blockHeight
	parallel.For(threads, count, task(blocks[T]{p}), task.do)
}

// blocks is a task that transforms one block of a narrow level per iteration.
type blocks[T Sample] struct{ *pass[T] }

func (p blocks[T]) do(worker, i int) {
	size := p.image.Rect.Size()
	low := p.low.Rect.Size()
	origin := p.image.Rect.Min
	var b block
	p.image.area(&b.samples, 0, 0, size.X)
	p.low.area(&b.ll, 0, 0, low.X)
	p.bands.area(&b.hl, 0, low.X, size.X-low.X)
	p.bands.area(&b.lh, low.Y, 0, low.X)
	p.bands.area(&b.hh, low.Y, low.X, size.X-low.X)
	lastParity := 1 - p.dir.firstParity() // the parity of the coordinates that the last step changes
	b.late = (origin.X ^ lastParity) & 1
	b.top = i * blockHeight
	b.bottom = min((i+1)*blockHeight, size.Y)
	b.last = size.Y - 1

	midPair := (origin.Y ^ p.dir.firstParity()) & 1 // 1 if the top row is the second of its pair
	y := b.top - midPair - p.steps                  // the first row to read, before mirroring
	b.first = mirror(y, 0, size.Y)
	b.start = y - p.steps
	b.step = mirror(y+1, 0, size.Y) - b.first
	if p.dir == inverse {
		const reach = maxSteps + 2 // rows beyond the block: the cascade's lag, and a pair for rounding
		b.lo = max(b.top-reach, 0)
		b.hi = min(b.bottom+reach, size.Y)
		b.loParity = (origin.Y + b.lo) & 1
		lifted := p.workers[worker].take((b.hi - b.lo) * lineSamples)
		b.lifted = bytes(&lifted[0])
	}
	liftBlock(&b, p.cascade, p.dir)
}
