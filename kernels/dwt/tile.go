package dwt

import (
	"image"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/round"
)

// A tile is a rectangle of a level, which one thread transforms. Its coordinates are those of the level's Plane,
// moved by an even amount so that the image starts at 0 or 1 on each axis. That keeps every sample's parity.
type tile[T Sample] struct {
	*pass[T]
	whole image.Rectangle // the image, at least two columns wide
	own   image.Rectangle // the part whose output this tile writes

	// start is the first column and the first row that the cascades read. It lies above and to the left of own, and
	// may lie outside the image.
	start image.Point
	endY  int      // the cascades read the pairs of rows that start above this row
	pairs int      // the number of pairs of columns that the cascades read
	input interval // the part of those columns that lies in the image

	// The windows that the tile reads cover the columns of input. The windows that it writes cover the columns of
	// own.
	samples window[T]
	coeffs  [2][2]window[T] // the four bands, indexed by the parity of the row and then of the column
}

// The two bands of a row. Each one's value is the parity of the columns that feed it.
const (
	lowBand  = 0
	highBand = 1
)

// A window is a range of columns of a plane, from some row downwards.
type window[T Sample] struct {
	pix    []T
	first  int // the index in pix of the window's top left sample; negative if pix omits the top rows
	stride int // the distance in samples from one row to the next
	cols   int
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

// init makes t, which must be zero, the ith tile of a pass. Tiles are numbered in row-major order.
func (t *tile[T]) init(p *pass[T], i int) {
	size := p.image.Rect.Size()
	origin := image.Pt(p.image.Rect.Min.X&1, p.image.Rect.Min.Y&1)
	t.pass = p
	t.whole = image.Rectangle{Min: origin, Max: origin.Add(size)}
	if p.tiles == image.Pt(1, 1) { // a shortcut, which saves the divisions
		t.own.Max = image.Pt(size.X, p.rows.size())
	} else {
		const (
			columnUnit = 2 * cacheLineSamples // a cache line of each band
			rowUnit    = 2                    // a pair
		)
		across, down := i%p.tiles.X, i/p.tiles.X
		t.own.Min.X, t.own.Max.X = parallel.Split(size.X, columnUnit, p.tiles.X, across)
		t.own.Min.Y, t.own.Max.Y = parallel.Split(p.rows.size(), rowUnit, p.tiles.Y, down)
	}
	firstTileCorner := image.Pt(origin.X, origin.Y+p.rows.lo)
	t.own = t.own.Add(firstTileCorner)

	// The cascades start p.steps samples before the tile's first pair, and run p.steps samples past its end.
	parity := p.dir.firstParity()
	pairStart := func(x int) int { return round.AlignDown(x-parity, 2) + parity } // of the pair that holds x
	t.start.X = pairStart(t.own.Min.X) - p.steps
	t.start.Y = pairStart(t.own.Min.Y) - p.steps
	endX := t.own.Max.X + p.steps
	t.endY = t.own.Max.Y + p.steps
	t.pairs = halfUp(endX - t.start.X)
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
	top := -t.missingRows // the image's top row, counted from the first row that image.Pix holds
	t.samples.open(&t.image, top, samples.lo-x0, samples.hi-x0)

	// These count the image's even and odd columns to the left of column x. x0 is 0 or 1.
	evens := func(x int) int { return halfUp(x) - x0 }
	odds := func(x int) int { return x >> 1 }
	ll := t.low.Rect.Size() // the other bands lie to the right of LL and below it
	low := interval{lo: evens(coeffs.lo), hi: evens(coeffs.hi)}
	high := interval{lo: ll.X + odds(coeffs.lo), hi: ll.X + odds(coeffs.hi)}
	t.coeffs[evenRow][lowBand].open(&t.low, 0, low.lo, low.hi)
	t.coeffs[evenRow][highBand].open(&t.bands, 0, high.lo, high.hi)
	t.coeffs[oddRow][lowBand].open(&t.bands, ll.Y, low.lo, low.hi)
	t.coeffs[oddRow][highBand].open(&t.bands, ll.Y, high.lo, high.hi)
}

// rowIndex returns the index, from the image's top, of row y or, if y is outside the image, of its mirror image.
func (t *tile[T]) rowIndex(y int) int {
	return Mirror(y, t.whole.Min.Y, t.whole.Max.Y) - t.whole.Min.Y
}

// isLoneRow reports whether the image is a single row.
func (t *tile[T]) isLoneRow() bool { return t.whole.Dy() == 1 }

// owns reports whether the tile writes the output of row y.
func (t *tile[T]) owns(y int) bool { return y >= t.own.Min.Y && y < t.own.Max.Y }

// sampleLag returns how many samples an inverse cascade produces along a row before the tile's first sample.
func (t *tile[T]) sampleLag() int {
	margin := t.own.Min.X - t.start.X // the columns that the cascade reads before the tile's first
	cascadeLag := t.steps             // how far its output lies behind its input
	return margin + cascadeLag
}
