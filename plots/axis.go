package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// A Scale says how values are spaced along an axis.
type Scale int

const (
	Linear Scale = iota // the range includes zero, unless Axis.Min is set
	Log                 // ticks at powers of ten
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

var (
	baseUnits = []string{"s", "B", "B/s", "Hz", "flop/s", "FLOP/s", "op/s"}
	prefixes  = []string{"p", "n", "µ", "m", "", "k", "M", "G", "T", "P"}
)

// noPrefix is the index of the empty string in prefixes. Each prefix is a thousand times the one before it.
const noPrefix = 4

// A ruler is an Axis that has been fitted to data: it has a definite range, label and ticks.
type ruler struct {
	min, max float64
	log      bool
	label    string
	ticks    []plot.Tick
	unit     float64 // the value that the tick label "1" stands for, such as 1e9 for G

	categorical bool // the ticks are names, and unit is unused
}

// An axis accepts zero, and magnitudes between these limits. Within the limits, computing the ticks cannot overflow.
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
	r.unit = factor
	r.label = cmp.Or(a.Label, unit)
	if a.Label != "" && unit != "" {
		r.label += " (" + unit + ")"
	}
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
	wholeSeconds := a.Unit == "s" && largest >= 1 // long times stay in seconds rather than kiloseconds
	if !slices.Contains(baseUnits, a.Unit) || largest == 0 || wholeSeconds || a.Scale == Log2 {
		return a.Unit, 1
	}
	thousands := int(math.Floor(math.Log10(largest) / 3))
	prefix := min(max(noPrefix+thousands, 0), len(prefixes)-1)
	return prefixes[prefix] + a.Unit, math.Pow10(3 * (prefix - noPrefix))
}

const (
	tickDigits = 6 // the significant digits in a tick's label, unless more are needed to tell ticks apart
	// roundoff is the largest relative difference that is treated as a rounding error. So small a difference must not
	// extend a range by another tick.
	roundoff = 1e-9
)

// tick appends a labelled tick at the value v. The label has at most the given number of significant digits.
func (r *ruler) tick(v float64, digits int) {
	r.ticks = append(r.ticks, plot.Tick{Value: v, Label: number(v/r.unit, digits)})
}

// linearTicks places about idealCount evenly spaced ticks, and widens the range to end on ticks. The step between
// ticks is 1, 2 or 5 times a power of ten.
func (r *ruler) linearTicks(idealCount float64) {
	if r.max-r.min <= roundoff*math.Abs(r.max) { // the values are all equal
		r.max += cmp.Or(math.Abs(r.max), 1)
	}
	const leastShare = 0.8 // a round step may be as small as this fraction of the ideal step
	ideal := (r.max - r.min) / idealCount
	step := math.Pow10(int(math.Floor(math.Log10(ideal))))
	for _, factor := range []float64{2, 2.5, 2} { // successively 2, 5 and 10 times the power of ten
		if step < ideal*leastShare {
			step *= factor
		}
	}
	first := math.Floor(r.min/step + roundoff)
	last := math.Ceil(r.max/step - roundoff)
	r.min = first * step
	r.max = last * step
	// A label's digits must reach from the largest value's leading digit down to the step's only digit.
	digits := max(decade(max(r.max, -r.min))-decade(step)+1, tickDigits)
	for i := first; i <= last; i++ {
		r.tick(i*step, digits)
	}
}

// decade returns the exponent of the leading digit of v, which must be positive. A value that only a rounding error
// keeps below a power of ten counts as that power.
func decade(v float64) int { return int(math.Floor(math.Log10(v) + roundoff)) }

