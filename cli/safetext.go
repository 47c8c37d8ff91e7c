package cli

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file escapes text from outside, such as the output of an SPU program or the name of a file, so that its control
// characters cannot act on the user's terminal.

// terminalText returns output in a form that is safe for a terminal. It keeps newlines, tabs, spaces and visible
// characters, turns "\r\n" into a newline, and replaces all other bytes with Go escapes such as \x1b.
func terminalText(output []byte) string {
	var text strings.Builder
	rest := strings.ReplaceAll(string(output), "\r\n", "\n")
	for rest != "" {
		r, size := utf8.DecodeRuneInString(rest)
		isValid := r != utf8.RuneError || size > 1 // an invalid byte decodes as a RuneError of size 1
		isSafe := r == '\n' || r == '\t' || unicode.IsGraphic(r)
		if isValid && isSafe {
			text.WriteRune(r)
		} else {
			quoted := strconv.Quote(rest[:size])
			text.WriteString(strings.Trim(quoted, `"`))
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
	if err != nil {
		return nil, err
	}
	var escaped []byte
	for _, r := range string(quoted) {
		if unicode.IsControl(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped, nil
}
