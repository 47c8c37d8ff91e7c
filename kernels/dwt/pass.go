package dwt

import (
	"image"
	"unsafe"

	"github.com/cellbench/cellbench/internal/parallel"
)

const (
	sampleSize   = 4    // bytes in an int32 or a float32
	lineSamples  = 16   // samples in a cache line, and in the widest vector
	tileWidth    = 4096 // the most columns in a tile, so that its rows stay in the second-level cache
	minTileRows  = 32   // about the fewest rows in a tile, when a level is cut up for threads
	minStreamRow = 256  // the fewest samples in a row for which it pays to bypass the cache
	maxSteps     = 4    // the most lifting steps: 9/7 has four, and 5/3 two
)

// A pass describes the level that is being transformed. One pass is reused for all the levels of a transform, and
// for later transforms, so it also keeps the scratch space.
type pass[T Sample] struct {
	*cascade[T]
	dir     direction
	image   Plane[T] // the level's samples
	low     Plane[T] // the level's LL band
	bands   Plane[T] // has the level's HL, LH and HH bands at their places in the Mallat layout
	stream  bool     // whether final output is written with non-temporal stores, which bypass the cache
	threads int      // the most threads to use

	rows        interval    // the rows of the image that the tiles cover, counted from its top
	missingRows int         // how many of the image's top rows image.Pix omits; 0 unless image is an extract
	tiles       image.Point // the number of tiles across and down

	copying    rowCopy[T]   // the task of copyRows, kept here so that it is not allocated
	input      buffer[T]    // a copy of the part of the image where input and output would collide
	transposed buffer[T]    // a level that is one column wide, stored as a row
	lows       [2]buffer[T] // the intermediate LL bands; successive levels alternate between the two
	workers    []worker[T]
}

// An interval is the rows or columns [lo, hi).
type interval struct{ lo, hi int }

func (s interval) size() int { return s.hi - s.lo }

// A worker is one thread's scratch space.
type worker[T Sample] struct {
	buffer[T]
	sweep sweep
	_     [lineSamples * sampleSize]byte // padding, so that two workers never share a cache line
}

// run does the level, in the way that suits its shape.
func (p *pass[T]) run() {
	size := p.image.Rect.Size()
	switch {
	case size.X == 1:
		p.column()
	case p.isNarrow():
		p.runNarrow(p.readyWorkers(size.X * size.Y))
	default:
		p.runTiles(interval{lo: 0, hi: size.Y})
	}
}

// readyWorkers returns the number of threads worth using on the given number of samples, and grows p.workers to at
// least that length.
func (p *pass[T]) readyWorkers(samples int) (threads int) {
	threads = parallel.Threads(p.threads, samples, threadGrain)
	for len(p.workers) < threads {
		p.workers = append(p.workers, worker[T]{})
	}
	return threads
}

// runTiles cuts the given rows of the image into tiles, and transforms the tiles in parallel.
func (p *pass[T]) runTiles(rows interval) {
	width := p.image.Rect.Dx()
	threads := p.readyWorkers(width * rows.size())
	p.rows = rows
	p.tiles = image.Pt((width+tileWidth-1)/tileWidth, 1)
	if threads > 1 {
		const tilesPerThread = 4 // small tiles let the other threads take over from a delayed thread
		p.tiles.Y = max(1, min(tilesPerThread*threads, rows.size()/minTileRows))
	}
	parallel.For(threads, p.tiles.X*p.tiles.Y, task(p), task.do)
}

// A task is the body of a parallel loop: do runs iteration i on the given worker. The interface hides the sample
// type, because a generic function value would be allocated on every call.
type task interface{ do(worker, i int) }

// do transforms the ith tile.
func (p *pass[T]) do(worker, i int) {
	var t tile[T]
	t.init(p, i)
	doubled := t.whole.Dy() == 1 && t.whole.Min.Y == 1 // a lone odd row
	if p.lanes > 0 && t.whole.Dx() >= 2*p.lanes && !doubled {
		t.runSweeps(&p.workers[worker])
	} else {
		t.runLines(&p.workers[worker])
	}
}

// bytes converts a pointer to a sample into a *byte, which the assembly takes for both types of sample.
func bytes[T Sample](p *T) *byte { return (*byte)(unsafe.Pointer(p)) }

// toCacheLine returns the number of samples from the start of s to the next cache line boundary, or 0 if s is
// aligned.
func toCacheLine[T Sample](s []T) int {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(s)))
	toLineBytes := -address % (lineSamples * sampleSize)
	return int(toLineBytes / sampleSize)
}

// A buffer is memory that grows to the largest size asked of it.
type buffer[T Sample] []T

// take returns n samples that start on a cache line, with spare capacity for one more line. Their contents are
// undefined, and the next call may return the same memory.
func (b *buffer[T]) take(n int) []T {
	const extra = 2 * lineSamples // a line that alignment may skip, and the spare line
	if len(*b) < n+extra {
		*b = make([]T, n+extra)
	}
	return (*b)[toCacheLine(*b):][:n]
}

// plane is like take, but returns a plane that covers r and has no padding between its rows.
func (b *buffer[T]) plane(r image.Rectangle) Plane[T] {
	return Plane[T]{Pix: b.take(r.Dx() * r.Dy()), Stride: r.Dx(), Rect: r}
}
