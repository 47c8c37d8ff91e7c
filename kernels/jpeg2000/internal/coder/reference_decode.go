package coder

// The array d.columns has a border, so column x of stripe s is at [s+1][x+1]. See [column] for its bits.

// propagate is the inverse of [Encoder.propagate].
func (d *Decoder) propagate(mq *mqDecoder, plane int) {
	zeros := &zeroSymbols[d.Orientation&orientationMask]
	for s := range d.stripes() {
		columns, rows := &d.columns[s+1], d.rowsOf(s)
		for x := range d.Width {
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
				zeroSymbol := uint32(zeros[window(left, own, right, y)])
				bit := mq.decide(&d.states, zeroSymbol)
				if bit == 0 {
					continue
				}
				negative := d.readSign(mq, cross(left, own, right, y))
				own |= d.setSignificant(s, x, y, plane, negative)
				todo |= ((row << rowBits) &^ own) & rows // the row below now has a significant neighbour
			}
			d.update(s, x, own)
		}
	}
}

// readSign decodes a sign, and returns 1 for minus and 0 for plus. The argument is the coefficient's [cross].
//
//go:inline
func (d *Decoder) readSign(mq *mqDecoder, neighbours int) uint32 {
	plus := uint32(plusSymbols[uint8(neighbours)])
	return mq.decide(&d.states, plus) ^ (plus & 1) // the lowest bit of plus is the bit that codes a plus sign
}

// setSignificant gives a coefficient its first 1 and its sign, and returns the flags to add to its column.
func (d *Decoder) setSignificant(s, x, y, plane int, negative uint32) column {
	coefficient := d.coefficients[s].at(x, y)
	sign := negative << signShift
	magnitude := uint32(oneAndAHalf) << (plane & 31)
	*coefficient = sign | magnitude
	rowFlags := column(1 | (negative << negativeShift)) // significant, and perhaps negative
	return rowFlags << fieldOf(y)
}

// refine is the inverse of [Encoder.refine].
func (d *Decoder) refine(mq *mqDecoder, plane int) {
	for s := range d.stripes() {
		columns, coefficients := &d.columns[s+1], &d.coefficients[s]
		for x := range d.Width {
			own := columns[x+1]
			todo := own.refinable()
			if todo == 0 {
				continue
			}
			columns[x+1] = own | (todo << refinedShift)
			near := nearSignificant(columns[x], own, columns[x+2])
			for todo != 0 {
				row, y := todo.first()
				todo ^= row
				bit := mq.decide(&d.states, refinementSymbol(own, near, row))
				change := refineByZero - (refineByZero-refineByOne)*bit // chooses without a branch
				*coefficients.at(x, y) ^= change << (plane & 31)
			}
		}
	}
}

// cleanUp is the inverse of [Encoder.cleanUp].
func (d *Decoder) cleanUp(mq *mqDecoder, plane int) {
	zeros := &zeroSymbols[d.Orientation&orientationMask]
	for s := range d.stripes() {
		columns, rows := &d.columns[s+1], d.rowsOf(s)
		for x := range d.Width {
			left := columns[x]
			own := columns[x+1]
			right := columns[x+2]
			todo := rows &^ own.coded()
			own &^= ownRows << visitedShift // for the next bit plane
			columns[x+1] = own
			if todo == 0 {
				continue
			}
			runMode := startsRun(left, own, right, rows)
			if runMode {
				anyOne := mq.decide(&d.states, runSymbol)
				if anyOne == 0 {
					continue
				}
				var zeroRows uint32 // before the first 1, in two bits
				for range 2 {
					zeroRows = 2*zeroRows + mq.decide(&d.states, uniformSymbol)
				}
				todo &= ownRows << (rowBits * zeroRows) // the rows from that 1 down
			}
			knownOne := runMode // the first row of todo ends a run, so its bit is 1 and is not coded again
			for todo != 0 {
				row, y := todo.first()
				todo ^= row
				isCoded := !knownOne
				knownOne = false
				if isCoded {
					zeroSymbol := uint32(zeros[window(left, own, right, y)])
					bit := mq.decide(&d.states, zeroSymbol)
					if bit == 0 {
						continue
					}
				}
				negative := d.readSign(mq, cross(left, own, right, y))
				own |= d.setSignificant(s, x, y, plane, negative)
			}
			d.update(s, x, own)
		}
	}
}
