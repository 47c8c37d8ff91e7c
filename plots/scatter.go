package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const scatterHeight = 360 // pt

// A Point is a dot in a Scatter or a Roofline.
type Point struct {
	X, Y   float64
	Label  string // written beside the dot, if there is room
	Colour string // the name that selects the dot's colour, usually a variant
	Shape  string // the name that selects the dot's shape, such as a kernel
}

// A Scatter is a scatter plot, such as of modelled values against published values.
type Scatter struct {
	Title    string
	X, Y     Axis
	Points   []Point
	Diagonal string  // if set, the line y = x is drawn under this name, and both axes share a scale and range
	Band     float64 // with Diagonal, shades this fraction on either side of the line: 0.1 is ±10%
}

func (s Scatter) title() string { return s.Title }

// layout fits the axes to the points. With a diagonal, both axes cover all the coordinates, on the scale of X.
func (s Scatter) layout(l *legend, width vg.Length) (panel, error) {
	if s.Band < 0 || s.Band >= 1 || math.IsNaN(s.Band) {
		return panel{}, fmt.Errorf("the band is %v: give a fraction below 1", s.Band)
	}
	drawPoints, xs, ys := layoutPoints(l, s.Points)
	// These lengths decide only how many ticks each axis gets. With a diagonal both axes are fitted to yLength, so it
	// must not exceed the width either.
	xLength := width
	yLength := min(width, scatterHeight)
	var diagonal draw.LineStyle
	if s.Diagonal != "" {
		xs = append(xs, ys...)
		ys = xs
		s.Y.Scale = s.X.Scale
		s.Y.Min = s.X.Min
		s.Y.Max = s.X.Max
		xLength = yLength // fitting both axes to one length gives them the same ticks
		diagonal = l.addRule(s.Diagonal)
		if s.Band > 0 {
			const sampleThickness = 8 // pt; the legend shows the band as a thick line
			name := "±" + number(100*s.Band, valueDigits) + "%"
			l.addLine(name, draw.LineStyle{Color: faint, Width: sampleThickness})
		}
	}
	x, errX := s.X.fit(xs, xLength)
	y, errY := s.Y.fit(ys, yLength)
	if err := cmp.Or(errX, errY); err != nil {
		return panel{}, err
	}
	return chart(x, y, scatterHeight, func(f frame) {
		var taken []vg.Rectangle
		if s.Diagonal != "" {
			s.paintDiagonal(f, x, diagonal)
			taken = alongDiagonal(f)
		}
		drawPoints(f, taken)
	}), nil
}

// paintDiagonal shades the band, if there is one, and draws the line y = x on top.
func (s Scatter) paintDiagonal(f frame, x ruler, style draw.LineStyle) {
	if s.Band > 0 {
		below, above := 1-s.Band, 1+s.Band
		band := []vg.Point{
			f.at(x.min, x.min*below), f.at(x.max, x.max*below),
			f.at(x.max, x.max*above), f.at(x.min, x.min*above),
		}
		f.FillPolygon(faint, f.ClipPolygonXY(band))
	}
	f.polyline(style, []XY{{X: x.min, Y: x.min}, {X: x.max, Y: x.max}})
}

// alongDiagonal returns a row of small boxes along the frame's diagonal. Marking the boxes as taken keeps labels off
// the diagonal.
func alongDiagonal(f frame) (boxes []vg.Rectangle) {
	const count = 100 // a choice: more boxes leave smaller gaps, but each label is tested against all
	const side = 1    // pt
	for i := range count {
		fraction := vg.Length(i) / count
		at := f.Min.Add(f.Size().Scale(fraction))
		boxes = append(boxes, box(0, 0, side, side).Add(at))
	}
	return boxes
}

// layoutPoints adds the points' colours and shapes to the legend. It returns a function that draws the points, and
// the points' coordinates for fitting the axes. The function keeps each label clear of the dots, the other labels,
// and the rectangles in taken.
func layoutPoints(l *legend, points []Point) (paint func(f frame, taken []vg.Rectangle), xs, ys []float64) {
	markers := make([]marker, len(points))
	for i, p := range points {
		xs = append(xs, p.X)
		ys = append(ys, p.Y)
		markers[i] = dot(l.shapes.index(p.Shape), l.colour(p.Colour))
		if p.Shape == p.Colour { // one entry shows both
			l.add(p.Colour, markers[i].draw)
		} else {
			l.addFill(p.Colour)
		}
	}
	// The legend lists the shapes after all the colours.
	for _, p := range points {
		l.add(p.Shape, dot(l.shapes.index(p.Shape), grey).draw)
	}
	paint = func(f frame, taken []vg.Rectangle) {
		for i, p := range points {
			at := f.at(p.X, p.Y)
			markers[i].draw(f.Canvas, at)
			const clearance = 3.5 // no label may come this close to a dot's centre, in pt
			taken = append(taken, box(-clearance, -clearance, clearance, clearance).Add(at))
		}
		for _, p := range points {
			if p.Label != "" {
				taken = f.label(p.Label, f.at(p.X, p.Y), taken)
			}
		}
	}
	return paint, xs, ys
}

// label writes s beside the dot at centre, on the first side where the text lies within the frame and overlaps none of
// the rectangles already taken. It returns those with the text's rectangle appended. If no side is free, it writes
// nothing.
func (f frame) label(s string, centre vg.Point, taken []vg.Rectangle) []vg.Rectangle {
	sides := []vg.Point{
		{X: 1}, {X: -1}, {Y: 1}, {Y: -1},
		{X: 1, Y: -1}, {X: -1, Y: 1}, {X: 1, Y: 1}, {X: -1, Y: -1},
	}
	for _, side := range sides {
		// Align the text so that it extends away from the dot. In gonum, an alignment of 0 puts text to the right of
		// (or above) its anchor, -0.5 centres it, and -1 puts it to the left (or below).
		xAlign := draw.XAlignment(side.X-1) / 2
		yAlign := draw.YAlignment(side.Y-1) / 2
		style := textStyle(valueSize, xAlign, yAlign)
		const gap = 6 // pt from the dot's centre
		outwards := direction(vg.Point{}, side)
		at := centre.Add(outwards.Scale(gap))
		r := style.Rectangle(s).Add(at)
		inFrame := f.Contains(r.Min) && f.Contains(r.Max)
		blocked := slices.ContainsFunc(taken, func(t vg.Rectangle) bool { return overlap(r, t) })
		if inFrame && !blocked {
			f.FillText(style, at.Add(vg.Point{Y: textLift}), s)
			return append(taken, r)
		}
	}
	return taken
}
