package dwt

import (
	"image"
	"unsafe"

	"github.com/cellbench/cellbench/internal/parallel"
)

const (
	lineSamples = 16   // in a cache line, and in the widest vector
	tileWidth   = 4096 // at most; keeps a tile's rows in the second-level cache
	stripHeight = 32   // at least, when a level is cut up for threads
	streamRow   = 256  // samples in the shortest row worth writing past the cache
	maxSteps    = 4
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
	tiles   image.Point // across and down

	input   buffer[T]
	turned  buffer[T]
	lows    [2]buffer[T]
	workers []buffer[T]
}

func (p *pass[T]) run() {
	size := p.image.Rect.Size()
	if size.X == 1 {
		p.column()
		return
	}
	threads := parallel.Threads(p.threads, size.X*size.Y, threadGrain)
	for len(p.workers) < threads {
		p.workers = append(p.workers, nil)
	}
	if p.isNarrow() {
		p.runNarrow(threads)
		return
	}
	p.tiles = image.Pt((size.X+tileWidth-1)/tileWidth, 1)
	if threads > 1 {
		p.tiles.Y = max(1, min(4*threads, size.Y/stripHeight))
	}
	parallel.For(threads, p.tiles.X*p.tiles.Y, task(p), task.do)
}

// task hides the sample type: a generic function value would be allocated on every call.
type task interface{ do(worker, i int) }

func (p *pass[T]) do(worker, i int) {
	var t tile[T]
	t.init(p, worker, i)
	if p.dir == forward {
		t.analyse()
	} else {
		t.synthesise()
	}
	if p.stream {
		fence()
	}
}

// streamOut fills dst from src past the cache, and prefetches half as much from next.
func (p *pass[T]) streamOut(dst, src []T, next *T) {
	head := toLine(dst)
	tail := head + (len(dst)-head)&^(lineSamples-1)
	copy(dst, src[:head])
	p.bypass(bytes(&dst[head:tail][0]), bytes(&src[head]), bytes(next), (tail-head)/lineSamples)
	copy(dst[tail:], src[tail:])
}

func bytes[T Sample](p *T) *byte { return (*byte)(unsafe.Pointer(p)) }

// toLine returns the number of samples before the first cache line that starts in s.
func toLine[T Sample](s []T) int {
	return int(-uintptr(unsafe.Pointer(unsafe.SliceData(s))) / 4 % lineSamples)
}

// copyOf copies src to the pass's own memory.
func (p *pass[T]) copyOf(src Plane[T]) Plane[T] {
	p.image, p.low = src, p.input.plane(src.Rect)
	parallel.For(p.threads, src.Rect.Dy(), task(rowCopy[T]{p}), task.do)
	return p.low
}

type rowCopy[T Sample] struct{ *pass[T] }

func (c rowCopy[T]) do(_, i int) {
	dst, src := c.low.Row(i), c.image.Row(i)
	if !c.stream || len(dst) < streamRow {
		copy(dst, src)
		return
	}
	c.streamOut(dst, src, &src[len(src)/2])
	fence()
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

func (b *buffer[T]) plane(r image.Rectangle) Plane[T] {
	return Plane[T]{Pix: b.take(r.Dx() * r.Dy()), Stride: r.Dx(), Rect: r}
}
