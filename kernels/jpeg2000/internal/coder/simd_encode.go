package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// An encoder knows all the bits in advance, so the simd variant lists all of a tile's symbols at once.

// tileBits holds, by stripe and tile, a byte for each coefficient's sign and a byte of its magnitude. It is global for
// the same reason as [flags].
var tileBits [maxStripes][maxTiles]struct {
	sign    vector // the significance byte that each coefficient will have once it is significant
	leading vector // each coefficient's [leading] bits in the current bit plane
}

func (simd) start(e *Encoder) {
	e.clearTiles()
	for s := range e.stripes() {
		for tx := range e.tiles() {
			tops := topBytes(e.tileAt(s, tx), 0)
			isNegative := isOne(tops) // as a coefficient's highest bit is its sign
			tileBits[s][tx].sign = spu.Sel(splat(plusByte), splat(minusByte), isNegative)
		}
	}
}

func (simd) model(e *Encoder, n int) (symbols int, gain int32) {
	plane, kind := nthPass(e.bitPlanes, n)
	if n == 0 || kind == propagation { // a bit plane starts
		e.loadLeading(plane)
	}
	switch kind {
	case propagation:
		return e.propagateTiles()
	case refinement:
		return e.refineTiles()
	}
	return e.cleanUpTiles()
}

// loadLeading puts the coefficients' [leading] bits for a bit plane in tileBits.
func (e *Encoder) loadLeading(plane int) {
	for s := range e.stripes() {
		for tx := range e.tiles() {
			tileBits[s][tx].leading = topBytes(e.tileAt(s, tx), bitsAbove(plane))
		}
	}
}

// topBytes returns the highest byte of each of a tile's coefficients, after a shift to the left.
func topBytes(columns *[tileColumns]spu.Uint4, shift int) vector {
	// The SPU is big-endian, so bytes 0, 4, 8 and so on are the highest of their words. This pattern picks them from
	// two columns, into both halves of the result. One half of first and the other of second then make up the tile.
	tops := vector{0, 4, 8, 12, 16, 20, 24, 28, 0, 4, 8, 12, 16, 20, 24, 28}
	first := spu.Shuffle(spu.Sl(columns[0], shift), spu.Sl(columns[1], shift), tops)
	second := spu.Shuffle(spu.Sl(columns[2], shift), spu.Sl(columns[3], shift), tops)
	const lastEightBytes = 0x00ff // a bit for each byte
	return spu.Cast[vector](spu.Sel(first, second, spu.Maskb(lastEightBytes)))
}

// isOne returns a mask of the bytes whose highest bit is set.
func isOne(v vector) mask { return spu.Cmpgt(v, splat(0x7f)) }

// withBits inverts the bit of each symbol that is in the mask ones, which turns the symbol of a 0 into that of a 1.
func withBits(symbols vector, ones mask) vector { return spu.Xor(symbols, spu.And(ones, splat(1))) }

// columnSums adds up the bytes of each column.
func columnSums(v vector) spu.Uint4 {
	// Sumb puts the sums of its first argument in the low halves of the words, and those of its second in the high
	// halves. With zeros there, each word is a column's sum.
	halves := spu.Sumb(v, vector{})
	return spu.Cast[spu.Uint4](halves)
}

// total adds up the elements of a vector.
func total(v spu.Uint4) uint32 { return v[0] + v[1] + v[2] + v[3] }

// A tileTally is a [tally] whose sums are for each of a tile's columns.
type tileTally struct {
	symbols    int
	sum, count spu.Uint4
}

// listBits does [Encoder.listBit] for the coefficients of a tile that are in the mask listed. The mask ones has those
// whose bit is 1, and the mask runs has the columns that are in run-length mode.
//
//go:inline
func (e *Encoder) listBits(t tileTally, s, tx int, n neighbours, listed, ones, runs mask) tileTally {
	own := &tileBits[s][tx]
	f := flagsOf(s, tx)
	f.significance = spu.Sel(f.significance, own.sign, ones)
	sums := columnSums(spu.And(own.leading, ones))
	t.sum = spu.Add(t.sum, sums)
	counts := columnSums(spu.And(ones, splat(1)))
	t.count = spu.Add(t.count, counts)
	bits := withBits(n.zeroSymbols(), ones)
	signs := withBits(n.plusSymbols(), spu.Cmpeq(own.sign, splat(minusByte)))
	t.symbols = e.list(t.symbols, bits, signs, layoutsOf(listed, ones, runs))
	return t
}

// propagateTiles does [Encoder.propagate] a tile at a time.
func (e *Encoder) propagateTiles() (symbols int, gain int32) {
	var t tileTally
	for s := range e.stripes() {
		for tx := range e.tiles() {
			f := flagsOf(s, tx)
			own := &tileBits[s][tx]
			around := surroundOf(s, tx)
			// A coefficient that becomes significant brings its later neighbours into the pass, and they may become
			// significant in turn. So repeat until no more do.
			var n neighbours
			var listed, ones mask
			for again := true; again; {
				after := spu.Sel(f.significance, own.sign, ones)
				n = around.neighbours(f.significance, after)
				listed = f.propagated(n)
				more := spu.And(listed, isOne(own.leading))
				again = anyOf(spu.Xor(more, ones))
				ones = more
			}
			f.visited = listed
			if anyOf(listed) {
				var noRuns mask
				t = e.listBits(t, s, tx, n, listed, ones, noRuns)
			}
		}
	}
	return t.symbols, significanceGain(total(t.sum), total(t.count))
}

// refineTiles does [Encoder.refine] a tile at a time.
func (e *Encoder) refineTiles() (symbols int, gain int32) {
	var sum spu.Uint4
	for s := range e.stripes() {
		for tx := range e.tiles() {
			f := flagsOf(s, tx)
			listed := f.refinable()
			if !anyOf(listed) {
				continue
			}
			top := tileBits[s][tx].leading
			zeros := refinementSymbols(s, tx)
			ones := isOne(top)
			bits := withBits(zeros, ones)
			f.refined = listed // which includes all that earlier passes refined

			// This is the distance d of gain.go: the leading bits below the plane's bit, inverted if that bit is 0.
			distance := spu.And(spu.Eqv(top, ones), splat(belowPlaneBit))
			sum = spu.Add(sum, columnSums(spu.And(distance, listed)))
			var noSigns, noRuns mask
			// No layout picks a sign here, so any vector will do for the signs.
			symbols = e.list(symbols, bits, bits, layoutsOf(listed, noSigns, noRuns))
		}
	}
	return symbols, refinementGain(total(sum), uint32(symbols))
}

// cleanUpTiles does [Encoder.cleanUp] a tile at a time.
func (e *Encoder) cleanUpTiles() (symbols int, gain int32) {
	var t tileTally
	for s := range e.stripes() {
		for tx := range e.tiles() {
			f := flagsOf(s, tx)
			own := &tileBits[s][tx]
			listed := f.uncoded()
			if !anyOf(listed) {
				continue
			}
			ones := spu.And(listed, isOne(own.leading))
			around := surroundOf(s, tx)
			after := spu.Sel(f.significance, own.sign, ones)
			n := around.neighbours(f.significance, after)
			// Whether a column is in run-length mode depends on the significance before any of its own bits are coded.
			atStart := n
			atStart.vertical = verticalSums(around.north, f.significance, around.south)
			runs := wholeColumns(spu.And(listed, atStart.none()))
			t = e.listBits(t, s, tx, n, listed, ones, runs)
		}
	}
	return t.symbols, significanceGain(total(t.sum), total(t.count))
}
