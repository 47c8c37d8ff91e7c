package libc

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// maxItem is the most bytes that a conversion reads if the format gives it no width; %c then reads only one. It also
// limits a string, or a run of digits or spaces, whatever the width. The value is a choice, which bounds the host's
// memory.
const maxItem = 1 << 20

const whiteSpace = " \t\n\v\f\r"

func isSpace(b byte) bool { return strings.IndexByte(whiteSpace, b) >= 0 }

// A scanner is the state of one call of scanf. An item is the input that one conversion, or one literal byte of the
// format, matches.
type scanner struct {
	*call
	input     *stream
	args      *varArgs
	consumed  int // the number of bytes read from the input
	room      int // the number of further bytes that the current conversion may read
	itemStart int // the value of consumed at the start of the current conversion or literal byte
	assigned  int // the number of values stored
}

// scan reads input as scanf does. It returns the number of values assigned, or eof if none was assigned and the
// input ended or could not be read where an item should have begun. An item that is cut short, such as a lone sign, is
// only a mismatch.
func (c *call) scan(input *stream, format string, args *varArgs) int {
	s := &scanner{call: c, input: input, args: args}
	matched := true
	for format != "" && matched && c.fault == nil {
		next := format[0]
		format = format[1:]
		switch {
		case isSpace(next):
			s.skipSpace()
		case next == '%':
			format, matched = s.convert(format)
		default:
			s.beginItem(1)
			text := s.acceptOne(string([]byte{next}))
			matched = text != ""
		}
	}
	hasNoMore := input.atEnd || c.errno != noError
	ranOut := !matched && hasNoMore && s.consumed == s.itemStart
	if ranOut && s.assigned == 0 {
		return eof
	}
	return s.assigned
}

// beginItem starts a conversion or a literal byte, which may read up to room bytes.
func (s *scanner) beginItem(room int) {
	s.room = room
	s.itemStart = s.consumed
}

// accept reads and returns up to limit bytes, for as long as they pass a test and the conversion has room.
func (s *scanner) accept(passes func(byte) bool, limit int) string {
	var text []byte
	for len(text) < limit && s.room > 0 {
		b := s.readByte(s.input)
		if b == eof {
			break
		}
		if !passes(byte(b)) {
			s.input.unread(byte(b))
			break
		}
		text = append(text, byte(b))
		s.room--
		s.consumed++
	}
	return string(text)
}

// oneOf returns a test for membership in a set of bytes.
func oneOf(set string) func(byte) bool {
	return func(b byte) bool { return strings.IndexByte(set, b) >= 0 }
}

// acceptOne reads and returns the next byte if it is in a set, and otherwise returns "".
func (s *scanner) acceptOne(set string) string { return s.accept(oneOf(set), 1) }

// acceptRun reads and returns bytes for as long as they are in a set.
func (s *scanner) acceptRun(set string) string { return s.accept(oneOf(set), maxItem) }

// acceptStartOf reads and returns as many letters of a lower-case word as the input has, in either case.
func (s *scanner) acceptStartOf(word string) string {
	text := ""
	for letter := range strings.SplitSeq(word, "") {
		next := s.acceptOne(letter + strings.ToUpper(letter))
		if next == "" {
			break
		}
		text += next
	}
	return text
}

// skipSpace reads any white space. It overwrites room, so it must come before beginItem.
func (s *scanner) skipSpace() {
	s.room = maxItem
	s.acceptRun(whiteSpace)
}

// convert carries out the conversion that follows a percent sign, and returns the rest of the format.
func (s *scanner) convert(format string) (rest string, matched bool) {
	const discard = "*" // the flag that reads a value without storing it
	conversion, rest := parseSpec(format, discard)
	verb := conversion.verb
	skipsSpace := verb != 'c' && verb != '[' && verb != 'n'
	if skipsSpace {
		s.skipSpace()
	}
	room := maxItem
	if conversion.width > 0 {
		room = conversion.width
	}
	s.beginItem(room)
	var value []byte // the bytes to store; nil if the input does not match
	switch verb {
	case '%':
		text := s.acceptOne("%")
		return rest, text != ""
	case 'n':
		value = integerBytes(uint64(s.consumed), conversion.integerBits())
	case 'c':
		anyByte := func(byte) bool { return true }
		text := s.accept(anyByte, max(conversion.width, 1))
		if text != "" {
			value = []byte(text)
		}
	case 's':
		value = s.cString(func(b byte) bool { return !isSpace(b) })
	case '[':
		var set *[256]bool
		set, rest = parseSet(rest)
		value = s.cString(func(b byte) bool { return set[b] })
	case 'd', 'i', 'u', 'o', 'x', 'X', 'p':
		value = s.integer(conversion)
	case 'f', 'F', 'e', 'E', 'g', 'G', 'a', 'A':
		value = s.float(conversion)
	}
	if value != nil && !conversion.has(discard) {
		address := s.nextWord(s.args)
		s.put(address, value)
		if verb != 'n' {
			s.assigned++
		}
	}
	return rest, value != nil
}

