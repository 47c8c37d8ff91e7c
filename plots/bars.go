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

// covers reports whether the series has a value for each of n groups.
func (s Series) covers(n int) bool {
	optional := func(marks []float64) bool { return marks == nil || len(marks) == n }
	return len(s.Values) == n && optional(s.Published) && optional(s.Original)
}

func (b Bars) layout(l *legend, width vg.Length) (panel, error) {
	var values []float64
	var anyPublished, anyOriginal bool
	fills := make([][]color.RGBA, len(b.Series)) // by series, and then by group
	for i, s := range b.Series {
		if !s.covers(len(b.Groups)) {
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
	values = append(values, b.margins(slices.Min(values), slices.Max(values))...)
	drawLevels, values := layoutLevels(l, b.Levels, values)
	y, err := b.Y.fit(values, chartHeight)
	if err != nil {
		return panel{}, err
	}
	const ( // in points
		axisWidth = 60 // that the Y axis takes, roughly
		nameGap   = 6
	)
	names := make([]string, len(b.Groups))
	nameWidth := (width-axisWidth)/vg.Length(len(names)) - nameGap
	for g, group := range b.Groups {
		names[g] = wrap(group, plainText(tickSize), nameWidth)
	}
	x := categories(names)
	x.label = b.XLabel
	return chart(x, y, chartHeight, func(f frame) {
		drawLevels(f)
		b.paint(f, y, fills)
	}), nil
}

// margins are further values for the Y axis to reach. They leave room for the labels
// above the highest value, and give the bar of the lowest some height.
func (b Bars) margins(low, high float64) []float64 {
	const headroom = 0.08 // of the axis
	if b.Y.Scale == Linear {
		return []float64{(1 + headroom) * max(high, 0), low - headroom*math.Abs(low)}
	}
	if low <= 0 { // the axis will refuse it
		return nil
	}
	const shortestBar = 1.5 // the ratio of its top to its foot
	span := 2 * high / low  // the ratio of the axis's ends, roughly
	return []float64{high * math.Pow(span, headroom), low / shortestBar}
}

// labelDigits is the most digits with which every value fits a width. It is 1 if no more do.
func (b Bars) labelDigits(style draw.TextStyle, unit float64, width vg.Length) int {
	digits := valueDigits
	tooWide := func(v float64) bool { return !math.IsNaN(v) && style.Width(number(v/unit, digits)) > width }
	for _, s := range b.Series {
		for digits > 1 && slices.ContainsFunc(s.Values, tooWide) {
			digits--
		}
	}
	return digits
}

// paint draws each bar with its markers, and above them its value if two digits fit.
func (b Bars) paint(f frame, y ruler, fills [][]color.RGBA) {
	const (
		groupFill = 0.84 // the share of a group's width that its bars take
		halfBar   = 0.46 // of the pitch, which is from one bar's centre to the next's
	)
	const ( // in points
		widestPitch = 56
		labelGap    = 3
		labelReach  = 17 // how far above a bar a marker meets its label
	)
	groupWidth := f.x(1) - f.x(0)
	pitch := min(groupFill*groupWidth/vg.Length(len(b.Series)), widestPitch)
	style := textStyle(valueSize, draw.XCenter, draw.YBottom)
	digits := b.labelDigits(style, y.unit, pitch)
	base := f.y(max(y.min, 0))
	for i, s := range b.Series {
		for g, v := range s.Values {
			centre := f.x(float64(g)) + pitch*vg.Length(fromMiddle(i, len(b.Series)))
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
				f.FillText(style, vg.Point{X: centre, Y: top + labelGap}, number(v/y.unit, digits))
			}
		}
	}
}

// fromMiddle is how far the item with an index lies from the middle of a row of n, in steps between items.
func fromMiddle(index, n int) float64 { return float64(index) - float64(n-1)/2 }

// layoutLevels enters horizontal reference lines in the legend. It returns their painter,
// and the values with theirs appended.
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
