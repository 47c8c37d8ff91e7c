package plots

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lines is a line chart that shows how series change with a quantity, such as the SPE count.
type Lines struct {
	Title  string
	X, Y   Axis
	Curves []Curve
	Guides []Guide
	Levels []Level
}

// An XY is a point in the units of the axes.
type XY struct{ X, Y float64 }

// A Curve is one series of a line chart. Any of its lists of points may be empty.
type Curve struct {
	Name string
	// Colour is the name of the variant or other curve whose colour this curve takes. The default is Name. Curves of
	// the same colour get different dashes and markers.
	Colour    string
	Points    []XY // modelled values, joined by a line in this order
	Published []XY // a paper's values, drawn as diamonds
	Original  []XY // values of the authors' code when run on the model, drawn as hollow circles
}

// A Guide is a grey reference line, such as ideal scaling or a bound.
type Guide struct {
	Name   string
	Points []XY
}

// maxMarkers is the most points that a curve may have and still be drawn with a marker at each point.
const maxMarkers = 40

func (s Lines) title() string { return s.Title }

func (s Lines) layout(l *legend, width vg.Length) (panel, error) {
	var xs, ys []float64
	cover := func(points []XY) {
		for _, p := range points {
			xs = append(xs, p.X)
			ys = append(ys, p.Y)
		}
	}
	styles := make([]draw.LineStyle, len(s.Curves))
	markers := make([]marker, len(s.Curves))
	for i, c := range s.Curves {
		cover(c.Points)
		cover(c.Published)
		cover(c.Original)
		styles[i], markers[i] = l.addCurve(c)
	}
	if len(xs) == 0 {
		return panel{}, errEmpty
	}
	if slices.ContainsFunc(s.Curves, func(c Curve) bool { return len(c.Published) > 0 }) {
		l.addPublished()
	}
	if slices.ContainsFunc(s.Curves, func(c Curve) bool { return len(c.Original) > 0 }) {
		l.addOriginal()
	}
	onCurves := len(xs) // xs[:onCurves] are the curves' X values; only these, and not the guides', may become ticks
	var guides []draw.LineStyle
	for _, g := range s.Guides {
		cover(g.Points)
		guides = append(guides, l.addRule(g.Name))
	}
	drawLevels, levelValues := layoutLevels(l, s.Levels)
	ys = append(ys, levelValues...)
	const axisWidth = 50 // the approximate width of the Y axis with its labels, in points
	x, errX := s.X.fit(xs, width-axisWidth)
	y, errY := s.Y.fit(ys, chartHeight)
	if err := cmp.Or(errX, errY); err != nil {
		return panel{}, err
	}
	x.tickAt(xs[:onCurves], width-axisWidth)
	return chart(x, y, chartHeight, func(f frame) {
		drawLevels(f)
		for i, g := range s.Guides {
			f.polyline(guides[i], g.Points)
		}
		for i, c := range s.Curves {
			f.polyline(styles[i], c.Points)
			if len(c.Points) <= maxMarkers {
				f.mark(markers[i], c.Points)
			}
		}
		for i, c := range s.Curves {
			f.mark(original(styles[i].Color), c.Original)
			f.mark(published(styles[i].Color), c.Published)
		}
	}), nil
}

// addCurve adds a curve to the legend, and returns the curve's line style and marker.
func (l *legend) addCurve(c Curve) (draw.LineStyle, marker) {
	family := cmp.Or(c.Colour, c.Name)
	if l.curves == nil {
		l.curves = map[string]order{}
	}
	siblings := l.curves[family]
	n := siblings.index(c.Name)
	l.curves[family] = siblings
	style := draw.LineStyle{Color: l.colour(family), Width: curveWidth, Dashes: dashes[n%len(dashes)]}
	m := dot(n, style.Color)
	switch {
	case len(c.Points) > 0:
		l.addLine(c.Name, style, m)
	case len(c.Original) > 0:
		l.add(c.Name, original(style.Color).draw)
	default:
		l.add(c.Name, published(style.Color).draw)
	}
	return style, m
}

// polyline draws a line through the data points.
func (f frame) polyline(style draw.LineStyle, points []XY) {
	const leastStep = 0.5 // points; a shorter segment cannot be seen, and would only lengthen the file
	var line []vg.Point
	for _, p := range points {
		at := f.at(p.X, p.Y)
		if len(line) == 0 || distance(at, line[len(line)-1]) > leastStep {
			line = append(line, at)
		}
	}
	if len(line) > 1 {
		f.StrokeLines(style, line)
	}
}

// mark draws the marker m at each of the data points.
func (f frame) mark(m marker, points []XY) {
	for _, p := range points {
		m.draw(f.Canvas, f.at(p.X, p.Y))
	}
}
