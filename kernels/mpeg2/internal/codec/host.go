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
	// Each half of a row of chroma unzips to a uint64 with four bytes of Cb in its low half, and four of Cr above them.
	const (
		halfBits = 32
		lowHalf  = (1 << halfBits) - 1
	)
	at = (row*frame.CStride + column) * ChromaSide
	for i := Side; i < TileQuads; i++ {
		left := unzip(binary.LittleEndian.Uint64(tile[i][:]))
		right := unzip(binary.LittleEndian.Uint64(tile[i][QuadBytes/2:]))
		binary.LittleEndian.PutUint64(frame.Cb[at:], (left&lowHalf)|(right<<halfBits))
		binary.LittleEndian.PutUint64(frame.Cr[at:], (left>>halfBits)|(right&^lowHalf))
		at += frame.CStride
	}
}

// unzip moves the even bytes of x to its low half, and the odd ones to its high half. It makes two delta swaps, each of
// which exchanges fields by flipping the bits in which they differ. From the lowest byte up, the order 01234567 becomes
// 02134657, and then 02461357.
func unzip(x uint64) uint64 {
	const (
		bytes1And5 = 0x0000_ff00_0000_ff00 // each is exchanged with the byte above it
		bytes2And3 = 0x0000_0000_ffff_0000 // are exchanged with the two bytes above them
	)
	differing := (x ^ (x >> 8)) & bytes1And5
	x ^= differing | (differing << 8)
	differing = (x ^ (x >> 16)) & bytes2And3
	return x ^ (differing | (differing << 16))
}
