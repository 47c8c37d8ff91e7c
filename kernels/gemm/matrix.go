package gemm

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/strided"
)

// A Matrix is a column-major view of Data: element (i, j) is Data[i+j*Stride].
// Copies of a Matrix share its elements.
type Matrix struct {
	Rows, Cols int
	Stride     int // elements from one column to the next; at least Rows
	Data       []float64
}

// New returns a matrix of zeros whose columns follow each other without gaps. It panics if a size is negative.
func New(rows, cols int) Matrix {
	if rows < 0 || cols < 0 {
		panic(fmt.Sprintf("gemm: a matrix cannot be %dx%d", rows, cols))
	}
	return Matrix{Rows: rows, Cols: cols, Stride: rows, Data: make([]float64, rows*cols)}
}

// At returns the element in row i and column j.
func (m Matrix) At(i, j int) float64 { return m.Col(j)[i] }

// Set stores v in row i and column j.
func (m Matrix) Set(i, j int, v float64) { m.Col(j)[i] = v }

// Col returns column j, sharing its elements.
func (m Matrix) Col(j int) []float64 {
	if m.Rows == 0 {
		return nil
	}
	return m.Data[j*m.Stride:][:m.Rows:m.Rows]
}

// Slice returns the view of rows [i0, i1) and columns [j0, j1). It panics unless they are within m. An empty view has
// nil Data.
func (m Matrix) Slice(i0, i1, j0, j1 int) Matrix {
	rowsWithin := 0 <= i0 && i0 <= i1 && i1 <= m.Rows
	colsWithin := 0 <= j0 && j0 <= j1 && j1 <= m.Cols
	if !rowsWithin || !colsWithin {
		panic(fmt.Sprintf("gemm: rows [%d, %d) and columns [%d, %d) are not within a %dx%d matrix",
			i0, i1, j0, j1, m.Rows, m.Cols))
	}
	s := Matrix{Rows: i1 - i0, Cols: j1 - j0, Stride: m.Stride}
	if s.Rows > 0 && s.Cols > 0 {
		start := i0 + j0*m.Stride
		end := i1 + (j1-1)*m.Stride
		s.Data = m.Data[start:end:end] // with spare capacity, Col could reach m's next column
	}
	return s
}

// span returns Data from the first element to the last.
func (m *Matrix) span() []float64 {
	return strided.Span(m.Data, m.Rows, m.Cols, m.Stride) // m's columns are what Span calls rows
}

// separateFrom replaces m with a copy if m overlaps c, so that writing to c cannot change m.
func (m *Matrix) separateFrom(c *Matrix) {
	if alias.Overlap(m.span(), c.span()) {
		*m = m.clone()
	}
}

// clone returns a copy that shares no elements with m.
func (m *Matrix) clone() Matrix {
	clone := New(m.Rows, m.Cols)
	for j := range m.Cols {
		copy(clone.Col(j), m.Col(j))
	}
	return clone
}
