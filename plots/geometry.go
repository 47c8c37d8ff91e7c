package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// box returns the rectangle with the corners (x0, y0) and (x1, y1).
func box(x0, y0, x1, y1 vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: x0, Y: y0}, Max: vg.Point{X: x1, Y: y1}}
}

func fillBox(c draw.Canvas, fill color.Color, r vg.Rectangle) {
	c.SetColor(fill)
	c.Fill(r.Path())
}

// overlap reports whether two rectangles have an area in common.
func overlap(a, b vg.Rectangle) bool {
	inX := a.Min.X < b.Max.X && b.Min.X < a.Max.X
	inY := a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y
	return inX && inY
}

func distance(a, b vg.Point) vg.Length {
	return vg.Length(math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)))
}

// direction returns the unit vector that points from a to b. If they are the same point, its coordinates are NaN.
func direction(a, b vg.Point) vg.Point { return b.Sub(a).Scale(1 / distance(a, b)) }

// perpendicular returns the vector v turned a quarter turn anticlockwise.
func perpendicular(v vg.Point) vg.Point { return vg.Point{X: -v.Y, Y: v.X} }

// fromMiddle returns the signed distance of item number index from the middle of a row of n items. Neighbouring items
// are 1 apart.
func fromMiddle(index, n int) float64 { return float64(index) - float64(n-1)/2 }
