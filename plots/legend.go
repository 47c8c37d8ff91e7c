package plots

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A legend assigns colours, shapes and line styles to names, and lists what they mean. The panels of a Grid share one
// legend, so that a name looks the same in every panel.
type legend struct {
	entries []entry
	colours order            // the names that are not in fixedColours
	shapes  order            // the values of Point.Shape
	rules   order            // the names of reference lines
	curves  map[string]order // for each name that selects a colour, the curves of that colour
}

// An entry is one item of the legend: a name, and a function that draws the sample beside the name.
type entry struct {
	name   string
	sample func(c draw.Canvas, centre vg.Point)
}

// An order is a list of names in order of first appearance. A name's index selects its colour, shape or dashes.
type order []string

// add appends a name if it is new.
func (o *order) add(name string) {
	if !slices.Contains(*o, name) {
		*o = append(*o, name)
	}
}

// index returns a name's index, and adds the name if it is new.
func (o *order) index(name string) int {
	o.add(name)
	return slices.Index(*o, name)
}

// colour returns a name's fixed colour if it has one, and otherwise assigns the name one of otherColours.
func (l *legend) colour(name string) color.RGBA {
	if c, ok := fixedColours[name]; ok {
		return c
	}
	i := l.colours.index(name)
	return otherColours[i%len(otherColours)]
}

// add adds an entry to the legend, unless the name is empty or already listed.
func (l *legend) add(name string, sample func(draw.Canvas, vg.Point)) {
	listed := slices.ContainsFunc(l.entries, func(e entry) bool { return e.name == name })
	if name != "" && !listed {
		l.entries = append(l.entries, entry{name: name, sample: sample})
	}
}

// patch is the rectangle that shows a colour in the legend, in points relative to the sample's centre.
var patch = vg.Rectangle{Min: vg.Point{X: -6, Y: -4.5}, Max: vg.Point{X: 8, Y: 4.5}}

// addFill lists a name with a patch of its colour, and returns the colour.
func (l *legend) addFill(name string) color.RGBA {
	fill := l.colour(name)
	l.add(name, func(c draw.Canvas, at vg.Point) { fillBox(c, fill, patch.Add(at)) })
	return fill
}

// sampleHalfWidth is half the length of the line beside a name, in points.
const sampleHalfWidth = 11

// addLine lists a name with a short line in the given style, and draws any markers at the middle of the line.
func (l *legend) addLine(name string, style draw.LineStyle, markers ...marker) {
	l.add(name, func(c draw.Canvas, at vg.Point) {
		c.StrokeLine2(style, at.X-sampleHalfWidth, at.Y, at.X+sampleHalfWidth, at.Y)
		for _, m := range markers {
			m.draw(c, at)
		}
	})
}

// addPublished lists the marker for a value that a paper gives.
func (l *legend) addPublished() { l.add("published", published(ink).draw) }

// addOriginal lists the marker for a value that a paper's own program gives on the model.
func (l *legend) addOriginal() { l.add("the authors' code on the model", original(ink).draw) }

// addRule lists a reference line (a Level, Guide or diagonal), and returns the style to draw the line in.
func (l *legend) addRule(name string) draw.LineStyle {
	i := l.rules.index(name)
	// Reference lines are never solid. They cycle through the other dash patterns, in grey on one round and in the
	// text colour on the next.
	patterns := dashes[1:]
	style := draw.LineStyle{Color: grey, Width: ruleWidth, Dashes: patterns[i%len(patterns)]}
	round := i / len(patterns)
	if round%2 == 1 {
		style.Color = ink
	}
	l.addLine(name, style)
	return style
}

// panel returns the panel that draws the legend. The entries run from left to right, and wrap at the given width.
func (l *legend) panel(width vg.Length) panel {
	const ( // in points
		sampleWidth = 25
		rowHeight   = 15
		toMiddle    = 7  // from the bottom of a row up to the middle of its entries
		gap         = 12 // between entries
		gapBelow    = 8
	)
	style := textStyle(legendSize, draw.XLeft, draw.YCenter)
	places := make([]vg.Point, len(l.entries)) // the middle of each entry's left edge, from the panel's top left
	var x, height vg.Length
	for i, e := range l.entries {
		w := sampleWidth + style.Width(e.name)
		startsRow := i == 0 || x+w > width
		if startsRow {
			x = 0
			height += rowHeight
		}
		places[i] = vg.Point{X: x, Y: toMiddle - height}
		x += w + gap
	}
	return panel{height: height + gapBelow, draw: func(c draw.Canvas) {
		for i, e := range l.entries {
			at := places[i].Add(vg.Point{X: c.Min.X, Y: c.Max.Y})
			e.sample(c, at.Add(vg.Point{X: sampleHalfWidth}))
			c.FillText(style, at.Add(vg.Point{X: sampleWidth, Y: textLift}), e.name)
		}
	}}
}
