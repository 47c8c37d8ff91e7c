package kit

import "github.com/cellbench/cellbench/cellmodel"

// A Rect describes equally long, equally spaced rows in main memory, such as a tile of an image or some columns of
// a column-major matrix.
type Rect struct {
	At       cellmodel.EA // where the first row starts
	RowBytes int
	Rows     int
	Pitch    int // bytes from the start of one row to the start of the next
}

// Row returns the address of a row.
func (r Rect) Row(i int) cellmodel.EA { return r.At.Add(i * r.Pitch) }

// CopyIn copies values from the host into a rectangle of main memory, row by row. The values must fill the
// rectangle exactly. The copy takes no modelled time.
func CopyIn[T cellmodel.Number](chip *cellmodel.Chip, to Rect, values []T) {
	for i := range to.Rows {
		cellmodel.Put(chip, to.Row(i), rowOf(values, to, i))
	}
}

// CopyOut is the inverse of CopyIn.
func CopyOut[T cellmodel.Number](chip *cellmodel.Chip, from Rect, values []T) {
	for i := range from.Rows {
		cellmodel.Get(chip, from.Row(i), rowOf(values, from, i))
	}
}

// rowOf returns row i of the values that fill a rectangle.
func rowOf[T cellmodel.Number](values []T, r Rect, i int) []T {
	length := len(values) / r.Rows
	return values[i*length : (i+1)*length]
}
