package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// This file has the inverse DCT of idct.go in vectors, for the variants simd and unrolled.
//
// A vector is 16 bytes: four words, or eight halfwords. It is big-endian, so a word's low halfword is its second.
// spu.Shuffle(a, b, pattern) picks a byte for each byte of pattern, where 0 to 15 are a's bytes and 16 to 31 are b's.

// transformInPlace does one pass of the inverse DCT. It is not inlined, so that both passes share one copy of the code.
//
//go:noinline
func transformInPlace(block *Block, shift int) { *block = transformLines(*block, shift) }

// transformLines does [transformLine] for eight lines at once. Line i is element i of every vector.
//
//go:inline
func transformLines(in Block, shift int) (out Block) {
	// transformLow multiplies only the low halfword of each word. The lines in the high halfwords are moved into those
	// places, so that the same code can serve them.
	const halfwordBytes = 2
	var moved Block
	for i := range in {
		moved[i] = spu.Rlmaskqwbyte(in[i], -halfwordBytes) // a negated count shifts the whole vector right
	}
	highLines := transformLow(moved, shift)
	lowLines := transformLow(in, shift)
	// This pattern takes the low halfword of each word, from the two vectors in turn.
	interleave := spu.Uchar16{2, 3, 18, 19, 6, 7, 22, 23, 10, 11, 26, 27, 14, 15, 30, 31}
	for i := range out {
		out[i] = spu.Cast[spu.Short8](spu.Shuffle(highLines[i], lowLines[i], interleave))
	}
	return out
}

// transformLow transforms the four lines that are in the low halfwords. It follows [transformLine] step by step. The
// intrinsic Rlmaska, with a negated count, is the SPU's arithmetic shift to the right.
//
//go:inline
func transformLow(x Block, shift int) (out [8]spu.Int4) {
	half := spu.Splats[spu.Int4](int32(1) << (shift - 1)) // to round
	dc := plus(half, x[0], cos4)
	sum := plus(dc, x[4], cos4)
	difference := plus(dc, x[4], -cos4)
	outer := plus(times(x[2], cos2), x[6], cos6)
	inner := plus(times(x[2], cos6), x[6], -cos2)
	even := [4]spu.Int4{
		spu.Add(sum, outer),
		spu.Add(difference, inner),
		spu.Sub(difference, inner),
		spu.Sub(sum, outer),
	}
	odd := [4]spu.Int4{
		oddTerms(x, cos1, cos3, cos5, cos7),
		oddTerms(x, cos3, -cos7, -cos1, -cos5),
		oddTerms(x, cos5, -cos1, cos7, cos3),
		oddTerms(x, cos7, -cos5, cos3, -cos1),
	}
	for i := range 4 {
		out[i] = spu.Rlmaska(spu.Add(even[i], odd[i]), -shift)
		out[7-i] = spu.Rlmaska(spu.Sub(even[i], odd[i]), -shift)
	}
	return out
}

// oddTerms returns the sum of x[1], x[3], x[5] and x[7], each multiplied by its factor as in [times].
//
//go:inline
func oddTerms(x Block, factor1, factor3, factor5, factor7 int16) spu.Int4 {
	sum := times(x[1], factor1)
	sum = plus(sum, x[3], factor3)
	sum = plus(sum, x[5], factor5)
	return plus(sum, x[7], factor7)
}

// times returns the low halfword of each word of x, multiplied by a factor.
func times(x spu.Short8, factor int16) spu.Int4 { return spu.Mulo[spu.Int4](x, splat(factor)) }

// plus returns sum + times(x, factor), in one instruction.
func plus(sum spu.Int4, x spu.Short8, factor int16) spu.Int4 { return spu.Madd(x, splat(factor), sum) }

// transposed returns the transpose of a block, by interleaving three times.
//
//go:inline
func transposed(rows Block) Block { return interleaved(interleaved(interleaved(rows))) }

// interleaved interleaves the elements of the first four rows with those of the last four.
//
//go:inline
func interleaved(rows Block) (out Block) {
	firstHalves := spu.Uchar16{0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23}
	secondHalves := spu.Uchar16{8, 9, 24, 25, 10, 11, 26, 27, 12, 13, 28, 29, 14, 15, 30, 31}
	for i := range 4 {
		out[2*i] = spu.Shuffle(rows[i], rows[i+4], firstHalves)
		out[2*i+1] = spu.Shuffle(rows[i], rows[i+4], secondHalves)
	}
	return out
}
