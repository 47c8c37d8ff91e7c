package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// Sizes in bytes.
const (
	doubleBytes   = 8
	addressBytes  = 4               // of an address in the local store
	laneSumsBytes = 2 * doubleBytes // of an element of C while tuned AᵀB keeps its even and its odd terms apart
)

// even rounds n up to an even number, so that n doubles fill whole quadwords.
func even(n int) int { return n + n%2 }

// A Matrix is a column-major matrix in a chip's main memory. An odd number of rows or columns is padded with a row
// or column of zeros, since DMA moves whole quadwords.
type Matrix struct {
	Rows, Cols int
	base       cellmodel.EA
}

// NewMatrix allocates a matrix of zeros.
func NewMatrix(chip *cellmodel.Chip, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, base: chip.Alloc(even(rows) * even(cols) * doubleBytes)}
}

// pitch returns the bytes from one column to the next.
func (m Matrix) pitch() int { return even(m.Rows) * doubleBytes }

// at returns the address of the element in row i and column j.
func (m Matrix) at(i, j int) cellmodel.EA { return m.base.Add(i*doubleBytes + j*m.pitch()) }

// rect returns the location of a box in main memory. Each column of the box is a row of the kit.Rect.
func (m Matrix) rect(part box) kit.Rect {
	return kit.Rect{
		At:       m.at(part.row, part.col),
		RowBytes: part.rows * doubleBytes,
		Rows:     part.cols,
		Pitch:    m.pitch(),
	}
}

// Column returns the address of column j.
func (m Matrix) Column(j int) cellmodel.EA { return m.at(0, j) }

// Columns returns a view of n columns, starting at column first. first must be even, and so must n unless the view
// reaches the last column.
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

// newBoxRing allocates a ring of count buffers in the local store, for boxes no larger than largest. Each buffer
// has a DMA list, with which one command moves all of a box's columns.
func newBoxRing(spe *cellmodel.SPE, count int, largest box, firstTag cellmodel.Tag) kit.Ring {
	const furthestInLine = cellmodel.Line - kit.Quadword // the greatest offset that alignedWith adds
	return kit.NewRing(spe, kit.Buffers{
		Count:      count,
		Bytes:      furthestInLine + largest.bytes(),
		FirstTag:   firstTag,
		ListLength: largest.cols,
	})
}

// boxBufferBytes returns the most bytes of local store that each buffer from newBoxRing takes.
func boxBufferBytes(largest box) int {
	const alignment = 2 * cellmodel.Line // one line to align the buffer, and one for the offset of alignedWith
	list := largest.cols * kit.ListElement
	return largest.bytes() + list + alignment
}

// alignedWith returns the part of b that starts at the same offset within a cache line as r does. A DMA between
// addresses with equal offsets needs fewer bus requests.
func alignedWith(r kit.Rect, b kit.Buffer) kit.Buffer { return b.Add(int(r.At % cellmodel.Line)) }

// An operands value holds the rings of buffers for the parts of A and B that tiles need. Step i of a loop over
// tiles uses buffer i of each ring, modulo the ring's size. An SPE waits for transfers by their DMA tag, and
// buffer i of both rings has tag i.
type operands struct {
	*Product
	a, b kit.Ring
}

// newOperands allocates rings of the given number of buffers, for tiles no larger than largest.
func newOperands(spe *cellmodel.SPE, p *Product, largest tile, buffers int) operands {
	inA, inB := largest.boxes(p.Transposed)
	const firstTag = 0
	return operands{
		Product: p,
		a:       newBoxRing(spe, buffers, inA, firstTag),
		b:       newBoxRing(spe, buffers, inB, firstTag),
	}
}

// rects returns where a tile's operands lie in main memory.
func (o operands) rects(part tile) (a, b kit.Rect) {
	inA, inB := part.boxes(o.Transposed)
	return o.A.rect(inA), o.B.rect(inB)
}

// fetch starts the DMA that brings a tile's operands into the buffers for the given step.
func (o operands) fetch(step int, part tile) {
	inA, inB := o.rects(part)
	alignedWith(inA, o.a.At(step)).GetRect(inA)
	alignedWith(inB, o.b.At(step)).GetRect(inB)
}

// await waits for the operands of a step's tile, and returns their addresses.
func (o operands) await(step int, part tile) (a, b cellmodel.LS) {
	o.a.At(step).Wait() // also waits for B's buffer, which has the same tag
	inA, inB := o.rects(part)
	return alignedWith(inA, o.a.At(step)).LS, alignedWith(inB, o.b.At(step)).LS
}
