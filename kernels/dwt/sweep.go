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
	pairs int
	// So many pairs from the first inner one on need no mirroring, and are stored whole.
	firstInner, inner int
}

// sweepSpare is the vectors that hold what AVX2 has no registers for.
const sweepSpare = 16

// A track is the address that the cascade's first lane would have in a row, and
// how far on from that the next sweep's will be.
type track = struct{ at, ahead uintptr }

// An extent is the columns of a row, from 0 to last. The cascade's first lane is at
// column first. A column i of the input that lies outside is read from left-i or right-i.
type extent = struct{ first, last, left, right int }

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

// track finds column first of row i.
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

	// The rows that the cascade gives out before and after the tile's own go to waste.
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
	band := func(parity int) extent {
		before := (t.input.lo + 1 - parity) >> 1 // the band's columns that its window leaves out
		origin := 2*before + parity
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
		return pair[1].track(i, s.bandT.first, 1), pair[0].track(i, s.bandU.first, 1)
	}
	for y := t.start.Y; y-t.steps < t.own.Max.Y; y += 2 {
		s.t = t.samples.track(t.rowIndex(y), s.samples.first, 2)
		s.u = t.samples.track(t.rowIndex(y+1), s.samples.first, 2)
		s.tt, s.tu = bands(y - t.steps)
		s.ut, s.uu = bands(y - t.steps + 1)
		lift := t.sweepFor(y-t.steps, stream)
		lift(s, &t.weights[1], &t.weights[0])
	}
}

// sweepInverse takes the rows in pairs of an even one and an odd one.
func (t *tile[T]) sweepInverse(s *sweep, stream bool, waste *window[T]) {
	bands := func(y int) (low, high track) {
		i := t.rowIndex(y) >> 1
		pair := &t.coeffs[y&1]
		return pair[0].track(i, s.bandT.first, 1), pair[1].track(i, s.bandU.first, 1)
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
		lift(s, &t.weights[0], &t.weights[1])
	}
}

// sweepAlone lifts an image that is one row, at an even coordinate.
func (t *tile[T]) sweepAlone(s *sweep) {
	first, second := &t.coeffs[0][1-t.dir], &t.coeffs[0][t.dir]
	s.t = t.samples.track(0, s.samples.first, 0)
	s.tt, s.tu = first.track(0, s.bandT.first, 0), second.track(0, s.bandU.first, 0)
	t.sweeps.alone(s, &t.weights[alone], nil)
}
