package plots

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars is a bar chart that compares series within groups, such as variants at each SPE count. Each bar is labelled
// with its value if there is room.
type Bars struct {
	Title  string
	XLabel string   // the label of the X axis, which says what the groups are
	Groups []string // the groups' names, from left to right
	Y      Axis
	Series []Series
	Levels []Level
}

// A Series has one bar in each group. If a chart's only series has no name, each bar whose group is named after a
// variant or a kernel takes the colour of that variant or kernel.
type Series struct {
	Name   string
	Values []float64 // the height of the bar in each group; NaN leaves a gap
	// Published holds a paper's values, and Original the values of the authors' code when run on the model. Both are
	// drawn as markers. Each is nil or has an element for each group, where 0 or NaN means no marker.
	Published []float64
	Original  []float64
}

func (b Bars) title() string { return b.Title }

// isMark reports whether an element of a series' Published or Original gets a marker.
func isMark(v float64) bool { return v != 0 && !math.IsNaN(v) }

func (s Series) hasPublished() bool { return slices.ContainsFunc(s.Published, isMark) }
func (s Series) hasOriginal() bool  { return slices.ContainsFunc(s.Original, isMark) }

// markAt returns a group's element of marks, which is a series' Published or Original. It returns NaN if the group
// has no marker.
func markAt(marks []float64, group int) float64 {
	if marks == nil || !isMark(marks[group]) {
		return math.NaN()
	}
	return marks[group]
}

// covers reports whether the series has a value for each of n groups.
func (s Series) covers(n int) bool {
	optional := func(marks []float64) bool { return marks == nil || len(marks) == n }
	return len(s.Values) == n && optional(s.Published) && optional(s.Original)
}

// values returns the values of all the bars and markers, without the gaps. It returns an error if a series does not
// match the groups, or if there are no values.
func (b Bars) values() ([]float64, error) {
	var values []float64
	for _, s := range b.Series {
		if !s.covers(len(b.Groups)) {
			return nil, fmt.Errorf("series %q needs one value for each of the %d groups", s.Name, len(b.Groups))
		}
		for g := range b.Groups {
			values = append(values, s.Values[g], markAt(s.Published, g), markAt(s.Original, g))
		}
	}
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 {
		return nil, errEmpty
	}
	return values, nil
}

