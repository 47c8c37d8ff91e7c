package plots

import (
	"math"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/internal/si"
)

// number formats v with the given number of significant digits. Values of a million or more end in an SI prefix, as in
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
		return withMinusSigns(strconv.FormatFloat(v, 'g', -1, 64))
	case size >= million:
		prefix, factor := si.Prefix(size, "")
		return number(v/factor, digits) + prefix
	}
	return withMinusSigns(strconv.FormatFloat(v, 'f', -1, 64))
}

// withMinusSigns puts a minus sign in place of each hyphen in a number.
func withMinusSigns(text string) string { return strings.ReplaceAll(text, "-", "−") }

// binaryNumber formats a power of two, with a suffix for powers of 1024: 512, 1K, 2M.
func binaryNumber(v float64) string {
	const bitsPerLetter = 10
	letters := []string{"", "K", "M", "G", "T"}
	exponent := math.Round(math.Log2(v))
	letter := int(exponent) / bitsPerLetter
	if letter < 0 || letter >= len(letters) {
		return number(v, tickDigits)
	}
	multiple := math.Ldexp(v, -letter*bitsPerLetter)
	return number(multiple, tickDigits) + letters[letter]
}
