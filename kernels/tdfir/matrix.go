package tdfir

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/internal/alias"
)

// A Matrix holds one signal, filter or result in each row, without gaps.
// Copies of a Matrix share its elements.
type Matrix struct {
	Rows, Cols int
	Data       []complex64
}

// New returns a matrix of zeros. It panics if a size is negative.
func New(rows, cols int) Matrix {
	if rows < 0 || cols < 0 {
		panic(fmt.Sprintf("tdfir: a matrix cannot be %dx%d", rows, cols))
	}
	return Matrix{Rows: rows, Cols: cols, Data: make([]complex64, rows*cols)}
}

// Row returns row i, sharing its elements.
func (m Matrix) Row(i int) []complex64 { return m.Data[i*m.Cols:][:m.Cols:m.Cols] }

// apartFrom returns m, or a copy of it if writing to out would change it.
func (m *Matrix) apartFrom(out *Matrix) *Matrix {
	if !alias.Overlap(m.Data, out.Data) {
		return m
	}
	return &Matrix{Rows: m.Rows, Cols: m.Cols, Data: slices.Clone(m.Data)}
}

// valid reports whether Data has exactly Rows×Cols elements.
func (m *Matrix) valid() bool {
	if m.Rows < 0 || m.Cols < 0 {
		return false
	}
	overflow, n := bits.Mul(uint(m.Rows), uint(m.Cols))
	return overflow == 0 && n == uint(len(m.Data))
}

// check returns an error unless m is valid.
func (m *Matrix) check() error {
	if !m.valid() {
		return fmt.Errorf("%d elements do not make a %dx%d matrix", len(m.Data), m.Rows, m.Cols)
	}
	return nil
}

// NewOutput returns a matrix for the convolution of signals with filters. It fails if the inputs are malformed, have
// no columns, or have different numbers of rows.
func NewOutput(signals, filters Matrix) (Matrix, error) {
	if err := checkInputs(&signals, &filters); err != nil {
		return Matrix{}, err
	}
	return New(signals.Rows, signals.Cols+filters.Cols-1), nil
}

// checkInputs returns an error unless there is a filter for each signal, and both have at least one column.
func checkInputs(signals, filters *Matrix) error {
	if err := signals.check(); err != nil {
		return fmt.Errorf("signals: %w", err)
	}
	if err := filters.check(); err != nil {
		return fmt.Errorf("filters: %w", err)
	}
	if signals.Rows != filters.Rows {
		return fmt.Errorf("%d signals but %d filters: give one filter for each signal", signals.Rows, filters.Rows)
	}
	if signals.Cols == 0 || filters.Cols == 0 {
		return fmt.Errorf("%d samples and %d taps: give at least one of each", signals.Cols, filters.Cols)
	}
	return nil
}

// checkShapes panics unless NewOutput accepts the inputs, and out has the shape that it gives.
func checkShapes(out, signals, filters *Matrix) {
	// For speed, the conditions are first tested inline. The calls after that only find the message.
	cols := signals.Cols + filters.Cols - 1
	valid := signals.valid() && filters.valid() && out.valid()
	rowsFit := signals.Rows == out.Rows && filters.Rows == out.Rows
	colsFit := min(signals.Cols, filters.Cols) > 0 && out.Cols == cols
	if valid && rowsFit && colsFit {
		return
	}
	if err := checkInputs(signals, filters); err != nil {
		panic("tdfir: " + err.Error())
	}
	if err := out.check(); err != nil {
		panic("tdfir: " + err.Error())
	}
	panic(fmt.Sprintf("tdfir: the output is %dx%d, not %dx%d", out.Rows, out.Cols, signals.Rows, cols))
}
