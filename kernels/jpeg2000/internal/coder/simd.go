package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// simd lists a pass's symbols a tile at a time. An encoder can, since it knows all the bits in advance. A vector has a
// byte for each of a tile's coefficients, in the order of the scan, so that each word is a column.
type simd struct{ reference }

type vector = spu.Uchar16

func splat(b byte) vector { return spu.Splats[vector](b) }

// plus adds bytes whose sums are under 256. The SPU adds only wider numbers.
func plus(a, b vector) vector {
	return spu.Cast[vector](spu.Add(spu.Cast[spu.Uint4](a), spu.Cast[spu.Uint4](b)))
}

func anyOf(mask vector) bool { return spu.Gather(mask)[0] != 0 }

// columnSums adds up the bytes of each column.
func columnSums(v vector) spu.Uint4 { return spu.Cast[spu.Uint4](spu.Sumb(v, vector{})) }

func total(v spu.Uint4) uint32 { return v[0] + v[1] + v[2] + v[3] }

// A coefficient's byte of significance is 0 or one of these. The low three bits of a sum of up to four of them count the
// significant ones.
const positive, negative = 1, 9

const maxTiles = Side / stripeRows

// tileFlags are the state of one tile.
type tileFlags struct {
	significance vector
	inside       vector // all ones within the block
	sign         vector // what significance will be
	leading      vector // see [leading]
	visited      vector // all ones if coded in this bit plane's propagation pass
	refined      vector // all ones if coded in some refinement pass
}

// tileState is what simd needs besides an [Encoder]. There is one to an SPE, so on the host only tests may use simd.
var tileState struct {
	flags [1 + maxStripes + 1][1 + maxTiles + 1]tileFlags // with a border of insignificant tiles
	// zeroSymbols has the symbol of a coefficient that stays insignificant, for up to three diagonal neighbours, at four
	// times the horizontal ones plus the vertical ones.
	zeroSymbols [4]vector
}

func (simd) start(e *Encoder) {
	for s := range e.stripes() + 2 {
		for x := range e.tiles() + 2 {
			tileState.flags[s][x] = tileFlags{}
		}
	}
	rows := vector{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3}
	columns := vector{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}
	for s := range e.stripes() {
		rowsInside := spu.Cmpgt(splat(byte(e.Height-s*stripeRows)), rows)
		for x := range e.tiles() {
			t := &tileState.flags[s+1][x+1]
			t.inside = spu.And(rowsInside, spu.Cmpgt(splat(byte(e.Width-x*stripeRows)), columns))
			t.sign = spu.Sel(splat(positive), splat(negative), isOne(e.topBytes(s, x, 0)))
		}
	}
	tileState.zeroSymbols = zeroTables[e.Orientation&3]
}

// topBytes returns the highest byte of each of a tile's coefficients, after a shift to the left.
func (e *Encoder) topBytes(s, x, shift int) vector {
	columns := (*[stripeRows]spu.Uint4)(spu.Vectors[spu.Uint4](e.coefficients[s][:])[x*stripeRows:])
	tops := vector{0, 4, 8, 12, 16, 20, 24, 28, 0, 4, 8, 12, 16, 20, 24, 28}
	first := spu.Shuffle(spu.Sl(columns[0], shift), spu.Sl(columns[1], shift), tops)
	second := spu.Shuffle(spu.Sl(columns[2], shift), spu.Sl(columns[3], shift), tops)
	return spu.Cast[vector](spu.Sel(first, second, spu.Maskb(0x00ff)))
}

// isOne returns all ones for the bytes whose highest bit is set.
func isOne(v vector) vector { return spu.Cmpgt(v, splat(0x7f)) }

func isZero(v vector) vector { return spu.Cmpeq(v, vector{}) }

func (simd) model(e *Encoder, n int) (symbols int, gain int32) {
	plane, kind := nthPass(e.bitPlanes, n)
	if n == 0 || kind == propagation {
		for s := range e.stripes() {
			for x := range e.tiles() {
				tileState.flags[s+1][x+1].leading = e.topBytes(s, x, 31-fractionBits-plane)
			}
		}
	}
	switch kind {
	case propagation:
		return e.propagateTiles()
	case refinement:
		return e.refineTiles()
	}
	return e.cleanUpTiles()
}

