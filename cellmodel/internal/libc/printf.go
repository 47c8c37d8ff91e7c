package libc

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// printfFlags are the characters that may follow a percent sign as flags.
const printfFlags = "-+ #0'"

// format returns what printf would print. Where the C standard leaves the result open, format follows the GNU C
// library, which the PPE ran. It returns nil after a fault.
func (c *call) format(format string, args *varArgs) []byte {
	var out []byte
	for format != "" && c.fault == nil {
		literal, directive, found := strings.Cut(format, "%")
		out = append(out, literal...)
		if !found {
			break
		}
		s, rest := parseSpec(directive, printfFlags)
		format = rest
		c.takeCounts(&s, args)
		text, known := c.convert(s, args, len(out))
		if !known { // an unknown directive is printed unchanged
			text = "%" + strings.TrimSuffix(directive, rest)
		}
		out = append(out, text...)
		if len(out) > maxText {
			c.fail("one call cannot format more than %d bytes", maxText)
		}
	}
	if c.fault != nil {
		return nil
	}
	return out
}

// takeCounts replaces a width or precision that was written as * with the next argument.
func (c *call) takeCounts(s *spec, args *varArgs) {
	if s.width == starred {
		width := c.nextInt(args)
		if width < 0 {
			s.flags += "-"
			width = -width
		}
		s.width = min(width, tooLong)
	}
	if s.precision == starred {
		precision := c.nextInt(args)
		if precision < 0 {
			precision = absent
		}
		s.precision = min(precision, tooLong)
	}
}

// convert returns the text of one conversion, and reports whether its verb is known.
// The argument printed is the number of bytes formatted so far, which %n stores.
func (c *call) convert(s spec, args *varArgs, printed int) (text string, known bool) {
	switch s.verb {
	case '%':
		return "%", true
	case 'd', 'i', 'u', 'o', 'x', 'X':
		if s.integerBits() == 64 {
			return s.integer(c.nextDoubleword(args)), true
		}
		return s.integer(uint64(c.nextWord(args))), true
	case 'f', 'F', 'e', 'E', 'g', 'G', 'a', 'A':
		bits := c.nextDoubleword(args)
		return s.float(math.Float64frombits(bits)), true
	case 'c':
		character := byte(c.nextWord(args))
		return s.pad(string([]byte{character})), true
	case 's':
		address := c.nextWord(args)
		return s.pad(c.stringAt(s, address)), true
	case 'p':
		return s.pointer(c.nextWord(args)), true
	case 'n':
		address := c.nextWord(args)
		c.put(address, integerBytes(uint64(printed), s.integerBits()))
		return "", true
	}
	return "", false
}

// stringAt returns what %s prints of the string at an address, which may be null.
func (c *call) stringAt(s spec, address uint32) string {
	const nullText = "(null)" // printed whole or not at all
	limit := s.precision
	if limit == absent {
		limit = math.MaxInt
	}
	switch {
	case s.length == "l":
		c.fail("wide strings (%%ls) are not served")
	case address != null:
		return c.textUpTo(address, limit)
	case limit >= len(nullText):
		return nullText
	}
	return ""
}

// pad pads text with spaces to the spec's width, on the right if the spec has the flag "-".
func (s spec) pad(text string) string {
	spaces := strings.Repeat(" ", max(s.width-len(text), 0))
	if s.has("-") {
		return text + spaces
	}
	return spaces + text
}

// padNumber pads a number to the spec's width. With the flag "0", zeros go between the prefix and the digits.
func (s spec) padNumber(prefix, digits string) string {
	if s.has("0") && !s.has("-") {
		digits = withZeros(digits, s.width-len(prefix))
	}
	return s.pad(s.cased(prefix + digits))
}

// withZeros pads digits on the left with zeros, to at least the given length.
func withZeros(digits string, length int) string {
	return strings.Repeat("0", max(length-len(digits), 0)) + digits
}

// cased puts a number's letters in the case of the verb.
func (s spec) cased(text string) string {
	if unicode.IsUpper(rune(s.verb)) {
		return strings.ToUpper(text)
	}
	return text
}

// sign returns the sign to print before a number, as the flags "+" and " " ask.
func (s spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has("+"):
		return "+"
	case s.has(" "):
		return " "
	}
	return ""
}

