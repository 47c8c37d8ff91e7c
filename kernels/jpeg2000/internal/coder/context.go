package coder

import "math/bits"

// The contexts of the MQ coder, from Annex D of ITU-T T.800, whose tables this file cites. Contexts 0 to 8 are for the
// bit that says whether a coefficient becomes significant.
const (
	firstSignContext = 9
	// A coefficient's first refinement has one context if no neighbour is significant, and the next if any is.
	firstRefinementContext = 14
	laterRefinementContext = 16
	runContext             = 17 // whether a column in run-length mode has any 1; see [startsRun]
	uniformContext         = 18 // the two bits that give the row of that column's first 1
	contextCount           = 19
)

// A symbol is a context, doubled, plus a bit to be coded in it.
type symbol = uint8

// These symbols code a 0 in their contexts. The symbol for a 1 is one higher.
const (
	runSymbol     = 2 * runContext
	uniformSymbol = 2 * uniformContext
)

// A column holds the flags of the four coefficients in one column of a stripe, and of the coefficients just above and
// below them. Each of those six rows has a field of rowBits bits, which is one octal digit. The row above has the
// lowest field, so row y of the stripe starts at bit rowBits*(y+1). The lowest bit of a field says that the coefficient
// is significant. The type also serves as a set of rows, in which only those lowest bits are used.
type column uint32

// fieldOf returns the bit of a column at which the field of row y starts.
func fieldOf(y int) int { return rowBits * (y + 1) }

// stripeColumns holds the columns of one stripe, with an extra column at each end.
type stripeColumns [1 + Side + 1]column

const (
	rowBits        = 3
	allRows column = 0o111111 // the set of all six rows
	ownRows column = 0o011110 // the set of the stripe's own four rows

	// A row's other flags are this far above its significance.
	negativeShift = 1  // significant and negative
	visitedShift  = 2  // coded in this bit plane's propagation pass
	refinedShift  = 16 // coded in some refinement pass; only ownRows have this flag, so it lies above all six fields

	significanceAndSign = 1 | (1 << negativeShift) // masks those two flags of the lowest row
)

// first returns the first row of a set, both as a set of one and as an index from 0 to 3.
func (rows column) first() (row column, y int) {
	place := bits.TrailingZeros32(uint32(rows)) // 3, 6, 9 or 12
	lowest := rows & -rows
	return lowest, (place >> 2) & 3 // maps those places to 0, 1, 2 and 3 without a division
}

// refinable returns the rows that became significant in a higher bit plane.
func (own column) refinable() column { return (own &^ (own >> visitedShift)) & ownRows }

// coded returns the rows that the bit plane's first two passes have coded. The caller must mask its other bits.
func (own column) coded() column { return own | (own >> visitedShift) }

// nearSignificant returns the rows of a column that have a significant neighbour. The caller must mask off all but
// ownRows.
func nearSignificant(left, own, right column) column {
	sides := (left | right) & allRows
	all := sides | (own & allRows)
	return sides | (all << rowBits) | (all >> rowBits)
}

// window returns nine bits that say which of the 3 x 3 coefficients centred on row y are significant. They go row by
// row, from the lowest bit.
func window(left, own, right column, y int) int {
	all := left & allRows // each row's octal digit gets a bit from each column
	all |= (own & allRows) << 1
	all |= (right & allRows) << 2
	const threeRows = 0o777
	return int(all>>(rowBits*y)) & threeRows // the shift gives the row above y the lowest field
}

// These are the positions of each neighbour's two bits in the result of [cross]. The neighbours above and below are as
// far apart as in a column, so one mask picks out both.
const (
	aboveShift = 0
	leftShift  = 2
	rightShift = 4
	belowShift = 2 * rowBits
)

// cross returns the significance and the sign of the four nearest neighbours of row y, in two bits each.
func cross(left, own, right column, y int) int {
	left >>= fieldOf(y)
	right >>= fieldOf(y)
	own >>= rowBits * y // one field less, so that the row above y has the lowest field
	const aboveAndBelow = (significanceAndSign << aboveShift) | (significanceAndSign << belowShift)
	all := own & aboveAndBelow
	all |= (left & significanceAndSign) << leftShift
	all |= (right & significanceAndSign) << rightShift
	return int(all)
}

