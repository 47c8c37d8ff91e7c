package dwt

import "unsafe"

// This file transforms a tile with the vector routines that internal/gen writes. One call, a sweep, takes a pair of
// rows from left to right, and lifts it both vertically and horizontally.

// A sweep is the arguments of one such call. The generator's sweepType must have the same fields.
//
// It holds addresses as uintptr for two reasons: they may lie outside their planes, and a pooled worker must not
// keep the caller's planes alive.
type sweep = struct {
	t, u track // the pair's first and second row of samples
	// These are the four rows of coefficients. The first letter names the row, and the second says which of each
	// pair of columns. For example, tu has the second coefficient of each pair along row t.
	tt, tu, ut, uu track

	// samples is the extent of t and u, bandT is the extent of tt and ut, and bandU is the extent of tu and uu.
	samples, bandT, bandU extent

	// state is the address of aligned scratch space. It starts with sweepSpare vectors. The state of the column
	// cascades follows: two vectors per lifting step for each vector of pairs.
	state uintptr
	pairs int // the number of pairs of columns to lift
	// The inner pairs are far enough from the edges to be loaded without mirroring and stored without a mask.
	// firstInner is the index of the first inner pair, and inner is their number.
	firstInner, inner int
}

// sweepSpare is the number of vectors of scratch space for the values that do not fit AVX2's registers.
const sweepSpare = 16

// A track locates a row that a sweep reads or writes.
type track = struct {
	at    uintptr // the address of the sweep's first column, which may be before the row's start
	ahead uintptr // the distance in bytes to the row that the next sweep uses, for prefetching
}

// An extent gives the edges of a row, whose columns count from 0.
type extent = struct {
	first       int // the column at which the sweep starts, which may be negative
	last        int // the row's last column
	left, right int // a column i beyond the left or the right edge is read from left-i or right-i
}

// A sweepFunc is an assembly routine that does the sweep s. t and u are the weights for the rows of those names.
type sweepFunc func(s *sweep, t, u *weights)

// sweeps are the three forms of the sweep routine, for one filter in one direction.
type sweeps struct {
	// cached writes with ordinary stores.
	cached sweepFunc
	// streaming writes everything but LL with non-temporal stores, which other threads see only after a fence.
	// These stores must be aligned, which delays the output by up to a vector. So the sweep needs one more vector
	// of pairs.
	streaming sweepFunc
	// alone lifts row t horizontally, and ignores row u. It is for an image that is a single row.
	alone sweepFunc
}

// vectorRoutines are the sweep routines for one instruction set.
type vectorRoutines struct {
	lanes                              int
	split53, merge53, split97, merge97 sweeps
}

// track returns the track that starts at column first of the window's row i. The next sweep will use row
// i+rowsAhead.
func (w *window[T]) track(i, first, rowsAhead int) track {
	start := uintptr(unsafe.Pointer(&w.pix[w.first+i*w.stride]))
	return track{at: start + uintptr(sampleSize*first), ahead: uintptr(sampleSize * rowsAhead * w.stride)}
}

// runSweeps does a tile that is at least two vectors wide.
func (t *tile[T]) runSweeps(w *worker[T]) {
	s := &w.sweep
	stream := t.stream && t.own.Dx() >= minStreamRow && t.whole.Dy() > 1
	s.pairs = t.pairs
	s.firstInner = t.lanes
	if stream { // the streaming routine delays its output by up to a vector
		s.pairs += t.lanes
		s.firstInner += t.lanes
	}
	ownPairs := (t.own.Max.X - t.start.X) / 2
	s.inner = max(roundDown(ownPairs, t.lanes)-s.firstInner, 0)
	t.setExtents(s)

	// The scratch space holds a discard row, and then the state. The cascade also produces rows above and below the
	// tile, and these are written to the discard row. The discard row and each step's state have length samples: whole
	// cache lines, with room for the line that precedes the discard row and for the last vector to overrun s.pairs.
	length := roundDown(2*(s.pairs+2*lineSamples), lineSamples)
	mem := w.take((1+t.steps)*length + sweepSpare*lineSamples)
	discard := window[T]{pix: mem, first: lineSamples}
	s.state = uintptr(unsafe.Pointer(&mem[length]))
	switch {
	case t.whole.Dy() == 1:
		t.sweepAlone(s)
	case t.dir == forward:
		t.sweepForward(s, stream, &discard)
	default:
		t.sweepInverse(s, stream, &discard)
	}
	if stream {
		fence()
	}
}

// setExtents sets the three extents of s. Only an extent that the sweep reads needs its fields left and right.
func (t *tile[T]) setExtents(s *sweep) {
	lastSample := t.samples.cols - 1
	if t.dir == forward {
		s.samples = extent{first: t.start.X - t.input.lo, last: lastSample, left: 0, right: 2 * lastSample}
		s.bandT = extent{first: -t.highLag(), last: t.coeffs[0][1].cols - 1}
		s.bandU = extent{first: -t.steps, last: t.coeffs[0][0].cols - 1}
		return
	}
	// band returns the extent of the coefficients of the even columns (parity 0) or the odd columns (parity 1).
	band := func(parity int) extent {
		before := (t.input.lo + 1 - parity) >> 1 // the band's columns to the left of its window
		origin := 2*before + parity              // the image column of the window's first coefficient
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

// sweepFor returns the routine for the sweep that produces rows y and y+1. It streams only if the tile owns both
// rows. Streaming to the discard row would be slow, as each store would flush the previous store.
func (t *tile[T]) sweepFor(y int, stream bool) sweepFunc {
	if stream && t.owns(y) && t.owns(y+1) {
		return t.sweeps.streaming
	}
	return t.sweeps.cached
}

// sweepForward does the tile's forward sweeps. Each pair is an odd row and the even row below it.
func (t *tile[T]) sweepForward(s *sweep, stream bool, discard *window[T]) {
	bands := func(y int) (high, low track) {
		if !t.owns(y) {
			return discard.track(0, 0, 0), discard.track(0, 0, 0)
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

// sweepInverse does the tile's inverse sweeps. Each pair is an even row and the odd row below it.
func (t *tile[T]) sweepInverse(s *sweep, stream bool, discard *window[T]) {
	bands := func(y int) (low, high track) {
		i := t.rowIndex(y) >> 1
		pair := &t.coeffs[y&1]
		low = pair[0].track(i, s.bandT.first, 1)
		high = pair[1].track(i, s.bandU.first, 1)
		return low, high
	}
	samples := func(y int) track {
		if !t.owns(y) {
			return discard.track(0, 0, 0)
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
	parity := t.dir.firstParity() // that of the first column of each pair
	first, second := &t.coeffs[0][parity], &t.coeffs[0][1-parity]
	s.t = t.samples.track(0, s.samples.first, 0)
	s.tt = first.track(0, s.bandT.first, 0)
	s.tu = second.track(0, s.bandU.first, 0)
	t.sweeps.alone(s, &t.weights[alone], nil)
}
