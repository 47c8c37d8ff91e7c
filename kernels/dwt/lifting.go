package dwt

// analyse lifts down the columns and then along the rows.
func (t *tile[T]) analyse() {
	skip, pitch := t.lo-t.start.X, 2*t.pairs
	if y := t.whole.Min.Y; t.whole.Dy() == 1 {
		double(t.lines[0][skip:], t.samples.row(0), y)
		t.analyseRows(t.lines[0], y, 1, &t.weights[alone], &t.state[0], &t.state[0])
		return
	}
	for y := t.start.Y; y-t.steps < t.own.Max.Y; y += 2 * t.batch {
		rows := t.batchAt(y)
		nextT, nextU := t.state[:1], t.state[:1]
		if t.batch == 1 {
			nextT, nextU = t.samples.row(t.rowIndex(y+2)), t.samples.row(t.rowIndex(y+3))
		}
		for j := range rows {
			a, b := t.samples.row(t.rowIndex(y+2*j)), t.samples.row(t.rowIndex(y+2*j+1))
			t.columns(t.lines[0][skip+j*pitch:], t.lines[1][skip+j*pitch:],
				readable(a, t.spare[0]), readable(b, t.spare[1]), t.state, &t.weights[alone], &nextT[0])
		}
		half := len(nextT) / 2
		t.analyseRows(t.lines[0], y-t.steps, rows, &t.weights[1], &nextT[half], &nextU[0])
		t.analyseRows(t.lines[1], y-t.steps+1, rows, &t.weights[0], &nextU[half], &t.state[0])
	}
}

// readable returns a row in memory that a vector may run past.
func readable[T Sample](row, spare []T) []T {
	if cap(row)-len(row) < lineSamples {
		return spare[:copy(spare, row)]
	}
	return row
}

// analyseRows finishes those of rows y, y+2, ... in line that the tile owns. It
// prefetches from next while it lifts, and from later while it writes.
func (t *tile[T]) analyseRows(line []T, y, rows int, w *weights, next, later *T) {
	first := max(0, halfUp(t.own.Min.Y-y))
	rows = min(rows, halfUp(t.own.Max.Y-y)) - first
	if rows <= 0 {
		return
	}
	line, y = line[2*first*t.pairs:], y+2*first
	for _, p := range t.pads[:t.npads] {
		padRows(line[p.to:], line[p.from:], rows, 2*t.pairs)
	}

	// The first finished pair starts at own.Min.X or just before it.
	from := [...][]T{t.split[1][t.steps:], t.split[0][t.steps+1-t.own.Min.X&1:]}
	bands, top := &t.coeffs[y&1], (y-t.whole.Min.Y)>>1
	if !t.stream || t.batch > 1 {
		t.row(line, t.split[0][:rows*t.pairs], t.split[1], w, next, drain{})
		for j := range rows {
			copy(bands[0].row(top+j), from[0][j*t.pairs:])
			copy(bands[1].row(top+j), from[1][j*t.pairs:])
		}
		return
	}

	to := [...][]T{bands[0].row(top), bands[1].row(top)}
	d := drain{next: bytes(later), n: t.pairs}
	if y&1 == 0 { // the next level reads LL, so fetch the row of it that is written next
		d.cached, d.next = true, bytes(&bands[0].row(min(top+1, t.low.Rect.Dy()-1))[0])
	}
	for i, row := range to {
		head := toLine(row)
		d.to[i] = bytes(&row[head])
		d.from[i] = bytes(&from[i][head])
		d.n = min(d.n, (len(row)-head)&^(lineSamples-1))
	}
	t.row(line, t.split[0][:t.pairs], t.split[1], w, next, d)
	for i, row := range to {
		head := toLine(row)
		copy(row[:head], from[i])
		copy(row[head+d.n:], from[i][head+d.n:])
	}
}

// synthesise lifts along the rows and then down the columns.
func (t *tile[T]) synthesise() {
	skip := t.own.Min.X - t.start.X + t.steps
	pitch := 2 * t.pairs
	cols := t.own.Dx()
	if y := t.whole.Min.Y; t.whole.Dy() == 1 {
		t.synthesiseRows(t.lines[0], y, 1, &t.weights[alone], &t.state[0])
		undouble(t.samples.row(0), t.lines[0][skip:][:cols], y)
		return
	}
	stream, idle := t.stream && cols >= streamRow, &t.state[0]
	next := [...]*T{idle, idle, idle, idle, idle} // the bands of the next two rows
	for y := t.start.Y; y-t.steps < t.own.Max.Y; y += 2 * t.batch {
		rows := t.batchAt(y)
		for i := 0; i < 4 && t.batch == 1; i++ {
			next[i] = &t.coeffs[i/2][i%2].row(t.rowIndex(y+2+i/2) >> 1)[0]
		}
		t.synthesiseRows(t.lines[0], y, rows, &t.weights[0], next[0])
		t.synthesiseRows(t.lines[1], y+1, rows, &t.weights[1], next[1])
		for j := range rows {
			t.columns(t.spare[0], t.spare[1], t.lines[0][skip+j*pitch:][:cols], t.lines[1][skip+j*pitch:],
				t.state, &t.weights[alone], next[2])
			for i := range 2 {
				switch y := y + 2*j + i - t.steps; {
				case y < t.own.Min.Y || y >= t.own.Max.Y:
				case stream:
					t.streamOut(t.samples.row(y-t.whole.Min.Y), t.spare[i], next[3+i])
				default:
					copy(t.samples.row(y-t.whole.Min.Y), t.spare[i])
				}
			}
		}
	}
}

// synthesiseRows lifts rows y, y+2, ... into line.
func (t *tile[T]) synthesiseRows(line []T, y, rows int, w *weights, next *T) {
	skip, bands := t.lo-t.start.X, &t.coeffs[y&1]
	even, odd := t.split[0][halfUp(skip):], t.split[1][skip>>1:]
	for j := range rows {
		i := t.rowIndex(y+2*j) >> 1
		copy(even[j*t.pairs:], bands[0].row(i))
		copy(odd[j*t.pairs:], bands[1].row(i))
	}
	for _, p := range t.pads[:t.npads] {
		band := t.split[p.to&1]
		padRows(band[p.to>>1:], band[p.from>>1:], rows, t.pairs)
	}
	t.row(line, t.split[0][:rows*t.pairs], t.split[1], w, next, drain{})
}

// double is the transform across a lone row or column, whose coordinate has the given parity.
func double[T Sample](dst, src []T, parity int) {
	copy(dst, src)
	for i := range parity * len(src) {
		dst[i] *= 2
	}
}

func undouble[T Sample](dst, src []T, parity int) {
	copy(dst, src)
	for i := range parity * len(src) {
		dst[i] /= 2
	}
}
