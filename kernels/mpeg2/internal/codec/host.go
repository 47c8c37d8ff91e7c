//go:build !spu

package codec

import (
	"encoding/binary"
	"image"
)

// HostLoops are the steps that one thread of the host applies to the batches that it has parsed. All implementations
// give the same bytes.
type HostLoops interface {
	// Reconstruct makes the tiles of a batch, given the pieces of the frames that the batch is predicted from. It may
	// overwrite the batch.
	Reconstruct(b *Batch, frames []Quad, pieces []Piece, tiles *Tiles)
	// Paint does what the function [Paint] does.
	Paint(frame *image.YCbCr, column, row int, tile *Tile)
}

// NewPlainLoops returns the loops that an SPE's reference variant has, in plain Go.
func NewPlainLoops() HostLoops { return new(plainLoops) }

// plainLoops are the [HostLoops] of the variant [reference].
type plainLoops struct{ fetched Fetched }

// Reconstruct first copies the pieces, one straight after another, as a DMA list does on a Cell.
func (l *plainLoops) Reconstruct(b *Batch, frames []Quad, pieces []Piece, tiles *Tiles) {
	room := l.fetched[:]
	for _, piece := range pieces {
		copied := copy(room, piece.of(frames))
		room = room[copied:]
	}
	reconstruct[reference](b, &l.fetched, tiles)
}

func (*plainLoops) Paint(frame *image.YCbCr, column, row int, tile *Tile) {
	Paint(frame, column, row, tile)
}

// of returns the quads of the frames that the piece covers.
func (p Piece) of(frames []Quad) []Quad { return frames[p.At/QuadBytes:][:p.Bytes/QuadBytes] }

// Paint copies a macroblock's tile to an image, and separates the interleaved Cb and Cr into their planes.
func Paint(frame *image.YCbCr, column, row int, tile *Tile) {
	at := (row*frame.YStride + column) * Side
	for _, quad := range tile[:Side] {
		*(*Quad)(frame.Y[at:]) = quad
		at += frame.YStride
	}
	// Each half of a row of chroma unzips to four bytes of Cb, in the word's low half, and four of Cr.
	const lowHalf = (1 << 32) - 1
	at = (row*frame.CStride + column) * ChromaSide
	for i := Side; i < TileQuads; i++ {
		left := unzip(binary.LittleEndian.Uint64(tile[i][:]))
		right := unzip(binary.LittleEndian.Uint64(tile[i][8:]))
		binary.LittleEndian.PutUint64(frame.Cb[at:], (left&lowHalf)|(right<<32))
		binary.LittleEndian.PutUint64(frame.Cr[at:], (left>>32)|(right&^lowHalf))
		at += frame.CStride
	}
}

// unzip moves a word's even bytes to its low half, and the odd ones to its high half.
func unzip(word uint64) uint64 {
	differing := (word ^ (word >> 8)) & 0x0000_ff00_0000_ff00 // exchanges bytes 1 and 2, and 5 and 6
	word ^= differing | (differing << 8)
	differing = (word ^ (word >> 16)) & 0x0000_0000_ffff_0000 // and then the middle pairs
	return word ^ (differing | (differing << 16))
}
