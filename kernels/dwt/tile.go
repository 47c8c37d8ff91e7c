package dwt

import (
	"image"

	"github.com/cellbench/cellbench/internal/parallel"
)

// batchSamples is about how many samples of narrow rows are laid end to end
// and lifted as one line, which saves a call for each.
const batchSamples = 1024

// A tile is one thread's share of a pass. Its coordinates are those of the
// reference grid, moved by an even amount so that the image starts at 0 or 1.
type tile[T Sample] struct {
	*pass[T]
	whole image.Rectangle // the image, at least two columns wide
	own   image.Rectangle // the part whose output this tile writes

	// The cascades take pairs of columns from start.X on, and of rows from start.Y on.
	start image.Point
	pairs int // along a row
	lo    int // the first of those columns that lies in the image

	// Columns outside the image are mirrored: pads lists them as offsets from start.X.
	pads  [2*maxSteps + 2]struct{ to, from int }
	npads int

	// The input covers the cascade's columns, and the output the tile's own.
	samples window[T]
	coeffs  [2][2]window[T] // by the parity of the row, then of the column

	batch int    // pairs of rows
	lines [2][]T // a batch's first rows and its second rows, in column order
	split [2][]T // the first and the second samples of the pairs in one of those
	state []T    // of the cascade down the columns
	spare [2][]T // a row each
}

// A window is some columns of a plane.
type window[T Sample] struct {
	pix                 []T
	first, stride, cols int
}

func (p *Plane[T]) window(top, lo, hi int) window[T] {
	if lo == hi {
		return window[T]{}
	}
	return window[T]{p.Pix, top*p.Stride + lo, p.Stride, hi - lo}
}

func (w *window[T]) row(i int) []T { return w.pix[w.first+i*w.stride:][:w.cols] }

func (t *tile[T]) init(p *pass[T], worker, i int) {
	size, origin := p.image.Rect.Size(), image.Pt(p.image.Rect.Min.X&1, p.image.Rect.Min.Y&1)
	t.pass, t.whole = p, image.Rectangle{origin, origin.Add(size)}
	t.own = t.whole
	if p.tiles != image.Pt(1, 1) {
		t.own.Min.X, t.own.Max.X = parallel.Split(size.X, 2*lineSamples, p.tiles.X, i%p.tiles.X)
		t.own.Min.Y, t.own.Max.Y = parallel.Split(size.Y, 2, p.tiles.Y, i/p.tiles.X)
		t.own = t.own.Add(origin)
	}

	// A pair starts with the sample that is lifted first: odd going forward, even going back.
	first := 1 - int(p.dir)
	t.start = image.Pt((t.own.Min.X-first)&^1+first-p.steps, (t.own.Min.Y-first)&^1+first-p.steps)
	t.pairs = (t.own.Max.X + p.steps - t.start.X + 1) / 2
	end := t.start.X + 2*t.pairs
	lo, hi := max(t.start.X, t.whole.Min.X), min(end, t.whole.Max.X)
	t.lo = lo
	for _, outside := range [...][2]int{{t.start.X, lo}, {hi, end}} {
		for x := outside[0]; x < outside[1]; x++ {
			t.pads[t.npads].to, t.pads[t.npads].from = x-t.start.X, mirror(x, t.whole.Min.X, t.whole.Max.X)-t.start.X
			t.npads++
		}
	}
	if p.dir == forward {
		t.setWindows(lo, hi, t.own.Min.X, t.own.Max.X)
	} else {
		t.setWindows(t.own.Min.X, t.own.Max.X, lo, hi)
	}
	t.takeScratch(&p.workers[worker])
}

func (t *tile[T]) setWindows(sampleLo, sampleHi, lo, hi int) {
	x0, low := t.whole.Min.X, t.low.Rect.Size()
	t.samples = t.image.window(0, sampleLo-x0, sampleHi-x0)
	t.coeffs[0][0] = t.low.window(0, halfUp(lo)-x0, halfUp(hi)-x0)
	t.coeffs[0][1] = t.bands.window(0, low.X+lo>>1, low.X+hi>>1)
	t.coeffs[1][0] = t.bands.window(low.Y, halfUp(lo)-x0, halfUp(hi)-x0)
	t.coeffs[1][1] = t.bands.window(low.Y, low.X+lo>>1, low.X+hi>>1)
}

// takeScratch leaves room after each array for the vector routines to run over its end.
func (t *tile[T]) takeScratch(b *buffer[T]) {
	t.batch = max(1, batchSamples/2/t.pairs)
	half := (t.batch*t.pairs + 2*lineSamples) &^ (lineSamples - 1)
	n, skew := 2*half, 0
	if t.dir == forward {
		skew = (t.start.X - t.lo) & (lineSamples - 1) // aligns what the columns' cascade writes
	}
	mem := b.take((5 + t.steps) * n)
	t.lines[0], t.lines[1] = mem[skew:n], mem[n+skew:2*n]
	t.split[0], t.split[1] = mem[2*n:][:half], mem[2*n+half:3*n]
	t.spare[0] = mem[3*n : 4*n]
	t.spare[1] = mem[4*n : 5*n]
	t.state = mem[5*n:]
}

// mirror reflects x into [lo, hi), which holds at least two, about its first and last values.
func mirror(x, lo, hi int) int {
	for x < lo || x >= hi {
		x = max(x, 2*lo-x)
		x = min(x, 2*(hi-1)-x)
	}
	return x
}

// rowIndex mirrors row y into the image, and counts it from the top.
func (t *tile[T]) rowIndex(y int) int {
	return mirror(y, t.whole.Min.Y, t.whole.Max.Y) - t.whole.Min.Y
}

// batchAt returns the number of pairs of rows in the batch that starts at row y.
func (t *tile[T]) batchAt(y int) int { return min(t.batch, (t.own.Max.Y+t.steps-y+1)/2) }

// padRows fills in the mirrored column to, from column from, of rows that are pitch apart.
func padRows[T Sample](to, from []T, rows, pitch int) {
	for i := 0; i < rows*pitch; i += pitch {
		to[i] = from[i]
	}
}
