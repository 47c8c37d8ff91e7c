package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/internal/si"
)

// None is the text of a cell whose value is missing, NaN or infinite.
const None = "–"

// Number formats a value to four significant digits, without an exponent.
func Number(v float64) string { return Digits(v, 4) }

// Digits formats a value to a number of significant digits, without an exponent. It never drops digits before the
// decimal point, so a large value has more.
func Digits(v float64, digits int) string {
	switch {
	case !finite.Is(v):
		return None
	case v == 0:
		return "0"
	}
	// Rounding may carry into a new digit, as from 9.99 to 10.0, so take the exponent after it.
	scientific := strconv.FormatFloat(v, 'e', digits-1, 64)
	_, exponentText, _ := strings.Cut(scientific, "e")
	exponent, _ := strconv.Atoi(exponentText) // FormatFloat wrote a valid exponent
	decimals := max(digits-1-exponent, 0)
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// Exact formats a value with full precision, for a program to read. It returns "" for NaN.
func Exact(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// Count formats a whole number with commas.
func Count[T int | int64](n T) string { return message.NewPrinter(language.English).Sprint(n) }

// Plural returns n, followed by the words one if n is 1, and by the words many otherwise.
func Plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// SI formats a quantity with a suitable SI prefix, as in "1.060 ms". A time gets none of the prefixes from k up.
func SI(v float64, unit string) string {
	if !finite.Is(v) {
		return None
	}
	// Number rounds 999.95 and above to 1000. Dividing by this moves those values on to the next prefix.
	const roundsToOne = 0.99995
	prefix, factor := si.Prefix(math.Abs(v)/roundsToOne, unit)
	return Number(v/factor) + " " + prefix + unit
}

// Seconds formats a time given in seconds, as in "1.060 ms".
func Seconds(v float64) string { return SI(v, "s") }

// Percent formats a fraction as a percentage: 0.25 is "25.0%".
func Percent(fraction float64) string {
	if !finite.Is(fraction) {
		return None
	}
	return fmt.Sprintf("%.1f%%", 100*fraction)
}

// Signed is like Percent, with a sign, for an error or a change.
func Signed(fraction float64) string {
	const roundsToZero = 0.0005 // half of the last digit that Percent shows
	switch {
	case !finite.Is(fraction):
		return None
	case math.Abs(fraction) < roundsToZero:
		return Percent(0)
	case fraction > 0:
		return "+" + Percent(fraction)
	}
	return Percent(fraction)
}

// Times formats a ratio: "2.50x".
func Times(ratio float64) string {
	text := Digits(ratio, 3)
	if text == None {
		return None
	}
	return text + "x"
}
