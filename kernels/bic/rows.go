package bic

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/finite"
)

// isSeparator reports whether r separates the fields of a line. A quotation mark is just another separator, so a field
// may be quoted, but quoting does not let it contain a space or a comma.
func isSeparator(r rune) bool {
	switch r {
	case ',', ';', '"':
		return true
	}
	return unicode.IsSpace(r)
}

// readRows calls row with the line number and the fields of each line of a text file. A comment runs from a field
// that starts with # to the end of the line. Lines without fields are skipped, and a file without any fields is an
// error. An error from row gains the file name and line number. The fields slice is valid only during the call.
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