// significanceContext returns the context of Table D.1, given the number of significant neighbours in each direction.
func significanceContext(orientation, horizontal, vertical, diagonal int) int {
	const hl, hh = 1, 3 // orientations, as in [Shape]
	if orientation == hl {
		horizontal, vertical = vertical, horizontal
	}
	switch {
	case orientation == hh && diagonal >= 3:
		return 8
	case orientation == hh:
		// Contexts 0 to 2 have no diagonal neighbour, 3 to 5 have one, and 6 and 7 have two. Each horizontal or
		// vertical neighbour adds one, up to the last context of the group.
		const groupSize, last = 3, 7
		groupStart := groupSize * diagonal
		withinGroup := min(horizontal+vertical, groupSize-1)
		return min(groupStart+withinGroup, last)
	case horizontal == 2:
		return 8
	case horizontal == 1 && vertical > 0:
		return 7
	case horizontal == 1:
		return 5 + min(diagonal, 1)
	case vertical > 0:
		return 2 + vertical
	}
	return min(diagonal, 2)
}

// signSymbol returns the symbol that codes a plus sign (Tables D.2 and D.3), given the sum of the neighbours' signs in
// each direction. The symbol of a minus sign differs only in its lowest bit.
func signSymbol(horizontal, vertical int) symbol {
	offset := 3*signum(horizontal) + signum(vertical) // from -4 to 4; opposite neighbourhoods share a context
	if offset < 0 {
		const xorBit = 1 // of Table D.3: in these neighbourhoods the sign is inverted before it is coded
		return symbol(2*(firstSignContext-offset) + xorBit)
	}
	return symbol(2 * (firstSignContext + offset))
}

// signum returns -1, 0 or 1, as n is negative, zero or positive.
func signum(n int) int { return min(max(n, -1), 1) }

var (
	// zeroSymbols has the symbol of a coefficient that stays insignificant, by orientation and [window].
	zeroSymbols [orientations][1 << 9]symbol
	// plusSymbols has the result of [signSymbol] for each result of [cross].
	plusSymbols [1 << 8]symbol
)

// init fills zeroSymbols and plusSymbols.
func init() {
	for w := range uint32(len(zeroSymbols[0])) {
		horizontal := bits.OnesCount32(w & 0o050) // an octal digit is a row of the window
		vertical := bits.OnesCount32(w & 0o202)
		diagonal := bits.OnesCount32(w & 0o505)
		for orientation := range zeroSymbols {
			context := significanceContext(orientation, horizontal, vertical, diagonal)
			zeroSymbols[orientation][w] = symbol(2 * context)
		}
	}
	// A neighbour's two bits are 0b00 if it is insignificant, 0b01 if positive and 0b11 if negative.
	sign := func(twoBits int) int { return (twoBits & 1) - (twoBits & 2) } // 0, 1 or -1
	for c := range plusSymbols {
		horizontal := sign(c>>leftShift) + sign(c>>rightShift)
		vertical := sign(c>>aboveShift) + sign(c>>belowShift)
		plusSymbols[c] = signSymbol(horizontal, vertical)
	}
}

// refinementSymbol returns the symbol that codes a refinement bit of 0 in a row. The argument near is the column's
// [nearSignificant] rows.
func refinementSymbol(own, near, row column) uint32 {
	context := uint32(firstRefinementContext)
	if near&row != 0 {
		context++
	}
	if own&(row<<refinedShift) != 0 {
		context = laterRefinementContext
	}
	return 2 * context
}

// startsRun reports whether the clean-up pass codes a column in run-length mode, where one symbol says whether the
// column has any 1 bit. The mode applies to a column of four rows with no significant coefficient in it or next to it.
// The set rows has the stripe's rows that lie inside the block.
func startsRun(left, own, right, rows column) bool {
	significant := (left | own | right) & allRows
	missing := rows ^ ownRows
	return (significant | missing) == 0
}

// runSymbols returns the three symbols that say that a run ends with a 1 in row y.
func runSymbols(y int) [3]symbol {
	high, low := y>>1, y&1
	return [3]symbol{runSymbol + 1, symbol(uniformSymbol + high), symbol(uniformSymbol + low)}
}
