package dwt

// This file transforms a tile in plain Go. It is used where there are no vector routines, or they do not suit the
// level.

// batchSamples is the approximate size of a batch: narrow rows that are laid end to end and lifted as one line,
// which saves a call per row. The rows do not disturb each other, because each starts with enough extra samples to
// flush the cascade's state.
const batchSamples = 1024

// A lineLifter does a tile in plain Go.
type lineLifter[T Sample] struct {
	tile[T]

	// pads lists the columns that the cascade reads outside the image. Column to is filled from its mirror image,
	// column from. Both are offsets from start.X. Each side has at most maxSteps of them, and one to complete a pair.
	pads  [2*maxSteps + 2]struct{ to, from int }
	npads int // the number of pads in use

	batch  int    // the most pairs of rows in a batch
	lines  [2][]T // the first and the second row of each pair in the batch, end to end
	halves [2][]T // one of the lines as coefficients: the first and the second of each pair of columns
	state  []T    // the state of the cascades down the columns
	spare  [2][]T // the pair of rows that the inverse's column cascades last produced
}

// runLines does a tile of any size.
func (t *tile[T]) runLines(w *worker[T]) {
	rowSamples := 2 * t.pairs
	l := lineLifter[T]{tile: *t, batch: max(1, batchSamples/rowSamples)}
	left := interval{lo: t.start.X, hi: t.input.lo}
	right := interval{lo: t.input.hi, hi: t.start.X + rowSamples}
	for _, outside := range [...]interval{left, right} {
		for x := outside.lo; x < outside.hi; x++ {
			l.pads[l.npads].to = x - t.start.X
			l.pads[l.npads].from = mirror(x, t.whole.Min.X, t.whole.Max.X) - t.start.X
			l.npads++
		}
	}
	half := l.batch*t.pairs + lineSamples // one sample of each pair in a batch, and a cache line to spare
	length := 2 * half                    // samples in a line
	const lines = 5                       // two for l.lines, one for both of l.halves, and two for l.spare
	mem := w.take((lines + t.steps) * length)
	line := func(i int) []T { return mem[i*length:][:length] }
	l.lines = [2][]T{line(0), line(1)}
	l.halves = [2][]T{line(2)[:half], line(2)[half:]}
	l.spare = [2][]T{line(3), line(4)}
	l.state = mem[lines*length:]
	if t.dir == forward {
		l.analyse()
	} else {
		l.synthesise()
	}
}

// batchAt returns the number of pairs of rows in the batch that starts at row y.
func (t *lineLifter[T]) batchAt(y int) int {
	rowsLeft := t.own.Max.Y + t.steps - y // the cascade must run past the tile's end by its lag
	return min(t.batch, halfUp(rowsLeft))
}

// analyse lifts down the columns and then along the rows.
func (t *lineLifter[T]) analyse() {
	skip := t.input.lo - t.start.X // the mirrored columns on the left
	pitch := 2 * t.pairs           // from one row of a line to the next
	if t.whole.Dy() == 1 {
		y := t.whole.Min.Y // 0 or 1, so it is also the row's parity
		double(t.lines[0][skip:], t.samples.row(0), y)
		t.analyseRows(t.lines[0], y, 1, &t.weights[alone])
		return
	}
	for y := t.start.Y; y-t.steps < t.own.Max.Y; y += 2 * t.batch {
		rows := t.batchAt(y)
		for j := range rows {
			odd := t.samples.row(t.rowIndex(y + 2*j))
			even := t.samples.row(t.rowIndex(y + 2*j + 1))
			at := skip + j*pitch
			t.columns(t.lines[0][at:], t.lines[1][at:], odd, even, t.state, &t.weights[alone])
		}
		t.analyseRows(t.lines[0], y-t.steps, rows, &t.weights[oddRow])
		t.analyseRows(t.lines[1], y-t.steps+1, rows, &t.weights[evenRow])
	}
}

