package dwt

import (
	"image"

	"github.com/cellbench/cellbench/internal/parallel"
)

// A tile is one thread's share of a pass. Its coordinates are those of the
// reference grid, moved by an even amount so that the image starts at 0 or 1.
type tile[T Sample] struct {
	*pass[T]
	whole image.Rectangle // the image, at least two columns wide
	own   image.Rectangle // the part whose output this tile writes

	// The cascades take pairs of columns from start.X on, and of rows from start.Y on.
	start image.Point
	pairs int     // along a row
	input stretch // those of its columns that lie in the image

	// The input covers the cascade's columns, and the output the tile's own.
	samples window[T]
	coeffs  [2][2]window[T] // by the parity of the row, then of the column
}

// A window is some columns of a plane.
type window[T Sample] struct {
	pix          []T
	first        int // the index in pix of its top left sample
	stride, cols int
}

// open makes w columns [lo, hi) of a plane, from row top. It sets one field at a
// time, which is several times quicker than copying a new window.
func (w *window[T]) open(p *Plane[T], top, lo, hi int) {
	w.pix = p.Pix
	w.cols = hi - lo
	if lo < hi {
		w.first = top*p.Stride + lo
		w.stride = p.Stride
	}
}

func (w *window[T]) row(i int) []T { return w.pix[w.first+i*w.stride:][:w.cols] }

// init makes t the ith tile of a pass.
func (t *tile[T]) init(p *pass[T], i int) {
	size := p.image.Rect.Size()
	origin := image.Pt(p.image.Rect.Min.X&1, p.image.Rect.Min.Y&1)
	t.pass = p
	t.whole = image.Rectangle{Min: origin, Max: origin.Add(size)}
	t.own.Max = image.Pt(size.X, p.rows.size())
	if p.tiles != image.Pt(1, 1) {
		t.own.Min.X, t.own.Max.X = parallel.Split(size.X, 2*lineSamples, p.tiles.X, i%p.tiles.X)
		t.own.Min.Y, t.own.Max.Y = parallel.Split(p.rows.size(), 2, p.tiles.Y, i/p.tiles.X)
	}
	t.own = t.own.Add(image.Pt(origin.X, origin.Y+p.rows.lo))

	// The cascades start their steps early, and run as far past the end.
	parity := p.dir.firstParity()
	pairStart := func(x int) int { return roundDown(x-parity, 2) + parity }
	t.start.X = pairStart(t.own.Min.X) - p.steps
	t.start.Y = pairStart(t.own.Min.Y) - p.steps
	t.pairs = halfUp(t.own.Max.X + p.steps - t.start.X)
	t.input.lo = max(t.start.X, t.whole.Min.X)
	t.input.hi = min(t.start.X+2*t.pairs, t.whole.Max.X)
	output := stretch{lo: t.own.Min.X, hi: t.own.Max.X}
	if p.dir == forward {
		t.setWindows(t.input, output)
	} else {
		t.setWindows(output, t.input)
	}
}

// setWindows opens the samples of some columns of the image, and the coefficients of others.
func (t *tile[T]) setWindows(samples, coeffs stretch) {
	x0 := t.whole.Min.X
	low := t.low.Rect.Size()
	// The odd columns' coefficients lie to the right of the even ones'.
	evenLo, evenHi := halfUp(coeffs.lo)-x0, halfUp(coeffs.hi)-x0
	oddLo, oddHi := low.X+(coeffs.lo>>1), low.X+(coeffs.hi>>1)
	t.samples.open(&t.image, -t.absent, samples.lo-x0, samples.hi-x0)
	t.coeffs[0][0].open(&t.low, 0, evenLo, evenHi)
	t.coeffs[0][1].open(&t.bands, 0, oddLo, oddHi)
	t.coeffs[1][0].open(&t.bands, low.Y, evenLo, evenHi)
	t.coeffs[1][1].open(&t.bands, low.Y, oddLo, oddHi)
}

// roundDown returns the greatest multiple of a power of two that is at most x.
func roundDown(x, unit int) int { return x &^ (unit - 1) }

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

// owns reports whether the tile writes the output of row y.
func (t *tile[T]) owns(y int) bool { return y >= t.own.Min.Y && y < t.own.Max.Y }

// highLag is how many pairs a forward cascade gives out before the first of the
// tile's high band. That of the low band is steps.
func (t *tile[T]) highLag() int { return t.steps + 1 - (t.own.Min.X & 1) }

// sampleLag is how many samples an inverse cascade gives out before the tile's first.
func (t *tile[T]) sampleLag() int { return t.own.Min.X - t.start.X + t.steps }
