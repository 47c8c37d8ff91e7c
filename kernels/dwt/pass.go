package dwt

import (
	"image"
	"unsafe"

	"github.com/cellbench/cellbench/internal/parallel"
)

const (
	sampleSize  = 4    // in bytes, of either type
	lineSamples = 16   // in a cache line, and in the widest vector
	tileWidth   = 4096 // at most; keeps a tile's rows in the second-level cache
	stripHeight = 32   // at least, when a level is cut up for threads
	streamRow   = 256  // samples in the shortest row worth writing past the cache
	maxSteps    = 4    // lifting steps, as 9/7 has
)

// A pass is one level of a transform, and the scratch space of all levels.
type pass[T Sample] struct {
	*cascade[T]
	dir     direction
	image   Plane[T] // the samples of this resolution
	low     Plane[T] // their LL band
	bands   Plane[T] // holds the other bands in its top left corner
	stream  bool     // write final output past the cache
	threads int

	rows   stretch     // of the image, that the tiles cover
	absent int         // rows at the top of the image that image.Pix lacks
	tiles  image.Point // across and down

	copying rowCopy[T]   // the task of copyRows, kept here so that it is not allocated
	input   buffer[T]    // a copy of what the output would overwrite
	turned  buffer[T]    // a lone column, as a row
	lows    [2]buffer[T] // the LL bands between the levels, by the level's parity
	workers []worker[T]
}

// A stretch is the rows or columns from lo up to hi.
type stretch struct{ lo, hi int }

func (s stretch) size() int { return s.hi - s.lo }

// A worker is one thread's scratch space.
type worker[T Sample] struct {
	buffer[T]
	sweep sweep
	_     [lineSamples * sampleSize]byte // keeps other threads off its cache lines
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
		p.runTiles(stretch{lo: 0, hi: size.Y})
	}
}

// readyWorkers returns how many threads so many samples repay, and makes sure of a worker for each.
func (p *pass[T]) readyWorkers(samples int) (threads int) {
	threads = parallel.Threads(p.threads, samples, threadGrain)
	for len(p.workers) < threads {
		p.workers = append(p.workers, worker[T]{})
	}
	return threads
}

// runTiles does the work that belongs to some rows of the image.
func (p *pass[T]) runTiles(rows stretch) {
	width := p.image.Rect.Dx()
	threads := p.readyWorkers(width * rows.size())
	p.rows = rows
	p.tiles = image.Pt((width+tileWidth-1)/tileWidth, 1)
	if threads > 1 {
		const tilesPerThread = 4 // so that a thread that is held up delays little
		p.tiles.Y = max(1, min(tilesPerThread*threads, rows.size()/stripHeight))
	}
	parallel.For(threads, p.tiles.X*p.tiles.Y, task(p), task.do)
}

// A task is the parts of a loop that threads share. It hides the sample type, because
// a generic function value would be allocated on every call.
type task interface{ do(worker, i int) }

// do does the ith tile.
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

// bytes gives an address the type that the assembly takes for either sample.
func bytes[T Sample](p *T) *byte { return (*byte)(unsafe.Pointer(p)) }

// toLine returns the number of samples before the first cache line that starts in s.
func toLine[T Sample](s []T) int {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(s)))
	toLineBytes := -address % (lineSamples * sampleSize)
	return int(toLineBytes / sampleSize)
}

// A buffer is memory that grows to the largest size asked of it.
type buffer[T Sample] []T

// take returns n samples that start on a cache line, with spare capacity for one more line.
func (b *buffer[T]) take(n int) []T {
	if len(*b) < n+2*lineSamples {
		*b = make([]T, n+2*lineSamples)
	}
	return (*b)[toLine(*b):][:n]
}

// plane is take for a plane without gaps.
func (b *buffer[T]) plane(r image.Rectangle) Plane[T] {
	return Plane[T]{Pix: b.take(r.Dx() * r.Dy()), Stride: r.Dx(), Rect: r}
}
