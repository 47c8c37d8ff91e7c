package cli

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file escapes the output of an SPU program, so that its control characters cannot act on the user's terminal.

// terminalText returns output in a form that is safe for a terminal. It keeps newlines, tabs and visible characters,
// and replaces all other bytes with Go escapes such as \x1b.
func terminalText(output []byte) string {
	var text strings.Builder
	rest := strings.ReplaceAll(string(output), "\r\n", "\n")
	for rest != "" {
		r, size := utf8.DecodeRuneInString(rest)
		isValid := r != utf8.RuneError || size > 1
		if r == '\n' || r == '\t' || (isValid && unicode.IsGraphic(r)) {
			text.WriteRune(r)
		} else {
			text.WriteString(strings.Trim(strconv.Quote(rest[:size]), `"`))
		}
		rest = rest[size:]
	}
	return text.String()
}

// A jsonText is a program's output, which is marshalled as a JSON string. All control characters are escaped, including
// those that package json leaves as they are, such as DEL.
type jsonText []byte

func (t jsonText) MarshalJSON() ([]byte, error) {
	quoted, err := json.Marshal(string(t))
	var escaped []byte
	for _, r := range string(quoted) {
		if unicode.IsControl(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped, err
}
