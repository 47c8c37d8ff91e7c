package dwt

import "github.com/cellbench/cellbench/internal/parallel"

const (
	narrowStrips = 7   // at most, for a level to go by strips
	blockHeight  = 128 // keeps a block's rows in the cache from one strip to the next
)

// A block is rows [top, bottom) of a narrow level, counted from the image's
// top. The assembly's declarations repeat this type.
//
// Calls for each row would take longer than the lifting, so one routine does it
// all. It walks down a strip of columns two vectors wide, and lifts each row in
// registers. Neighbouring strips overlap by the filter's reach.
type block = struct {
	samples, ll, hl, lh, hh area
	// late is 1 if the last step along a row changes columns 1, 3, ... of the image, or else 0.
	late int
	// Reading starts at row first, and moves by step, which is 1 or -1. It turns back at
	// row 0 and at row last, the image's edges.
	first, step, last int
	start             int // the first row that the cascade gives out, which is before top
	top, bottom       int
	// The inverse reads only rows [lo, hi). It first lifts along each of them, into a cache line of lifted.
	lo, hi   int
	loParity int // of row lo's coordinate
	lifted   *byte
}

// An area is an image or band. Its stride is in bytes.
type area = struct {
	at           *byte
	stride, cols int
}

// area sets a to so many columns of the plane, from a top left sample.
func (p *Plane[T]) area(a *area, top, left, cols int) {
	a.at = bytes(&p.Pix[top*p.Stride+left])
	a.stride = sampleSize * p.Stride
	a.cols = cols
}

// isNarrow reports whether strips beat tiles. A strip reads a cache line's
// worth of columns, and each lifting step leaves two fewer of them finished.
func (p *pass[T]) isNarrow() bool {
	size := p.image.Rect.Size()
	stripWidth := lineSamples - 2*p.steps
	return p.lanes > 0 && size.Y > 1 && size.X <= narrowStrips*stripWidth
}

func (p *pass[T]) runNarrow(threads int) {
	count := (p.image.Rect.Dy() + blockHeight - 1) / blockHeight
	parallel.For(threads, count, task(blocks[T]{p}), task.do)
}

// blocks is the task of a narrow level, whose parts are its blocks.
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
	lastParity := 1 - p.dir.firstParity() // of the samples that the last step changes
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
