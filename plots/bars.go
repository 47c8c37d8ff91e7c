package plots

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars compares series within groups, such as variants at each SPE count. Each
// bar carries its value where there is room.
type Bars struct {
	Title  string
	XLabel string   // what the groups are
	Groups []string // from left to right
	Y      Axis
	Series []Series
	Levels []Level
}

// A Series has one bar in each group. A lone unnamed series colours each bar
// by the name of its group.
type Series struct {
	Name      string
	Values    []float64 // one for each group; NaN leaves a gap
	Published []float64 // nil, or one for each group; 0 or NaN where there is none
	Original  []float64 // likewise, for the authors' own code run on the model
}

// A Level is a named constant, such as a peak rate or another processor's time.
type Level struct {
	Name  string
	Value float64
}

func (b Bars) title() string { return b.Title }

// markAt returns a group's value in a series' Published or Original, or NaN.
func markAt(marks []float64, group int) float64 {
	if marks == nil || marks[group] == 0 {
		return math.NaN()
	}
	return marks[group]
}

// fills reports whether the series has a value for each of n groups.
func (s Series) fills(n int) bool {
	optional := func(marks []float64) bool { return marks == nil || len(marks) == n }
	return len(s.Values) == n && optional(s.Published) && optional(s.Original)
}

func (b Bars) layout(l *legend, width vg.Length) (panel, error) {
	var values []float64
	var anyPublished, anyOriginal bool
	fills := make([][]color.RGBA, len(b.Series))
	for i, s := range b.Series {
		if !s.fills(len(b.Groups)) {
			return panel{}, fmt.Errorf("series %q needs one value for each of the %d groups", s.Name, len(b.Groups))
		}
		for g, group := range b.Groups {
			values = append(values, s.Values[g], markAt(s.Published, g), markAt(s.Original, g))
			anyPublished = anyPublished || !math.IsNaN(markAt(s.Published, g))
			anyOriginal = anyOriginal || !math.IsNaN(markAt(s.Original, g))
			fill, fixed := fixedColours[group]
			if !fixed || s.Name != "" || len(b.Series) > 1 {
				fill = l.addFill(s.Name)
			}
			fills[i] = append(fills[i], fill)
		}
	}
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 {
		return panel{}, errEmpty
	}
	if anyPublished {
		l.addPublished()
	}
	if anyOriginal {
		l.addOriginal()
	}
	// Leave room for the labels, and some height for the shortest bar.
	const headroom = 0.08 // of the axis
	low, high := slices.Min(values), slices.Max(values)
	if b.Y.Scale == Linear {
		values = append(values, (1+headroom)*max(high, 0), low-headroom*math.Abs(low))
	} else if low > 0 {
		values = append(values, high*math.Pow(2*high/low, headroom), low/1.5)
	}
	drawLevels, values := layoutLevels(l, b.Levels, values)
	y, err := b.Y.fit(values, chartHeight)
	if err != nil {
		return panel{}, err
	}
	const axisWidth, nameGap = 60, 6
	names := make([]string, len(b.Groups))
	nameWidth := (width-axisWidth)/vg.Length(len(names)) - nameGap
	for g, group := range b.Groups {
		names[g] = wrap(group, textStyle(tickSize, 0, 0), nameWidth)
	}
	x := categories(names)
	x.label = b.XLabel
	return chart(x, y, chartHeight, func(f frame) {
		drawLevels(f)
		b.paint(f, y, fills)
	}), nil
}

func (b Bars) paint(f frame, y ruler, fills [][]color.RGBA) {
	const (
		groupFill   = 0.84 // the share of a group's width that its bars take
		widestPitch = 56
		halfBar     = 0.46 // of the pitch
		labelGap    = 3
		labelReach  = 17 // how far above a bar a marker meets its label
	)
	groupWidth := f.x(1) - f.x(0)
	pitch := min(groupFill*groupWidth/vg.Length(len(b.Series)), widestPitch)
	style := textStyle(9, draw.XCenter, draw.YBottom)
	digits := 3
	label := func(v float64) string { return number(v/y.unit, digits) }
	tooWide := func(v float64) bool { return !math.IsNaN(v) && style.Width(label(v)) > pitch }
	for _, s := range b.Series {
		for digits > 1 && slices.ContainsFunc(s.Values, tooWide) {
			digits--
		}
	}
	base := f.y(max(y.min, 0))
	for i, s := range b.Series {
		for g, v := range s.Values {
			fromMiddle := vg.Length(2*i+1-len(b.Series)) / 2 // in pitches
			centre := f.x(float64(g)) + pitch*fromMiddle
			top := base
			if !math.IsNaN(v) {
				fillBox(f.Canvas, fills[i][g], box(centre-halfBar*pitch, base, centre+halfBar*pitch, f.y(v)))
				top = max(top, f.y(v))
			}
			mark := func(m marker, value float64) {
				if math.IsNaN(value) {
					return
				}
				m.draw(f.Canvas, vg.Point{X: centre, Y: f.y(value)})
				if f.y(value) < top+labelReach {
					top = max(top, f.y(value)+labelGap)
				}
			}
			mark(original(ink), markAt(s.Original, g))
			mark(published(ink), markAt(s.Published, g))
			if digits > 1 && !math.IsNaN(v) {
				f.FillText(style, vg.Point{X: centre, Y: top + labelGap}, label(v))
			}
		}
	}
}

