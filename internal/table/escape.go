package table

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// oneLine turns line ends and terminal controls into spaces.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Spans splits text at its backquotes, so that the pieces at odd indices are code. An unmatched backquote is kept as
// plain text. Line ends and other control characters become spaces.
func Spans(text string) []string {
	spans := strings.Split(oneLine(text), "`")
	if len(spans)%2 == 0 { // the last backquote has no partner, so put it back
		last := len(spans) - 1
		spans[last-1] += "`" + spans[last]
		spans = spans[:last]
	}
	return spans
}

// markup matches the characters that may mean something in Markdown.
var markup = regexp.MustCompile("[" + regexp.QuoteMeta("\\*_<>[]&~$`") + "]")

// Markdown escapes the Markdown syntax in a line of text, except that spans in backquotes remain code.
func Markdown(text string) string {
	var out strings.Builder
	for i, span := range Spans(text) {
		isText := i%2 == 0 // and not code
		if isText {
			out.WriteString(markup.ReplaceAllString(span, `\$0`))
		} else if span != "" {
			out.WriteString("`" + span + "`")
		}
	}
	return out.String()
}

// IsNumber reports whether text is a number, in the syntax of [strconv.ParseFloat].
func IsNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

// escapeFormula puts an apostrophe before a cell that a spreadsheet could run as a formula, so that it is shown as
// text. A number such as -1 is left alone.
func escapeFormula(cell string) string {
	startsAsFormula := strings.IndexAny(cell, "=+-@\t\r") == 0
	if startsAsFormula && !IsNumber(cell) {
		return "'" + cell
	}
	return cell
}
