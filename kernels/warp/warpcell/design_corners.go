package warpcell

import (
	"image"
	"math"
)

// A corner is the homogeneous source position of a corner pixel.
type corner struct{ xh, yh, w float64 }

// A corners value holds the source positions of the four corner pixels of an output rectangle.
type corners [4]corner

// The indices of corners, and of the four neighbours that a pixel is blended from.
const (
	topLeft = iota
	topRight
	bottomLeft
	bottomRight
)

// nearlyAffine reports whether w has the same sign at all four corners, and varies by a factor of steepest at most.
func (c *corners) nearlyAffine() bool {
	least := min(c[topLeft].w, c[topRight].w, c[bottomLeft].w, c[bottomRight].w)
	most := max(c[topLeft].w, c[topRight].w, c[bottomLeft].w, c[bottomRight].w)
	if most < 0 { // compare the magnitudes
		least, most = -most, -least
	}
	return least > 0 && most <= steepest*least
}

// box returns the extent box of the corners. ok is false if the box is too large or too near a horizon for single
// precision to be accurate enough, or so far away that its coordinates might not fit an int.
func (c *corners) box() (box image.Rectangle, ok bool) {
	left, right := math.Inf(1), math.Inf(-1)
	top, bottom := math.Inf(1), math.Inf(-1)
	for _, at := range c {
		x, y := at.xh/at.w, at.yh/at.w
		left, right = min(left, x), max(right, x)
		top, bottom = min(top, y), max(bottom, y)
	}
	const farthest = 1 << 30                              // a coordinate below this is safe to convert to an int
	fitsInt := max(-left, -top, right, bottom) < farthest // false for a NaN too
	if !c.nearlyAffine() || !fitsInt {
		return box, false
	}
	const blended = 2 // along each axis, a position blends the pixel at its floor and the next
	box.Min = image.Pt(floor(left-slack), floor(top-slack))
	box.Max = image.Pt(floor(right+slack)+blended, floor(bottom+slack)+blended)
	return box, max(box.Dx(), box.Dy()) <= longestSide
}

func floor(v float64) int { return int(math.Floor(v)) }

// changesMoreDown reports whether the transform changes at least as much down the rectangle as across it. Near a
// horizon it compares the changes in w, and otherwise the changes in source position.
func (c *corners) changesMoreDown() bool {
	change := func(a, b corner) float64 { return math.Abs(a.w - b.w) }
	if c.nearlyAffine() {
		change = func(a, b corner) float64 {
			dx := a.xh/a.w - b.xh/b.w
			dy := a.yh/a.w - b.yh/b.w
			return math.Abs(dx) + math.Abs(dy)
		}
	}
	return change(c[topLeft], c[bottomLeft]) >= change(c[topLeft], c[topRight])
}