// analyseRows lifts along the rows y, y+2, ..., of which line holds rows in all, and stores their coefficients in
// the bands. It skips the rows that the tile does not own.
func (t *lineLifter[T]) analyseRows(line []T, y, rows int, w *weights) {
	first := max(0, halfUp(t.own.Min.Y-y))
	rows = min(rows, halfUp(t.own.Max.Y-y)) - first
	if rows <= 0 {
		return
	}
	line = line[2*first*t.pairs:]
	y += 2 * first
	for _, p := range t.pads[:t.npads] {
		padRows(line[p.to:], line[p.from:], rows, 2*t.pairs)
	}
	t.row(line, t.halves[0][:rows*t.pairs], t.halves[1], w)
	low := t.halves[1][t.steps:]
	high := t.halves[0][t.highLag():]
	bands := &t.coeffs[y&1]
	top := (y - t.whole.Min.Y) >> 1 // the index of row y in its bands
	for j := range rows {
		copy(bands[0].row(top+j), low[j*t.pairs:])
		copy(bands[1].row(top+j), high[j*t.pairs:])
	}
}

// synthesise lifts along the rows and then down the columns.
func (t *lineLifter[T]) synthesise() {
	skip := t.sampleLag()
	pitch := 2 * t.pairs // from one row of a line to the next
	cols := t.own.Dx()
	if t.whole.Dy() == 1 {
		y := t.whole.Min.Y // 0 or 1, so it is also the row's parity
		t.synthesiseRows(t.lines[0], y, 1, &t.weights[alone])
		undouble(t.samples.row(0), t.lines[0][skip:][:cols], y)
		return
	}
	for y := t.start.Y; y-t.steps < t.own.Max.Y; y += 2 * t.batch {
		rows := t.batchAt(y)
		t.synthesiseRows(t.lines[0], y, rows, &t.weights[evenRow])
		t.synthesiseRows(t.lines[1], y+1, rows, &t.weights[oddRow])
		for j := range rows {
			even := t.lines[0][skip+j*pitch:][:cols]
			odd := t.lines[1][skip+j*pitch:]
			t.columns(t.spare[0], t.spare[1], even, odd, t.state, &t.weights[alone])
			for i := range 2 {
				finished := y + 2*j + i - t.steps
				if t.owns(finished) {
					copy(t.samples.row(finished-t.whole.Min.Y), t.spare[i])
				}
			}
		}
	}
}

// synthesiseRows reads the coefficients of the rows y, y+2, ..., rows in all, lifts along each row, and lays the
// results end to end in line.
func (t *lineLifter[T]) synthesiseRows(line []T, y, rows int, w *weights) {
	skip := t.input.lo - t.start.X // the mirrored columns on the left
	bands := &t.coeffs[y&1]
	even := t.halves[0][halfUp(skip):]
	odd := t.halves[1][skip>>1:]
	for j := range rows {
		i := t.rowIndex(y+2*j) >> 1
		copy(even[j*t.pairs:], bands[0].row(i))
		copy(odd[j*t.pairs:], bands[1].row(i))
	}
	for _, p := range t.pads[:t.npads] {
		band := t.halves[p.to&1]
		padRows(band[p.to>>1:], band[p.from>>1:], rows, t.pairs)
	}
	t.row(line, t.halves[0][:rows*t.pairs], t.halves[1], w)
}

// padRows copies one sample in each of rows rows, which start pitch samples apart, from the column that starts at
// from to the column that starts at to.
func padRows[T Sample](to, from []T, rows, pitch int) {
	for i := 0; i < rows*pitch; i += pitch {
		to[i] = from[i]
	}
}

// double is the transform along an axis that has a single coordinate, of the given parity. It copies src to dst,
// and doubles the samples if parity is 1.
func double[T Sample](dst, src []T, parity int) {
	copy(dst, src)
	if parity == 0 {
		return
	}
	for i := range src {
		dst[i] *= 2
	}
}

// undouble undoes double.
func undouble[T Sample](dst, src []T, parity int) {
	copy(dst, src)
	if parity == 0 {
		return
	}
	for i := range src {
		dst[i] /= 2
	}
}
