package coder

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/spu"
)

// A decoder learns a tile's bits one at a time, and each 1 changes the later contexts. So the simd variant finds all of
// a tile's contexts as if no more coefficients were to become significant, and finds them again after each coefficient
// that does.

// A set has a bit for each of a tile's 16 coefficients. Bit 15 is the first in the scan, and bit 0 the last.
type set uint32

const (
	tileArea      = stripeRows * tileColumns
	wholeTile set = (1 << tileArea) - 1
)

func setOf(m mask) set   { return set(spu.Gather(m)[0]) }
func (s set) mask() mask { return spu.Maskb(int(s)) }

// first returns the place in the scan of a set's first coefficient.
func (s set) first() int { return bits.LeadingZeros32(uint32(s)) - (32 - tileArea) }

// nowhere is the result of [set.first] for an empty set.
const nowhere = tileArea

// setAt returns the set that has only the given place in the scan.
func setAt(place int) set {
	const first set = 1 << 15
	return first >> (place & 15)
}

// setAfter returns the set of all places after the given one.
func setAfter(place int) set {
	const allButFirst = wholeTile >> 1
	return allButFirst >> (place & 15)
}

// symbolAt returns a word whose lowest byte is the symbol at a place in the scan.
func symbolAt(symbols vector, place int) uint32 {
	const lowestByte = 3 // the index of the first word's lowest byte
	return spu.Cast[spu.Uint4](spu.Rlqwbyte(symbols, place-lowestByte))[0]
}

// A decider is a variant's MQ decoder.
type decider interface {
	// decide decodes the next bit, as [mqDecoder.decide] does.
	decide(m *mqDecoder, all *states, zero uint32) uint32
}

//go:inline
func (simd) decide(m *mqDecoder, all *states, zero uint32) uint32 { return m.decide(all, zero) }

// A tileDecoder decodes one block, a tile at a time. All its methods are inlined, so that mq stays in registers.
type tileDecoder[M decider] struct {
	*Decoder
	mq mqDecoder
}

//go:inline
func (d *tileDecoder[M]) decide(zero uint32) uint32 {
	var variant M
	return variant.decide(&d.mq, &d.states, zero)
}

// decodeTiles is [Decoder.Decode], for a decoder that has been started.
func decodeTiles[M decider](decoder *Decoder, code []byte, bitPlanes, passes int) {
	d := tileDecoder[M]{Decoder: decoder, mq: newMQDecoder(code)}
	d.clearTiles()
	for n := range passes {
		plane, kind := nthPass(bitPlanes, n)
		for s := range d.stripes() {
			switch kind {
			case propagation:
				d.propagateStripe(s, plane)
			case refinement:
				d.refineStripe(s, plane)
			case cleanUp:
				d.cleanUpStripe(s, plane)
			}
		}
	}
	d.copySigns()
}

// copySigns copies each coefficient's sign from the tile flags to the coefficient's sign bit.
func (d *Decoder) copySigns() {
	for s := range d.stripes() {
		for x := range d.tiles() {
			isNegative := spu.Cmpeq(flags[s+1][x+1].significance, splat(negative))
			d.flip(s, x, spu.And(isNegative, splat(1)), signShift)
		}
	}
}

// flip XORs each of a tile's coefficients with its byte of changes, shifted left by some bits.
//
//go:inline
func (d *Decoder) flip(s, x int, changes vector, shift int) {
	const z = 0x80 // in a shuffle's pattern, selects a zero byte
	columns := d.tileAt(s, x)
	for i := range columns {
		column := spu.Rlqwbyte(changes, i*stripeRows)
		widened := spu.Shuffle(column, column, vector{z, z, z, 0, z, z, z, 1, z, z, z, 2, z, z, z, 3})
		columns[i] = spu.Xor(columns[i], spu.Sl(spu.Cast[spu.Uint4](widened), shift))
	}
}

// finish stores a tile's significance after a pass, and sets the first 1 of each newly significant coefficient.
//
//go:inline
func (d *Decoder) finish(s, x int, significance vector, plane int) {
	f := &flags[s+1][x+1]
	changes := spu.Andc(splat(oneAndAHalf), spu.Cmpeq(significance, f.significance))
	d.flip(s, x, changes, plane)
	f.significance = significance
}

