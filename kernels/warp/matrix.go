package warp

import (
	"errors"
	"math"

	"github.com/cellbench/cellbench/internal/finite"
)

// The size of the default frame: 10 megapixels.
const (
	FrameWidth  = 3872
	FrameHeight = 2592
)

// A Matrix, row by row, maps the output pixel in column j and row i to the
// source position (xh/w, yh/w), where (xh, yh, w) is the matrix times
// (j, i, 1). Whole coordinates are pixel centres. Every non-zero multiple of a
// matrix, negative ones included, is the same transform.
type Matrix [9]float64

// Identity returns the matrix that leaves an image as it is.
func Identity() Matrix { return Matrix{1, 0, 0, 0, 1, 0, 0, 0, 1} }

// Frame returns the benchmark's transform for an image of the given size: a
// turn of 10 degrees about the centre, with a keystone that changes the scale
// by 5% from the top row to the bottom one.
func Frame(width, height int) Matrix {
	const turn = 10 * math.Pi / 180
	const keystone = 0.05
	sin, cos := math.Sincos(turn)
	cx, cy := float64(width-1)/2, float64(height-1)/2 // the centre
	k := keystone / float64(max(height, 1))           // the growth of w from row to row
	wTop := 1 - k*cy                                  // w in the top row
	// The matrix expands these equations, where (dx, dy) is the output pixel relative to the centre:
	//
	//	xh = cx*w + cos*dx - sin*dy
	//	yh = cy*w + sin*dx + cos*dy
	//	w  = 1 + k*dy
	return Matrix{
		cos, cx*k - sin, cx*wTop - cos*cx + sin*cy,
		sin, cy*k + cos, cy*wTop - sin*cx - cos*cy,
		0, k, wTop,
	}
}

// Project returns the homogeneous source position of the output point (j, i).
func (m *Matrix) Project(j, i float64) (xh, yh, w float64) {
	return m[0]*j + (m[1]*i + m[2]),
		m[3]*j + (m[4]*i + m[5]),
		m[6]*j + (m[7]*i + m[8])
}

// Normalise returns the multiple of m whose bottom row has 1 as its entry of
// greatest magnitude, so that w is exactly 1 in an affine transform. It
// refuses a matrix that is not finite, or is singular to within rounding.
func (m Matrix) Normalise() (Matrix, error) {
	err := m.normalise()
	return m, err
}

// normalise is Normalise in place.
func (m *Matrix) normalise() error {
	if !finite.All(m[:]) {
		return errors.New("warp: the matrix holds a NaN or an infinity; give nine finite numbers")
	}
	pivot := m[8] // the bottom row is m[6:9], and its last entry wins a tie
	for _, v := range m[6:8] {
		if math.Abs(v) > math.Abs(pivot) {
			pivot = v
		}
	}
	for i := range m {
		m[i] /= pivot
	}
	// If the bottom row was zeros, or negligible beside the others, the division has left NaNs or infinities.
	if !finite.All(m[:]) || m.singular() {
		return errors.New("warp: the matrix is singular, so it flattens the image to a line or a point; " +
			"give one with independent rows")
	}
	return nil
}

// singular reports whether the determinant is no larger than the rounding error in the sum of its six terms. Unlike
// a fixed threshold on the determinant, this test does not depend on zoom or shift.
func (m *Matrix) singular() bool {
	// Scaling the rows keeps the products in range. The bottom row is normalised already.
	top, middle := scaledRow(m[0:3]), scaledRow(m[3:6])
	bottom := matrixRow{x: m[6], y: m[7], w: m[8]}
	terms := [...]float64{
		top.x * middle.y * bottom.w, top.y * middle.w * bottom.x, top.w * middle.x * bottom.y,
		-top.x * middle.w * bottom.y, -top.y * middle.x * bottom.w, -top.w * middle.y * bottom.x,
	}
	var det, size float64
	for _, term := range &terms {
		det += term
		size += math.Abs(term)
	}
	const rounding = 0x1p-50 // eight unit roundoffs: a term passes through two products and up to five sums
	return math.Abs(det) <= rounding*size
}

// A matrixRow is one row of a Matrix: the coefficients of a point's three homogeneous coordinates.
type matrixRow struct{ x, y, w float64 }

// scaledRow returns three entries divided by their greatest magnitude, or zeros if all three are 0.
func scaledRow(entries []float64) matrixRow {
	size := max(math.Abs(entries[0]), math.Abs(entries[1]), math.Abs(entries[2]))
	if size == 0 {
		return matrixRow{}
	}
	return matrixRow{x: entries[0] / size, y: entries[1] / size, w: entries[2] / size}
}
