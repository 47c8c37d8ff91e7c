package codec

// This file has the tables that are passed to the AVX2 assembly.

// These are patterns for x86's byte shuffle. Each byte of a pattern is the index of a byte to take from a quad, or z
// for a zero.
var (
	// stripShuffles[n] is a pair of patterns that together take the 16 bytes from byte n of the left strip on. The
	// first takes the part in the left strip, and the second the part in the right strip. The largest n is 16, for
	// the sample to the right of a quad's last.
	stripShuffles [QuadBytes + 1][2]samples
	// A half-quad is the eight bytes of a quad that one row of a block covers. halfQuadWidening takes a half-quad's
	// bytes as little-endian 16-bit numbers, and halfQuadSpreading moves the first eight bytes to the half-quad's
	// positions.
	halfQuadWidening, halfQuadSpreading [halfQuads]samples
	// takeNothing is the pattern that gives only zeros.
	takeNothing samples
)

// allOnes and allZeros are the masks with which a blend chooses one of its operands or the other.
var allOnes, allZeros samples

func init() {
	for i := range takeNothing {
		takeNothing[i] = z
		allOnes[i] = 0xff
	}
	for shift := range stripShuffles {
		stripShuffles[shift] = [2]samples{takeNothing, takeNothing}
		for i := range QuadBytes {
			from := shift + i
			strip, inStrip := from/QuadBytes, from%QuadBytes
			stripShuffles[shift][strip][i] = uint8(inStrip)
		}
	}
	for halfQuad, bytes := range halfQuadBytes {
		halfQuadWidening[halfQuad] = takeNothing
		halfQuadSpreading[halfQuad] = takeNothing
		for i := range len(Block{}) { // a byte for each sample in a row of a block
			at := bytes.first + i*bytes.step
			halfQuadWidening[halfQuad][2*i] = uint8(at)
			halfQuadSpreading[halfQuad][at] = uint8(i)
		}
	}
}

// These are the constants of [transformLine], as [addAVX2] takes them.
var (
	// pairedBasis[i] has the factors that make result i of a line from its coefficients 0 and 4, 2 and 6, 1 and 3, and
	// 5 and 7. Result 7-i has the same factors, with those of the odd coefficients negated.
	pairedBasis = [4][4][8][2]int16{
		{pairs(cos4, cos4), pairs(cos2, cos6), pairs(cos1, cos3), pairs(cos5, cos7)},
		{pairs(cos4, -cos4), pairs(cos6, -cos2), pairs(cos3, -cos7), pairs(-cos1, -cos5)},
		{pairs(cos4, -cos4), pairs(-cos6, cos2), pairs(cos5, -cos1), pairs(cos7, cos3)},
		{pairs(cos4, cos4), pairs(-cos2, -cos6), pairs(cos7, -cos5), pairs(cos3, -cos1)},
	}
	// scalings has the rounding and the shift of each pass: across the block, and then down it.
	scalings = [2][2][8]int32{scaling(acrossShift), scaling(downShift)}
)

// pairs returns a vector that has two factors in each of its eight words.
func pairs(first, second int16) [8][2]int16 { return eightOf([2]int16{first, second}) }

// scaling returns the vectors with which a pass divides by 1<<shift: the half that it adds to round, and the shift.
func scaling(shift int32) [2][8]int32 {
	half := int32(1) << (shift - 1)
	return [2][8]int32{eightOf(half), eightOf(shift)}
}

func eightOf[T any](x T) [8]T { return [8]T{x, x, x, x, x, x, x, x} }