// integer formats the low bits of a value. The spec's length modifier says how many.
func (s spec) integer(value uint64) string {
	unused := 64 - s.integerBits() // high bits, which the shifts clear or fill with the sign
	magnitude := (value << unused) >> unused
	prefix := ""
	if s.verb == 'd' || s.verb == 'i' {
		signed := int64(value<<unused) >> unused
		prefix = s.sign(signed < 0)
		if signed < 0 {
			magnitude = -uint64(signed)
		}
	}
	digits := strconv.FormatUint(magnitude, s.base())
	if magnitude == 0 && s.precision == 0 {
		digits = ""
	}
	if s.precision != absent {
		digits = withZeros(digits, s.precision)
	}
	if s.has("#") && s.base() == 8 && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	if s.has("#") && s.base() == 16 && magnitude != 0 {
		prefix = "0x"
	}
	if s.precision != absent { // a precision overrides the flag "0"
		return s.pad(s.cased(prefix + digits))
	}
	return s.padNumber(prefix, digits)
}

// pointer formats an address for %p.
func (s spec) pointer(address uint32) string {
	if address == null {
		return s.pad("(nil)")
	}
	s.flags += "#"
	return s.integer(uint64(address))
}

// float formats x for %f, %e, %g, %a and their capital forms.
func (s spec) float(x float64) string {
	prefix := s.sign(math.Signbit(x))
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return s.pad(s.cased(prefix + "nan"))
	case math.IsInf(x, 0):
		return s.pad(s.cased(prefix + "inf"))
	}
	const defaultPrecision = 6
	precision := s.precision
	if precision == absent {
		precision = defaultPrecision
	}
	var mantissa, exponent string
	switch s.verb {
	case 'f', 'F':
		mantissa = strconv.FormatFloat(x, 'f', precision, 64)
	case 'e', 'E':
		mantissa, exponent = scientific(x, precision)
	case 'g', 'G':
		mantissa, exponent = general(x, max(precision, 1)) // C takes a precision of 0 as 1
		if !s.has("#") && strings.Contains(mantissa, ".") {
			mantissa = strings.TrimRight(mantissa, "0")
			mantissa = strings.TrimSuffix(mantissa, ".")
		}
	case 'a', 'A':
		prefix += "0x"
		mantissa, exponent = hexadecimal(x, s.precision)
	}
	if s.has("#") && !strings.Contains(mantissa, ".") {
		mantissa += "."
	}
	return s.padNumber(prefix, mantissa+exponent)
}

// scientific returns the two parts of a number such as 1.50e+03.
func scientific(x float64, decimals int) (mantissa, exponent string) {
	text := strconv.FormatFloat(x, 'e', decimals, 64)
	mantissa, power, _ := strings.Cut(text, "e")
	return mantissa, "e" + power
}

// general formats x for %g with a number of significant digits. It uses an exponent only if x is very large or small.
func general(x float64, digits int) (mantissa, exponent string) {
	mantissa, exponent = scientific(x, digits-1)
	power, _ := strconv.Atoi(strings.TrimPrefix(exponent, "e")) // FormatFloat wrote it, so it is a number
	const lowestPlainPower = -4                                 // as the C standard defines %g
	if power < lowestPlainPower || power >= digits {
		return mantissa, exponent
	}
	decimals := digits - 1 - power
	return strconv.FormatFloat(x, 'f', decimals, 64), ""
}

// hexadecimal returns the two parts of a number such as 1.8p+1. If precision is absent, the number is exact.
// Unlike the GNU C library, it writes a denormal number with a leading 1.
func hexadecimal(x float64, precision int) (mantissa, exponent string) {
	const exact = -1 // asks FormatFloat for as many digits as x needs
	if precision == absent {
		precision = exact
	}
	text := strconv.FormatFloat(x, 'x', precision, 64)
	mantissa, exponent, _ = strings.Cut(text, "p")
	power, _ := strconv.Atoi(exponent) // FormatFloat wrote it, so it is a number
	mantissa = strings.TrimPrefix(mantissa, "0x")
	if x != 0 && power > math.Ilogb(x) { // where rounding carries, Go writes 1p+1 and C writes 2p+0
		mantissa = "2" + mantissa[1:]
		power--
	}
	return mantissa, fmt.Sprintf("p%+d", power)
}
