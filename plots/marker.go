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
	outline color.Color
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
	reach   float64 // the distance from the centre to an outer corner, in multiples of the marker's radius
	inner   float64 // for a star, the distance to an inner corner as a fraction of reach; otherwise 0
	turn    float64 // the angle of the first corner, clockwise from the top, as a fraction of a full turn
}

// points returns the polygon's corners, relative to its centre.
func (p polygon) points() []vg.Point {
	points := make([]vg.Point, p.corners)
	for i := range points {
		reach := p.reach
		if p.inner != 0 && i%2 == 1 {
			reach *= p.inner
		}
		turns := p.turn + float64(i)/float64(p.corners)
		sin, cos := math.Sincos(2 * math.Pi * turns)
		points[i] = vg.Point{X: vg.Length(reach * sin), Y: vg.Length(reach * cos)}
	}
	return points
}

// shapes are the markers' outlines, which distinguish series without relying on colour. Each reach is chosen so that
// the shapes look equally large.
var shapes = [][]vg.Point{
	nil, // a circle
	polygon{corners: 4, reach: 1.25, turn: 0.125}.points(),            // a square
	polygon{corners: 3, reach: 1.45}.points(),                         // a triangle that points up
	polygon{corners: 3, reach: 1.45, turn: 0.5}.points(),              // a triangle that points down
	polygon{corners: 10, reach: 1.6, inner: 0.5}.points(),             // a star of five points
	polygon{corners: 3, reach: 1.45, turn: 0.25}.points(),             // a triangle that points right
	polygon{corners: 8, reach: 1.7, inner: 0.4, turn: 0.125}.points(), // a cross
	polygon{corners: 3, reach: 1.45, turn: 0.75}.points(),             // a triangle that points left
	polygon{corners: 5, reach: 1.2}.points(),                          // a pentagon
	polygon{corners: 12, reach: 1.5, inner: 0.55}.points(),            // a star of six points
}

// diamond is the shape that marks a published value. It is left out of shapes so that it never means anything else.
var diamond = polygon{corners: 4, reach: 1.3}.points()

// dot returns the marker for a modelled value. shape is an index into shapes, and wraps round at the end.
func dot(shape int, fill color.Color) marker {
	return marker{corners: shapes[shape%len(shapes)], radius: dotRadius, fill: fill, outline: color.White}
}

// published returns the marker for a value from a paper: a hollow diamond.
func published(outline color.Color) marker {
	return marker{corners: diamond, radius: diamondRadius, fill: color.White, outline: outline}
}

// original returns the marker for a value of the authors' code when run on the model: a hollow circle.
func original(outline color.Color) marker {
	return marker{radius: dotRadius, fill: color.White, outline: outline}
}

func (m marker) draw(c draw.Canvas, at vg.Point) {
	var path vg.Path
	if m.corners == nil {
		at = snap(at) // an SVG canvas rounds the arc's start and centre, which must stay one radius apart
		path.Move(at.Add(vg.Point{X: m.radius}))
		path.Arc(at, m.radius, 0, 2*math.Pi)
	} else {
		path.Move(at.Add(m.corners[0].Scale(m.radius)))
		for _, corner := range m.corners[1:] {
			path.Line(at.Add(corner.Scale(m.radius)))
		}
	}
	path.Close()
	c.SetColor(m.fill)
	c.Fill(path)
	outline := draw.LineStyle{Color: m.outline, Width: outlineWidth}
	if m.outline == color.White {
		outline.Width = haloWidth
	}
	c.SetLineStyle(outline)
	c.Stroke(path)
}
