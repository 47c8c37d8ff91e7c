package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// even rounds n up to an even number, so that n doubles fill whole quadwords of 16 bytes.
func even(n int) int { return cellmodel.RoundUp(n, 2) }

// A Matrix is a column-major matrix in a chip's main memory. An odd number of rows is padded with a row of zeros,
// since DMA moves whole quadwords. An odd number of columns is padded likewise, since AB takes A's columns in pairs.
type Matrix struct {
	Rows, Cols int
	base       cellmodel.EA
}

// NewMatrix allocates a matrix of zeros.
func NewMatrix(chip *cellmodel.Chip, rows, cols int) Matrix {
	bytes := even(rows) * even(cols) * kit.Double
	return Matrix{Rows: rows, Cols: cols, base: chip.Alloc(bytes)}
}

// pitch returns the bytes from one column to the next.
func (m Matrix) pitch() int { return even(m.Rows) * kit.Double }

// at returns the address of the element in row i and column j.
func (m Matrix) at(i, j int) cellmodel.EA { return m.base.Add(i*kit.Double + j*m.pitch()) }

// rect returns the location of a box in main memory. Each column of the box is a row of the kit.Rect.
func (m Matrix) rect(part box) kit.Rect {
	return kit.Rect{
		At:       m.at(part.row, part.col),
		RowBytes: part.rows * kit.Double,
		Rows:     part.cols,
		Pitch:    m.pitch(),
	}
}

// Column returns the address of column j.
func (m Matrix) Column(j int) cellmodel.EA { return m.at(0, j) }

// Columns returns a view of n columns, starting at column first. first must be even, and so must n unless the view
// reaches the last column. That way, a view with an odd number of columns ends in the matrix's own padding.
func (m Matrix) Columns(first, n int) Matrix {
	return Matrix{Rows: m.Rows, Cols: n, base: m.Column(first)}
}

// Put copies values, of the same shape, into the matrix.
func (m Matrix) Put(chip *cellmodel.Chip, values gemm.Matrix) {
	for j := range m.Cols {
		cellmodel.Put(chip, m.Column(j), values.Col(j))
	}
}

// Get copies the matrix into values, which must have the same shape.
func (m Matrix) Get(chip *cellmodel.Chip, values gemm.Matrix) {
	for j := range m.Cols {
		cellmodel.Get(chip, m.Column(j), values.Col(j))
	}
}
