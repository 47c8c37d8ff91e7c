package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

const (
	// Side is the width and the height of a macroblock, in luma samples.
	Side = 16
	// ChromaSide is the width and the height of a macroblock, in chroma samples.
	ChromaSide = Side / 2

	// QuadBytes is the size of a [Quad].
	QuadBytes = 16
	// cacheLineQuads is the number of quads in a cache line, the 128-byte unit in which a Cell reads its memory.
	cacheLineQuads = 8
)

// The planes. A plane's number is also the base-2 logarithm of the bytes from one of its samples to the next.
const (
	luma   = 0
	chroma = 1 // pairs of Cb and Cr
	planes = 2
)

// A Quad is one row of a macroblock's samples: 16 of luma, or 8 pairs of Cb and Cr.
type Quad = spu.Uchar16

// samples are the 16 bytes of a quad, as an array that needs no alignment.
type samples = [QuadBytes]uint8

// A Tile is a macroblock's samples: its rows of luma, and then those of chroma.
type Tile [TileQuads]Quad

// TileQuads is the size of a [Tile], in quads.
const TileQuads = Side + ChromaSide

// A Layout says where a frame's samples lie, in quads from the start of the frame.
//
// A frame is stored in strips, one for each column of macroblocks. A strip has all its luma from the top down, and then
// all its chroma. Wherever a motion vector points, a plane's rows are therefore consecutive in memory, in each of at
// most two strips.
type Layout struct {
	Columns, Rows int32 // the frame's size in macroblocks
}

// strip returns the size of a strip, in quads. A strip has a cache line to spare, for a fetch that runs past its end.
// Its number of cache lines is odd, so that a row of macroblocks is spread over the memory's banks. That is
// what kit.OddLines is for, but code for the SPU cannot import package kit.
func (l Layout) strip() int {
	lines := int(l.Rows)*TileQuads/cacheLineQuads + 1
	oddLines := lines | 1
	return oddLines * cacheLineQuads
}

// Quads returns the size of a frame, in quads.
func (l Layout) Quads() int { return int(l.Columns) * l.strip() }

// Luma returns the offset of a macroblock's luma in a frame, in quads.
func (l Layout) Luma(column, row int) int { return column*l.strip() + row*Side }

// Chroma returns the offset of a macroblock's chroma in a frame, in quads. A strip's chroma starts where the luma of
// one more macroblock would.
func (l Layout) Chroma(column, row int) int { return l.Luma(column, int(l.Rows)) + row*ChromaSide }