// logTicks places the ticks of a logarithmic axis, and widens the range to end on round values. The round values are
// powers of two for Log2, and otherwise 1, 2 or 5 times a power of ten. idealCount is the number of ticks that a
// linear axis of the same length would have.
func (r *ruler) logTicks(scale Scale, idealCount float64) {
	const leastRatio = 1.001 // if max/min is below this, the values count as all equal
	if r.max < r.min*leastRatio {
		r.min /= 2
		r.max *= 2
	}
	base := 10.0
	multiples := []float64{1, 2, 5}
	if scale == Log2 {
		base = 2
		multiples = []float64{1}
	}
	power := func(v float64) float64 { return math.Log(v) / math.Log(base) }
	var stops []float64 // the round values, from below the range to above it
	for p := math.Floor(power(r.min)) - 1; p <= power(r.max)+1; p++ {
		for _, m := range multiples {
			stops = append(stops, m*math.Pow(base, p))
		}
	}
	// Keep the stops from the last that is at most r.min to the first that is at least r.max. Only the positions
	// matter, and not whether the searches find an exact match.
	aboveMin, _ := slices.BinarySearch(stops, r.min*(1+roundoff))
	last, _ := slices.BinarySearch(stops, r.max*(1-roundoff))
	stops = stops[aboveMin-1 : last+1]
	r.min = stops[0]
	r.max = stops[len(stops)-1]

	// If there are too many stops to label, only the powers whose exponent is a multiple of exponentStep get a tick.
	const (
		density       = 1.5 // a logarithmic axis may have this many times as many ticks as a linear axis
		powerRoundoff = 1e-6
	)
	mostTicks := density * idealCount
	crowded := float64(len(stops)) > mostTicks
	exponentStep := math.Ceil(power(r.max/r.min) / mostTicks)
	for _, v := range stops {
		onStep := math.Abs(math.Remainder(power(v), exponentStep)) <= powerRoundoff
		if crowded && !onStep {
			continue
		}
		if scale == Log2 {
			r.ticks = append(r.ticks, plot.Tick{Value: v, Label: binaryNumber(v)})
		} else {
			r.tick(v, tickDigits)
		}
	}
}

// binaryNumber formats a power of two, with a suffix for powers of 1024: 512, 1K, 2M.
func binaryNumber(v float64) string {
	const bitsPerLetter = 10
	letters := []string{"", "K", "M", "G", "T"}
	letter := int(math.Round(math.Log2(v))) / bitsPerLetter
	if letter < 0 || letter >= len(letters) {
		return number(v, tickDigits)
	}
	multiple := math.Ldexp(v, -letter*bitsPerLetter)
	return number(multiple, tickDigits) + letters[letter]
}

// tickAt replaces the ticks of a linear axis with ticks at the given places, such as the SPE counts that were run. It
// does so only if the places are a few small whole numbers, and it skips a place that is too close to the previous
// tick. length is the length of the axis.
func (r *ruler) tickAt(places []float64, length vg.Length) {
	const (
		mostPlaces   = 16
		largestPlace = 999
		leastGap     = 16 // points
	)
	places = slices.Compact(slices.Sorted(slices.Values(places)))
	unwieldy := func(v float64) bool { return v != math.Trunc(v) || math.Abs(v) > largestPlace }
	if r.log || len(places) < 2 || len(places) > mostPlaces || slices.ContainsFunc(places, unwieldy) {
		return
	}
	r.ticks = nil
	r.tick(places[0], tickDigits)
	for _, v := range places[1:] {
		previous := r.ticks[len(r.ticks)-1].Value
		gap := (v - previous) / (r.max - r.min) * float64(length)
		if gap > leastGap {
			r.tick(v, tickDigits)
		}
	}
}

// number formats v with the given number of significant digits. Values of a million or more get an SI suffix, as in
// 2.5M, and extremely large or small values get an exponent.
func number(v float64, digits int) string {
	const ( // magnitudes in this range are written without an exponent
		smallestPlain = 1e-5
		largestPlain  = 1e15
	)
	const million = 1e6
	rounded := strconv.FormatFloat(v, 'g', digits, 64)
	v, _ = strconv.ParseFloat(rounded, 64) // FormatFloat's text always parses
	size := math.Abs(v)
	switch {
	case size == 0:
		return "0"
	case size < smallestPlain || size >= largestPlain:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case size >= million:
		wholeDigits := len(strconv.Itoa(int(size)))
		thousands := (wholeDigits - 1) / 3
		return number(v/math.Pow10(3*thousands), digits) + prefixes[noPrefix+thousands]
	}
	plain := strconv.FormatFloat(v, 'f', -1, 64)
	return strings.Replace(plain, "-", "−", 1) // a minus sign in place of the hyphen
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
