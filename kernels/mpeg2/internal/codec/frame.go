// Package codec decodes the slices of MPEG-2 video (ITU-T H.262), in Go that compiles both for the host and for the
// SPU, the processor of the Cell's vector cores (SPEs).
//
// Its unit of work is a row of macroblocks, which it takes a [Batch] at a time:
//
//  1. [Parser.Parse] reads some macroblocks, and lists the pieces of other frames that they are predicted from.
//  2. The caller fetches those pieces, which on a Cell takes DMA.
//  3. Reconstruction does the motion compensation and the inverse DCT, and makes a [Tile] of each macroblock.
//  4. The caller stores the tiles in their frame.
//
// On the host, [HostLoops] do the steps after the first.
//
// The numbers of sections and tables in comments are the standard's.
package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

const (
	// Side is the width and the height of a macroblock, in luma samples.
	Side = 16
	// ChromaSide is the width and the height of a macroblock, in chroma samples.
	ChromaSide = Side / 2

	// QuadBytes is the size of a [Quad].
	QuadBytes = 16
	// lineQuads is the number of quads in a line, the 128-byte unit in which a Cell reads its main memory.
	lineQuads = 8
)

// A Quad is one row of a macroblock's samples: 16 of luma, or 8 pairs of Cb and Cr.
type Quad = spu.Uchar16

// A Tile is a macroblock's samples: its rows of luma, and then those of chroma.
type Tile [TileQuads]Quad

// TileQuads is the size of a [Tile], in quads.
const TileQuads = Side + ChromaSide

// A Layout says where a frame's samples lie, in quads from the start of the frame.
//
// A frame is stored in strips, one for each column of macroblocks. A strip has all its luma from the top down, and then
// all its chroma. The rows of a block are therefore neighbours in memory, wherever a motion vector points.
type Layout struct {
	Columns, Rows int32 // the frame's size in macroblocks
}

// strip returns the size of a strip, in quads. A strip has a line to spare, for a fetch that runs past its end. Its
// number of lines is odd, so that a row of macroblocks is spread over the memory's banks.
func (l Layout) strip() int {
	lines := int(l.Rows)*TileQuads/lineQuads + 1
	return (lines | 1) * lineQuads
}

// Quads returns the size of a frame, in quads.
func (l Layout) Quads() int { return int(l.Columns) * l.strip() }

// Luma returns the offset of a macroblock's luma in a frame, in quads.
func (l Layout) Luma(column, row int) int { return column*l.strip() + row*Side }

// Chroma returns the offset of a macroblock's chroma in a frame, in quads.
func (l Layout) Chroma(column, row int) int { return l.Luma(column, int(l.Rows)) + row*ChromaSide }
