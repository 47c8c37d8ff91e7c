package dwt

import (
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/round"
)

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

	// samples is the extent of t and u, bandT is the extent of tt and ut, and bandU is the extent of tu and uu. Going
	// forward, a pair starts at an odd column, so bandT is the high band and bandU the low. The inverse swaps them.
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
	left, right int // a column i beyond an edge is read from its mirror image: column (left - i) or (right - i)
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
	lanes                                            int // samples per vector
	analyse53, synthesise53, analyse97, synthesise97 sweeps
}

// The number of rows by which each sweep moves down.
const (
	sampleRowsPerSweep = 2
	bandRowsPerSweep   = 1
)

// track returns the track that starts at column first of the window's row i. The next sweep will use row
// i+rowsAhead.
func (w *window[T]) track(i, first, rowsAhead int) track {
	rowStart := alias.Address(&w.pix[w.first+i*w.stride])
	return track{at: rowStart + uintptr(sampleSize*first), ahead: uintptr(sampleSize * rowsAhead * w.stride)}
}

// suitsSweeps reports whether the vector routines can do the tile.
func (t *tile[T]) suitsSweeps() bool {
	wideEnough := t.whole.Dx() >= 2*t.lanes // each band's row then fills a vector
	topIsOdd := t.whole.Min.Y&1 == 1
	needsDoubling := t.isLoneRow() && topIsOdd // see double, for which the sweeps have no counterpart
	return t.hasVectors() && wideEnough && !needsDoubling
}

// minStreamRow is the fewest samples in a row for which a sweep bypasses the cache. It is a choice: streaming costs an
// extra vector of pairs per row, and the masked stores at a row's ends go through the cache anyway.
const minStreamRow = 256

// runSweeps does a tile for which suitsSweeps is true.
func (t *tile[T]) runSweeps(w *worker[T]) {
	s := &w.sweep
	longRows := t.own.Dx() >= minStreamRow
	stream := t.stream && longRows && !t.isLoneRow()
	s.pairs = t.pairs
	s.firstInner = t.lanes // the first vector of pairs starts to the left of the tile
	if stream {            // the streaming routine delays its output by up to a vector
		s.pairs += t.lanes
		s.firstInner += t.lanes
	}
	pairsToRightEdge := (t.own.Max.X - t.start.X) / 2
	endInner := round.AlignDown(pairsToRightEdge, t.lanes)
	s.inner = max(endInner-s.firstInner, 0)
	t.setExtents(s)

	var discard track
	s.state, discard = t.sweepScratch(w, s.pairs)
	switch {
	case t.isLoneRow():
		t.sweepAlone(s)
	case t.dir == forward:
		t.sweepForward(s, stream, discard)
	default:
		t.sweepInverse(s, stream, discard)
	}
	if stream {
		fence()
	}
}

// sweepScratch lays out the worker's scratch space for sweeps of the given number of pairs. It returns the address
// for sweep.state, and the discard row, which receives the rows that the cascade produces above and below the tile.
func (t *tile[T]) sweepScratch(w *worker[T], pairs int) (state uintptr, discard track) {
	// A sweep lifts whole vectors of pairs. The discard row and each step's state have a sample for each of those
	// columns, so whatever follows them is aligned.
	columns := 2 * round.Up(pairs, maxLanes)
	stateSamples := sweepSpare*maxLanes + t.steps*columns
	mem := w.take(columns + stateSamples)
	return alias.Address(&mem[columns]), track{at: alias.Address(&mem[0])}
}

