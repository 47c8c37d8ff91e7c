// Package table writes rows of text for a terminal, for Markdown and as CSV,
// and formats numbers for people. Each format escapes its cells: against control characters
// for a terminal, against markup other than `code` in Markdown, and against formulas in CSV.
package table

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// A Table is rows of equal length, under a header that may be nil.
type Table struct {
	Header []string
	Rows   [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// quantity matches a number, and any unit after it. A unit has up to nine characters, as "Msample/s" does; a longer
// word is taken for text.
var quantity = regexp.MustCompile(`^[-+]?\d[\d,.e+-]*( ?\S{1,9})?$`)

// Numeric reports, for each column, whether it holds only quantities and so should be aligned to the right. Blank
// cells and None are ignored, but a column needs at least one quantity. A table without a header gives an empty result.
func (t Table) Numeric() []bool {
	numeric := make([]bool, len(t.Header))
	for i := range numeric {
		numeric[i] = t.holdsQuantities(i)
	}
	return numeric
}

// holdsQuantities is Numeric for one column.
func (t Table) holdsQuantities(column int) bool {
	found := false
	for _, row := range t.Rows {
		cell := row[column]
		if cell == "" || cell == None {
			continue
		}
		if !quantity.MatchString(cell) {
			return false
		}
		found = true
	}
	return found
}

// mapped returns the header, if any, and the rows, with each cell converted.
func (t Table) mapped(convert func(string) string) (rows [][]string) {
	all := t.Rows
	if t.Header != nil {
		all = slices.Concat([][]string{t.Header}, t.Rows)
	}
	for _, row := range all {
		converted := make([]string, len(row))
		for i, cell := range row {
			converted[i] = convert(cell)
		}
		rows = append(rows, converted)
	}
	return rows
}

// WriteText writes the table in columns, for a terminal.
func (t Table) WriteText(w io.Writer) error {
	noLines := renderer.NewBlueprint(tw.Rendition{
		Borders:  tw.BorderNone,
		Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.SeparatorsNone},
	})
	gap := tw.Padding{Right: "  ", Overwrite: true}
	var padded strings.Builder
	err := t.layOut(&padded, oneLine,
		tablewriter.WithRenderer(noLines), tablewriter.WithPadding(gap), tablewriter.WithTrimSpace(tw.Off))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for line := range strings.Lines(padded.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n") // Flush reports a failure
	}
	return out.Flush()
}

// WriteMarkdown writes the table in Markdown, with each cell escaped by [Markdown].
func (t Table) WriteMarkdown(w io.Writer) error {
	escape := func(cell string) string { return strings.ReplaceAll(Markdown(cell), "|", `\|`) }
	return t.layOut(w, escape, tablewriter.WithRenderer(renderer.NewMarkdown()))
}

// layOut applies convert to each cell, and writes the table in the given style with quantities aligned to the right.
func (t Table) layOut(w io.Writer, convert func(string) string, style ...tablewriter.Option) error {
	var alignment tw.Alignment
	for _, numeric := range t.Numeric() {
		align := tw.AlignLeft
		if numeric {
			align = tw.AlignRight
		}
		alignment = append(alignment, align)
	}
	style = append(style, tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithAlignment(alignment))
	writer := tablewriter.NewTable(w, style...)
	rows := t.mapped(convert)
	if t.Header != nil {
		writer.Header(rows[0])
		rows = rows[1:]
	}
	if err := writer.Bulk(rows); err != nil {
		return err
	}
	return writer.Render()
}

// WriteCSV writes the table as CSV. Text that a spreadsheet would run as a
// formula gets a leading apostrophe.
func (t Table) WriteCSV(w io.Writer) error {
	rows := t.mapped(escapeFormula)
	return csv.NewWriter(w).WriteAll(rows)
}
