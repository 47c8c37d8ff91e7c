package bic

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/finite"
)

// isSeparator reports whether r separates the fields of a line. A quotation mark does, so quoting a field has no
// effect.
func isSeparator(r rune) bool {
	switch r {
	case ',', ';', '"':
		return true
	}
	return unicode.IsSpace(r)
}

// readRows calls row with the line number and the fields of each line of a text file. A comment runs from a field
// that starts with # to the end of the line. readRows skips lines without fields, and refuses a file that has no
// others. It adds the file name and line number to an error from row. The fields slice is valid only during the call.
func readRows(path string, row func(line int, fields []string) error) error {
	text, err := files.ReadText(path)
	if err != nil {
		return err
	}
	var fields []string
	line := 0
	empty := true
	for s := range strings.Lines(text) {
		line++
		fields = appendFields(fields[:0], s)
		if len(fields) == 0 {
			continue
		}
		empty = false
		if err := row(line, fields); err != nil {
			return fmt.Errorf("%s:%d: %w", path, line, err)
		}
	}
	if empty {
		return fmt.Errorf("%s names no images", path)
	}
	return nil
}

// appendFields appends the fields of a line, up to any comment.
func appendFields(fields []string, line string) []string {
	for field := range strings.FieldsFuncSeq(line, isSeparator) {
		if field[0] == '#' {
			break
		}
		fields = append(fields, field)
	}
	return fields
}

// parseNumber parses a field that must be a finite number.
func parseNumber(field string) (float64, error) {
	v, err := strconv.ParseFloat(field, 64)
	if err != nil || !finite.Is(v) {
		return 0, fmt.Errorf("%.40q is not a finite number", field)
	}
	return v, nil
}
