package plots

import "gonum.org/v1/plot/vg/draw"

// A Level is a named constant value that is drawn as a reference line, such as a peak rate or another processor's
// time.
type Level struct {
	Name  string
	Value float64
}

// layoutLevels adds horizontal reference lines to the legend. It returns a painter that draws the lines, and the
// values that the Y axis must cover to show them.
func layoutLevels(l *legend, levels []Level) (paint painter, values []float64) {
	var styles []draw.LineStyle
	for _, level := range levels {
		styles = append(styles, l.addRule(level.Name))
		values = append(values, level.Value)
	}
	paint = func(f frame) {
		for i, level := range levels {
			y := f.y(level.Value)
			f.StrokeLine2(styles[i], f.Min.X, y, f.Max.X, y)
		}
	}
	return paint, values
}
