package coder

// A pass lists the symbols that the MQ coder will code. Its gain is the squared error that it removes (see gain.go).
// The array e.columns has a border, so column x of stripe s is at [s+1][x+1]. See [column] for its bits.

// reference implements [loops] in plain Go, a coefficient at a time.
type reference struct{}

func (reference) start(e *Encoder) { e.clearColumns() }

func (reference) model(e *Encoder, n int) (symbols int, gain int32) {
	plane, kind := nthPass(e.bitPlanes, n)
	switch kind {
	case propagation:
		return e.propagate(plane)
	case refinement:
		return e.refine(plane)
	}
	return e.cleanUp(plane)
}

func (reference) code(m *mqEncoder, symbols []symbol) { m.code(symbols) }

// propagate is the significance propagation pass. It lists in e.symbols the symbols of the coefficients that are not
// significant but have a significant neighbour, and returns the number of symbols and the pass's gain.
func (e *Encoder) propagate(plane int) (symbols int, gain int32) {
	var t tally
	for s := range e.stripes() {
		columns, rows := &e.columns[s+1], e.rowsOf(s)
		for x := range e.Width {
			left := columns[x]
			own := columns[x+1]
			right := columns[x+2]
			todo := (nearSignificant(left, own, right) &^ own) & rows
			if todo == 0 {
				continue
			}
			for todo != 0 {
				row, y := todo.first()
				todo ^= row
				own |= row << visitedShift
				coefficient := *e.coefficients[s].at(x, y)
				own, t = e.listBit(t, left, own, right, y, coefficient, plane)
				newlyNear := (own & row) << rowBits // the row below, if this one has become significant
				todo |= (newlyNear &^ own) & rows
			}
			e.update(s, x, own)
		}
	}
	return t.symbols, significanceGain(t.sum, t.count)
}

// A tally holds the running totals of a pass.
type tally struct {
	symbols    int    // the number listed so far
	sum, count uint32 // the sum of the newly significant coefficients' [leading] bits, and their number
}

// listBit lists the bit of an insignificant coefficient in row y, and the sign if that bit is 1. It returns the updated
// column and tally. It always writes both symbols and then counts only those that are needed, since a branch on the bit
// could not be predicted.
func (e *Encoder) listBit(t tally, left, own, right column, y int, coefficient uint32, plane int) (column, tally) {
	top := leading(coefficient, plane)
	bit := planeBit(top)
	negative := coefficient >> signShift
	// The tables give the symbols of a 0 and of a plus sign in the coefficient's contexts. A 1 sets the lowest bit of
	// the first, and a minus sign flips that of the second.
	e.symbols[t.symbols] = zeroSymbols[e.Orientation&orientationMask][window(left, own, right, y)] | symbol(bit)
	e.symbols[t.symbols+1] = plusSymbols[cross(left, own, right, y)] ^ symbol(negative)
	t.symbols += 1 + int(bit)
	t.sum += onlyIf(bit, top)
	t.count += bit
	rowFlags := column(bit | ((bit & negative) << negativeShift)) // significant, and negative too
	return own | (rowFlags << fieldOf(y)), t
}

// refine is the magnitude refinement pass. It lists the symbols of the coefficients that became significant in a higher
// bit plane.
func (e *Encoder) refine(plane int) (symbols int, gain int32) {
	var sum uint32 // of the listed coefficients' distances from 1; see [refinementGain]
	for s := range e.stripes() {
		columns := &e.columns[s+1]
		for x := range e.Width {
			own := columns[x+1]
			todo := own.refinable()
			if todo == 0 {
				continue
			}
			near := nearSignificant(columns[x], own, columns[x+2])
			for y := range stripeRows { // a symbol that is not wanted is overwritten, as in listBit
				top := leading(*e.coefficients[s].at(x, y), plane)
				bit := planeBit(top)
				rowShift := fieldOf(y)
				e.symbols[symbols] = symbol(refinementSymbol(own, near, 1<<rowShift) + bit)
				listed := uint32(todo>>rowShift) & 1
				symbols += int(listed)
				// If bit is 1, the distance from 1 is the bits below it. If bit is 0, it is their complement.
				invert := bit - 1 // all ones if bit is 0, and otherwise zero
				distance := (top ^ invert) & belowPlaneBit
				sum += onlyIf(listed, distance)
			}
			columns[x+1] = own | (todo << refinedShift)
		}
	}
	return symbols, refinementGain(sum, uint32(symbols))
}

// cleanUp is the clean-up pass. It lists the symbols of the coefficients that the bit plane's other two passes have not
// coded.
func (e *Encoder) cleanUp(plane int) (symbols int, gain int32) {
	var t tally
	for s := range e.stripes() {
		columns, rows := &e.columns[s+1], e.rowsOf(s)
		for x := range e.Width {
			left := columns[x]
			own := columns[x+1]
			right := columns[x+2]
			todo := rows &^ own.coded()
			own &^= ownRows << visitedShift // for the next bit plane
			columns[x+1] = own
			if todo == 0 {
				continue
			}
			// A stripe is stored column by column, so the coefficients of column x are consecutive.
			coefficients := (*[stripeRows]uint32)(e.coefficients[s][x*stripeRows:])
			if startsRun(left, own, right, rows) {
				all := coefficients[0] | coefficients[1] | coefficients[2] | coefficients[3]
				if planeBit(leading(all, plane)) == 0 {
					e.symbols[t.symbols] = runSymbol
					t.symbols++
					continue
				}
				y := rowOfFirstOne(coefficients, plane)
				// The run's three symbols replace the symbol of row y's 1 bit, and come before the sign.
				start := t.symbols
				run := runSymbols(y)
				t.symbols += len(run) - 1
				own, t = e.listBit(t, left, own, right, y, coefficients[y], plane)
				// Copy the run in last, so that its third symbol overwrites the one that listBit wrote for the bit.
				*(*[3]symbol)(e.symbols[start:]) = run
				todo &= ownRows << (rowBits * (y + 1)) // the rows below y
			}
			for todo != 0 {
				row, y := todo.first()
				own, t = e.listBit(t, left, own, right, y, coefficients[y], plane)
				todo ^= row
			}
			e.update(s, x, own)
		}
	}
	return t.symbols, significanceGain(t.sum, t.count)
}

// rowOfFirstOne returns the first row of a column that has a 1 in a bit plane. There must be such a row.
func rowOfFirstOne(coefficients *[stripeRows]uint32, plane int) int {
	y := 0
	for planeBit(leading(coefficients[y], plane)) == 0 {
		y++
	}
	return y
}
