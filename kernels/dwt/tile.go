package dwt

import (
	"image"

	"github.com/cellbench/cellbench/internal/parallel"
)

// A tile is a rectangle of a level, which one thread transforms. Its coordinates are the reference grid's, moved by
// an even amount so that the image starts at 0 or 1 on each axis. That keeps every sample's parity.
type tile[T Sample] struct {
	*pass[T]
	whole image.Rectangle // the image, at least two columns wide
	own   image.Rectangle // the part whose output this tile writes

	// start is the first column and the first row that the cascades read. It lies above and to the left of own, and
	// may lie outside the image.
	start image.Point
	pairs int      // the number of pairs of columns that the cascades read
	input interval // the part of those columns that lies in the image

	// The windows that the tile reads cover the columns of input. The windows that it writes cover the columns of
	// own.
	samples window[T]
	coeffs  [2][2]window[T] // the four bands, indexed by the parity of the row and then of the column
}

// A window is a range of columns of a plane, from some row downwards.
type window[T Sample] struct {
	pix          []T
	first        int // the index in pix of the window's top left sample
	stride, cols int
}

// open sets w to columns [lo, hi) of p, with p's row top as its row 0. It sets one field at a time, which is
// several times quicker than copying a new window. w must be zero. If there are no columns, its first and stride stay
// zero, so that its empty rows never lie beyond the end of pix.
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
	if p.tiles != image.Pt(1, 1) { // cut at whole cache lines of each band, and at whole pairs of rows
		t.own.Min.X, t.own.Max.X = parallel.Split(size.X, 2*lineSamples, p.tiles.X, i%p.tiles.X)
		t.own.Min.Y, t.own.Max.Y = parallel.Split(p.rows.size(), 2, p.tiles.Y, i/p.tiles.X)
	}
	t.own = t.own.Add(image.Pt(origin.X, origin.Y+p.rows.lo))

	// The cascades start p.steps samples before the tile, and run p.steps samples past its end.
	parity := p.dir.firstParity()
	pairStart := func(x int) int { return roundDown(x-parity, 2) + parity }
	t.start.X = pairStart(t.own.Min.X) - p.steps
	t.start.Y = pairStart(t.own.Min.Y) - p.steps
	t.pairs = halfUp(t.own.Max.X + p.steps - t.start.X)
	t.input.lo = max(t.start.X, t.whole.Min.X)
	t.input.hi = min(t.start.X+2*t.pairs, t.whole.Max.X)
	output := interval{lo: t.own.Min.X, hi: t.own.Max.X}
	if p.dir == forward {
		t.setWindows(t.input, output)
	} else {
		t.setWindows(output, t.input)
	}
}

// setWindows opens t.samples on the image columns in samples, and t.coeffs on the coefficients of the image columns
// in coeffs.
func (t *tile[T]) setWindows(samples, coeffs interval) {
	x0 := t.whole.Min.X
	low := t.low.Rect.Size()
	// The odd columns' coefficients lie to the right of the even ones'.
	evenLo, evenHi := halfUp(coeffs.lo)-x0, halfUp(coeffs.hi)-x0
	oddLo, oddHi := low.X+(coeffs.lo>>1), low.X+(coeffs.hi>>1)
	t.samples.open(&t.image, -t.missingRows, samples.lo-x0, samples.hi-x0)
	t.coeffs[0][0].open(&t.low, 0, evenLo, evenHi)
	t.coeffs[0][1].open(&t.bands, 0, oddLo, oddHi)
	t.coeffs[1][0].open(&t.bands, low.Y, evenLo, evenHi)
	t.coeffs[1][1].open(&t.bands, low.Y, oddLo, oddHi)
}

// roundDown returns the greatest multiple of unit that is at most x. unit must be a power of two.
func roundDown(x, unit int) int { return x &^ (unit - 1) }

// mirror reflects x about lo and hi-1 until it lies in [lo, hi). That range must have at least two values.
func mirror(x, lo, hi int) int {
	for x < lo || x >= hi {
		x = max(x, 2*lo-x)     // reflects x if it is below lo
		x = min(x, 2*(hi-1)-x) // reflects x if it is above hi-1
	}
	return x
}

// rowIndex returns the index, from the image's top, of row y or, if y is outside the image, of its mirror image.
func (t *tile[T]) rowIndex(y int) int {
	return mirror(y, t.whole.Min.Y, t.whole.Max.Y) - t.whole.Min.Y
}

// owns reports whether the tile writes the output of row y.
func (t *tile[T]) owns(y int) bool { return y >= t.own.Min.Y && y < t.own.Max.Y }

// highLag returns how many pairs a forward cascade produces along a row before the pair with the tile's first
// high-band coefficient. For the low band, that number is always t.steps.
func (t *tile[T]) highLag() int { return t.steps + 1 - (t.own.Min.X & 1) }

// sampleLag returns how many samples an inverse cascade produces along a row before the tile's first sample.
func (t *tile[T]) sampleLag() int { return t.own.Min.X - t.start.X + t.steps }
