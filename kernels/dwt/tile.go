package dwt

import (
	"image"

	"github.com/cellbench/cellbench/internal/parallel"
)

// A tile is one thread's share of a pass. Its coordinates are those of the
// reference grid, moved by an even amount so that the image starts at 0 or 1.
type tile[T Sample] struct {
	*pass[T]
	whole image.Rectangle // the image
	own   image.Rectangle // the part whose output this tile writes

	// The cascade takes pairs of columns from start.X on, and rows from start.Y on.
	start  image.Point
	pairs  int
	lo, hi int // the columns among those that lie in the image

	// The others are mirrored: pads lists where in a line to copy each to and from.
	pads  [2*maxSteps + 2]struct{ to, from int }
	npads int

	state []T    // of the cascade down the columns
	lines [2][]T // a pair of rows, in column order
	split []T    // a row's t samples, and from half on its u samples
	half  int
	spare [2][]T
}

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
	t.lo, t.hi = max(t.start.X, t.whole.Min.X), min(end, t.whole.Max.X)

	// Each line has room for the vector routines to run over its end.
	t.half = (t.pairs + 2*lineSamples) &^ (lineSamples - 1)
	n := 2 * t.half
	mem := p.workers[worker].take((5 + p.steps) * n)
	t.split, t.spare, t.state = mem[:n], [2][]T{mem[n : 2*n], mem[2*n : 3*n]}, mem[5*n:]
	skew := (t.start.X - t.lo) & (lineSamples - 1) // aligns what the columns' cascade writes
	if p.dir == inverse {
		skew = 0
	}
	t.lines = [2][]T{mem[3*n+skew : 4*n], mem[4*n+skew : 5*n]}

	for _, outside := range [...][2]int{{t.start.X, t.lo}, {t.hi, end}} {
		for x := outside[0]; x < outside[1]; x++ {
			to, from := x-t.start.X, mirror(x, t.whole.Min.X, t.whole.Max.X)-t.start.X
			if p.dir == inverse {
				to, from = to&1*t.half+to>>1, from&1*t.half+from>>1
			}
			t.pads[t.npads].to, t.pads[t.npads].from = to, from
			t.npads++
		}
	}
}

// mirror reflects x into [lo, hi) about the first and last coordinates.
func mirror(x, lo, hi int) int {
	for hi-lo > 1 && (x < lo || x >= hi) {
		x = max(x, 2*lo-x)
		x = min(x, 2*(hi-1)-x)
	}
	return min(max(x, lo), hi-1)
}

func (t *tile[T]) pad(line []T) {
	for _, p := range t.pads[:t.npads] {
		line[p.to] = line[p.from]
	}
}

func (t *tile[T]) mirrorRow(y int) int { return mirror(y, t.whole.Min.Y, t.whole.Max.Y) }

func (t *tile[T]) nearestRow(y int) int { return min(max(y, t.whole.Min.Y), t.whole.Max.Y-1) }

func (t *tile[T]) ownsRow(y int) bool { return t.own.Min.Y <= y && y < t.own.Max.Y }

// imageRow returns columns [lo, hi) of the image's row y.
func (t *tile[T]) imageRow(y, lo, hi int) []T {
	return t.image.Pix[(y-t.whole.Min.Y)*t.image.Stride+lo-t.whole.Min.X:][:hi-lo]
}

// bandRows returns the coefficients of row y at the even and the odd columns in [lo, hi).
func (t *tile[T]) bandRows(y, lo, hi int) (even, odd []T) {
	x0, lowWidth, i := t.whole.Min.X, t.low.Rect.Dx(), (y-t.whole.Min.Y)>>1
	left := &t.low
	if y&1 == 1 {
		left, i = &t.bands, i+t.low.Rect.Dy()
	}
	if lowWidth > 0 {
		even = left.Pix[i*left.Stride:][halfUp(lo)-x0 : halfUp(hi)-x0]
	}
	return even, t.bands.Pix[i*t.bands.Stride+lowWidth:][lo>>1 : hi>>1]
}