// A surround has the significance of the tiles about one, as they are when the scan reaches it.
type surround struct {
	north, south, west, east vector
	// These are the [verticalSums] of the tiles to the west and to the east.
	westSums, eastSums vector
}

func surroundOf(s, x int) surround {
	above, here, below := &tileState.flags[s], &tileState.flags[s+1], &tileState.flags[s+2]
	west, east := here[x].significance, here[x+2].significance
	return surround{
		north:    above[x+1].significance,
		south:    below[x+1].significance,
		west:     west,
		east:     east,
		westSums: verticalSums(above[x].significance, west, below[x].significance),
		eastSums: verticalSums(above[x+2].significance, east, below[x+2].significance),
	}
}

// Each of these gives every coefficient of a tile the byte of one neighbour, which may be in the next tile that way.

func fromAbove(tile, north vector) vector {
	return spu.Shuffle(tile, north, vector{19, 0, 1, 2, 23, 4, 5, 6, 27, 8, 9, 10, 31, 12, 13, 14})
}

func fromBelow(tile, south vector) vector {
	return spu.Shuffle(tile, south, vector{1, 2, 3, 16, 5, 6, 7, 20, 9, 10, 11, 24, 13, 14, 15, 28})
}

func fromLeft(tile, west vector) vector {
	return spu.Shuffle(tile, west, vector{28, 29, 30, 31, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
}

func fromRight(tile, east vector) vector {
	return spu.Shuffle(tile, east, vector{4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19})
}

func verticalSums(north, tile, south vector) vector {
	return plus(fromAbove(tile, north), fromBelow(tile, south))
}

// neighbours has, for each coefficient, the sums of its neighbours' significance in each direction.
type neighbours struct{ horizontal, vertical, diagonal vector }

// neighbours returns them as they are when the scan reaches each coefficient, given the tile's significance before the
// pass and after it. The scan has passed the neighbour above, and the three to the left.
func (n surround) neighbours(before, after vector) neighbours {
	left := fromLeft(verticalSums(n.north, after, n.south), n.westSums)
	right := fromRight(verticalSums(n.north, before, n.south), n.eastSums)
	return neighbours{
		horizontal: plus(fromLeft(after, n.west), fromRight(before, n.east)),
		vertical:   plus(fromAbove(after, n.north), fromBelow(before, n.south)),
		diagonal:   plus(left, right),
	}
}

// none returns all ones for the coefficients that have no significant neighbour.
func (n neighbours) none() vector {
	return isZero(spu.Or(spu.Or(n.horizontal, n.vertical), n.diagonal))
}

// bitSymbols returns the symbols of some insignificant coefficients' bits.
func (n neighbours) bitSymbols(ones vector) vector {
	horizontal := spu.Cast[spu.Uint4](spu.And(n.horizontal, splat(7)))
	diagonal := spu.And(n.diagonal, splat(7))
	isOdd := spu.Shuffle(vector{0, 16, 0, 16, 16}, vector{}, diagonal)
	at := spu.Or(spu.Or(spu.Cast[vector](spu.Sl(horizontal, 2)), spu.And(n.vertical, splat(7))), isOdd)
	tables := &tileState.zeroSymbols
	few, many := spu.Shuffle(tables[0], tables[1], at), spu.Shuffle(tables[2], tables[3], at)
	return spu.Sel(spu.Sel(few, many, spu.Cmpgt(diagonal, splat(1))), ones, splat(1))
}

// signSymbols returns the symbols of some coefficients' signs.
func (n neighbours) signSymbols(sign vector) vector {
	at := plus(spu.Shuffle(leanTables[0], leanTables[1], n.horizontal), spu.Shuffle(leanTables[2], leanTables[3], n.vertical))
	isNegative := spu.And(spu.Cmpeq(sign, splat(negative)), splat(1))
	return spu.Xor(spu.Shuffle(plusTable, plusTable, at), isNegative)
}

// A tileTally is a [tally] whose sums are for each of a tile's columns.
type tileTally struct {
	symbols    int
	sum, count spu.Uint4
}

// withOnes counts the coefficients that become significant.
func (t tileTally) withOnes(leading, ones vector) tileTally {
	t.sum = spu.Add(t.sum, columnSums(spu.And(leading, ones)))
	t.count = spu.Add(t.count, columnSums(spu.And(ones, splat(1))))
	return t
}

// propagateTiles is [Encoder.propagate].
func (e *Encoder) propagateTiles() (symbols int, gain int32) {
	var t tileTally
	for s := range e.stripes() {
		for x := range e.tiles() {
			flags := &tileState.flags[s+1][x+1]
			before := flags.significance
			candidates := spu.And(isZero(before), flags.inside)
			around := surroundOf(s, x)
			// A coefficient that becomes significant draws later ones into the pass, which may do so in turn.
			var n neighbours
			var listed, ones vector
			for again := true; again; {
				n = around.neighbours(before, spu.Sel(before, flags.sign, ones))
				listed = spu.Andc(candidates, n.none())
				more := spu.And(listed, isOne(flags.leading))
				again = anyOf(spu.Xor(more, ones))
				ones = more
			}
			flags.visited = listed
			if !anyOf(listed) {
				continue
			}
			flags.significance = spu.Sel(before, flags.sign, ones)
			t = t.withOnes(flags.leading, ones)
			t.symbols = e.list(t.symbols, n.bitSymbols(ones), n.signSymbols(flags.sign), patternsOf(listed, ones))
		}
	}
	return t.symbols, significanceGain(total(t.sum), total(t.count))
}

// refineTiles is [Encoder.refine].
func (e *Encoder) refineTiles() (symbols int, gain int32) {
	var sum spu.Uint4
	for s := range e.stripes() {
		for x := range e.tiles() {
			flags := &tileState.flags[s+1][x+1]
			listed := spu.Nor(isZero(flags.significance), flags.visited)
			if !anyOf(listed) {
				continue
			}
			alone := surroundOf(s, x).neighbours(flags.significance, flags.significance).none()
			first := spu.Sel(splat(2*(firstRefinementContext+1)), splat(2*firstRefinementContext), alone)
			ones := isOne(flags.leading)
			bits := spu.Sel(spu.Sel(first, splat(2*laterRefinementContext), flags.refined), ones, splat(1))
			flags.refined = listed
			distance := spu.And(spu.Eqv(flags.leading, ones), splat(0x7f))
			sum = spu.Add(sum, columnSums(spu.And(distance, listed)))
			symbols = e.list(symbols, bits, bits, patternsOf(listed, vector{}))
		}
	}
	return symbols, refinementGain(total(sum), uint32(symbols))
}

// cleanUpTiles is [Encoder.cleanUp].
func (e *Encoder) cleanUpTiles() (symbols int, gain int32) {
	var t tileTally
	for s := range e.stripes() {
		for x := range e.tiles() {
			flags := &tileState.flags[s+1][x+1]
			before := flags.significance
			listed := spu.Andc(spu.And(isZero(before), flags.inside), flags.visited)
			if !anyOf(listed) {
				continue
			}
			ones := spu.And(listed, isOne(flags.leading))
			flags.significance = spu.Sel(before, flags.sign, ones)
			around := surroundOf(s, x)
			n := around.neighbours(before, flags.significance)

			// Whether a column starts a run is settled before any of its own bits.
			near := spu.Or(spu.Or(n.horizontal, n.diagonal), verticalSums(around.north, before, around.south))
			runs := spu.Cmpeq(spu.Cast[spu.Uint4](spu.Orc(near, listed)), spu.Uint4{})
			patterns := spu.Add(patternsOf(listed, ones), spu.And(runs, spu.Splats[spu.Uint4](uint32(runPatterns))))

			t = t.withOnes(flags.leading, ones)
			t.symbols = e.list(t.symbols, n.bitSymbols(ones), n.signSymbols(flags.sign), patterns)
		}
	}
	return t.symbols, significanceGain(total(t.sum), total(t.count))
}
