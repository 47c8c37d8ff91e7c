package creditmetricscell

import (
	"slices"

	"github.com/cellbench/cellbench/internal/table"
)

// A square is a matrix whose rows and columns stand for the same names or the same ratings.
type square struct {
	values [][]float64 // row by row
	// rowLabels and columnLabels are nil where the sheet has none.
	rowLabels, columnLabels []string
}

// A layout says which labels a sheet has around its square of numbers.
type layout struct {
	headerRows   int // 1 if the top row has the columns' labels, and otherwise 0
	labelColumns int // 1 if the first column has the rows' labels, and otherwise 0
}

// layout finds a sheet's labels, and reports whether they leave a square that is not empty. A sheet whose top left cell
// is a number has no labels.
func (s sheet) layout() (l layout, ok bool) {
	top, bottom := s.rows[0].cells, s.rows[len(s.rows)-1].cells
	height, width := len(s.rows), len(top)
	startsWithText := !table.IsNumber(top[0])
	// A top row that starts with text may be a header, or a row of numbers after its label. It is a header if it also
	// ends with text. Labels may be numbers, so it is also a header if the table has too many rows to be square
	// otherwise.
	endsWithText := !table.IsNumber(top[width-1])
	tall := height >= width
	if startsWithText && (endsWithText || tall) {
		l.headerRows = 1
	}
	side := height - l.headerRows
	l.labelColumns = width - side
	switch l.labelColumns {
	case 0:
		// Below a header, text at the start of the bottom row means a column of labels, and a row too many.
		hasRowLabels := l.headerRows > 0 && !table.IsNumber(bottom[0])
		return l, !hasRowLabels
	case 1:
		return l, startsWithText && side > 0
	}
	return l, false
}

// square reads a matrix that may have a row of labels above it, a column of them before it, or both.
func (s sheet) square() (m square, err error) {
	top := s.rows[0].cells
	l, ok := s.layout()
	if !ok {
		return m, s.errorf("the table has %d rows and %d columns; give only a square matrix and any labels, "+
			"with no title or totals, and commas, semicolons or tabs between its cells", len(s.rows), len(top))
	}
	if l.headerRows > 0 {
		m.columnLabels = top[l.labelColumns:]
	}
	rows := s.rows[l.headerRows:]
	for _, r := range rows {
		if l.labelColumns > 0 {
			m.rowLabels = append(m.rowLabels, r.cells[0])
		}
		values := make([]float64, len(rows))
		for j := range values {
			values[j], err = s.number(r, l.labelColumns+j)
			if err != nil {
				return m, err
			}
		}
		m.values = append(m.values, values)
	}
	label, found := misplaced(m.rowLabels, m.columnLabels)
	if found {
		return m, s.errorf("%.40q is in one place among the rows and another among the columns; give them one order",
			label)
	}
	return m, nil
}

// labels returns the rows' labels, or else the columns', or else nil.
func (m square) labels() []string {
	if m.rowLabels != nil {
		return m.rowLabels
	}
	return m.columnLabels
}

// misplaced returns the first label that is at different positions in two lists. It ignores empty labels, and those
// that are in only one list.
func misplaced(labels, others []string) (label string, found bool) {
	for i, label := range labels {
		inBoth := label != "" && slices.Contains(others, label)
		samePlace := i < len(others) && others[i] == label
		if inBoth && !samePlace {
			return label, true
		}
	}
	return "", false
}
