package libc

import (
	"strconv"
	"strings"
)

const (
	// maxText is the most bytes that one call formats. It is a choice, which bounds the host's memory.
	maxText = 1 << 20
	// tooLong replaces any larger width or precision. Text padded to this length exceeds maxText, as it would have
	// at the larger length, but takes little memory to make.
	tooLong = maxText + 1
)

// A spec is one conversion specification of printf or scanf, such as %-8.3lld.
type spec struct {
	flags     string // as written, such as "-0"
	width     int    // may be absent or starred
	precision int    // may be absent or starred
	length    string // the modifier, such as "ll"
	verb      byte   // the conversion's letter, such as 'd'; 0 if the format ends before it
}

// The special values of a width or a precision.
const (
	absent  = -1 // not written
	starred = -2 // written as *: the next argument gives the number
)

// parseSpec reads the specification that follows a percent sign, and returns it with the rest of the format.
// The argument flags lists the characters that are accepted as flags.
func parseSpec(format, flags string) (s spec, rest string) {
	s.flags, rest = cutRun(format, flags)
	s.width, rest = cutCount(rest)
	s.precision = absent
	rest, hasPrecision := strings.CutPrefix(rest, ".")
	if hasPrecision {
		s.precision, rest = cutCount(rest)
		if s.precision == absent { // a full stop alone means 0
			s.precision = 0
		}
	}
	const lengthLetters = "hljztLq"
	s.length, rest = cutRun(rest, lengthLetters)
	if rest == "" {
		return s, ""
	}
	s.verb = rest[0]
	return s, rest[1:]
}

// cutRun splits text after the characters at its start that are in a set.
func cutRun(text, set string) (run, rest string) {
	rest = strings.TrimLeft(text, set)
	return text[:len(text)-len(rest)], rest
}

// cutCount reads a width or a precision. A number that is too large becomes tooLong.
func cutCount(text string) (count int, rest string) {
	rest, isStarred := strings.CutPrefix(text, "*")
	if isStarred {
		return starred, rest
	}
	digits, rest := cutRun(text, decimalDigits)
	if digits == "" {
		return absent, rest
	}
	count, _ = strconv.Atoi(digits) // a number out of range gives the largest int
	return min(count, tooLong), rest
}

const decimalDigits = "0123456789"

// has reports whether the spec has a flag, such as "#".
func (s spec) has(flag string) bool { return strings.Contains(s.flags, flag) }

// integerBits returns the size that the length modifier gives an integer. On the SPU, long and size_t have 32 bits.
func (s spec) integerBits() int {
	switch s.length {
	case "hh":
		return 8
	case "h":
		return 16
	case "ll", "j", "q", "L":
		return 64
	}
	return 32
}

// base returns the base in which the verb writes an integer.
func (s spec) base() int {
	switch s.verb {
	case 'o':
		return 8
	case 'x', 'X', 'p':
		return 16
	}
	return 10
}
