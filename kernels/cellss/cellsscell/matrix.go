package cellsscell

import "math"

// A matrix is n by n blocks, stored row by row, and each block has side×side elements. An absent block is nil, and
// stands for zeros.
type matrix struct {
	n      int
	blocks [][]float32
}

func newMatrix(n int) matrix { return matrix{n: n, blocks: make([][]float32, n*n)} }

// locate returns the index of the block that holds element (i, j), and the element's index in that block.
func (m matrix) locate(i, j int) (block, place int) {
	block = (i/side)*m.n + j/side
	place = (i%side)*side + j%side
	return block, place
}

func (m matrix) at(i, j int) float32 {
	block, place := m.locate(i, j)
	if m.blocks[block] == nil {
		return 0
	}
	return m.blocks[block][place]
}

// set sets element (i, j), and allocates its block if that is absent.
func (m matrix) set(i, j int, v float32) {
	block, place := m.locate(i, j)
	if m.blocks[block] == nil {
		m.blocks[block] = make([]float32, side*side)
	}
	m.blocks[block][place] = v
}

// largest returns the greatest magnitude in m, or NaN if m holds a NaN.
func (m matrix) largest() (magnitude float64) {
	for _, block := range m.blocks {
		for _, v := range block {
			magnitude = max(magnitude, math.Abs(float64(v)))
		}
	}
	return magnitude
}

// largestInRow returns the greatest magnitude in row i, ignoring the columns before firstColumn.
func (m matrix) largestInRow(i, firstColumn int) (magnitude float64) {
	for j := firstColumn; j < m.n*side; j++ {
		v := float64(m.at(i, j))
		magnitude = max(magnitude, math.Abs(v))
	}
	return magnitude
}

// triangles splits a factored matrix into L, whose diagonal is ones, and U. They share m's blocks, except for
// those on the diagonal.
func (m matrix) triangles() (lower, upper matrix) {
	lower, upper = newMatrix(m.n), newMatrix(m.n)
	for i, block := range m.blocks {
		row, column := i/m.n, i%m.n
		if row > column {
			lower.blocks[i] = block
		} else if row < column {
			upper.blocks[i] = block
		}
	}
	for i := range m.n * side { // each block of the diagonal holds part of both
		blockStart := i - i%side
		for j := blockStart; j < i; j++ {
			lower.set(i, j, m.at(i, j))
			upper.set(j, i, m.at(j, i))
		}
		lower.set(i, i, 1)
		upper.set(i, i, m.at(i, i))
	}
	return lower, upper
}
