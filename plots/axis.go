package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/cellbench/cellbench/internal/si"
)

// A Scale says how values are spaced along an axis.
type Scale int

const (
	Linear Scale = iota // the range includes zero, unless Axis.Min is set
	Log                 // ticks at 1, 2 and 5 times the powers of ten, or at fewer places if those are crowded
	Log2                // ticks at powers of two: 512, 1K, 2K
)

// An Axis describes the quantity along one direction of a chart, and how its values are spaced.
type Axis struct {
	Label string
	// Unit follows the label in brackets. The base units s, B, B/s, Hz, flop/s,
	// FLOP/s and op/s take the SI prefix that suits the values.
	Unit     string
	Scale    Scale
	Min, Max float64 // if not zero, the axis's range is extended to include the value
}

// axisWidth is the approximate width of a Y axis with its labels, in points.
const axisWidth = 60

// baseUnits are the units that take an SI prefix.
var baseUnits = []string{"s", "B", "B/s", "Hz", "flop/s", "FLOP/s", "op/s"}

// A ruler is an Axis that has been fitted to data: it has a definite range, label and ticks.
type ruler struct {
	min, max float64 // the values at the ends of the axis, without an SI prefix
	log      bool    // the scale is Log or Log2
	label    string  // includes the unit, with its prefix
	ticks    []plot.Tick
	factor   float64 // of the unit's SI prefix, such as 1e9 for G; the tick label "1" stands for this value

	categorical bool // the ticks are names, and factor is unused
}

// An axis accepts magnitudes between these limits, within which computing the ticks cannot overflow. A linear axis also
// accepts zero.
const (
	smallestValue = 1e-100
	largestValue  = 1e100
)

// fit returns a ruler whose range covers the values. The ticks are at round numbers, and their count suits an axis of
// the given length.
func (a Axis) fit(values []float64, length vg.Length) (ruler, error) {
	if len(values) == 0 {
		return ruler{}, errEmpty
	}
	for _, limit := range []float64{a.Min, a.Max} {
		if limit != 0 {
			values = append(slices.Clip(values), limit)
		}
	}
	if err := a.check(values); err != nil {
		return ruler{}, err
	}
	r := ruler{min: slices.Min(values), max: slices.Max(values), log: a.Scale != Linear}
	unit, factor := a.prefixedUnit(max(r.max, -r.min))
	r.factor = factor
	r.label = labelWithUnit(a.Label, unit)
	const (
		tickSpacing = 48 // points
		fewestTicks = 4
	)
	idealCount := max(float64(length)/tickSpacing, fewestTicks) // how many ticks fit
	if r.log {
		r.logTicks(a.Scale, idealCount)
		return r, nil
	}
	if a.Min == 0 {
		r.min = min(r.min, 0)
		r.max = max(r.max, 0)
	}
	r.linearTicks(idealCount)
	return r, nil
}

// labelWithUnit returns text such as "Time (ms)". If either the label or the unit is empty, it returns the other.
func labelWithUnit(label, unit string) string {
	if label == "" || unit == "" {
		return label + unit
	}
	return label + " (" + unit + ")"
}

// check returns an error if the axis cannot show one of the values.
func (a Axis) check(values []float64) error {
	for _, v := range values {
		tooLarge := math.Abs(v) >= largestValue
		tooSmall := v != 0 && math.Abs(v) < smallestValue
		if tooLarge || tooSmall || math.IsNaN(v) {
			return fmt.Errorf("the axis %q cannot show %v", a.Label, v)
		}
		if v <= 0 && a.Scale != Linear {
			return fmt.Errorf("the logarithmic axis %q cannot show %v: use a linear one", a.Label, v)
		}
	}
	return nil
}

// prefixedUnit returns the axis's unit with the SI prefix that suits the magnitude largest. It also returns the
// prefix's factor, such as 1e9 for G.
func (a Axis) prefixedUnit(largest float64) (unit string, factor float64) {
	takesPrefix := slices.Contains(baseUnits, a.Unit) && a.Scale != Log2 // Log2's ticks have their own K, M and G
	if !takesPrefix {
		return a.Unit, 1
	}
	prefix, factor := si.Prefix(largest, a.Unit)
	return prefix + a.Unit, factor
}

// categories returns a ruler whose ticks are the names, at the positions 0, 1, 2 and so on.
func categories(names []string) ruler {
	r := ruler{min: -0.5, max: float64(len(names)) - 0.5, categorical: true}
	for i, name := range names {
		// Gonum draws a tick with an empty label as a minor tick, so an empty name becomes a space.
		r.ticks = append(r.ticks, plot.Tick{Value: float64(i), Label: cmp.Or(name, " ")})
	}
	return r
}
