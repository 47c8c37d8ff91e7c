package plots

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const scatterHeight = 360

// A Point is a dot in a Scatter or a Roofline.
type Point struct {
	X, Y   float64
	Label  string // set beside the dot, if there is room
	Colour string // the legend's name for its colour, usually a variant
	Shape  string // the legend's name for its shape, such as a kernel
}

// A Scatter shows points, such as modelled against published values.
type Scatter struct {
	Title    string
	X, Y     Axis
	Points   []Point
	Diagonal string  // if set, the name of the line y = x; both axes then have X's scale and one range
	Band     float64 // if set, shades this fraction on either side of the diagonal: 0.1 is ±10%
}

func (s Scatter) title() string { return s.Title }

func (s Scatter) layout(l *legend, width vg.Length) (panel, error) {
	if !(s.Band >= 0 && s.Band < 1) {
		return panel{}, fmt.Errorf("the band is %v: give a fraction below 1", s.Band)
	}
	drawPoints, xs, ys := layoutPoints(l, s.Points)
	var diagonal draw.LineStyle
	if s.Diagonal != "" {
		xs = append(xs, ys...)
		ys = xs
		s.Y.Scale = s.X.Scale
		s.Y.Min = s.X.Min
		s.Y.Max = s.X.Max
		width = min(width, scatterHeight)
		diagonal = l.addRule(s.Diagonal)
		if s.Band > 0 {
			l.addLine("±"+number(100*s.Band, 3)+"%", draw.LineStyle{Color: faint, Width: 8})
		}
	}
	x, errX := s.X.fit(xs, width)
	y, errY := s.Y.fit(ys, min(width, scatterHeight))
	if err := cmp.Or(errX, errY); err != nil {
		return panel{}, err
	}
	return chart(x, y, scatterHeight, func(f frame) {
		var taken []vg.Rectangle
		if s.Diagonal != "" {
			const specks = 100 // along the diagonal, to keep labels off it
			for i := range specks {
				at := f.Min.Add(f.Size().Scale(vg.Length(i) / specks))
				taken = append(taken, box(0, 0, 1, 1).Add(at))
			}
			if s.Band > 0 {
				f.FillPolygon(faint, f.ClipPolygonXY([]vg.Point{
					f.at(x.min, x.min*(1-s.Band)), f.at(x.max, x.max*(1-s.Band)),
					f.at(x.max, x.max*(1+s.Band)), f.at(x.min, x.min*(1+s.Band)),
				}))
			}
			f.polyline(diagonal, []XY{{x.min, x.min}, {x.max, x.max}})
		}
		drawPoints(f, taken)
	}), nil
}

// A Roofline sets achieved rates against the bounds of memory and arithmetic.
// A point's X is its operations per byte, and its Y its operations per second.
type Roofline struct {
	Title      string
	X, Y       Axis    // always logarithmic
	Peaks      []Level // flat roofs, in Y's unit
	Bandwidths []Level // sloping roofs, in Y's unit divided by X's
	Points     []Point
}

func (r Roofline) title() string { return r.Title }

func (r Roofline) layout(l *legend, width vg.Length) (panel, error) {
	if len(r.Peaks) == 0 || len(r.Bandwidths) == 0 {
		return panel{}, errors.New("a roofline needs a peak and a bandwidth")
	}
	drawPoints, xs, ys := layoutPoints(l, r.Points)
	var peak, bandwidth float64
	var slopes []draw.LineStyle
	for _, b := range r.Bandwidths {
		bandwidth = max(bandwidth, b.Value)
		slopes = append(slopes, l.addRule(b.Name))
		for _, p := range r.Peaks {
			peak = max(peak, p.Value)
			// The axes take in some room round each ridge point, where two roofs meet.
			ridge := p.Value / b.Value
			xs = append(xs, ridge/2, ridge*2)
			ys = append(ys, p.Value/2, p.Value*1.4)
		}
	}
	r.X.Scale, r.Y.Scale = Log, Log
	x, errX := r.X.fit(xs, width)
	y, errY := r.Y.fit(ys, scatterHeight)
	if err := cmp.Or(errX, errY); err != nil {
		return panel{}, err
	}
	return chart(x, y, scatterHeight, func(f frame) {
		for i, b := range r.Bandwidths {
			start := max(x.min, y.min/b.Value)
			f.polyline(slopes[i], []XY{{start, start * b.Value}, {peak / b.Value, peak}})
		}
		var taken []vg.Rectangle
		style := textStyle(10, draw.XRight, draw.YBottom)
		for _, p := range r.Peaks {
			f.polyline(draw.LineStyle{Color: grey, Width: 1.2}, []XY{{p.Value / bandwidth, p.Value}, {x.max, p.Value}})
			at := f.at(x.max, p.Value).Add(vg.Point{X: -2, Y: 4})
			f.FillText(style, at, p.Name)
			taken = append(taken, style.Rectangle(p.Name).Add(at))
		}
		drawPoints(f, taken)
	}), nil
}

// layoutPoints lists the points' colours and shapes and returns their
// coordinates. paint keeps labels clear of the dots, each other, and taken.
func layoutPoints(l *legend, points []Point) (paint func(f frame, taken []vg.Rectangle), xs, ys []float64) {
	markers := make([]marker, len(points))
	for i, p := range points {
		xs, ys = append(xs, p.X), append(ys, p.Y)
		markers[i] = dot(l.shapes.index(p.Shape), l.colour(p.Colour))
		if p.Shape == p.Colour {
			l.add(p.Colour, markers[i].draw)
		} else {
			l.addFill(p.Colour)
		}
	}
	for _, p := range points {
		l.add(p.Shape, dot(l.shapes.index(p.Shape), grey).draw)
	}
	return func(f frame, taken []vg.Rectangle) {
		for i, p := range points {
			at := f.at(p.X, p.Y)
			markers[i].draw(f.Canvas, at)
			taken = append(taken, box(-3.5, -3.5, 3.5, 3.5).Add(at))
		}
		for _, p := range points {
			if p.Label != "" {
				taken = f.label(p.Label, f.at(p.X, p.Y), taken)
			}
		}
	}, xs, ys
}

// label writes s at the first free place around a dot, and adds it to taken.
func (f frame) label(s string, dot vg.Point, taken []vg.Rectangle) []vg.Rectangle {
	sides := []vg.Point{
		{X: 1}, {X: -1}, {Y: 1}, {Y: -1},
		{X: 1, Y: -1}, {X: -1, Y: 1}, {X: 1, Y: 1}, {X: -1, Y: -1},
	}
	for _, side := range sides {
		style := textStyle(9, draw.XAlignment(side.X-1)/2, draw.YAlignment(side.Y-1)/2)
		const gap = 6
		at := dot.Add(side.Scale(gap / distance(side, vg.Point{})))
		r := style.Rectangle(s).Add(at)
		overlaps := func(t vg.Rectangle) bool {
			return r.Min.X < t.Max.X && t.Min.X < r.Max.X && r.Min.Y < t.Max.Y && t.Min.Y < r.Max.Y
		}
		if f.Contains(r.Min) && f.Contains(r.Max) && !slices.ContainsFunc(taken, overlaps) {
			f.FillText(style, at.Add(vg.Point{Y: 1}), s)
			return append(taken, r)
		}
	}
	return taken
}

func distance(a, b vg.Point) vg.Length {
	return vg.Length(math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)))
}
