package cli

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file keeps what an SPU program prints from acting on the user's terminal.

// asText makes a program's output safe for a terminal. Newlines and tabs stay, and any other byte that is not part of a
// visible character is spelt as in Go.
func asText(output []byte) string {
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

// jsonText is a program's output as a JSON string. It also escapes the control characters that JSON would let through
// to a terminal.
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
