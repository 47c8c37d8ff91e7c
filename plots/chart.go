package plots

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A frame is the area inside a pair of axes.
type frame struct {
	draw.Canvas
	x, y func(float64) vg.Length // convert a value on each axis to a position on the canvas
}

// at converts a data point to a position on the canvas.
func (f frame) at(x, y float64) vg.Point { return vg.Point{X: f.x(x), Y: f.y(y)} }

// A painter draws a chart's data inside its axes. It implements plot.Plotter.
type painter func(frame)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(frame{Canvas: c, x: x, y: y})
}

// chart returns a panel that draws a pair of axes with their grid lines, and then calls paint to draw the data.
func chart(x, y ruler, height vg.Length, paint painter) panel {
	p := plot.New()
	p.BackgroundColor = nil
	grid := plotter.NewGrid()
	grid.Vertical = x.gridLines()
	grid.Horizontal = y.gridLines()
	p.Add(grid, paint)
	x.apply(&p.X)
	y.apply(&p.Y)
	return panel{height: height, draw: func(c draw.Canvas) {
		const rightMargin = 5 // points
		c.Max.X -= rightMargin
		p.Draw(c)
	}}
}

// gridLines returns the style of the grid lines at the ruler's ticks. An axis of categories has no grid lines.
func (r ruler) gridLines() draw.LineStyle {
	if r.categorical {
		return draw.LineStyle{}
	}
	return draw.LineStyle{Color: faint, Width: thinWidth}
}

// apply gives one of gonum's axes the ruler's range, ticks and label.
func (r ruler) apply(a *plot.Axis) {
	const ( // in points
		labelGap   = 5
		tickLength = 4
	)
	a.Min = r.min
	a.Max = r.max
	a.Padding = 0
	a.Color = grey

	a.Label.Text = r.label
	a.Label.Padding = labelGap
	a.Label.TextStyle.Font = plainText(subtitleSize).Font
	a.Label.TextStyle.Color = ink

	a.Tick.Label.Font = plainText(tickSize).Font
	a.Tick.Label.Color = ink
	a.Tick.Marker = plot.ConstantTicks(r.ticks)
	a.Tick.Length = tickLength
	a.Tick.Color = grey
	if r.log {
		a.Scale = plot.LogScale{}
	}
}

// A lanePainter draws one lane (horizontal row) of a chart. low and high are the canvas Y coordinates of the bottom
// and top of the lane's bar.
type lanePainter func(f frame, lane int, low, high vg.Length)

// lanesChart returns a chart with a horizontal lane for each name, from top to bottom. paint draws each lane.
func lanesChart(x ruler, names []string, paint lanePainter) panel {
	const (
		laneHeight = 23   // points
		axisHeight = 38   // points
		halfBar    = 0.37 // half a bar's height, as a fraction of the lane's height
	)
	upwards := slices.Clone(names)
	slices.Reverse(upwards)
	height := vg.Length(laneHeight*len(names) + axisHeight)
	return chart(x, categories(upwards), height, func(f frame) {
		for lane := range names {
			y := float64(len(names) - 1 - lane)
			paint(f, lane, f.y(y-halfBar), f.y(y+halfBar))
		}
	})
}
