package dwt

// This file transforms a tile in plain Go. It is used where there are no vector routines, or they do not suit the
// level.

// batchSamples is the approximate size of a batch: narrow rows that are laid end to end and lifted as one line,
// which saves a call per row. The rows do not disturb each other, because each starts with enough extra samples to
// flush the cascade's state.
const batchSamples = 1024

// maxPads is the most samples that a cascade reads beyond the two ends of a row: at each end, one per lifting step
// and one to complete a pair.
const maxPads = 2 * (maxSteps + 1)

// A pad is a column outside the image that the cascade reads. Its fields count columns from the tile's start.X.
type pad struct {
	to   int // the pad's own column
	from int // its mirror image, from which it is filled
}

// A lineLifter does a tile in plain Go.
type lineLifter[T Sample] struct {
	tile[T]
	pads  [maxPads]pad
	npads int // the number of pads in use

	pitch int // the samples that the cascade reads per row, and so the distance between the rows of a line
	batch int // the most pairs of rows in a batch

	// A pair starts at an odd coordinate in the forward transform, and at an even one in the inverse: see
	// [direction.firstParity]. So going forward, lines[0] holds the odd rows and firsts the high band. In the inverse
	// they hold the even rows and the low band.
	lines   [2][]T // the first and the second row of each pair in the batch, end to end
	firsts  []T    // for one of the lines, the first coefficient of each pair of columns
	seconds []T    // likewise, the second coefficient

	state  []T    // the state of the cascades down the columns
	output [2][]T // the pair of rows that the inverse's column cascades last produced
}

// runLines does a tile of any size.
func (t *tile[T]) runLines(w *worker[T]) {
	l := lineLifter[T]{tile: *t, pitch: 2 * t.pairs}
	l.batch = max(1, batchSamples/l.pitch)
	l.findPads()
	l.takeScratch(w)
	if t.dir == forward {
		l.analyse()
	} else {
		l.synthesise()
	}
}

// findPads lists the pads on both sides of the tile.
func (l *lineLifter[T]) findPads() {
	left := interval{lo: l.start.X, hi: l.input.lo}
	right := interval{lo: l.input.hi, hi: l.start.X + l.pitch}
	for _, outside := range [...]interval{left, right} {
		for x := outside.lo; x < outside.hi; x++ {
			mirrored := Mirror(x, l.whole.Min.X, l.whole.Max.X)
			l.pads[l.npads] = pad{to: x - l.start.X, from: mirrored - l.start.X}
			l.npads++
		}
	}
}

// takeScratch points l's slices into the worker's scratch space.
func (l *lineLifter[T]) takeScratch(w *worker[T]) {
	// The space is divided into lines of equal length, in this order.
	const (
		firstRows = iota
		secondRows
		coefficients
		firstOutput
		secondOutput
		fixedLines // the number of lines before the state
	)
	half := l.batch*l.pairs + cacheLineSamples     // one sample of each pair in a batch, and a cache line to spare
	length := 2 * half                             // samples in a line
	mem := w.take((fixedLines + l.steps) * length) // the state has one line per step
	line := func(i int) []T { return mem[i*length:][:length] }
	l.lines = [2][]T{line(firstRows), line(secondRows)}
	l.firsts = line(coefficients)[:half]
	l.seconds = line(coefficients)[half:]
	l.output = [2][]T{line(firstOutput), line(secondOutput)}
	l.state = mem[fixedLines*length:]
}

// leftPads returns the number of pads to the left of the image.
func (l *lineLifter[T]) leftPads() int { return l.input.lo - l.start.X }

// batchAt returns the number of pairs of rows in the batch that starts at row y.
func (l *lineLifter[T]) batchAt(y int) int { return min(l.batch, halfUp(l.endY-y)) }

// columnWeights returns the weights for the cascades down the columns. They do not scale, so any row's will do.
func (l *lineLifter[T]) columnWeights() *weights { return &l.weights[loneRow] }

