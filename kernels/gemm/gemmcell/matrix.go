package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// Sizes in bytes.
const (
	double      = 8
	address     = 4 // in the local store
	listElement = 8
)

// even rounds up to a whole number of quadwords of doubles.
func even(n int) int { return n + n%2 }

// A Matrix is a column-major matrix in a chip's main memory. An odd number of
// rows or columns is padded with one of zeros, since DMA moves quadwords.
type Matrix struct {
	Rows, Cols int
	base       cellmodel.EA
}

// NewMatrix allocates a matrix of zeros.
func NewMatrix(chip *cellmodel.Chip, rows, cols int) Matrix {
	return Matrix{rows, cols, chip.Alloc(even(rows) * even(cols) * double)}
}

func (m Matrix) at(i, j int) cellmodel.EA { return m.base.Add((i + j*even(m.Rows)) * double) }

// Column returns the address of column j.
func (m Matrix) Column(j int) cellmodel.EA { return m.at(0, j) }

// Columns returns the view of n columns from the first, which is even. So is n,
// unless the view reaches the last column.
func (m Matrix) Columns(first, n int) Matrix { return Matrix{m.Rows, n, m.Column(first)} }

// Put copies values, of the same shape, into the matrix.
func (m Matrix) Put(chip *cellmodel.Chip, values gemm.Matrix) {
	for j := range m.Cols {
		cellmodel.Put(chip, m.at(0, j), values.Col(j))
	}
}

// Get is the inverse of Put.
func (m Matrix) Get(chip *cellmodel.Chip, values gemm.Matrix) {
	for j := range m.Cols {
		cellmodel.Get(chip, m.at(0, j), values.Col(j))
	}
}
