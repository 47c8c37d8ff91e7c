package plots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

const (
	tickDigits = 6 // the significant digits in a tick's label, unless more are needed to tell ticks apart
	// roundoff is the largest relative difference that is treated as a rounding error. So small a difference must not
	// extend a range by another tick.
	roundoff = 1e-9
)

// roundMultiples lists the multiples of a power of ten that count as round numbers.
var roundMultiples = []float64{1, 2, 5}

// tick appends a labelled tick at the value v. The label has at most the given number of significant digits.
func (r *ruler) tick(v float64, digits int) {
	r.ticks = append(r.ticks, plot.Tick{Value: v, Label: number(v/r.factor, digits)})
}

// linearTicks places about idealCount evenly spaced ticks, and widens the range to end on ticks.
func (r *ruler) linearTicks(idealCount float64) {
	allEqual := r.max-r.min <= roundoff*math.Abs(r.max)
	if allEqual { // widen the range by the value's magnitude, or by 1 if that is zero
		r.max += cmp.Or(math.Abs(r.max), 1)
	}
	step := roundStep((r.max - r.min) / idealCount)
	first := math.Floor(r.min/step + roundoff)
	last := math.Ceil(r.max/step - roundoff)
	r.min = first * step
	r.max = last * step
	// A label's digits must reach from the largest value's leading digit down to the step's only digit.
	largest := max(r.max, -r.min)
	neededDigits := decade(largest) - decade(step) + 1
	digits := max(neededDigits, tickDigits)
	for i := first; i <= last; i++ {
		r.tick(i*step, digits)
	}
}

// roundStep returns a step between ticks that is close to ideal, and is 1, 2 or 5 times a power of ten.
func roundStep(ideal float64) float64 {
	const leastShare = 0.8 // a round step may be as small as this fraction of the ideal step
	power := math.Pow10(decade(ideal))
	for _, multiple := range roundMultiples {
		step := multiple * power
		if step >= ideal*leastShare {
			return step
		}
	}
	return 10 * power
}

// decade returns the exponent of the leading digit of v, which must be positive. A value that only a rounding error
// keeps below a power of ten counts as that power.
func decade(v float64) int { return int(math.Floor(math.Log10(v) + roundoff)) }

// logTicks places the ticks of a logarithmic axis, and widens the range to end on round values. idealCount is the
// number of ticks that a linear axis of the same length would have.
func (r *ruler) logTicks(scale Scale, idealCount float64) {
	const leastRatio = 1.001 // if max/min is below this, the values count as all equal
	if r.max < r.min*leastRatio {
		r.min /= 2
		r.max *= 2
	}
	values := scale.roundValues(r.min, r.max)
	r.min = values[0]
	r.max = values[len(values)-1]

	// If there are too many values to label, only the powers whose exponent is a multiple of exponentStep get a tick.
	const density = 1.5 // a logarithmic axis may have this many times as many ticks as a linear axis
	mostTicks := density * idealCount
	crowded := float64(len(values)) > mostTicks
	exponentStep := math.Ceil(scale.exponent(r.max/r.min) / mostTicks)
	for _, v := range values {
		offStep := math.Remainder(scale.exponent(v), exponentStep)
		if crowded && math.Abs(offStep) > roundoff {
			continue
		}
		if scale == Log2 {
			r.ticks = append(r.ticks, plot.Tick{Value: v, Label: binaryNumber(v)})
		} else {
			r.tick(v, tickDigits)
		}
	}
}

// base returns the base of a logarithmic scale.
func (s Scale) base() float64 {
	if s == Log2 {
		return 2
	}
	return 10
}

// exponent returns the logarithm of v to the base of a logarithmic scale.
func (s Scale) exponent(v float64) float64 { return math.Log(v) / math.Log(s.base()) }

// roundValues returns the round values of a logarithmic scale, from the last that is at most low to the first that is
// at least high. The round values are the powers of two for Log2, and otherwise 1, 2 or 5 times a power of ten.
func (s Scale) roundValues(low, high float64) []float64 {
	multiples := roundMultiples
	if s == Log2 {
		multiples = []float64{1}
	}
	var values []float64 // from below low to above high
	firstExponent := math.Floor(s.exponent(low)) - 1
	lastExponent := math.Floor(s.exponent(high)) + 1
	for e := firstExponent; e <= lastExponent; e++ {
		for _, m := range multiples {
			values = append(values, m*math.Pow(s.base(), e))
		}
	}
	// Only the positions matter, and not whether the searches find an exact match.
	aboveLow, _ := slices.BinarySearch(values, low*(1+roundoff))
	last, _ := slices.BinarySearch(values, high*(1-roundoff))
	return values[aboveLow-1 : last+1]
}

// tickAt replaces the ticks of a linear axis with ticks at the given places, such as the SPE counts that were run. It
// does so only if the places are a few small whole numbers, and it skips a place that is too close to the previous
// tick. length is the length of the axis.
func (r *ruler) tickAt(places []float64, length vg.Length) {
	const ( // choices, which keep the labels short and apart
		mostPlaces   = 16
		largestPlace = 999
		leastGap     = 16 // points
	)
	places = slices.Compact(slices.Sorted(slices.Values(places)))
	unwieldy := func(v float64) bool { return v != math.Trunc(v) || math.Abs(v) > largestPlace }
	aFew := len(places) > 1 && len(places) <= mostPlaces
	if r.log || !aFew || slices.ContainsFunc(places, unwieldy) {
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
