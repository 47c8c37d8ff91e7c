package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Scale spaces an axis.
type Scale int

const (
	Linear Scale = iota // takes in zero, unless Min is set
	Log                 // ticks at powers of ten
	Log2                // ticks at powers of two: 512, 1K, 2K
)

// An Axis says what is measured, and how to space it.
type Axis struct {
	Label string
	// Unit follows the label in brackets. The base units s, B, B/s, Hz, flop/s,
	// FLOP/s and op/s take the SI prefix that suits the values.
	Unit     string
	Scale    Scale
	Min, Max float64 // where not zero, the axis reaches at least this far
}

var (
	baseUnits = []string{"s", "B", "B/s", "Hz", "flop/s", "FLOP/s", "op/s"}
	prefixes  = []string{"p", "n", "µ", "m", "", "k", "M", "G", "T", "P"}
)

// noPrefix is the index of the empty prefix. Each of the others is a thousand times the one before.
const noPrefix = 4

// A ruler is an Axis fitted to data.
type ruler struct {
	min, max float64
	log      bool
	label    string
	ticks    []plot.Tick
	unit     float64 // what 1 on a tick stands for; 0 if the ticks are names
}

// fit covers the values with round ticks that have room along length.
func (a Axis) fit(values []float64, length vg.Length) (ruler, error) {
	if len(values) == 0 {
		return ruler{}, errEmpty
	}
	for _, limit := range []float64{a.Min, a.Max} {
		if limit != 0 {
			values = append(slices.Clip(values), limit)
		}
	}
	for _, v := range values {
		tooLarge := !(math.Abs(v) < 1e100) // or NaN
		tooSmall := v != 0 && math.Abs(v) < 1e-100
		if tooLarge || tooSmall {
			return ruler{}, fmt.Errorf("the axis %q cannot show %v", a.Label, v)
		}
		if v <= 0 && a.Scale != Linear {
			return ruler{}, fmt.Errorf("the logarithmic axis %q cannot show %v: use a linear one", a.Label, v)
		}
	}
	r := ruler{min: slices.Min(values), max: slices.Max(values), log: a.Scale != Linear, unit: 1}
	unit := a.Unit
	top := max(r.max, -r.min)
	wholeSeconds := unit == "s" && top >= 1 // nobody reads kiloseconds
	if slices.Contains(baseUnits, unit) && top > 0 && !wholeSeconds && a.Scale != Log2 {
		thousands := int(math.Floor(math.Log10(top) / 3))
		prefix := min(max(noPrefix+thousands, 0), len(prefixes)-1)
		unit = prefixes[prefix] + unit
		r.unit = math.Pow10(3 * (prefix - noPrefix))
	}
	r.label = cmp.Or(a.Label, unit)
	if a.Label != "" && unit != "" {
		r.label += " (" + unit + ")"
	}
	const tickSpacing, fewestTicks = 48, 4
	room := max(float64(length)/tickSpacing, fewestTicks) // how many ticks fit
	if r.log {
		r.logTicks(a.Scale, room)
		return r, nil
	}
	if a.Min == 0 {
		r.min, r.max = min(r.min, 0), max(r.max, 0)
	}
	r.linearTicks(room)
	return r, nil
}

const (
	tickDigits = 6
	// hair is a relative difference that only rounding makes, and that must not add a tick.
	hair = 1e-9
)

func (r *ruler) tick(v float64) {
	r.ticks = append(r.ticks, plot.Tick{Value: v, Label: number(v/r.unit, tickDigits)})
}

// linearTicks widens the range to multiples of 1, 2 or 5 times a power of ten.
func (r *ruler) linearTicks(room float64) {
	if r.max-r.min <= hair*math.Abs(r.max) {
		r.max += cmp.Or(math.Abs(r.max), 1)
	}
	const squeeze = 0.8 // a step may be this much of the least
	least := (r.max - r.min) / room
	step := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{2, 2.5, 2} { // to 2, 5 and 10 times the power
		if step < least*squeeze {
			step *= factor
		}
	}
	first := math.Floor(r.min/step + hair)
	last := math.Ceil(r.max/step - hair)
	r.min, r.max = first*step, last*step
	for i := first; i <= last; i++ {
		r.tick(i * step)
	}
}

