package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// simd is the variant that finds contexts for a whole tile at a time. A tile is four columns of a stripe. A vector has
// a byte for each of a tile's 16 coefficients, in the order of the scan, so that each 32-bit word is a column. The
// variant uses the reference's MQ coder.
//
// These tiles have nothing to do with the tiles into which the standard may cut an image.
type simd struct{ reference }

// A vector has a byte for each coefficient of a tile.
type vector = spu.Uchar16

func splat(b byte) vector { return spu.Splats[vector](b) }

// plus adds two vectors byte by byte. Every sum must be under 256, since the SPU has no addition of bytes and this adds
// words.
func plus(a, b vector) vector {
	return spu.Cast[vector](spu.Add(spu.Cast[spu.Uint4](a), spu.Cast[spu.Uint4](b)))
}

// A mask is all ones in the bytes of some coefficients, and zero in the others.
type mask = vector

func anyOf(m mask) bool    { return spu.Gather(m)[0] != 0 }
func isZero(v vector) mask { return spu.Cmpeq(v, vector{}) }

// A coefficient's significance byte is 0 while it is insignificant, and then positive or negative, according to its
// sign. In a sum of up to four such bytes, the bits of countBits count the significant coefficients.
const (
	positive, negative = 1, 9
	countBits          = 0b111
)

const (
	tileColumns = 4
	maxTiles    = Side / tileColumns // across the widest block
)

// tiles returns the number of tiles that cover a stripe.
func (b *block) tiles() int { return (b.Width + tileColumns - 1) / tileColumns }

// tileAt returns the columns of a stripe's x'th tile.
func (b *block) tileAt(s, x int) *[tileColumns]spu.Uint4 {
	return (*[tileColumns]spu.Uint4)(spu.Vectors[spu.Uint4](b.coefficients[s][:])[x*tileColumns:])
}

// tileFlags are the state of one tile.
type tileFlags struct {
	significance vector // each coefficient's significance byte
	inside       mask   // within the block's width and height
	visited      mask   // coded in this bit plane's propagation pass
	refined      mask   // coded in some refinement pass
}

// insignificant returns the coefficients that are inside the block, and not yet significant.
func (f *tileFlags) insignificant() mask { return spu.And(isZero(f.significance), f.inside) }

// refinable returns the coefficients that became significant in a higher bit plane.
func (f *tileFlags) refinable() mask { return spu.Nor(isZero(f.significance), f.visited) }

// These take the place of block.columns in the simd variant. They are global because each SPE has its own copy. On the
// host they would be shared between threads, so only tests may run the variant there.
var (
	flags [1 + maxStripes + 1][1 + maxTiles + 1]tileFlags // with a border of insignificant tiles
	// zeroTable has the symbol of a coefficient that stays insignificant, by its numbers of significant neighbours:
	// it is at [min(diagonal, 3)][4*horizontal + vertical].
	zeroTable [4]vector
)

// clearTiles readies the flags and the zeroTable for a new block.
func (b *block) clearTiles() {
	rows := vector{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3}
	columns := vector{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}
	for s := range b.stripes() + 2 {
		rowsInside := spu.Cmpgt(splat(byte(b.Height-(s-1)*stripeRows)), rows)
		for x := range b.tiles() + 2 {
			columnsInside := spu.Cmpgt(splat(byte(b.Width-(x-1)*tileColumns)), columns)
			flags[s][x] = tileFlags{inside: spu.And(rowsInside, columnsInside)} // inside is not used in the border
		}
	}
	zeroTable = zeroTables[b.Orientation&3]
}

// A surround holds the significance of the tiles around one tile, at the time when the scan reaches that tile.
type surround struct {
	north, south, west, east vector
	// These are the [verticalSums] of the tiles to the west and to the east.
	westSums, eastSums vector
}

// surroundOf returns the surround of tile x of stripe s.
//
//go:inline
func surroundOf(s, x int) surround {
	upper := &flags[s]
	here := &flags[s+1]
	lower := &flags[s+2]
	west, east := here[x].significance, here[x+2].significance
	return surround{
		north:    upper[x+1].significance,
		south:    lower[x+1].significance,
		west:     west,
		east:     east,
		westSums: verticalSums(upper[x].significance, west, lower[x].significance),
		eastSums: verticalSums(upper[x+2].significance, east, lower[x+2].significance),
	}
}

// Each of the next four functions returns, for every coefficient of a tile, the byte of the neighbour in one direction.
// At the tile's edge the byte comes from the second argument, which is the adjacent tile.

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

// verticalSums returns, for each coefficient of a tile, the sum of the bytes above and below it.
func verticalSums(north, tile, south vector) vector {
	return plus(fromAbove(tile, north), fromBelow(tile, south))
}

