package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A marker is a filled shape with an outline.
type marker struct {
	corners []vg.Point // relative to the centre, in multiples of radius; nil for a circle
	radius  vg.Length
	fill    color.Color
	outline draw.LineStyle
}

// These are in points.
const (
	dotRadius     = 3.4
	diamondRadius = 3
	outlineWidth  = 1.2
	haloWidth     = 0.4 // the width of a white outline, which separates a dot from the dots under it
)

// A polygon describes a regular polygon or a star.
type polygon struct {
	corners int     // the number of corners; a star has two for each of its tips
	outer   float64 // the distance from the centre to an outer corner, in multiples of the marker's radius
	inner   float64 // for a star, the distance to an inner corner as a fraction of outer; otherwise 0
	turn    float64 // the angle of the first corner, clockwise from the top, as a fraction of a full turn
}

// points returns the polygon's corners, relative to its centre.
func (p polygon) points() []vg.Point {
	points := make([]vg.Point, p.corners)
	for i := range points {
		radius := p.outer
		isInner := p.inner != 0 && i%2 == 1
		if isInner {
			radius *= p.inner
		}
		turns := p.turn + float64(i)/float64(p.corners)
		sin, cos := math.Sincos(2 * math.Pi * turns)
		points[i] = vg.Point{X: vg.Length(radius * sin), Y: vg.Length(radius * cos)}
	}
	return points
}

// shapes holds the corners of each marker's shape. Shapes distinguish series without relying on colour, and their sizes
// are chosen so that they look equally large.
var shapes = [][]vg.Point{
	nil, // a circle
	polygon{corners: 4, outer: 1.25, turn: 0.125}.points(),            // a square
	polygon{corners: 3, outer: 1.45}.points(),                         // a triangle that points up
	polygon{corners: 3, outer: 1.45, turn: 0.5}.points(),              // a triangle that points down
	polygon{corners: 10, outer: 1.6, inner: 0.5}.points(),             // a star of five points
	polygon{corners: 3, outer: 1.45, turn: 0.25}.points(),             // a triangle that points right
	polygon{corners: 8, outer: 1.7, inner: 0.4, turn: 0.125}.points(), // a cross
	polygon{corners: 3, outer: 1.45, turn: 0.75}.points(),             // a triangle that points left
	polygon{corners: 5, outer: 1.2}.points(),                          // a pentagon
	polygon{corners: 12, outer: 1.5, inner: 0.55}.points(),            // a star of six points
}

// circle is the index of the circle in shapes.
const circle = 0

// diamond is the shape that marks a published value. It is left out of shapes so that it never means anything else.
var diamond = polygon{corners: 4, outer: 1.3}.points()

// dot returns the marker for a modelled value. shape is an index into shapes, and wraps round at the end.
func dot(shape int, fill color.Color) marker {
	halo := draw.LineStyle{Color: color.White, Width: haloWidth}
	return marker{corners: shapes[shape%len(shapes)], radius: dotRadius, fill: fill, outline: halo}
}

// published returns the marker for a value from a paper: a hollow diamond.
func published(colour color.Color) marker {
	outline := draw.LineStyle{Color: colour, Width: outlineWidth}
	return marker{corners: diamond, radius: diamondRadius, fill: color.White, outline: outline}
}

// original returns the marker for a value of the authors' code when run on the model: a hollow circle.
func original(colour color.Color) marker {
	outline := draw.LineStyle{Color: colour, Width: outlineWidth}
	return marker{radius: dotRadius, fill: color.White, outline: outline}
}

// draw draws the marker with its centre at the given position.
func (m marker) draw(c draw.Canvas, at vg.Point) {
	path := m.path(at)
	c.SetColor(m.fill)
	c.Fill(path)
	c.SetLineStyle(m.outline)
	c.Stroke(path)
}

// path returns the marker's shape around centre, as a closed path.
func (m marker) path(centre vg.Point) (path vg.Path) {
	if m.corners == nil {
		centre = snap(centre) // an SVG canvas rounds the arc's start and centre, which must stay one radius apart
		path.Move(centre.Add(vg.Point{X: m.radius}))
		path.Arc(centre, m.radius, 0, 2*math.Pi)
	} else {
		place := func(corner vg.Point) vg.Point { return centre.Add(corner.Scale(m.radius)) }
		path.Move(place(m.corners[0]))
		for _, corner := range m.corners[1:] {
			path.Line(place(corner))
		}
	}
	path.Close()
	return path
}
