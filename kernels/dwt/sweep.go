package dwt

import "unsafe"

// A sweep is the task of lifting one pair of rows both ways, a vector of pairs at a
// time. The assembly's declarations repeat this type.
//
// It holds bare addresses, since they may lie outside their planes, and so that a
// worker keeps no plane alive.
type sweep = struct {
	t, u           track // the rows of samples
	tt, tu, ut, uu track // their coefficients: tu has the second of each pair along row t

	samples, bandT, bandU extent // of t and u; of tt and ut; of tu and uu

	state uintptr // aligned: sweepSpare vectors, and then two for each step and vector of pairs
	pairs int     // to lift, along each row
	// The inner pairs need no mirroring, and are stored whole. These are the first of them, and their number.
	firstInner, inner int
}

// sweepSpare is the vectors that hold what AVX2 has no registers for.
const sweepSpare = 16

// A track locates a row that a sweep reads or writes.
type track = struct {
	at    uintptr // the address of the cascade's first lane, which may be before the row's start
	ahead uintptr // the bytes from there to the next sweep's row, for prefetching
}

// An extent gives the edges of a row, whose columns count from 0.
type extent = struct {
	first       int // the column of the cascade's first lane, which may be negative
	last        int // the row's last column
	left, right int // a column i beyond the left or the right edge is read from left-i or right-i
}

// A sweepFunc is given the weights of rows t and u.
type sweepFunc func(s *sweep, t, u *weights)

// sweeps are the three forms of one filter's sweep in one direction.
type sweeps struct {
	cached sweepFunc
	// streaming writes all but LL with non-temporal stores, which other threads see after
	// a fence. To align them it may hold a vector back, and needs that many more pairs.
	streaming sweepFunc
	// alone lifts only row t, and only along it.
	alone sweepFunc
}

// vectorRoutines are the sweeps of one vector level.
type vectorRoutines struct {
	lanes                              int
	split53, merge53, split97, merge97 sweeps
}

// track locates column first of row i. The next sweep will take the row so many rows ahead.
func (w *window[T]) track(i, first, rowsAhead int) track {
	start := uintptr(unsafe.Pointer(&w.pix[w.first+i*w.stride]))
	return track{at: start + uintptr(sampleSize*first), ahead: uintptr(sampleSize * rowsAhead * w.stride)}
}

// runSweeps does a tile that is at least two vectors wide.
func (t *tile[T]) runSweeps(w *worker[T]) {
	s := &w.sweep
	stream := t.stream && t.own.Dx() >= streamRow && t.whole.Dy() > 1
	s.pairs = t.pairs
	s.firstInner = t.lanes
	if stream { // which holds a vector back
		s.pairs += t.lanes
		s.firstInner += t.lanes
	}
	ownPairs := (t.own.Max.X - t.start.X) / 2
	s.inner = max(roundDown(ownPairs, t.lanes)-s.firstInner, 0)
	t.measure(s)

	// The scratch space holds a waste row, and then the state. The waste row takes
	// the rows that the cascade gives out before and after the tile's own.
	length := roundDown(2*(s.pairs+2*lineSamples), lineSamples)
	mem := w.take((1+t.steps)*length + sweepSpare*lineSamples)
	waste := window[T]{pix: mem, first: lineSamples}
	s.state = uintptr(unsafe.Pointer(&mem[length]))
	switch {
	case t.whole.Dy() == 1:
		t.sweepAlone(s)
	case t.dir == forward:
		t.sweepForward(s, stream, &waste)
	default:
		t.sweepInverse(s, stream, &waste)
	}
	if stream {
		fence()
	}
}

// measure sets the sweep's extents.
func (t *tile[T]) measure(s *sweep) {
	lastSample := t.samples.cols - 1
	if t.dir == forward {
		s.samples = extent{first: t.start.X - t.input.lo, last: lastSample, left: 0, right: 2 * lastSample}
		s.bandT = extent{first: -t.highLag(), last: t.coeffs[0][1].cols - 1}
		s.bandU = extent{first: -t.steps, last: t.coeffs[0][0].cols - 1}
		return
	}
	// band is the extent of the coefficients of the even or of the odd columns.
	band := func(parity int) extent {
		before := (t.input.lo + 1 - parity) >> 1 // the band's columns that its window leaves out
		origin := 2*before + parity              // the image's column for the window's first
		return extent{
			first: (t.start.X >> 1) - before,
			last:  t.coeffs[0][parity].cols - 1,
			left:  t.input.lo - origin,
			right: t.input.hi - 1 - origin,
		}
	}
	s.samples = extent{first: -t.sampleLag(), last: lastSample}
	s.bandT, s.bandU = band(0), band(1)
}

// sweepFor chooses the routine that gives out rows y and y+1. Streaming to the waste
// row would be slow, as each store would flush the one before.
func (t *tile[T]) sweepFor(y int, stream bool) sweepFunc {
	if stream && t.owns(y) && t.owns(y+1) {
		return t.sweeps.streaming
	}
	return t.sweeps.cached
}

// sweepForward takes the rows in pairs of an odd one and an even one.
func (t *tile[T]) sweepForward(s *sweep, stream bool, waste *window[T]) {
	bands := func(y int) (high, low track) {
		if !t.owns(y) {
			return waste.track(0, 0, 0), waste.track(0, 0, 0)
		}
		i := (y - t.whole.Min.Y) >> 1
		pair := &t.coeffs[y&1]
		high = pair[1].track(i, s.bandT.first, 1)
		low = pair[0].track(i, s.bandU.first, 1)
		return high, low
	}
	for y := t.start.Y; y-t.steps < t.own.Max.Y; y += 2 {
		s.t = t.samples.track(t.rowIndex(y), s.samples.first, 2)
		s.u = t.samples.track(t.rowIndex(y+1), s.samples.first, 2)
		s.tt, s.tu = bands(y - t.steps)
		s.ut, s.uu = bands(y - t.steps + 1)
		lift := t.sweepFor(y-t.steps, stream)
		lift(s, &t.weights[oddRow], &t.weights[evenRow])
	}
}

// sweepInverse takes the rows in pairs of an even one and an odd one.
func (t *tile[T]) sweepInverse(s *sweep, stream bool, waste *window[T]) {
	bands := func(y int) (low, high track) {
		i := t.rowIndex(y) >> 1
		pair := &t.coeffs[y&1]
		low = pair[0].track(i, s.bandT.first, 1)
		high = pair[1].track(i, s.bandU.first, 1)
		return low, high
	}
	samples := func(y int) track {
		if !t.owns(y) {
			return waste.track(0, 0, 0)
		}
		return t.samples.track(y-t.whole.Min.Y, s.samples.first, 2)
	}
	for y := t.start.Y; y-t.steps < t.own.Max.Y; y += 2 {
		s.tt, s.tu = bands(y)
		s.ut, s.uu = bands(y + 1)
		s.t, s.u = samples(y-t.steps), samples(y-t.steps+1)
		lift := t.sweepFor(y-t.steps, stream)
		lift(s, &t.weights[evenRow], &t.weights[oddRow])
	}
}

// sweepAlone lifts an image that is one row, at an even coordinate.
func (t *tile[T]) sweepAlone(s *sweep) {
	parity := t.dir.firstParity()
	first, second := &t.coeffs[0][parity], &t.coeffs[0][1-parity]
	s.t = t.samples.track(0, s.samples.first, 0)
	s.tt = first.track(0, s.bandT.first, 0)
	s.tu = second.track(0, s.bandU.first, 0)
	t.sweeps.alone(s, &t.weights[alone], nil)
}
