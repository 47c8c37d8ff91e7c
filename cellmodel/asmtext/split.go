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
	placeOf    func(line int) asm.Position
	line       int    // the one being read
	separated  bool   // the statement being read follows a semicolon
	held       []byte // the start of the statement, if a comment or a character constant interrupted it
	heldLine   int    // where that started
	statements []statement
}

// split returns the statements of a source whose lines end in "\n". The first line is 1 to placeOf.
func split(source string, placeOf func(line int) asm.Position) ([]statement, error) {
	s := splitter{placeOf: placeOf, line: 1}
	const mostReserved = 1 << 17 // statements; a limit, since the lines may be blank
	lines := strings.Count(source, "\n") + 1
	s.statements = make([]statement, 0, min(lines, mostReserved))
	start := 0 // of the part of the statement that is not held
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
			s.hold(source[start:i], " ")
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

const notText = "this is neither text nor an ELF file: give SPU assembly or an SPU executable"

// hold keeps the start of a statement, with the replacement for the comment or constant that interrupts it.
func (s *splitter) hold(text, replacement string) {
	if len(s.held) == 0 && trimLeft(text) == "" && replacement == " " {
		return // the statement has not started
	}
	if len(s.held) == 0 {
		s.heldLine = s.line
	}
	s.held = append(s.held, text...)
	s.held = append(s.held, replacement...)
}

// finish adds a statement, given its last part. Each label before it becomes a statement too.
func (s *splitter) finish(text string) {
	line := s.line
	if len(s.held) > 0 {
		line = s.heldLine
		text = string(s.held) + text
		s.held = s.held[:0]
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

// escapes are the letters that stand for another character after a backslash.
var escapes = map[byte]byte{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// cutCharacter reads the character constant at the start of text, and returns its length too. The closing quote is
// optional.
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

// stringLength measures the string at the start of text, with its quotes. It returns 0 if none starts there, or if
// the line ends first.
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

// unescape returns the bytes that the inside of a string stands for.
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
			c, text = cutDigits(after[1:], "0123456789abcdef", base, len(after))
		case after[0] == 'v':
			c, text = '\v', after[1:]
		default:
			c, text = cmp.Or(escapes[after[0]], after[0]), after[1:]
		}
		out = append(out, c)
	}
}

// cutDigits reads up to a number of digits, and returns the low byte of their value.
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

// inName reports whether a byte can be part of a name. All those outside ASCII can.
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

func trimLeft(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// operands appends the comma-separated parts of text to list.
func operands(list []string, text string) []string {
	if text == "" {
		return list
	}
	start := 0
	for i := 0; i < len(text) && len(list) <= MaxSize; i++ { // more would not fit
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
