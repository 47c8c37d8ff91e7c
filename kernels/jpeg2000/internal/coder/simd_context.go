package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// A surround holds the significance of the tiles around one tile, at the time when the scan reaches that tile.
type surround struct {
	north, south, west, east vector
	// These are the [verticalSums] of the tiles to the west and to the east.
	westSums, eastSums vector
}

// surroundOf returns the surround of tile tx of stripe s.
//
//go:inline
func surroundOf(s, tx int) surround {
	// flags has a border of one tile, so this tile is flags[s+1][tx+1].
	upper := &flags[s]
	here := &flags[s+1]
	lower := &flags[s+2]
	west, east := here[tx].significance, here[tx+2].significance
	return surround{
		north:    upper[tx+1].significance,
		south:    lower[tx+1].significance,
		west:     west,
		east:     east,
		westSums: verticalSums(upper[tx].significance, west, lower[tx].significance),
		eastSums: verticalSums(upper[tx+2].significance, east, lower[tx+2].significance),
	}
}

// Each of the next four functions returns, for every coefficient of a tile, the byte of the neighbour in one direction.
// At the tile's edge the byte comes from the second argument, which is the adjacent tile. Row r of column c is byte
// 4*c + r of a tile. In a shuffle's pattern, 0 to 15 pick the tile's bytes, and 16 to 31 the adjacent tile's.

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
	return addBytes(fromAbove(tile, north), fromBelow(tile, south))
}

// neighbours has, for each coefficient, the sums of its neighbours' significance in each direction.
type neighbours struct{ horizontal, vertical, diagonal vector }

// neighbours returns the sums of the neighbours' significance as they are when the scan reaches each coefficient. The
// arguments are the tile's significance before the scan and after it. The neighbour above and the three to the left
// have already been scanned, so they take their bytes from the significance after the scan.
//
//go:inline
func (around surround) neighbours(before, after vector) neighbours {
	leftCorners := fromLeft(verticalSums(around.north, after, around.south), around.westSums)
	rightCorners := fromRight(verticalSums(around.north, before, around.south), around.eastSums)
	return neighbours{
		horizontal: addBytes(fromLeft(after, around.west), fromRight(before, around.east)),
		vertical:   addBytes(fromAbove(after, around.north), fromBelow(before, around.south)),
		diagonal:   addBytes(leftCorners, rightCorners),
	}
}

// none returns the coefficients that have no significant neighbour.
func (n neighbours) none() mask { return isZero(spu.Or(spu.Or(n.horizontal, n.vertical), n.diagonal)) }

// zeroSymbols returns each coefficient's symbol for staying insignificant. It looks them up in zeroTable by shuffles,
// each of which reaches two of the table's vectors.
//
//go:inline
func (n neighbours) zeroSymbols() vector {
	horizontal := spu.Cast[spu.Uint4](spu.And(n.horizontal, splat(countBits)))
	diagonal := spu.And(n.diagonal, splat(countBits))
	// An index of 16 or more picks the second vector of a pair, which is right for 1, 3 and 4 diagonal neighbours.
	second := spu.Shuffle(vector{0, 16, 0, 16, 16}, vector{}, diagonal)
	row := spu.Cast[vector](spu.Sl(horizontal, 2)) // 4*horizontal
	vertical := spu.And(n.vertical, splat(countBits))
	at := spu.Or(spu.Or(row, vertical), second)
	few := spu.Shuffle(zeroTable[0], zeroTable[1], at)  // for 0 or 1 diagonal neighbours
	many := spu.Shuffle(zeroTable[2], zeroTable[3], at) // for more
	return spu.Sel(few, many, spu.Cmpgt(diagonal, splat(1)))
}

// plusSymbols returns each coefficient's symbol for a plus sign.
func (n neighbours) plusSymbols() vector {
	horizontal := spu.Shuffle(signTables[0], signTables[1], n.horizontal)
	vertical := spu.Shuffle(signTables[2], signTables[3], n.vertical)
	return spu.Shuffle(plusTable, plusTable, addBytes(horizontal, vertical))
}

// refinementSymbols returns, for each coefficient of tile tx of stripe s, the symbol that codes a refinement bit of 0.
//
//go:inline
func refinementSymbols(s, tx int) vector {
	const (
		firstAlone    = 2 * firstRefinementContext       // a first refinement, with no significant neighbour
		firstNotAlone = 2 * (firstRefinementContext + 1) // a first refinement, with one or more
		later         = 2 * laterRefinementContext
	)
	f := flagsOf(s, tx)
	around := surroundOf(s, tx)
	alone := around.neighbours(f.significance, f.significance).none()
	first := spu.Sel(splat(firstNotAlone), splat(firstAlone), alone)
	return spu.Sel(first, splat(later), f.refined)
}

// Only the vector variants fill these tables, by calling makeTileTables.
var (
	zeroTables [orientations][len(zeroTable)]vector // the zeroTable of each orientation
	// signTables is two pairs of vectors, and each pair is one table for a shuffle. A table turns the sum of two
	// neighbours' significance bytes into 0, 1 or 2, as the sum of their signs is negative, zero or positive. The first
	// table is for the horizontal neighbours, and its results are multiplied by 3.
	signTables [4]vector
	// plusTable has the result of [signSymbol], indexed by the sum of the results of the two sign tables.
	plusTable vector
)

// makeTileTables fills zeroTables, signTables and plusTable.
func makeTileTables() {
	const (
		counts    = 3 // of significant neighbours in one direction, horizontal or vertical: 0, 1 or 2
		rowLength = 4 // a vector of a zeroTable is indexed by rowLength*horizontal + vertical
		signs     = 3 // negative, zero and positive
	)
	for orientation := range zeroTables {
		for diagonal := range zeroTables[orientation] {
			table := &zeroTables[orientation][diagonal]
			for at := 0; at < counts*rowLength; at++ {
				horizontal, vertical := at/rowLength, at%rowLength
				table[at] = symbol(2 * significanceContext(orientation, horizontal, vertical, diagonal))
			}
		}
	}
	for pluses := range counts {
		for minuses := range counts - pluses {
			sum := pluses*plusByte + minuses*minusByte
			sign := 1 + signum(pluses-minuses)
			half, at := sum/len(vector{}), sum%len(vector{}) // which vector of a pair, and which of its bytes
			signTables[half][at] = byte(signs * sign)
			signTables[2+half][at] = byte(sign)
		}
	}
	for at := range signs * signs {
		horizontal, vertical := at/signs-1, at%signs-1 // each is -1, 0 or 1
		plusTable[at] = signSymbol(horizontal, vertical)
	}
}