// logTicks widens the range to powers of two, or to 1, 2 or 5 times a power of ten.
func (r *ruler) logTicks(scale Scale, room float64) {
	if r.max < r.min*1.001 { // all the values are alike
		r.min, r.max = r.min/2, r.max*2
	}
	base, multiples := 10.0, []float64{1, 2, 5}
	if scale == Log2 {
		base, multiples = 2, []float64{1}
	}
	power := func(v float64) float64 { return math.Log(v) / math.Log(base) }
	var stops []float64
	for p := math.Floor(power(r.min)) - 1; p <= power(r.max)+1; p++ {
		for _, m := range multiples {
			stops = append(stops, m*math.Pow(base, p))
		}
	}
	first, _ := slices.BinarySearch(stops, r.min*(1+hair))
	last, _ := slices.BinarySearch(stops, r.max*(1-hair))
	stops = stops[first-1 : last+1]
	r.min, r.max = stops[0], stops[len(stops)-1]
	// Where the stops would crowd, only every so many powers get a tick.
	mostTicks := 1.5 * room
	crowded := float64(len(stops)) > mostTicks
	every := math.Ceil(power(r.max/r.min) / mostTicks)
	for _, v := range stops {
		p := power(v)
		if crowded && math.Abs(math.Remainder(p, every)) > 1e-6 {
			continue
		}
		r.tick(v)
		if scale == Log2 && v >= 1<<10 && v < 1<<50 {
			const letters = " KMGT" // for each power of 1024
			k := int(math.Round(p)) / 10
			multiple := v / float64(int64(1)<<(10*k))
			r.ticks[len(r.ticks)-1].Label = number(multiple, tickDigits) + letters[k:k+1]
		}
	}
}

// tickAt moves the ticks to the given places, such as the SPE counts that were
// run, if they are few and round. It drops those that would crowd.
func (r *ruler) tickAt(places []float64, length vg.Length) {
	const mostPlaces = 16
	const leastGap = 16 // points
	places = slices.Compact(slices.Sorted(slices.Values(places)))
	unwieldy := func(v float64) bool { return v != math.Trunc(v) || v > 999 }
	if r.log || len(places) < 2 || len(places) > mostPlaces || slices.ContainsFunc(places, unwieldy) {
		return
	}
	r.ticks = nil
	r.tick(places[0])
	for _, v := range places[1:] {
		previous := r.ticks[len(r.ticks)-1].Value
		gap := (v - previous) / (r.max - r.min) * float64(length)
		if gap > leastGap {
			r.tick(v)
		}
	}
}

// number writes v to so many digits, with a letter for millions and above.
func number(v float64, digits int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	size := math.Abs(v)
	switch {
	case size == 0:
		return "0"
	case size < 1e-5 || size >= 1e15:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case size >= 1e6:
		power := len(strconv.Itoa(int(size))) - 1
		thousands := power / 3
		return number(v/math.Pow10(3*thousands), digits) + prefixes[noPrefix+thousands]
	}
	return strings.Replace(strconv.FormatFloat(v, 'f', -1, 64), "-", "−", 1)
}

// categories returns a ruler with a name at each of 0, 1, 2 and so on.
func categories(names []string) ruler {
	r := ruler{min: -0.5, max: float64(len(names)) - 0.5}
	for i, name := range names {
		r.ticks = append(r.ticks, plot.Tick{Value: float64(i), Label: cmp.Or(name, " ")})
	}
	return r
}

func (r ruler) apply(a *plot.Axis) {
	a.Min = r.min
	a.Max = r.max
	a.Padding = 0
	a.Color = grey

	a.Label.Text = r.label
	a.Label.Padding = 5
	a.Label.TextStyle.Font = textStyle(11, 0, 0).Font
	a.Label.TextStyle.Color = ink

	a.Tick.Label.Font = textStyle(tickSize, 0, 0).Font
	a.Tick.Label.Color = ink
	a.Tick.Marker = plot.ConstantTicks(r.ticks)
	a.Tick.Length = 4
	a.Tick.Color = grey
	if r.log {
		a.Scale = plot.LogScale{}
	}
}

const tickSize = 10.5

// A frame is the area inside a pair of axes.
type frame struct {
	draw.Canvas
	x, y func(float64) vg.Length
}

func (f frame) at(x, y float64) vg.Point { return vg.Point{X: f.x(x), Y: f.y(y)} }

// painter adapts a function to plot.Plotter.
type painter func(frame)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(frame{c, x, y})
}

// chart draws a pair of axes, with grid lines for each one that measures
// something, and then calls paint.
func chart(x, y ruler, height vg.Length, paint painter) panel {
	p := plot.New()
	p.BackgroundColor = nil
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, nil
	if x.unit != 0 {
		grid.Vertical = draw.LineStyle{Color: faint, Width: 0.6}
	}
	if y.unit != 0 {
		grid.Horizontal = draw.LineStyle{Color: faint, Width: 0.6}
	}
	p.Add(grid, paint)
	x.apply(&p.X)
	y.apply(&p.Y)
	return panel{height, func(c draw.Canvas) { p.Draw(draw.Crop(c, 0, -5, 0, 0)) }}
}
