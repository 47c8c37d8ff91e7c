package plots

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/cellbench/cellbench/internal/finite"
)

// A Stack is a chart of horizontal stacked bars. It splits each row's total into parts, such as cycles by cause.
type Stack struct {
	Title string
	X     Axis     // always linear, and starts at zero
	Parts []string // the parts' names, from left to right; the legend omits a part that is always zero
	Rows  []Row    // from top to bottom
	Share bool     // scale every row to 100%
}

// A Row is one bar of a Stack. It has a value for each part, and no value may be negative.
type Row struct {
	Name   string
	Values []float64
}

func (s Stack) title() string { return s.Title }

// totals returns the sum of each row, or an error if a row's values are invalid.
func (s Stack) totals() ([]float64, error) {
	totals := make([]float64, len(s.Rows))
	for i, row := range s.Rows {
		if len(row.Values) != len(s.Parts) {
			return nil, fmt.Errorf("row %q needs one value for each of the %d parts", row.Name, len(s.Parts))
		}
		for _, v := range row.Values {
			if v < 0 || !finite.Is(v) {
				return nil, fmt.Errorf("row %q has the value %v, which cannot be stacked", row.Name, v)
			}
			totals[i] += v
		}
	}
	return totals, nil
}

// layout gives each row a lane, and fits the X axis to the largest total, or to 100% if s.Share is set.
func (s Stack) layout(l *legend, width vg.Length) (panel, error) {
	totals, err := s.totals()
	if err != nil {
		return panel{}, err
	}
	if len(totals) == 0 || slices.Max(totals) == 0 {
		return panel{}, errEmpty
	}
	fills := s.fills(l)
	axis := s.X
	axis.Scale = Linear
	axis.Min = 0
	extent := totals
	if s.Share {
		axis.Unit = "%"
		extent = []float64{100}
	}
	const besideNames = 0.7 // roughly the fraction of the width that remains beside the rows' names
	x, err := axis.fit(extent, besideNames*width)
	if err != nil {
		return panel{}, err
	}
	var names []string
	for _, row := range s.Rows {
		names = append(names, row.Name)
	}
	return lanesChart(x, names, func(f frame, row int, low, high vg.Length) {
		var sum float64 // of the parts drawn so far
		for p, v := range s.Rows[row].Values {
			if v == 0 {
				continue
			}
			label := number(v/x.factor, valueDigits)
			if s.Share {
				v *= 100 / totals[row]
				label = fmt.Sprintf("%.0f", v)
			}
			left := f.x(sum)
			sum += v
			right := f.x(sum)
			f.labelledBox(box(left, low, right, high), fills[p], label)
		}
	}), nil
}

// fills adds the parts to the legend, and returns the colour of each.
func (s Stack) fills(l *legend) []color.RGBA {
	fills := make([]color.RGBA, len(s.Parts))
	for p, part := range s.Parts {
		fills[p] = l.colour(part) // an unused part still takes a colour, so that colours match between figures
		if slices.ContainsFunc(s.Rows, func(r Row) bool { return r.Values[p] > 0 }) {
			l.addFill(part)
		}
	}
	return fills
}

// labelledBox fills a box, and writes the label in its middle if there is room.
func (f frame) labelledBox(r vg.Rectangle, fill color.RGBA, label string) {
	const padding = 6 // points, on both sides together
	fillBox(f.Canvas, fill, r)
	style := textStyle(valueSize, draw.XCenter, draw.YCenter)
	style.Color = inkOn(fill)
	if style.Width(label)+padding < r.Size().X {
		middle := r.Min.Add(r.Max).Scale(0.5)
		f.FillText(style, middle.Add(vg.Point{Y: textLift}), label)
	}
}
