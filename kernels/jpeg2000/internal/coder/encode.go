package coder

import "math/bits"

// fractionBits is how many bits below the quantiser's step an encoder keeps, to estimate how much error each pass
// removes.
const fractionBits = 4

const (
	// maxColumnSymbols is the most symbols that one pass can have for a column: three of a run, four signs and three
	// more bits.
	maxColumnSymbols = 10
	// spareSymbols is room for the stores and loads that run past a pass's last symbol.
	spareSymbols = 32
)

// A Pass describes one coding pass of a block. The block's code may be truncated at the end of any pass.
type Pass struct {
	Bytes int32 // the length of the code up to the end of this pass
	Gain  int32 // the squared error that the pass removes, in 256ths of the square of its bit plane's weight
}

// GainInSteps returns the Gain of a block's n'th pass, in squares of the quantiser's step.
func (p Pass) GainInSteps(bitPlanes, n int) float32 {
	plane, _ := nthPass(bitPlanes, n)
	weight := float32(uint32(1) << plane)
	return float32(p.Gain) / 256 * weight * weight
}

// An Encoder codes one block after another. Its zero value is ready for [Quantise].
type Encoder struct {
	block
	bitPlanes int // the number of bits in the largest quantised magnitude
	mq        mqEncoder
	symbols   [maxColumnSymbols*maxStripes*Side + spareSymbols]symbol // the symbols of the current pass
	ends      [MaxPasses]progress                                     // the MQ coder's position after each pass
}

// Quantise loads an encoder with its next block, whose rows are stride elements apart. The scale is the reciprocal of
// the quantiser's step. Every magnitude must be under 2²⁷ steps.
func Quantise[T Sample](e *Encoder, shape Shape, from []T, stride int, scale T) {
	e.Shape = shape
	scale *= 1 << fractionBits
	var all uint32 // the magnitudes, ORed together
	for y := range shape.Height {
		to := &e.coefficients[y/stripeRows]
		for x, sample := range from[y*stride:][:shape.Width] {
			v := int32(sample * scale)
			magnitude := uint32(max(v, -v))
			all |= magnitude
			*to.at(x, y%stripeRows) = magnitude | (uint32(v) & signBit)
		}
	}
	e.bitPlanes = bits.Len32(all >> fractionBits)
}

// Encode codes the block into out, which must have the block's [Room], and fills in an element of passes for each pass.
// It returns the block's number of bit planes and the length of the code.
func (e *Encoder) Encode(out []byte, passes *[MaxPasses]Pass) (bitPlanes, bytes int) {
	return encode[reference](e, out, passes)
}

// encode is [Encoder.Encode], with the loops of one variant. Each pass has two steps: context modelling lists the
// pass's symbols, and the MQ coder then codes them. Once the code is complete, the shortest truncation is found for
// each pass.
func encode[L loops](e *Encoder, out []byte, passes *[MaxPasses]Pass) (bitPlanes, bytes int) {
	var variant L
	count := Passes(e.bitPlanes)
	if count == 0 {
		return 0, 0
	}
	e.mq.start(out)
	variant.start(e)
	for n := range count {
		symbols, gain := variant.model(e, n)
		variant.code(&e.mq, e.symbols[:symbols])
		passes[n].Gain = gain
		e.ends[n] = e.mq.progress
	}
	code := e.mq.flush()
	bytes = len(code) // going backwards, so that no pass is longer than a later one
	for n := count - 1; n >= 0; n-- {
		bytes = min(bytes, e.ends[n].shortest(code))
		passes[n].Bytes = int32(bytes)
	}
	return e.bitPlanes, int(passes[count-1].Bytes)
}

// leading returns the eight bits of a coefficient that start with its bit in a plane.
func leading(coefficient uint32, plane int) uint32 {
	atTop := coefficient << (bitsAbove(plane) & 31)
	return atTop >> 24
}

// bitsAbove returns the number of a coefficient's bits that are higher than its bit in a plane.
func bitsAbove(plane int) int { return 31 - fractionBits - plane }

// firstOf returns the highest of a coefficient's [leading] bits, which is its bit in the plane.
func firstOf(leading uint32) uint32 { return leading >> 7 }

// A pass's gain is the squared error that it removes. A decoder puts a coefficient in the middle of the range that its
// known bits allow. Let v be the coefficient's bits from the present plane down, as a number from 0 to 2. Becoming
// significant then gains v² - (v-1.5)² = 3v - 2.25, and being refined gains |v-1| - 0.25. Both gains are linear, so a
// pass need only sum the [leading] bits, or their distances from 1.
//
// The leading bits are v in 128ths, rounded down, so on average they are ½ too low. A gain is in 256ths. The gains of
// one coefficient are therefore 6(leading+½) - 576 = 6 leading - 573, and 2(distance+½) - 64 = 2 distance - 63.

// significanceGain returns the gain of count newly significant coefficients, given the sum of their leading bits.
func significanceGain(sum, count uint32) int32 { return int32(6*sum - 573*count) }

// refinementGain returns the gain of count refined coefficients, given the sum of their distances from 1.
func refinementGain(sum, count uint32) int32 { return int32(2*sum - 63*count) }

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
				own, t = e.listBit(t, left, own, right, y, *e.coefficients[s].at(x, y), plane)
				drawnIn := (own & row) << rowBits // the row below, if this one has become significant
				todo |= (drawnIn &^ own) & rows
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
	bit := firstOf(top)
	negative := coefficient >> signShift
	e.symbols[t.symbols] = zeroSymbols[e.Orientation&3][window(left, own, right, y)] | symbol(bit)
	e.symbols[t.symbols+1] = plusSymbols[cross(left, own, right, y)] ^ symbol(negative)
	t.symbols += 1 + int(bit)
	t.sum += top & -bit // if the bit is 1
	t.count += bit
	gained := column(bit | (bit&negative)<<negativeShift)
	return own | gained<<(rowBits*(y+1)), t
}

// refine is the magnitude refinement pass. It lists the symbols of the coefficients that became significant in a higher
// bit plane.
func (e *Encoder) refine(plane int) (symbols int, gain int32) {
	var sum uint32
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
				bit := firstOf(top)
				rowShift := rowBits * (y + 1)
				e.symbols[symbols] = symbol(refinementSymbol(own, near, 1<<rowShift) + bit)
				listed := uint32(todo>>rowShift) & 1
				symbols += int(listed)
				distance := (top ^ (bit - 1)) & 0x7f // the lower bits, inverted after a 0
				sum += distance & -listed            // if it is listed
			}
			columns[x+1] = own | todo<<refinedShift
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
			coefficients := (*[stripeRows]uint32)(e.coefficients[s][x*stripeRows:])
			if startsRun(left, own, right, rows) {
				all := coefficients[0] | coefficients[1] | coefficients[2] | coefficients[3]
				if firstOf(leading(all, plane)) == 0 {
					e.symbols[t.symbols] = 2 * runContext
					t.symbols++
					continue
				}
				y := 0
				for firstOf(leading(coefficients[y], plane)) == 0 {
					y++
				}
				// The run's three symbols replace the symbol of row y's 1 bit, and come before the sign.
				start := t.symbols
				run := runSymbols(y)
				t.symbols += len(run) - 1
				own, t = e.listBit(t, left, own, right, y, coefficients[y], plane)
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

// runSymbols returns the three symbols that say that a run ends with a 1 in row y.
func runSymbols(y int) [3]symbol {
	return [3]symbol{2*runContext + 1, symbol(2*uniformContext + (y >> 1)), symbol(2*uniformContext + (y & 1))}
}
