package coder

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/spu"
)

// The vector quantisers work on one tile at a time: four columns of a stripe, which has four rows. They read or write
// whole tiles, so a buffer must have room for the block with its sides rounded up to multiples of four. A buffer's
// words are either int32 or the bits of float32; only the parameter convert depends on which.

// signMask is signBit as an int32.
const signMask = -signBit

// A tile is four vectors, which are its rows or its columns.
type tile [stripeRows]spu.Int4

// transposed exchanges rows and columns, by twice interleaving the words of the first two vectors with those of the
// last two.
func (t tile) transposed() tile {
	// The patterns number the bytes of two vectors, a and b, from 0 to 31. They give the words a0 b0 a1 b1, and
	// a2 b2 a3 b3.
	firstHalves := spu.Uchar16{0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23}
	secondHalves := spu.Uchar16{8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14, 15, 28, 29, 30, 31}
	for range 2 {
		t = tile{
			spu.Shuffle(t[0], t[2], firstHalves), spu.Shuffle(t[0], t[2], secondHalves),
			spu.Shuffle(t[1], t[3], firstHalves), spu.Shuffle(t[1], t[3], secondHalves),
		}
	}
	return t
}

// negatives returns a mask of the words that are negative, by an arithmetic shift to the right. Rlmaska takes the
// count negated.
func negatives(v spu.Int4) spu.Int4 { return spu.Rlmaska(v, -signShift) }

// negatedWhere negates the words of v for which the mask's word is all ones. The mask's other words must be zero. In
// two's complement, -v is ^v + 1, and all ones is -1.
func negatedWhere(v, where spu.Int4) spu.Int4 { return spu.Sub(spu.Xor(v, where), where) }

// quantiseTiles does [Quantise] a tile at a time. The function convert scales four coefficients to fixed point, with
// fractionBits. Coefficients beyond the block become zeros.
func (e *Encoder) quantiseTiles(shape Shape, from []int32, stride int, convert func(spu.Int4) spu.Int4) {
	e.Shape = shape
	var all spu.Int4 // the magnitudes, ORed together
	for s := range e.stripes() {
		for x := 0; x < shape.Width; x += tileColumns {
			columnsInside := spu.Cmpgt(words(int32(shape.Width-x)), spu.Int4{0, 1, 2, 3})
			var t tile
			for row := range t {
				y := s*stripeRows + row
				v := spu.Int4(from[y*stride+x:])
				v = convert(v)
				v = spu.And(v, columnsInside)
				rowInside := spu.Cmpgt(words(int32(shape.Height)), words(int32(y)))
				v = spu.And(v, rowInside)
				magnitude := negatedWhere(v, negatives(v))
				all = spu.Or(all, magnitude)
				t[row] = spu.Sel(magnitude, v, words(signMask)) // the magnitude, with the sign bit of v
			}
			t = t.transposed()
			to := e.tileAt(s, x/tileColumns)
			for i := range t {
				to[i] = spu.Cast[spu.Uint4](t[i])
			}
		}
	}
	combined := uint32(spu.Orx(all)[0]) // the four words, ORed together
	e.bitPlanes = bits.Len32(combined >> fractionBits)
}

// dequantiseTiles does [Dequantise] a tile at a time. The function convert makes four coefficients from their
// magnitudes, in half steps, and a mask of those that are negative.
func (d *Decoder) dequantiseTiles(to []int32, stride int, convert func(halves, negative spu.Int4) spu.Int4) {
	for s := range d.stripes() {
		for x := 0; x < d.Width; x += tileColumns {
			from := d.tileAt(s, x/tileColumns)
			var t tile
			for i := range t {
				v := spu.Cast[spu.Int4](from[i])
				t[i] = convert(spu.Andc(v, words(signMask)), negatives(v))
			}
			t = t.transposed()
			for row := range t {
				y := s*stripeRows + row
				*(*[tileColumns]int32)(to[y*stride+x:]) = t[row]
			}
		}
	}
}