// analyse lifts down the columns and then along the rows.
func (t *tile[T]) analyse() {
	a, b := t.lines[0][t.lo-t.start.X:], t.lines[1][t.lo-t.start.X:]
	if t.whole.Dy() == 1 {
		y := t.whole.Min.Y
		double(a, t.imageRow(y, t.lo, t.hi), y)
		t.analyseRow(t.lines[0], y, &t.weights[alone], &a[0], a[:1])
		return
	}
	for y := t.start.Y; y-t.steps < t.own.Max.Y; y += 2 {
		nextT, nextU := t.imageRow(t.nearestRow(y+2), t.lo, t.hi), t.imageRow(t.nearestRow(y+3), t.lo, t.hi)
		half := len(nextT) / 2
		t.columns(a, b, t.readable(y, t.spare[0]), t.readable(y+1, t.spare[1]), t.state, &t.weights[alone], &nextT[0])
		if y := y - t.steps; t.ownsRow(y) {
			t.analyseRow(t.lines[0], y, &t.weights[1], &nextT[half], nextU[:half+1])
		}
		if y := y + 1 - t.steps; t.ownsRow(y) {
			t.analyseRow(t.lines[1], y, &t.weights[0], &nextU[half], a[:1])
		}
	}
}

// readable returns the tile's input from row y, in memory that a vector may run past.
func (t *tile[T]) readable(y int, spare []T) []T {
	row := t.imageRow(t.mirrorRow(y), t.lo, t.hi)
	if cap(row)-len(row) < lineSamples {
		return spare[:copy(spare, row)]
	}
	return row
}

// analyseRow finishes row y. It prefetches from next while it lifts, and later while it writes.
func (t *tile[T]) analyseRow(line []T, y int, w *weights, next *T, later []T) {
	even, odd := t.bandRows(y, t.own.Min.X, t.own.Max.X)
	if t.whole.Dx() == 1 {
		x := t.whole.Min.X
		[...][]T{even, odd}[x][0] = line[x-t.start.X] * T(w[scaleRow]) * T(1+x)
		return
	}
	t.pad(line)
	t.row(line, t.split[:t.pairs], t.split[t.half:], w, next)

	// The first output is the pair that starts at own.Min.X or just before it.
	odds, evens := t.split[t.steps+1-t.own.Min.X&1:], t.split[t.half+t.steps:]
	if y&1 == 0 {
		copy(even, evens)
	} else {
		t.put(even, evens[:len(even)], &later[0])
	}
	t.put(odd, odds[:len(odd)], &later[len(later)/2])
}

// synthesise lifts along the rows and then down the columns.
func (t *tile[T]) synthesise() {
	from, n := t.own.Min.X-t.start.X+t.steps, t.own.Dx()
	a, b := t.lines[0][from:][:n], t.lines[1][from:][:n]
	if t.whole.Dy() == 1 {
		y := t.whole.Min.Y
		t.synthesiseRow(t.lines[0], y, &t.weights[alone], &a[0])
		undouble(t.imageRow(y, t.own.Min.X, t.own.Max.X), a, y)
		return
	}
	for y := t.start.Y; y-t.steps < t.own.Max.Y; y += 2 {
		next := [...]*T{&a[0], &a[0], &a[0], &a[0]}
		if n > 2*lineSamples {
			for i := range 2 {
				even, odd := t.bandRows(t.nearestRow(y+2+i), t.lo, t.hi)
				next[2*i], next[2*i+1] = &even[0], &odd[0]
			}
		}
		t.synthesiseRow(t.lines[0], t.mirrorRow(y), &t.weights[0], next[0])
		t.synthesiseRow(t.lines[1], t.mirrorRow(y+1), &t.weights[1], next[1])
		t.columns(t.spare[0], t.spare[1], a, b, t.state, &t.weights[alone], next[2])
		for i, row := range &t.spare {
			if y := y + i - t.steps; t.ownsRow(y) {
				t.put(t.imageRow(y, t.own.Min.X, t.own.Max.X), row[:n], next[3-i])
			}
		}
	}
}

func (t *tile[T]) synthesiseRow(line []T, y int, w *weights, next *T) {
	even, odd := t.bandRows(y, t.lo, t.hi)
	if t.whole.Dx() == 1 {
		x := t.whole.Min.X
		line[x-t.start.X+t.steps] = [...][]T{even, odd}[x][0] / T(1+x) * T(w[scaleRow])
		return
	}
	copy(t.split[halfUp(t.lo-t.start.X):], even)
	copy(t.split[t.half+(t.lo-t.start.X)>>1:], odd)
	t.pad(t.split)
	t.row(line, t.split[:t.pairs], t.split[t.half:], w, next)
}

// double is the transform down the columns of a lone row at coordinate y.
func double[T Sample](dst, src []T, y int) {
	copy(dst, src)
	for i := range y * len(src) {
		dst[i] *= 2
	}
}

func undouble[T Sample](dst, src []T, y int) {
	copy(dst, src)
	for i := range y * len(src) {
		dst[i] /= 2
	}
}