// neighbours has, for each coefficient, the sums of its neighbours' significance in each direction.
type neighbours struct{ horizontal, vertical, diagonal vector }

// neighbours returns the sums of the neighbours' significance as they are when the scan reaches each coefficient. The
// arguments are the tile's significance before the scan and after it. The neighbour above and the three to the left
// have already been scanned, so they take their bytes from after.
//
//go:inline
func (t surround) neighbours(before, after vector) neighbours {
	left := fromLeft(verticalSums(t.north, after, t.south), t.westSums)
	right := fromRight(verticalSums(t.north, before, t.south), t.eastSums)
	return neighbours{
		horizontal: plus(fromLeft(after, t.west), fromRight(before, t.east)),
		vertical:   plus(fromAbove(after, t.north), fromBelow(before, t.south)),
		diagonal:   plus(left, right),
	}
}

// none returns the coefficients that have no significant neighbour.
func (n neighbours) none() mask { return isZero(spu.Or(spu.Or(n.horizontal, n.vertical), n.diagonal)) }

// wholeColumns returns the columns in which m has all four coefficients.
func wholeColumns(m mask) mask {
	return spu.Cast[mask](spu.Cmpeq(spu.Cast[spu.Int4](m), spu.Splats[spu.Int4](int32(-1))))
}

// zeroSymbols returns each coefficient's symbol for staying insignificant. It looks them up in zeroTable by shuffles,
// each of which reaches two of the table's vectors.
//
//go:inline
func (n neighbours) zeroSymbols() vector {
	horizontal := spu.Cast[spu.Uint4](spu.And(n.horizontal, splat(countBits)))
	diagonal := spu.And(n.diagonal, splat(countBits))
	// An index of 16 or more picks the second vector of a pair, which is right for 1, 3 and 4 diagonal neighbours.
	half := spu.Shuffle(vector{0, 16, 0, 16, 16}, vector{}, diagonal)
	row := spu.Cast[vector](spu.Sl(horizontal, 2)) // 4*horizontal
	vertical := spu.And(n.vertical, splat(countBits))
	at := spu.Or(spu.Or(row, vertical), half)
	few := spu.Shuffle(zeroTable[0], zeroTable[1], at)
	many := spu.Shuffle(zeroTable[2], zeroTable[3], at)
	return spu.Sel(few, many, spu.Cmpgt(diagonal, splat(1)))
}

// plusSymbols returns each coefficient's symbol for a plus sign.
func (n neighbours) plusSymbols() vector {
	horizontal := spu.Shuffle(signTables[0], signTables[1], n.horizontal)
	vertical := spu.Shuffle(signTables[2], signTables[3], n.vertical)
	return spu.Shuffle(plusTable, plusTable, plus(horizontal, vertical))
}

// refinementSymbols returns, for each coefficient of tile x of stripe s, the symbol that codes a refinement bit of 0.
//
//go:inline
func refinementSymbols(s, x int) vector {
	f := &flags[s+1][x+1]
	alone := surroundOf(s, x).neighbours(f.significance, f.significance).none()
	first := spu.Sel(splat(2*(firstRefinementContext+1)), splat(2*firstRefinementContext), alone)
	return spu.Sel(first, splat(2*laterRefinementContext), f.refined)
}

// These tables are filled by makeTileTables, which only the vector variants call.
var (
	zeroTables [4][4]vector // by orientation
	// signTables is two pairs of vectors, and each pair is one table for a shuffle. A table turns the sum of two
	// neighbours' significance bytes into 0, 1 or 2, as the sum of their signs is negative, zero or positive. The first
	// table is for the horizontal neighbours, and its results are multiplied by 3.
	signTables [4]vector
	// plusTable has the result of [signSymbol], indexed by the sum of the results of the two sign tables.
	plusTable vector
)

func makeTileTables() {
	for orientation := range zeroTables {
		for diagonal := range zeroTables[orientation] {
			table := &zeroTables[orientation][diagonal]
			for at := 0; at < 3*4; at++ { // at is 4*horizontal + vertical, and horizontal is at most 2
				table[at] = symbol(2 * significanceContext(orientation, at/4, at%4, diagonal))
			}
		}
	}
	for pluses := range 3 {
		for minuses := range 3 - pluses {
			sum := pluses*positive + minuses*negative
			sign := 1 + signum(pluses-minuses)
			table, at := sum/len(vector{}), sum%len(vector{})
			signTables[table][at] = byte(3 * sign)
			signTables[2+table][at] = byte(sign)
		}
	}
	for at := range 3 * 3 {
		plusTable[at] = signSymbol(at/3-1, at%3-1)
	}
}
