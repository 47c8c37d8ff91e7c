package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// A layout says how to gather the symbols of one column of four coefficients. A layout's number has a digit in base 3
// for each row, with the first row lowest: 0 for no symbol, 1 for a bit, and 2 for a bit and a sign. A column in
// run-length mode has no digit 0, and runOffset is added to its number.
type layout struct {
	// picks is a shuffle's pattern that moves the column's bits and signs to the front of a vector, in coding order. It
	// leaves zeros where a run's symbols go, and fixed has those symbols.
	picks, fixed vector
	symbols      spu.Int4 // the first element is the number of symbols
	_            vector   // makes the size a power of two
}

const (
	plainLayouts = 3 * 3 * 3 * 3          // the number of layouts that are not in run-length mode
	allBits      = 1 + 3 + 9 + 27         // the lowest layout with no digit 0
	runOffset    = plainLayouts - allBits // puts the run-length layouts after the plain ones
)

// layouts is indexed by a layout's number. Its length is rounded up to a power of two, so that [Encoder.list] can mask
// an index in place of a bounds check.
var layouts [128]layout

// makeLayouts fills layouts, which only the vector variants use.
func makeLayouts() {
	const plain, inRun = false, true
	for number := range plainLayouts {
		layouts[number] = newLayout(number, plain)
		if number >= allBits { // some of these have a digit 0, and are never used
			layouts[number+runOffset] = newLayout(number, inRun)
		}
	}
}

// newLayout returns the layout with the given digits in base 3. The argument inRun says that the column is in
// run-length mode, where the run's symbols replace all the bits up to the first 1.
func newLayout(number int, inRun bool) (l layout) {
	const signs = 16                  // in a shuffle's pattern, the start of the second operand
	const noSymbol, bitAndSign = 0, 2 // digits
	l.picks = splat(pickZero)
	n := 0 // symbols so far
	for y := range stripeRows {
		digit := number % 3
		number /= 3
		switch {
		case inRun && digit == bitAndSign:
			for _, sym := range runSymbols(y) {
				l.fixed[n] = sym
				n++
			}
			inRun = false
		case !inRun && digit > noSymbol:
			l.picks[n] = byte(y)
			n++
		}
		if digit == bitAndSign {
			l.picks[n] = byte(signs + y)
			n++
		}
	}
	if inRun { // the column has no 1
		l.fixed[n] = runSymbol
		n++
	}
	l.symbols[0] = int32(n)
	return l
}

// layoutsOf returns the number of each column's layout. The masks have the coefficients whose bits are listed, those
// whose signs are listed too, and the columns that are in run-length mode.
func layoutsOf(bits, signs, runs mask) spu.Uint4 {
	// Each column has four consecutive bytes. A bit adds its row's place value once, and a sign adds it again.
	placeValues := vector{1, 3, 9, 27, 1, 3, 9, 27, 1, 3, 9, 27, 1, 3, 9, 27}
	oncePerColumn := vector{0: runOffset, 4: runOffset, 8: runOffset, 12: runOffset}
	digits := addBytes(spu.And(bits, placeValues), spu.And(signs, placeValues))
	offsets := spu.And(runs, oncePerColumn)
	return columnSums(addBytes(digits, offsets))
}

// list appends a tile's symbols to the first n of e.symbols, and returns the new count. The argument numbers has the
// number of each column's layout.
//
//go:inline
func (e *Encoder) list(n int, bits, signs vector, numbers spu.Uint4) int {
	for x := range tileColumns {
		number := int(numbers[x]) & (len(layouts) - 1) // the mask only saves a bounds check
		l := &layouts[number]
		columnBits := spu.Rlqwbyte(bits, x*stripeRows) // rotated, so that column x's bytes come first
		columnSigns := spu.Rlqwbyte(signs, x*stripeRows)
		picked := spu.Shuffle(columnBits, columnSigns, l.picks)
		*(*[16]symbol)(e.symbols[n:]) = spu.Or(picked, l.fixed) // later symbols overwrite the excess
		n += int(l.symbols[0])
	}
	return n
}