// parseSet reads the set of bytes that follows "%[". A set with no closing bracket is empty.
func parseSet(format string) (set *[256]bool, rest string) {
	set = new([256]bool)
	format, inverted := strings.CutPrefix(format, "^")
	if format == "" {
		return set, ""
	}
	// The first character is a member even if it is a bracket.
	others, rest, closed := strings.Cut(format[1:], "]")
	if !closed {
		return set, ""
	}
	members := format[:1] + others
	for i := range len(members) {
		isInside := 0 < i && i < len(members)-1
		isRange := members[i] == '-' && isInside && members[i-1] <= members[i+1]
		if !isRange {
			set[members[i]] = true
			continue
		}
		for b := members[i-1]; b < members[i+1]; b++ { // the range's end is added as the next member
			set[b] = true
		}
	}
	if inverted {
		for b := range set {
			set[b] = !set[b]
		}
	}
	return set, rest
}

// cString reads the bytes that pass a test, and returns them with a terminating zero. It returns nil if there are none.
func (s *scanner) cString(passes func(byte) bool) []byte {
	text := s.accept(passes, maxItem)
	if text == "" {
		return nil
	}
	return append([]byte(text), 0)
}

const hexDigits = decimalDigits + "abcdefABCDEF"

// integer reads a whole number, and returns the bytes to store, or nil if the input does not match.
// For %i, a prefix of 0 or 0x chooses the base.
func (s *scanner) integer(conversion spec) []byte {
	sign := s.acceptOne("+-")
	base := conversion.base()
	anyBase := conversion.verb == 'i'
	digits := s.acceptOne("0")
	leadingZero := digits != ""
	if leadingZero && anyBase {
		base = 8
	}
	if leadingZero && (anyBase || base == 16) {
		hexMark := s.acceptOne("xX")
		if hexMark != "" {
			base = 16
		}
	}
	if base == 16 {
		digits += s.acceptRun(hexDigits)
	} else {
		digits += s.acceptRun(decimalDigits[:base])
	}
	if digits == "" {
		return nil
	}
	value, _ := strconv.ParseUint(digits, base, 64) // a number out of range gives the largest uint64
	if sign == "-" {
		value = -value
	}
	return integerBytes(value, conversion.integerBits())
}

// float reads a floating-point number, and returns the bytes to store, or nil if the input does not match.
func (s *scanner) float(conversion spec) []byte {
	bits := 32
	if conversion.length != "" { // a double or a long double, which are alike on the SPU
		bits = 64
	}
	text := s.floatText()
	x, err := strconv.ParseFloat(text, bits)
	if errors.Is(err, strconv.ErrSyntax) { // a number out of range gives an infinity, as in C
		return nil
	}
	if bits == 32 {
		single := math.Float32bits(float32(x))
		return integerBytes(uint64(single), bits)
	}
	return integerBytes(math.Float64bits(x), bits)
}

// floatText reads what may be a floating-point number, and returns it in the syntax of strconv.ParseFloat.
func (s *scanner) floatText() string {
	sign := s.acceptOne("+-")
	word := s.acceptStartOf("nan")
	if word != "" {
		return word // ParseFloat takes no sign on a NaN
	}
	word = s.acceptStartOf("infinity") // ParseFloat also takes "inf"
	if word != "" {
		return sign + word
	}
	prefix := s.acceptOne("0")
	if prefix != "" {
		prefix += strings.ToLower(s.acceptOne("xX"))
	}
	digits := decimalDigits
	exponentLetters := "eE"
	if prefix == "0x" {
		digits = hexDigits
		exponentLetters = "pP"
	}
	mantissa := prefix
	mantissa += s.acceptRun(digits)
	mantissa += s.acceptOne(".")
	mantissa += s.acceptRun(digits)
	if mantissa == "" || mantissa == "." {
		return "" // with no digit before it, an "e" starts no exponent and must stay in the input
	}
	return sign + mantissa + s.exponentText(exponentLetters)
}

// exponentText reads an exponent that starts with one of the given letters, if there is one. ParseFloat requires an
// exponent on a hexadecimal number, and a digit in any exponent, so the result always has a letter and a leading zero.
func (s *scanner) exponentText(letters string) string {
	letter := s.acceptOne(letters)
	if letter == "" {
		return letters[:1] + "0"
	}
	sign := s.acceptOne("+-")
	power := s.acceptRun(decimalDigits)
	return letter + sign + "0" + power
}
