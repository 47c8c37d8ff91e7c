package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// A pattern says how to gather the symbols of one column. A pattern's number has a digit in base 3 for each row, with
// the first row lowest: 0 for no symbol, 1 for a bit, and 2 for a bit and a sign. A column in run-length mode has no
// digit 0, and runPatterns is added to its number.
type pattern struct {
	// picks is a shuffle's pattern that moves the column's bits and signs to the front of a vector, in coding order. It
	// leaves zeros where a run's symbols go, and fixed has those symbols.
	picks, fixed vector
	symbols      spu.Int4 // the first element is the number of symbols
	_            vector   // makes the size a power of two
}

const (
	plainPatterns = 3 * 3 * 3 * 3           // the number of patterns that are not in run-length mode
	allBits       = 1 + 3 + 9 + 27          // the lowest pattern with no digit 0
	runPatterns   = plainPatterns - allBits // an offset that puts the run-length patterns after the plain ones
)

// patterns is indexed by a pattern's number. It is filled by makePatterns, which only the vector variants call.
var patterns [128]pattern

func makePatterns() {
	for number := range plainPatterns {
		patterns[number] = newPattern(number, false)
		if number >= allBits { // some of these have a digit 0, and are never used
			patterns[number+runPatterns] = newPattern(number, true)
		}
	}
}

// newPattern returns the pattern with the given digits in base 3. The argument inRun says that the column is in
// run-length mode, where the run's symbols replace all the bits up to the first 1.
func newPattern(number int, inRun bool) (p pattern) {
	const (
		zero  = 0x80 // in a shuffle, gives a zero
		signs = 16   // in a shuffle, the start of the second operand
	)
	const noSymbol, bitAndSign = 0, 2 // digits
	p.picks = splat(zero)
	n := 0
	for y := range stripeRows {
		digit := number % 3
		number /= 3
		switch {
		case inRun && digit == bitAndSign:
			for _, sym := range runSymbols(y) {
				p.fixed[n] = sym
				n++
			}
			inRun = false
		case !inRun && digit > noSymbol:
			p.picks[n] = byte(y)
			n++
		}
		if digit == bitAndSign {
			p.picks[n] = byte(signs + y)
			n++
		}
	}
	if inRun { // the column has no 1
		p.fixed[n] = 2 * runContext
		n++
	}
	p.symbols[0] = int32(n)
	return p
}

// patternsOf returns the number of each column's pattern. The masks have the coefficients whose bits are listed, those
// whose signs are listed too, and the columns that are in run-length mode.
func patternsOf(bits, signs, runs mask) spu.Uint4 {
	placeValues := vector{1, 3, 9, 27, 1, 3, 9, 27, 1, 3, 9, 27, 1, 3, 9, 27}
	extra := vector{0: runPatterns, 4: runPatterns, 8: runPatterns, 12: runPatterns}
	digits := plus(spu.And(bits, placeValues), spu.And(signs, placeValues))
	return columnSums(plus(digits, spu.And(runs, extra)))
}

// list appends a tile's symbols to the first n of e.symbols, and returns the new count. The argument numbers has the
// number of each column's pattern.
//
//go:inline
func (e *Encoder) list(n int, bits, signs vector, numbers spu.Uint4) int {
	for x := range tileColumns {
		p := &patterns[int(numbers[x])&(len(patterns)-1)]
		columnBits, columnSigns := spu.Rlqwbyte(bits, x*stripeRows), spu.Rlqwbyte(signs, x*stripeRows)
		picked := spu.Shuffle(columnBits, columnSigns, p.picks)
		*(*[16]symbol)(e.symbols[n:]) = spu.Or(picked, p.fixed) // later symbols overwrite the excess
		n += int(p.symbols[0])
	}
	return n
}