// layoutLevels lists horizontal reference lines and appends their values.
func layoutLevels(l *legend, levels []Level, values []float64) (painter, []float64) {
	var styles []draw.LineStyle
	for _, level := range levels {
		styles = append(styles, l.addRule(level.Name))
		values = append(values, level.Value)
	}
	return func(f frame) {
		for i, level := range levels {
			f.StrokeLine2(styles[i], f.Min.X, f.y(level.Value), f.Max.X, f.y(level.Value))
		}
	}, values
}

// A Stack splits each row's total into parts, such as cycles by cause.
type Stack struct {
	Title string
	X     Axis     // always linear
	Parts []string // from left to right; a part that is zero throughout is not listed
	Rows  []Row    // from top to bottom
	Share bool     // scale every row to 100%
}

// A Row has one value, zero or more, for each part.
type Row struct {
	Name   string
	Values []float64
}

func (s Stack) title() string { return s.Title }

func (s Stack) layout(l *legend, width vg.Length) (panel, error) {
	names := make([]string, len(s.Rows))
	totals := make([]float64, len(s.Rows))
	for i, row := range s.Rows {
		if len(row.Values) != len(s.Parts) {
			return panel{}, fmt.Errorf("row %q needs one value for each of the %d parts", row.Name, len(s.Parts))
		}
		for _, v := range row.Values {
			if !(v >= 0) || math.IsInf(v, 0) {
				return panel{}, fmt.Errorf("row %q has the value %v, which cannot be stacked", row.Name, v)
			}
			totals[i] += v
		}
		names[i] = row.Name
	}
	if len(totals) == 0 || slices.Max(totals) == 0 {
		return panel{}, errEmpty
	}
	fills := make([]color.RGBA, len(s.Parts))
	for p, part := range s.Parts {
		fills[p] = l.colour(part) // taken even if unused, so that figures agree
		if slices.ContainsFunc(s.Rows, func(r Row) bool { return r.Values[p] > 0 }) {
			l.addFill(part)
		}
	}
	axis := s.X
	axis.Scale = Linear
	axis.Min = 0
	extent := totals
	if s.Share {
		axis.Unit = "%"
		extent = []float64{100}
	}
	const besideNames = 0.7 // the share of the width that the rows' names leave, roughly
	x, err := axis.fit(extent, besideNames*width)
	if err != nil {
		return panel{}, err
	}
	return lanesChart(x, names, func(f frame, row int, low, high vg.Length) {
		var sum float64
		for p, v := range s.Rows[row].Values {
			if v == 0 {
				continue
			}
			if s.Share {
				v *= 100 / totals[row]
			}
			left, right := f.x(sum), f.x(sum+v)
			sum += v
			fillBox(f.Canvas, fills[p], box(left, low, right, high))
			style := textStyle(9, draw.XCenter, draw.YCenter)
			label := number(v/x.unit, 3)
			if s.Share {
				label = fmt.Sprintf("%.0f", v)
			}
			style.Color = inkOn(fills[p])
			if style.Width(label)+6 < right-left {
				f.FillText(style, vg.Point{X: (left + right) / 2, Y: (low+high)/2 + 1}, label)
			}
		}
	}), nil
}

// lanesChart calls paint for each named lane, from the top, with its edges.
func lanesChart(x ruler, names []string, paint func(f frame, lane int, low, high vg.Length)) panel {
	const laneHeight, axisHeight = 23, 38
	const halfBar = 0.37 // of a lane
	upwards := slices.Clone(names)
	slices.Reverse(upwards)
	return chart(x, categories(upwards), vg.Length(laneHeight*len(names)+axisHeight), func(f frame) {
		for lane := range names {
			y := float64(len(names) - 1 - lane)
			paint(f, lane, f.y(y-halfBar), f.y(y+halfBar))
		}
	})
}
