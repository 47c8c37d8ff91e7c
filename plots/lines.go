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

// layout fits the axes to the curves, guides and levels.
func (s Lines) layout(l *legend, width vg.Length) (panel, error) {
	drawCurves, onCurves := layoutCurves(l, s.Curves)
	if len(onCurves) == 0 {
		return panel{}, errEmpty
	}
	drawGuides, onGuides := layoutGuides(l, s.Guides)
	drawLevels, levelValues := layoutLevels(l, s.Levels)
	xs, ys := coordinates(slices.Concat(onCurves, onGuides))
	ys = append(ys, levelValues...)

	xLength := width - axisWidth
	x, errX := s.X.fit(xs, xLength)
	y, errY := s.Y.fit(ys, chartHeight)
	if err := cmp.Or(errX, errY); err != nil {
		return panel{}, err
	}
	curveXs, _ := coordinates(onCurves) // only the curves' X values may become ticks, and not the guides'
	x.tickAt(curveXs, xLength)
	return chart(x, y, chartHeight, func(f frame) {
		drawLevels(f)
		drawGuides(f)
		drawCurves(f)
	}), nil
}

// coordinates returns the X values and the Y values of points, as two lists.
func coordinates(points []XY) (xs, ys []float64) {
	for _, p := range points {
		xs = append(xs, p.X)
		ys = append(ys, p.Y)
	}
	return xs, ys
}

// layoutCurves adds the curves to the legend. It returns a painter that draws them, and all their points. The painter
// draws the published values and those of the authors' code last, so that no curve covers them.
func layoutCurves(l *legend, curves []Curve) (paint painter, points []XY) {
	styles := make([]draw.LineStyle, len(curves))
	markers := make([]marker, len(curves))
	for i, c := range curves {
		styles[i], markers[i] = l.addCurve(c)
		points = slices.Concat(points, c.Points, c.Published, c.Original)
	}
	if slices.ContainsFunc(curves, func(c Curve) bool { return len(c.Published) > 0 }) {
		l.addPublished()
	}
	if slices.ContainsFunc(curves, func(c Curve) bool { return len(c.Original) > 0 }) {
		l.addOriginal()
	}
	return func(f frame) {
		for i, c := range curves {
			f.polyline(styles[i], c.Points)
			if len(c.Points) <= maxMarkers {
				f.mark(markers[i], c.Points)
			}
		}
		for i, c := range curves {
			f.mark(original(styles[i].Color), c.Original)
			f.mark(published(styles[i].Color), c.Published)
		}
	}, points
}

// layoutGuides adds the guides to the legend. It returns a painter that draws them, and all their points.
func layoutGuides(l *legend, guides []Guide) (paint painter, points []XY) {
	var styles []draw.LineStyle
	for _, g := range guides {
		styles = append(styles, l.addRule(g.Name))
		points = append(points, g.Points...)
	}
	return func(f frame) {
		for i, g := range guides {
			f.polyline(styles[i], g.Points)
		}
	}, points
}

// addCurve adds a curve to the legend, and returns the curve's line style and marker.
func (l *legend) addCurve(c Curve) (draw.LineStyle, marker) {
	colourName := cmp.Or(c.Colour, c.Name)
	if l.curves == nil {
		l.curves = map[string]order{}
	}
	sameColour := l.curves[colourName]
	n := sameColour.index(c.Name)     // selects the dashes and the marker's shape
	l.curves[colourName] = sameColour // index may have added the name
	style := draw.LineStyle{Color: l.colour(colourName), Width: curveWidth, Dashes: dashes[n%len(dashes)]}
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
	const leastStep = 0.5 // pt; a shorter segment cannot be seen, and would only lengthen the file
	var line []vg.Point
	for _, p := range points {
		at := f.at(p.X, p.Y)
		tooClose := len(line) > 0 && distance(at, line[len(line)-1]) <= leastStep
		if !tooClose {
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
