package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// Sizes in bytes.
const (
	double  = 8
	address = 4 // in the local store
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

// A box is part of a matrix.
type box struct{ row, col, rows, cols int }

// A tile is part of a product: m by n elements of C from (i, j), and k terms of
// their sums from l.
type tile struct{ i, j, l, m, n, k int }

// boxes returns the parts of A and B that a tile needs, in whole quadwords.
func (t tile) boxes(transposed bool) (a, b box) {
	a, b = box{t.i, t.l, even(t.m), even(t.k)}, box{t.l, t.j, even(t.k), t.n}
	if transposed {
		a = box{t.l, t.i, even(t.k), t.m}
	}
	return a, b
}

// A grid cuts a product into tiles of one size, but for those at its far edges.
type grid struct{ whole, size tile }

func (g grid) counts() (m, n, k int) {
	return sizes.Pieces(g.whole.m, g.size.m), sizes.Pieces(g.whole.n, g.size.n), sizes.Pieces(g.whole.k, g.size.k)
}

func (g grid) tile(mi, ni, ki int) tile {
	i, j, l := mi*g.size.m, ni*g.size.n, ki*g.size.k
	return tile{i, j, l, min(g.size.m, g.whole.m-i), min(g.size.n, g.whole.n-j), min(g.size.k, g.whole.k-l)}
}
