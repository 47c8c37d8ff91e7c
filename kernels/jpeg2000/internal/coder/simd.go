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

// splat returns a vector with b in every byte.
func splat(b byte) vector { return spu.Splats[vector](b) }

// words returns a vector with v in every element.
func words(v int32) spu.Int4 { return spu.Splats[spu.Int4](v) }

// addBytes adds two vectors byte by byte. Every sum must be under 256, since the SPU has no addition of bytes and this
// adds words.
func addBytes(a, b vector) vector {
	return spu.Cast[vector](spu.Add(spu.Cast[spu.Uint4](a), spu.Cast[spu.Uint4](b)))
}

// A mask is all ones in the bytes of some coefficients, and zero in the others.
type mask = vector

// anyOf reports whether a mask has any coefficient.
func anyOf(m mask) bool { return spu.Gather(m)[0] != 0 }

// isZero returns the coefficients whose bytes are 0.
func isZero(v vector) mask { return spu.Cmpeq(v, vector{}) }

// wholeColumns returns the columns in which m has all four coefficients.
func wholeColumns(m mask) mask {
	const allOnes = -1
	columns := spu.Cast[spu.Int4](m)
	return spu.Cast[mask](spu.Cmpeq(columns, words(allOnes)))
}

// pickZero is the byte of a shuffle's pattern that selects a zero. The values 0 to 15 select the bytes of the first
// operand, and 16 to 31 those of the second.
const pickZero = 0x80

// A coefficient's significance byte is 0 while it is insignificant, and then plusByte or minusByte, according to its
// sign. In a sum of up to four such bytes, the bits of countBits count the significant coefficients, and the higher
// bits count the negative ones.
const (
	plusByte  = 0b00_001
	minusByte = 0b01_001
	countBits = 0b00_111
)

const (
	tileColumns = 4
	maxTiles    = Side / tileColumns // across the widest block
)

// tiles returns the number of tiles that cover a stripe.
func (b *block) tiles() int { return (b.Width + tileColumns - 1) / tileColumns }

// tileAt returns the columns of tile tx of stripe s.
func (b *block) tileAt(s, tx int) *[tileColumns]spu.Uint4 {
	columns := spu.Vectors[spu.Uint4](b.coefficients[s][:])
	return (*[tileColumns]spu.Uint4)(columns[tx*tileColumns:])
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

// propagated returns the coefficients that the propagation pass codes, given their neighbours.
func (f *tileFlags) propagated(n neighbours) mask { return spu.Andc(f.insignificant(), n.none()) }

// uncoded returns the coefficients that the bit plane's first two passes have left to the clean-up pass.
func (f *tileFlags) uncoded() mask { return spu.Andc(f.insignificant(), f.visited) }

// refinable returns the coefficients that became significant in a higher bit plane.
func (f *tileFlags) refinable() mask { return spu.Nor(isZero(f.significance), f.visited) }

// These are the vector variants' state for the current block. They can be global because each SPE has its own copy. On
// the host they would be shared between threads, so only tests may run those variants there.
var (
	// flags takes the place of block.columns. It has a border of insignificant tiles.
	flags [1 + maxStripes + 1][1 + maxTiles + 1]tileFlags
	// zeroTable has the symbol of a coefficient that stays insignificant, by its numbers of significant neighbours:
	// it is at [min(diagonal, 3)][4*horizontal + vertical].
	zeroTable [4]vector
)

// flagsOf returns the flags of tile tx of stripe s.
func flagsOf(s, tx int) *tileFlags { return &flags[s+1][tx+1] }

// clearTiles readies the flags and the zeroTable for a new block.
func (b *block) clearTiles() {
	rows := vector{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3}
	columns := vector{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}
	for s := range b.stripes() + 2 { // s and tx count the border here
		rowsLeft := b.Height - (s-1)*stripeRows
		rowsInside := spu.Cmpgt(splat(byte(rowsLeft)), rows)
		for tx := range b.tiles() + 2 {
			columnsLeft := b.Width - (tx-1)*tileColumns
			columnsInside := spu.Cmpgt(splat(byte(columnsLeft)), columns)
			flags[s][tx] = tileFlags{inside: spu.And(rowsInside, columnsInside)} // inside is not used in the border
		}
	}
	zeroTable = zeroTables[b.Orientation&orientationMask]
}
