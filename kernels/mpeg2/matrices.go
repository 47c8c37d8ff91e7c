package mpeg2

import (
	"bytes"

	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// blockSide is the number of rows, and of columns, in a block of coefficients.
const blockSide = 8

// A matrix has a number for each coefficient of a block, row by row.
type matrix [blockSide * blockSide]uint8

// zigzag is the index of the zigzag scan in scans.
const zigzag = 0

// scans gives each coefficient's position in a scan, which is the order in which a block's coefficients are sent. It
// is indexed by the flag alternate_scan: the zigzag scan is first, and the alternate one second. They are the
// standard's figures 7-2 and 7-3.
var scans = [2]matrix{{
	0, 1, 5, 6, 14, 15, 27, 28,
	2, 4, 7, 13, 16, 26, 29, 42,
	3, 8, 12, 17, 25, 30, 41, 43,
	9, 11, 18, 24, 31, 40, 44, 53,
	10, 19, 23, 32, 39, 45, 52, 54,
	20, 22, 33, 38, 46, 51, 55, 60,
	21, 34, 37, 47, 50, 56, 59, 61,
	35, 36, 48, 49, 57, 58, 62, 63,
}, {
	0, 4, 6, 20, 22, 36, 38, 52,
	1, 5, 7, 21, 23, 37, 39, 53,
	2, 8, 19, 24, 34, 40, 50, 54,
	3, 9, 18, 25, 35, 41, 51, 55,
	10, 17, 26, 30, 42, 46, 56, 60,
	11, 16, 27, 31, 43, 47, 57, 61,
	12, 15, 28, 32, 44, 48, 58, 62,
	13, 14, 29, 33, 45, 49, 59, 63,
}}

// The default quantiser matrices, from section 6.3.11 of the standard. Intra blocks are coded on their own, and inter
// blocks as differences from a prediction. Every weight for inter blocks is 16.
var (
	defaultIntra = matrix{
		8, 16, 19, 22, 26, 27, 29, 34,
		16, 16, 22, 24, 27, 29, 34, 37,
		19, 22, 26, 27, 29, 34, 34, 38,
		22, 22, 26, 27, 29, 34, 37, 40,
		22, 26, 27, 29, 32, 35, 40, 48,
		26, 27, 29, 32, 35, 40, 48, 58,
		26, 27, 29, 34, 38, 46, 56, 69,
		27, 29, 35, 38, 46, 56, 69, 83,
	}
	defaultInter = matrix(bytes.Repeat([]byte{16}, len(matrix{})))
)

// readMatrices reads each quantiser matrix that is sent. A matrix's elements come in zigzag order, whichever scan the
// pictures use.
func (q *sequence) readMatrices(r *bitReader) {
	const weightBits = 8
	for _, m := range []*matrix{&q.intra, &q.inter} {
		present := r.flag()
		if !present {
			continue
		}
		var sent matrix
		for i := range sent {
			sent[i] = uint8(r.take(weightBits))
		}
		for i, position := range scans[zigzag] {
			m[i] = sent[position]
		}
	}
}

// setScan sets c.Scan from one of scans.
func setScan(c *codec.Coding, scan *matrix) {
	for matrixIndex, position := range scan {
		c.Scan[position] = transpose(uint8(matrixIndex))
	}
}

// setWeights copies the quantiser matrices to a picture's coding, in the order of c.Scan, which must be set.
func (q *sequence) setWeights(c *codec.Coding) {
	for position, blockIndex := range c.Scan {
		matrixIndex := transpose(blockIndex)
		c.IntraWeights[position] = q.intra[matrixIndex]
		c.InterWeights[position] = q.inter[matrixIndex]
	}
}

// transpose converts an index in a matrix, which goes by rows, to the index in a [codec.Block], which goes by columns,
// or back.
func transpose(index uint8) uint8 {
	row, column := index/blockSide, index%blockSide
	return blockSide*column + row
}