// analyse lifts down the columns and then along the rows.
func (l *lineLifter[T]) analyse() {
	skip := l.leftPads()
	if l.isLoneRow() {
		y := l.whole.Min.Y // 0 or 1, so it is also the row's parity
		double(l.lines[0][skip:], l.samples.row(0), y)
		l.analyseRows(l.lines[0], y, 1, &l.weights[loneRow])
		return
	}
	for y := l.start.Y; y < l.endY; y += 2 * l.batch { // y is odd
		rowPairs := l.batchAt(y)
		for j := range rowPairs {
			odd := l.samples.row(l.rowIndex(y + 2*j))
			even := l.samples.row(l.rowIndex(y + 2*j + 1))
			at := skip + j*l.pitch
			l.columns(l.lines[0][at:], l.lines[1][at:], odd, even, l.state, l.columnWeights())
		}
		finished := y - l.steps // the first row that came out of the column cascades
		l.analyseRows(l.lines[0], finished, rowPairs, &l.weights[oddRow])
		l.analyseRows(l.lines[1], finished+1, rowPairs, &l.weights[evenRow])
	}
}

// analyseRows lifts along the n rows y, y+2, ... that line holds, and stores their coefficients in the bands. It
// skips the rows that the tile does not own.
func (l *lineLifter[T]) analyseRows(line []T, y, n int, w *weights) {
	firstOwned := max(0, halfUp(l.own.Min.Y-y))
	endOwned := min(n, halfUp(l.own.Max.Y-y))
	rows := endOwned - firstOwned
	if rows <= 0 {
		return
	}
	line = line[firstOwned*l.pitch:]
	y += 2 * firstOwned
	for _, p := range l.pads[:l.npads] {
		copyColumn(line[p.to:], line[p.from:], rows, l.pitch)
	}
	l.row(line, l.firsts[:rows*l.pairs], l.seconds, w)
	// The cascade's output lags its input, so the tile's own coefficients start some pairs in.
	lowStart := l.steps
	highStart := highLag(l.steps, l.own.Min.X&1)
	low := l.seconds[lowStart:]
	high := l.firsts[highStart:]
	bands := &l.coeffs[y&1]
	top := (y - l.whole.Min.Y) >> 1 // the index of row y in its bands
	for j := range rows {
		copy(bands[lowBand].row(top+j), low[j*l.pairs:])
		copy(bands[highBand].row(top+j), high[j*l.pairs:])
	}
}

// synthesise lifts along the rows and then down the columns.
func (l *lineLifter[T]) synthesise() {
	skip := l.sampleLag()
	cols := l.own.Dx()
	if l.isLoneRow() {
		y := l.whole.Min.Y // 0 or 1, so it is also the row's parity
		l.synthesiseRows(l.lines[0], y, 1, &l.weights[loneRow])
		undouble(l.samples.row(0), l.lines[0][skip:][:cols], y)
		return
	}
	for y := l.start.Y; y < l.endY; y += 2 * l.batch { // y is even
		rowPairs := l.batchAt(y)
		l.synthesiseRows(l.lines[0], y, rowPairs, &l.weights[evenRow])
		l.synthesiseRows(l.lines[1], y+1, rowPairs, &l.weights[oddRow])
		for j := range rowPairs {
			at := skip + j*l.pitch
			even := l.lines[0][at:][:cols]
			odd := l.lines[1][at:]
			l.columns(l.output[0], l.output[1], even, odd, l.state, l.columnWeights())
			finished := y + 2*j - l.steps // the first row that came out
			for i := range l.output {
				if l.owns(finished + i) {
					row := l.samples.row(finished + i - l.whole.Min.Y)
					copy(row, l.output[i])
				}
			}
		}
	}
}

// synthesiseRows reads the coefficients of the n rows y, y+2, ..., lifts along each row, and lays the results end to
// end in line.
func (l *lineLifter[T]) synthesiseRows(line []T, y, n int, w *weights) {
	// The pads alternate between the bands, and start with the low band.
	low := l.firsts[halfUp(l.leftPads()):]
	high := l.seconds[l.leftPads()>>1:]
	bands := &l.coeffs[y&1]
	for j := range n {
		i := l.rowIndex(y+2*j) >> 1 // the row's index in its bands
		copy(low[j*l.pairs:], bands[lowBand].row(i))
		copy(high[j*l.pairs:], bands[highBand].row(i))
	}
	for _, p := range l.pads[:l.npads] {
		band := l.firsts // mirroring keeps the parity, so both of the pad's columns are in one band
		if p.to&1 == 1 {
			band = l.seconds
		}
		copyColumn(band[p.to>>1:], band[p.from>>1:], n, l.pairs)
	}
	l.row(line, l.firsts[:n*l.pairs], l.seconds, w)
}

// copyColumn copies the first sample of each of n rows from src to dst. In both, rows start pitch samples apart.
func copyColumn[T Sample](dst, src []T, n, pitch int) {
	for i := 0; i < n*pitch; i += pitch {
		dst[i] = src[i]
	}
}
