package asmtext

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"
)

// escapes maps the letter after a backslash to the control character that it denotes.
var escapes = map[byte]byte{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escaped returns the character that c stands for after a backslash: its entry in escapes, or else c itself.
func escaped(c byte) byte { return cmp.Or(escapes[c], c) }

// startsEscape reports whether text starts with a backslash that is followed by a character on the same line.
func startsEscape(text string) bool { return len(text) > 1 && text[0] == '\\' && text[1] != '\n' }

// cutCharacter returns the value and the length in bytes of the character constant at the start of text. The closing
// quote is optional. A quote at the end of a line stands for the newline, which is left to end the statement.
func cutCharacter(text string) (character byte, length int) {
	switch {
	case len(text) < 2 || text[1] == '\n':
		return '\n', 1
	case startsEscape(text[1:]):
		character = escaped(text[2])
		length = len(`'\n`)
	default:
		character = text[1]
		length = len(`'a`)
	}
	if strings.HasPrefix(text[length:], "'") {
		length++
	}
	return character, length
}

// stringLength returns the length of the double-quoted string at the start of text, including its quotes. It returns 0
// if text does not start with a string, or if the string is not closed on its line.
func stringLength(text string) int {
	if !strings.HasPrefix(text, `"`) {
		return 0
	}
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch {
		case text[i] == '"':
			return i + 1
		case startsEscape(text[i:]):
			i++ // the escaped character cannot close the string
		}
	}
	return 0
}

// stringOrByteLength returns the length of the string at the start of text, or 1 if there is none. A scan that advances
// by this length never looks inside a string.
func stringOrByteLength(text string) int { return max(stringLength(text), 1) }

// unescape decodes the backslash escapes in text, the contents of a string without its quotes.
func unescape(text string) string {
	var out []byte
	for {
		before, after, _ := strings.Cut(text, `\`)
		out = append(out, before...)
		if after == "" {
			return string(out)
		}
		var c byte
		c, text = cutEscape(after)
		out = append(out, c)
	}
}

// cutEscape decodes one escape in a string. text is what follows the backslash, and is not empty. cutEscape returns the
// byte that the escape stands for, and the remaining text.
func cutEscape(text string) (c byte, rest string) {
	switch {
	case isDigit(text[0]):
		const base, mostDigits = 8, 3
		return cutDigits(text, "0123456789", base, mostDigits) // GNU takes 8 and 9 too
	case text[0] == 'x' || text[0] == 'X':
		const base, mostDigits = 16, math.MaxInt
		return cutDigits(text[1:], "0123456789abcdef", base, mostDigits)
	case text[0] == 'v': // not in escapes, since a character constant does not have it
		return '\v', text[1:]
	}
	return escaped(text[0]), text[1:]
}

// cutDigits reads a number in base from the start of text, taking at most the given number of characters, all from
// digits. It returns the number's low byte and the remaining text.
func cutDigits(text, digits string, base byte, most int) (value byte, rest string) {
	for ; most > 0 && text != ""; most-- {
		digit := strings.Index(digits, strings.ToLower(text[:1]))
		if digit < 0 {
			break
		}
		value = value*base + byte(digit)
		text = text[1:]
	}
	return value, text
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func isLetter(c byte) bool { return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') }

// allDigits reports whether text is a run of decimal digits.
func allDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// inName reports whether c can be part of a name. Every non-ASCII byte can.
func inName(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '_' || c == '.' || c == '$' || c >= utf8.RuneSelf
}

// isName reports whether text can name a symbol.
func isName(text string) bool {
	word, _ := cutWord(text)
	return word != "" && word == text && !isDigit(word[0])
}

// cutWord returns the name or number at the start of text, and what follows the spaces after it.
func cutWord(text string) (word, rest string) {
	n := 0
	for n < len(text) && inName(text[n]) {
		n++
	}
	return text[:n], trimLeft(text[n:])
}

// trimLeft removes the spaces and tabs at the start of text.
func trimLeft(text string) string { return strings.TrimLeft(text, " \t") }

// operands appends the comma-separated parts of text to list, and returns the result. A comma inside a string does not
// separate. If there are more operands than any program could hold, the excess stays together as the last one.
func operands(list []string, text string) []string {
	if text == "" {
		return list
	}
	const mostOperands = MaxSize // at a byte of data each
	start := 0
	for i := 0; i < len(text) && len(list) <= mostOperands; {
		switch text[i] {
		case '"':
			i += stringOrByteLength(text[i:])
		case ',':
			list = append(list, strings.TrimSpace(text[start:i]))
			i++
			start = i
		default:
			i++
		}
	}
	return append(list, strings.TrimSpace(text[start:]))
}
