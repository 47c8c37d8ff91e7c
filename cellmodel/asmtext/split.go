package asmtext

import (
	"regexp"
	"strings"
)

// A statement is one label with its colon, or one instruction or directive,
// without comments.
type statement struct {
	text      string
	line      int
	separated bool // it follows a semicolon
}

var preprocessed = regexp.MustCompile(`^#(include|define|if|ifdef|ifndef)\b`)

// split cuts a source into statements.
func split(file, source string) ([]statement, error) {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(strings.TrimPrefix(source, "\ufeff")) + "\n"
	statements := make([]statement, 0, min(strings.Count(source, "\n"), 1<<17))
	// The statement so far is held, if a comment interrupted it, and source[start:i].
	line, start, separated := 1, 0, false
	var held []byte
	flush := func(end int) {
		text := source[start:end]
		if len(held) > 0 {
			text, held = string(append(held, text...)), held[:0]
		}
		for text = strings.TrimSpace(text); text != "" && len(statements) <= MaxStatements; {
			s := statement{text, line, separated}
			if label, rest := cutWord(text); label != "" && strings.HasPrefix(rest, ":") {
				s.text, text = label+":", strings.TrimSpace(rest[1:])
			} else {
				text = ""
			}
			statements = append(statements, s)
		}
	}
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\n' || c == ';':
			flush(i)
			if start, separated = i+1, c == ';'; c == '\n' {
				line++
			}
		case c == '"' || c == '\'':
			n := literalLength(source[i:])
			if n == 0 {
				return nil, &Error{file, line, "a string or character has no end"}
			}
			i += n - 1
		case c == '#' || c == '/' && source[i+1] == '/':
			end := i + strings.IndexByte(source[i:], '\n')
			if strings.HasSuffix(file, ".S") && preprocessed.MatchString(source[i:end]) {
				return nil, &Error{file, line, "this line needs the C preprocessor: run cpp on the file first"}
			}
			flush(i)
			start, i = end, end-1
		case c == '/' && source[i+1] == '*':
			comment, _, closed := strings.Cut(source[i+2:], "*/")
			if !closed {
				return nil, &Error{file, line, "this comment has no */"}
			}
			if lines := strings.Count(comment, "\n"); lines > 0 {
				flush(i)
				line += lines
			} else {
				held = append(append(held, source[start:i]...), ' ')
			}
			i += len(comment) + 3
			start = i + 1
		case c == 0:
			return nil, &Error{file, line, "this is neither text nor an ELF file: give SPU assembly or an SPU executable"}
		}
	}
	return statements, nil
}

// literalLength measures the string or character at the start of text. A
// character's closing quote is optional. It returns 0 if the line ends first.
func literalLength(text string) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		escaped := text[i] == '\\' && i+1 < len(text) && text[i+1] != '\n'
		if escaped {
			i++
		}
		switch {
		case text[0] == '\'' && strings.HasPrefix(text[i+1:], "'"):
			return i + 2
		case text[0] == '\'' || text[i] == '"' && !escaped:
			return i + 1
		}
	}
	return 0
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func inName(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '.' || c == '$' || c >= 0x80
}

func isName(text string) bool {
	word, _ := cutWord(text)
	return word != "" && word == text
}

// cutWord returns the name or number at the start of text, and what follows the
// spaces after it.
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
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"', '\'':
			i += max(literalLength(text[i:])-1, 0)
		case ',':
			list, start = append(list, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(list, strings.TrimSpace(text[start:]))
}

// unescape returns the bytes that the inside of a literal stands for.
func unescape(text string) []byte {
	var out []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			i++
			digits := func(base byte, most int) (v byte) {
				for ; most > 0 && i < len(text); i, most = i+1, most-1 {
					d := strings.Index("0123456789abcdef"[:base], strings.ToLower(text[i:i+1]))
					if d < 0 {
						break
					}
					v = v*base + byte(d)
				}
				i--
				return v
			}
			switch c = text[i]; {
			case c >= '0' && c <= '7':
				c = digits(8, 3)
			case c|0x20 == 'x':
				i++
				c = digits(16, len(text))
			case strings.IndexByte("abfnrtv", c) >= 0:
				c = "\a\b\f\n\r\t\v"[strings.IndexByte("abfnrtv", c)]
			}
		}
		out = append(out, c)
	}
	return out
}
