// Package si chooses the prefixes of SI units, such as the G of GB/s.
package si

import "math"

// prefixes are in order of size. Each stands for a thousand times the one before it.
var prefixes = []string{"p", "n", "µ", "m", "", "k", "M", "G", "T", "P"}

// factorOf returns the value of prefixes[i].
func factorOf(i int) float64 {
	const (
		leastExponent   = -12 // the power of ten that prefixes[0] stands for
		digitsPerPrefix = 3
	)
	return math.Pow10(leastExponent + digitsPerPrefix*i)
}

// Prefix returns the prefix that puts a magnitude between 1 and 1000, or else the nearest that there is. It also
// returns the prefix's factor, such as 1e9 for G. The magnitude must not be negative. Zero gets no prefix, and
// nor does a second or more: long times are not given in kiloseconds.
func Prefix(magnitude float64, unit string) (prefix string, factor float64) {
	longTime := unit == "s" && magnitude >= 1
	if magnitude == 0 || longTime {
		return "", 1
	}
	i := len(prefixes) - 1
	for i > 0 && magnitude < factorOf(i) {
		i--
	}
	return prefixes[i], factorOf(i)
}
