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

func (r Roofline) layout(l *legend, width vg.Length) (panel, error) {
	if len(r.Peaks) == 0 || len(r.Bandwidths) == 0 {
		return panel{}, errors.New("a roofline needs a peak and a bandwidth")
	}
	drawPoints, xs, ys := layoutPoints(l, r.Points)
	var peak, bandwidth float64 // the highest peak and the highest bandwidth
	for _, p := range r.Peaks {
		peak = max(peak, p.Value)
	}
	var slopes []draw.LineStyle
	for _, b := range r.Bandwidths {
		bandwidth = max(bandwidth, b.Value)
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
	r.X.Scale, r.Y.Scale = Log, Log
	x, errX := r.X.fit(xs, width)
	y, errY := r.Y.fit(ys, scatterHeight)
	if err := cmp.Or(errX, errY); err != nil {
		return panel{}, err
	}
	return chart(x, y, scatterHeight, func(f frame) {
		for i, b := range r.Bandwidths {
			start := max(x.min, y.min/b.Value) // where the roof enters the frame, from the left or from below
			f.polyline(slopes[i], []XY{{X: start, Y: start * b.Value}, {X: peak / b.Value, Y: peak}})
		}
		var taken []vg.Rectangle // the roofs' names, which the points' labels must not cover
		style := textStyle(roofNameSize, draw.XRight, draw.YBottom)
		nameOffset := vg.Point{X: -2, Y: 4} // from a roof's right end
		for _, p := range r.Peaks {
			roof := []XY{{X: p.Value / bandwidth, Y: p.Value}, {X: x.max, Y: p.Value}}
			f.polyline(draw.LineStyle{Color: grey, Width: roofWidth}, roof)
			at := f.at(x.max, p.Value).Add(nameOffset)
			f.FillText(style, at, p.Name)
			taken = append(taken, style.Rectangle(p.Name).Add(at))
		}
		drawPoints(f, taken)
	}), nil
}
