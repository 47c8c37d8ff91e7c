package asmtext

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A statement is one label with its colon, or one instruction or directive. It has no comments, and each character
// constant has become its number.
type statement struct {
	text      string
	place     asm.Position
	separated bool // it follows a semicolon
}

// A splitter cuts a source into statements.
type splitter struct {
	placeOf     func(line int) asm.Position // maps a line's number to its original file and line
	line        int                         // the number of the line being read
	separated   bool                        // the statement being read follows a semicolon
	pending     []byte                      // the statement's text up to the latest comment or character constant
	pendingLine int                         // the line on which the pending text started
	statements  []statement
}

// split returns the statements of source, whose lines end in "\n". placeOf maps the number of a line of source, counted
// from 1, to the position that its statements get.
func split(source string, placeOf func(line int) asm.Position) ([]statement, error) {
	s := splitter{placeOf: placeOf, line: 1}
	const mostReserved = 1 << 17 // the most statements to preallocate, since many lines may be blank
	lines := strings.Count(source, "\n") + 1
	s.statements = make([]statement, 0, min(lines, mostReserved))
	start := 0 // where the current statement's text starts, apart from any that is pending
	for i := 0; i < len(source); {
		rest := source[i:]
		switch {
		case rest[0] == '\n' || rest[0] == ';':
			s.finish(source[start:i])
			s.separated = rest[0] == ';'
			if !s.separated {
				s.line++
			}
			i++
			start = i
		case rest[0] == '"':
			n := stringLength(rest)
			if n == 0 {
				return nil, errorAt(placeOf(s.line), "a string has no end")
			}
			i += n
		case rest[0] == '\'':
			character, n := cutCharacter(rest)
			s.hold(source[start:i], strconv.Itoa(int(character)))
			i += n
			start = i
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			s.finish(source[start:i])
			i += len(comment)
			start = i
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return nil, errorAt(placeOf(s.line), "this comment has no */")
			}
			s.hold(source[start:i], commentSpace)
			s.line += strings.Count(comment, "\n")
			i += len("/*") + len(comment) + len("*/")
			start = i
		case rest[0] == 0:
			return nil, errorAt(placeOf(s.line), notText)
		default:
			i++
		}
	}
	s.finish(source[start:])
	return s.statements, nil
}

// notText is the error message for a source that contains a zero byte.
const notText = "this is neither text nor an ELF file: give SPU assembly or an SPU executable"

// commentSpace is what replaces a /* */ comment.
const commentSpace = " "

// hold appends text to the pending statement, followed by the replacement for the comment or character constant that
// comes after text.
func (s *splitter) hold(text, replacement string) {
	if len(s.pending) == 0 && trimLeft(text) == "" && replacement == commentSpace {
		return // the statement has not started
	}
	if len(s.pending) == 0 {
		s.pendingLine = s.line
	}
	s.pending = append(s.pending, text...)
	s.pending = append(s.pending, replacement...)
}

// finish ends the current statement, which is the pending text followed by text. Each label at its start becomes a
// separate statement. Once there are more than MaxStatements it drops the rest, since the assembler never reads them.
func (s *splitter) finish(text string) {
	line := s.line
	if len(s.pending) > 0 {
		line = s.pendingLine
		text = string(s.pending) + text
		s.pending = s.pending[:0]
	}
	text = strings.TrimSpace(text)
	for text != "" && len(s.statements) <= MaxStatements {
		next := statement{text: text, place: s.placeOf(line), separated: s.separated}
		text = ""
		label, rest := cutWord(next.text)
		if label != "" && strings.HasPrefix(rest, ":") {
			next.text = label + ":"
			text = strings.TrimSpace(rest[1:])
		}
		s.statements = append(s.statements, next)
	}
}

// escapes maps the letter after a backslash to the control character that it denotes.
var escapes = map[byte]byte{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// cutCharacter returns the value and the length in bytes of the character constant at the start of text. The closing
// quote is optional. A quote at the end of a line stands for the newline, which is left to end the statement.
func cutCharacter(text string) (character byte, length int) {
	switch {
	case len(text) < 2 || text[1] == '\n':
		return '\n', 1
	case text[1] == '\\' && len(text) > 2 && text[2] != '\n':
		character = cmp.Or(escapes[text[2]], text[2])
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
		case text[i] == '\\' && !strings.HasPrefix(text[i+1:], "\n"):
			i++
		}
	}
	return 0
}

// unescape decodes the backslash escapes in text, the contents of a string without its quotes.
func unescape(text string) string {
	var out []byte
	for {
		before, after, _ := strings.Cut(text, `\`)
		out = append(out, before...)
		var c byte
		switch {
		case after == "":
			return string(out)
		case isDigit(after[0]):
			const base, mostDigits = 8, 3
			c, text = cutDigits(after, "0123456789", base, mostDigits) // GNU takes 8 and 9 too
		case after[0] == 'x' || after[0] == 'X':
			const base = 16
			mostDigits := len(after) // no limit
			c, text = cutDigits(after[1:], "0123456789abcdef", base, mostDigits)
		case after[0] == 'v': // not in escapes, since only a string has it
			c, text = '\v', after[1:]
		default:
			c, text = cmp.Or(escapes[after[0]], after[0]), after[1:]
		}
		out = append(out, c)
	}
}

// cutDigits reads a number in base from the start of text, taking no more than most characters, all from digits. It
// returns the number's low byte and the remaining text.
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

func isLetter(c byte) bool { return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') }

// isNumber reports whether text is a run of decimal digits.
func isNumber(text string) bool {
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
func trimLeft(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// operands appends the comma-separated parts of text to list, and returns the result. A comma inside a string does not
// separate.
func operands(list []string, text string) []string {
	if text == "" {
		return list
	}
	start := 0
	for i := 0; i < len(text) && len(list) <= MaxSize; i++ { // more operands than MaxSize cannot fit in a program
		switch text[i] {
		case '"':
			i += max(stringLength(text[i:])-1, 0)
		case ',':
			list = append(list, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return append(list, strings.TrimSpace(text[start:]))
}
