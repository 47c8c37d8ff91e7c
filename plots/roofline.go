package plots

import (
	"cmp"
	"errors"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Roofline compares achieved rates with the limits ("roofs") that memory bandwidth and peak arithmetic impose. A
// point's X is its operations per byte of memory traffic, and its Y is its operations per second.
type Roofline struct {
	Title      string
	X, Y       Axis    // always logarithmic
	Peaks      []Level // flat roofs, in Y's unit
	Bandwidths []Level // sloping roofs, in Y's unit divided by X's
	Points     []Point
}

func (r Roofline) title() string { return r.Title }

// layout fits the axes to the points and to the corners of the roofs.
func (r Roofline) layout(l *legend, width vg.Length) (panel, error) {
	if len(r.Peaks) == 0 || len(r.Bandwidths) == 0 {
		return panel{}, errors.New("a roofline needs a peak and a bandwidth")
	}
	drawPoints, xs, ys := layoutPoints(l, r.Points)
	var slopes []draw.LineStyle
	for _, b := range r.Bandwidths {
		slopes = append(slopes, l.addRule(b.Name))
	}

	// Extend the axes to leave space around each ridge point, where a sloping roof meets a flat roof.
	const (
		room     = 2   // the factor of space to the left, to the right and below
		headroom = 1.4 // the factor of space above
	)
	for _, b := range r.Bandwidths {
		for _, p := range r.Peaks {
			ridge := p.Value / b.Value
			xs = append(xs, ridge/room, ridge*room)
			ys = append(ys, p.Value/room, p.Value*headroom)
		}
	}
	r.X.Scale = Log
	r.Y.Scale = Log
	x, errX := r.X.fit(xs, width)
	y, errY := r.Y.fit(ys, scatterHeight)
	if err := cmp.Or(errX, errY); err != nil {
		return panel{}, err
	}
	return chart(x, y, scatterHeight, func(f frame) {
		r.paintSlopes(f, x, y, slopes)
		names := r.paintPeaks(f, x)
		drawPoints(f, names)
	}), nil
}

// paintSlopes draws each sloping roof in its style, up to the highest peak.
func (r Roofline) paintSlopes(f frame, x, y ruler, styles []draw.LineStyle) {
	peak := highest(r.Peaks)
	for i, b := range r.Bandwidths {
		left := max(x.min, y.min/b.Value) // where the roof enters the frame, from the left or from below
		start := XY{X: left, Y: left * b.Value}
		ridge := XY{X: peak / b.Value, Y: peak}
		f.polyline(styles[i], []XY{start, ridge})
	}
}

// paintPeaks draws and names each flat roof, from the highest sloping roof to the frame's right edge. It returns the
// rectangles that the names cover.
func (r Roofline) paintPeaks(f frame, x ruler) (names []vg.Rectangle) {
	bandwidth := highest(r.Bandwidths)
	style := textStyle(roofNameSize, draw.XRight, draw.YBottom)
	nameOffset := vg.Point{X: -2, Y: 4} // from a roof's right end, in points
	for _, p := range r.Peaks {
		roof := []XY{{X: p.Value / bandwidth, Y: p.Value}, {X: x.max, Y: p.Value}}
		f.polyline(draw.LineStyle{Color: grey, Width: roofWidth}, roof)
		at := f.at(x.max, p.Value).Add(nameOffset)
		f.FillText(style, at, p.Name)
		names = append(names, style.Rectangle(p.Name).Add(at))
	}
	return names
}

// highest returns the greatest value among the levels, which must be positive.
func highest(levels []Level) (value float64) {
	for _, level := range levels {
		value = max(value, level.Value)
	}
	return value
}