// setExtents sets the three extents of s. Only an extent that the sweep reads needs its fields left and right.
func (t *tile[T]) setExtents(s *sweep) {
	lastSample := t.samples.cols - 1
	bands := &t.coeffs[evenRow] // the odd rows' bands have the same columns
	if t.dir == forward {
		s.samples = extent{first: t.start.X - t.input.lo, last: lastSample, left: 0, right: 2 * lastSample}
		// The cascade's output lags behind its input, so the bands' extents start before column 0.
		leftParity := t.own.Min.X & 1
		s.bandT = extent{first: -highLag(t.steps, leftParity), last: bands[highBand].cols - 1}
		s.bandU = extent{first: -t.steps, last: bands[lowBand].cols - 1}
		return
	}
	// bandExtent returns the extent of lowBand or highBand. The band's coefficient k belongs to the image's column
	// 2*k+parity, and it is those columns that are mirrored, about the first and the last column of t.input.
	bandExtent := func(parity int) extent {
		firstCoeff := halfUp(t.input.lo - parity) // k for the window's column 0
		firstColumn := 2*firstCoeff + parity
		return extent{
			first: (t.start.X >> 1) - firstCoeff,
			last:  bands[parity].cols - 1,
			left:  t.input.lo - firstColumn,
			right: t.input.hi - 1 - firstColumn,
		}
	}
	s.samples = extent{first: -t.sampleLag(), last: lastSample}
	s.bandT = bandExtent(lowBand)
	s.bandU = bandExtent(highBand)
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
func (t *tile[T]) sweepForward(s *sweep, stream bool, discard track) {
	bands := func(y int) (high, low track) {
		if !t.owns(y) {
			return discard, discard
		}
		i := (y - t.whole.Min.Y) >> 1 // the row's index in its bands
		windows := &t.coeffs[y&1]
		high = windows[highBand].track(i, s.bandT.first, bandRowsPerSweep)
		low = windows[lowBand].track(i, s.bandU.first, bandRowsPerSweep)
		return high, low
	}
	for y := t.start.Y; y < t.endY; y += sampleRowsPerSweep {
		finished := y - t.steps // the first row that comes out of the column cascades
		s.t = t.samples.track(t.rowIndex(y), s.samples.first, sampleRowsPerSweep)
		s.u = t.samples.track(t.rowIndex(y+1), s.samples.first, sampleRowsPerSweep)
		s.tt, s.tu = bands(finished)
		s.ut, s.uu = bands(finished + 1)
		lift := t.sweepFor(finished, stream)
		lift(s, &t.weights[oddRow], &t.weights[evenRow])
	}
}

// sweepInverse does the tile's inverse sweeps. Each pair is an even row and the odd row below it.
func (t *tile[T]) sweepInverse(s *sweep, stream bool, discard track) {
	bands := func(y int) (low, high track) {
		i := t.rowIndex(y) >> 1 // the row's index in its bands
		windows := &t.coeffs[y&1]
		low = windows[lowBand].track(i, s.bandT.first, bandRowsPerSweep)
		high = windows[highBand].track(i, s.bandU.first, bandRowsPerSweep)
		return low, high
	}
	samples := func(y int) track {
		if !t.owns(y) {
			return discard
		}
		return t.samples.track(y-t.whole.Min.Y, s.samples.first, sampleRowsPerSweep)
	}
	for y := t.start.Y; y < t.endY; y += sampleRowsPerSweep {
		finished := y - t.steps // the first row that comes out of the column cascades
		s.tt, s.tu = bands(y)
		s.ut, s.uu = bands(y + 1)
		s.t = samples(finished)
		s.u = samples(finished + 1)
		lift := t.sweepFor(finished, stream)
		lift(s, &t.weights[evenRow], &t.weights[oddRow])
	}
}

// sweepAlone lifts an image that is one row, at an even coordinate.
func (t *tile[T]) sweepAlone(s *sweep) {
	const rowsAhead = 0           // no sweep follows
	parity := t.dir.firstParity() // that of the first column of each pair
	bands := &t.coeffs[evenRow]
	s.t = t.samples.track(0, s.samples.first, rowsAhead)
	s.tt = bands[parity].track(0, s.bandT.first, rowsAhead)
	s.tu = bands[1-parity].track(0, s.bandU.first, rowsAhead)
	t.sweeps.alone(s, &t.weights[loneRow], nil)
}