// layout fits the Y axis to the bars, markers and levels, and gives each group an equal part of the X axis.
func (b Bars) layout(l *legend, width vg.Length) (panel, error) {
	values, err := b.values()
	if err != nil {
		return panel{}, err
	}
	fills := b.fills(l)
	if slices.ContainsFunc(b.Series, Series.hasPublished) {
		l.addPublished()
	}
	if slices.ContainsFunc(b.Series, Series.hasOriginal) {
		l.addOriginal()
	}
	values = append(values, b.margins(slices.Min(values), slices.Max(values))...)
	drawLevels, levelValues := layoutLevels(l, b.Levels)
	y, err := b.Y.fit(append(values, levelValues...), chartHeight)
	if err != nil {
		return panel{}, err
	}
	const nameGap = 6 // points between the names of neighbouring groups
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

// fills adds the series to the legend, and returns the colour of every bar, by series and then by group.
func (b Bars) fills(l *legend) [][]color.RGBA {
	byGroup := len(b.Series) == 1 && b.Series[0].Name == "" // see [Series]
	fills := make([][]color.RGBA, len(b.Series))
	for i, s := range b.Series {
		for _, group := range b.Groups {
			fill, fixed := fixedColours[group]
			takesGroupsColour := byGroup && fixed
			if !takesGroupsColour {
				fill = l.addFill(s.Name)
			}
			fills[i] = append(fills[i], fill)
		}
	}
	return fills
}

// margins returns extra values for the Y axis to cover, given the lowest and highest values in the data. The extra
// values leave room for a label above the highest bar, and give the lowest bar a visible height.
func (b Bars) margins(low, high float64) []float64 {
	const headroom = 0.08 // roughly, as a fraction of the axis's length
	if b.Y.Scale == Linear {
		const footroom = 0.08 // as a fraction of the lowest value's magnitude
		top := (1 + headroom) * max(high, 0)
		bottom := low - footroom*math.Abs(low)
		return []float64{top, bottom}
	}
	if low <= 0 { // Axis.fit reports the error
		return nil
	}
	const (
		shortestBar = 1.5 // the lowest bar's value divided by the value at the bottom of the axis
		widening    = 2   // roughly, the factor by which the room at both ends widens the axis
	)
	span := widening * high / low // the top of the axis divided by its bottom
	top := high * math.Pow(span, headroom)
	bottom := low / shortestBar
	return []float64{top, bottom}
}

// labelDigits returns the largest number of significant digits, from 2 to valueDigits, with which every bar's label
// fits in width. fits is false if there is no such number. The labels show values as multiples of unit.
func (b Bars) labelDigits(style draw.TextStyle, unit float64, width vg.Length) (digits int, fits bool) {
	const fewestDigits = 2
	for digits = valueDigits; digits >= fewestDigits; digits-- {
		tooWide := func(v float64) bool { return !math.IsNaN(v) && style.Width(number(v/unit, digits)) > width }
		overflows := func(s Series) bool { return slices.ContainsFunc(s.Values, tooWide) }
		if !slices.ContainsFunc(b.Series, overflows) {
			return digits, true
		}
	}
	return 0, false
}

// paint draws the bars and their markers. It writes each bar's value above the bar, provided that all the values fit
// with at least two digits.
func (b Bars) paint(f frame, y ruler, fills [][]color.RGBA) {
	const (
		groupFill = 0.84 // the share of a group's width that its bars take
		halfBar   = 0.46 // half a bar's width, as a fraction of the pitch: the distance between bars' centres
	)
	const widestPitch = 56 // points
	groupWidth := f.x(1) - f.x(0)
	pitch := min(groupFill*groupWidth/vg.Length(len(b.Series)), widestPitch)
	style := textStyle(valueSize, draw.XCenter, draw.YBottom)
	digits, labelled := b.labelDigits(style, y.factor, pitch)
	base := f.y(max(y.min, 0)) // bars start at zero, or at the bottom of an axis that starts above zero
	for i, s := range b.Series {
		offset := pitch * vg.Length(fromMiddle(i, len(b.Series))) // of the series' bars from their groups' centres
		for g, v := range s.Values {
			centre := f.x(float64(g)) + offset
			hasBar := !math.IsNaN(v)
			top := base // the label goes above this height
			if hasBar {
				bar := box(centre-halfBar*pitch, base, centre+halfBar*pitch, f.y(v))
				fillBox(f.Canvas, fills[i][g], bar)
				top = max(top, f.y(v))
			}
			top = f.markBar(original(ink), markAt(s.Original, g), centre, top)
			top = f.markBar(published(ink), markAt(s.Published, g), centre, top)
			if labelled && hasBar {
				f.FillText(style, vg.Point{X: centre, Y: top + barLabelGap}, number(v/y.factor, digits))
			}
		}
	}
}

// barLabelGap is the space below a bar's label, in points.
const barLabelGap = 3

// markBar draws m at the given value on a bar's centre line, unless the value is NaN. top is the height that the bar's
// label must clear. markBar returns that height, raised if the marker would be in the label's way.
func (f frame) markBar(m marker, value float64, centre, top vg.Length) vg.Length {
	const ( // in points
		labelRoom  = 17 // a marker at least this far above top leaves room for the label below it
		halfMarker = 3  // roughly, how far a marker extends above its centre
	)
	if math.IsNaN(value) {
		return top
	}
	y := f.y(value)
	m.draw(f.Canvas, vg.Point{X: centre, Y: y})
	if y >= top+labelRoom {
		return top
	}
	return max(top, y+halfMarker)
}
