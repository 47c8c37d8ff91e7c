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

// These bound the sizes of the values that an axis takes, other than zero. Within them, no tick overflows.
const (
	smallestValue = 1e-100
	largestValue  = 1e100
)

// fit returns a ruler that covers the values, with as many round ticks as suit its length.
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
	unit, worth := a.prefixedUnit(max(r.max, -r.min))
	r.unit = worth
	r.label = cmp.Or(a.Label, unit)
	if a.Label != "" && unit != "" {
		r.label += " (" + unit + ")"
	}
	const (
		tickSpacing = 48 // points
		fewestTicks = 4
	)
	room := max(float64(length)/tickSpacing, fewestTicks) // how many ticks fit
	if r.log {
		r.logTicks(a.Scale, room)
		return r, nil
	}
	if a.Min == 0 {
		r.min = min(r.min, 0)
		r.max = max(r.max, 0)
	}
	r.linearTicks(room)
	return r, nil
}

// check refuses a value that the axis has no place for.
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

// prefixedUnit returns the axis's unit with the SI prefix that suits its largest magnitude, and that prefix's worth.
func (a Axis) prefixedUnit(largest float64) (unit string, worth float64) {
	wholeSeconds := a.Unit == "s" && largest >= 1 // nobody reads kiloseconds
	if !slices.Contains(baseUnits, a.Unit) || largest == 0 || wholeSeconds || a.Scale == Log2 {
		return a.Unit, 1
	}
	thousands := int(math.Floor(math.Log10(largest) / 3))
	prefix := min(max(noPrefix+thousands, 0), len(prefixes)-1)
	return prefixes[prefix] + a.Unit, math.Pow10(3 * (prefix - noPrefix))
}

const (
	tickDigits = 6
	// roundoff is a relative difference that only rounding makes, and that must not add a tick.
	roundoff = 1e-9
)

func (r *ruler) tick(v float64) {
	r.ticks = append(r.ticks, plot.Tick{Value: v, Label: number(v/r.unit, tickDigits)})
}

// linearTicks widens the range to multiples of 1, 2 or 5 times a power of ten.
func (r *ruler) linearTicks(room float64) {
	if r.max-r.min <= roundoff*math.Abs(r.max) {
		r.max += cmp.Or(math.Abs(r.max), 1)
	}
	const leastShare = 0.8 // of the ideal step, that a round one may have
	ideal := (r.max - r.min) / room
	step := math.Pow10(int(math.Floor(math.Log10(ideal))))
	for _, factor := range []float64{2, 2.5, 2} { // to 2, 5 and 10 times the power
		if step < ideal*leastShare {
			step *= factor
		}
	}
	first := math.Floor(r.min/step + roundoff)
	last := math.Ceil(r.max/step - roundoff)
	r.min = first * step
	r.max = last * step
	for i := first; i <= last; i++ {
		r.tick(i * step)
	}
}

// logTicks widens the range to powers of two, or to 1, 2 or 5 times a power of ten.
func (r *ruler) logTicks(scale Scale, room float64) {
	const alike = 1.001 // a smaller ratio than this leaves no range to speak of
	if r.max < r.min*alike {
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
	first, _ := slices.BinarySearch(stops, r.min*(1+roundoff))
	last, _ := slices.BinarySearch(stops, r.max*(1-roundoff))
	stops = stops[first-1 : last+1]
	r.min = stops[0]
	r.max = stops[len(stops)-1]

	// Where the stops would crowd, only every so many powers get a tick.
	const (
		density       = 1.5 // of these ticks, over that of linear ones
		powerRoundoff = 1e-6
	)
	mostTicks := density * room
	crowded := float64(len(stops)) > mostTicks
	every := math.Ceil(power(r.max/r.min) / mostTicks)
	for _, v := range stops {
		if crowded && math.Abs(math.Remainder(power(v), every)) > powerRoundoff {
			continue
		}
		if scale == Log2 {
			r.ticks = append(r.ticks, plot.Tick{Value: v, Label: binaryNumber(v)})
		} else {
			r.tick(v)
		}
	}
}

// binaryNumber writes a power of two, with a letter for each power of 1024 that has one: 512, 1K, 2M.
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

// tickAt moves the ticks to the given places, such as the SPE counts that were
// run, if they are few and round. It drops those that would crowd.
func (r *ruler) tickAt(places []float64, length vg.Length) {
	const (
		mostPlaces   = 16
		largestPlace = 999
		leastGap     = 16 // points
	)
	places = slices.Compact(slices.Sorted(slices.Values(places)))
	unwieldy := func(v float64) bool { return v != math.Trunc(v) || v > largestPlace }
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
	const ( // the sizes that are written without an exponent
		smallestPlain = 1e-5
		largestPlain  = 1e15
	)
	const million = 1e6
	rounded := strconv.FormatFloat(v, 'g', digits, 64)
	v, _ = strconv.ParseFloat(rounded, 64)
	size := math.Abs(v)
	switch {
	case size == 0:
		return "0"
	case size < smallestPlain || size >= largestPlain:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case size >= million:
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
		// Gonum takes a tick with an empty label for a minor one.
		r.ticks = append(r.ticks, plot.Tick{Value: float64(i), Label: cmp.Or(name, " ")})
	}
	return r
}