// firstOne decodes the bits of the coefficients in todo until it finds a 1, and returns the place of that coefficient,
// or nowhere. Each iteration looks up the next symbol early, to overlap the latency of decoding the bit.
//
//go:inline
func (d *tileDecoder[M]) firstOne(symbols vector, todo set) int {
	place := todo.first()
	for zero := symbolAt(symbols, place); todo != 0; {
		todo &= setAfter(place)
		next := todo.first()
		nextZero := symbolAt(symbols, next)
		bit := d.decide(zero)
		if spu.Expect(bit != 0, false) {
			break
		}
		place, zero = next, nextZero
	}
	return place
}

// withSign decodes the sign of the coefficient at a place, and returns its tile's new significance.
//
//go:inline
func (d *tileDecoder[M]) withSign(significance vector, n neighbours, place int) vector {
	plusSymbol := symbolAt(n.plusSymbols(), place)
	isNegative := d.decide(plusSymbol) ^ (plusSymbol & 1) // as in [Decoder.readSign]
	sign := byte(positive + isNegative*(negative-positive))
	return spu.Sel(significance, splat(sign), setAt(place).mask())
}

// propagateStripe does [Decoder.propagate] for stripe s.
//
//go:inline
func (d *tileDecoder[M]) propagateStripe(s, plane int) {
	for x := range d.tiles() {
		f := &flags[s+1][x+1]
		around := surroundOf(s, x)
		significance := f.significance
		n := around.neighbours(significance, significance)
		todo := setOf(spu.Andc(f.insignificant(), n.none()))
		f.visited = mask{}
		if todo == 0 {
			continue
		}
		visited := todo
		for {
			place := d.firstOne(n.zeroSymbols(), todo)
			if place == nowhere {
				break
			}
			significance = d.withSign(significance, n, place)
			n = around.neighbours(significance, significance)
			todo = setOf(spu.Andc(f.insignificant(), n.none())) & setAfter(place)
			visited |= todo
		}
		f.visited = visited.mask()
		d.finish(s, x, significance, plane)
	}
}

// refineStripe does [Decoder.refine] for stripe s.
//
//go:inline
func (d *tileDecoder[M]) refineStripe(s, plane int) {
	for x := range d.tiles() {
		f := &flags[s+1][x+1]
		listed := f.refinable()
		todo := setOf(listed)
		if todo == 0 {
			continue
		}
		symbols := refinementSymbols(s, x)
		f.refined = listed
		var ones set
		place := todo.first()
		for zero := symbolAt(symbols, place); todo != 0; {
			todo &= setAfter(place)
			next := todo.first()
			nextZero := symbolAt(symbols, next)
			here := setAt(place)
			bit := d.decide(zero)
			ones |= here & -set(bit) // if the bit is 1
			place, zero = next, nextZero
		}
		// A 1 in this plane marked the middle of the range. Replace it by the bit, and put the mark one place lower.
		changes := spu.Sel(splat(0b11), splat(0b01), ones.mask())
		d.flip(s, x, spu.And(listed, changes), plane)
	}
}

// cleanUpStripe does [Decoder.cleanUp] for stripe s.
//
//go:inline
func (d *tileDecoder[M]) cleanUpStripe(s, plane int) {
	const firstRows set = 0b1000_1000_1000_1000 // the first row of each of the four columns
	for x := range d.tiles() {
		f := &flags[s+1][x+1]
		listed := spu.Andc(f.insignificant(), f.visited)
		todo := setOf(listed)
		if todo == 0 {
			continue
		}
		around := surroundOf(s, x)
		significance := f.significance
		for {
			n := around.neighbours(significance, significance)
			// A column in run-length mode has one symbol, which takes the place of its first row's.
			runs := wholeColumns(spu.And(listed, n.none()))
			symbols := spu.Sel(n.zeroSymbols(), splat(2*runContext), runs)
			restOfRuns := setOf(runs) &^ firstRows
			place := d.firstOne(symbols, todo&^restOfRuns)
			if place == nowhere {
				break
			}
			if setOf(runs)&setAt(place) != 0 {
				// Two more bits give the row of the run's first 1.
				high := d.decide(2 * uniformContext)
				low := d.decide(2 * uniformContext)
				place += int(2*high + low)
			}
			significance = d.withSign(significance, n, place)
			todo &= setAfter(place)
		}
		d.finish(s, x, significance, plane)
	}
}
