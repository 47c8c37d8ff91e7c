package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// A tile is four columns of a stripe (see [simd]), and tx is its index within stripe s. A coefficient's place is its
// index within its tile, in the order of the scan. A variable named zero is the [symbol] that a 0 bit would have, which
// gives the context in which to decode the bit.
//
// A decoder learns a tile's bits one at a time, and each 1 changes the later contexts. So the simd variant finds all of
// a tile's contexts as if no more coefficients were to become significant, and finds them again after each coefficient
// that does. That is why it gives [surround.neighbours] the same significance for before the scan and after it.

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

// decide decodes the next bit with the variant's MQ decoder.
//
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
		for tx := range d.tiles() {
			isNegative := spu.Cmpeq(flagsOf(s, tx).significance, splat(minusByte))
			d.flip(s, tx, spu.And(isNegative, splat(1)), signShift)
		}
	}
}

// flip XORs each of a tile's coefficients with its byte of changes, shifted left by shift bits.
//
//go:inline
func (d *Decoder) flip(s, tx int, changes vector, shift int) {
	const z = pickZero
	columns := d.tileAt(s, tx)
	for i := range columns {
		atFront := spu.Rlqwbyte(changes, i*stripeRows) // rotated, so that column i's bytes come first
		widened := spu.Shuffle(atFront, atFront, vector{z, z, z, 0, z, z, z, 1, z, z, z, 2, z, z, z, 3})
		asWords := spu.Cast[spu.Uint4](widened)
		columns[i] = spu.Xor(columns[i], spu.Sl(asWords, shift))
	}
}

// finish stores a tile's significance after a pass, and gives each newly significant coefficient its magnitude.
//
//go:inline
func (d *Decoder) finish(s, tx int, significance vector, plane int) {
	f := flagsOf(s, tx)
	unchanged := spu.Cmpeq(significance, f.significance)
	changes := spu.Andc(splat(oneAndAHalf), unchanged)
	d.flip(s, tx, changes, plane)
	f.significance = significance
}

// firstOne decodes the bits of the coefficients in todo until it finds a 1, and returns the place of that coefficient,
// or nowhere. Each iteration looks up the next symbol early, to overlap the latency of decoding the bit.
//
//go:inline
func (d *tileDecoder[M]) firstOne(symbols vector, todo set) int {
	place := todo.first()
	zero := symbolAt(symbols, place)
	for todo != 0 {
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
	bit := d.decide(plusSymbol)
	negative := bit ^ (plusSymbol & 1)                     // as in [Decoder.readSign]
	sign := byte(plusByte + negative*(minusByte-plusByte)) // chooses without a branch
	return spu.Sel(significance, splat(sign), setAt(place).mask())
}

// propagateStripe does [Decoder.propagate] for stripe s.
//
//go:inline
func (d *tileDecoder[M]) propagateStripe(s, plane int) {
	for tx := range d.tiles() {
		f := flagsOf(s, tx)
		around := surroundOf(s, tx)
		significance := f.significance
		n := around.neighbours(significance, significance)
		todo := setOf(f.propagated(n))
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
			todo = setOf(f.propagated(n)) & setAfter(place)
			visited |= todo
		}
		f.visited = visited.mask()
		d.finish(s, tx, significance, plane)
	}
}

// refineStripe does [Decoder.refine] for stripe s.
//
//go:inline
func (d *tileDecoder[M]) refineStripe(s, plane int) {
	for tx := range d.tiles() {
		f := flagsOf(s, tx)
		inPass := f.refinable()
		todo := setOf(inPass)
		if todo == 0 {
			continue
		}
		symbols := refinementSymbols(s, tx)
		f.refined = inPass // which includes all that earlier passes refined
		var ones set
		place := todo.first()
		zero := symbolAt(symbols, place)
		for todo != 0 { // with the next symbol looked up early, as in firstOne
			todo &= setAfter(place)
			next := todo.first()
			nextZero := symbolAt(symbols, next)
			here := setAt(place)
			bit := d.decide(zero)
			ones |= set(onlyIf(bit, uint32(here)))
			place, zero = next, nextZero
		}
		changes := spu.Sel(splat(refineByZero), splat(refineByOne), ones.mask())
		d.flip(s, tx, spu.And(inPass, changes), plane)
	}
}

// cleanUpStripe does [Decoder.cleanUp] for stripe s.
//
//go:inline
func (d *tileDecoder[M]) cleanUpStripe(s, plane int) {
	const firstRows set = 0b1000_1000_1000_1000 // the first row of each of the four columns
	for tx := range d.tiles() {
		f := flagsOf(s, tx)
		inPass := f.uncoded()
		todo := setOf(inPass)
		if todo == 0 {
			continue
		}
		around := surroundOf(s, tx)
		significance := f.significance
		for {
			n := around.neighbours(significance, significance)
			// A column in run-length mode has one symbol, which takes the place of its first row's.
			runs := wholeColumns(spu.And(inPass, n.none()))
			symbols := spu.Sel(n.zeroSymbols(), splat(runSymbol), runs)
			restOfRuns := setOf(runs) &^ firstRows
			place := d.firstOne(symbols, todo&^restOfRuns)
			if place == nowhere {
				break
			}
			if setOf(runs)&setAt(place) != 0 {
				// Two more bits give the row of the run's first 1.
				high := d.decide(uniformSymbol)
				low := d.decide(uniformSymbol)
				place += int(2*high + low)
			}
			significance = d.withSign(significance, n, place)
			todo &= setAfter(place)
		}
		d.finish(s, tx, significance, plane)
	}
}
