package creditmetricscell

import "slices"

// A square is a matrix whose rows and columns stand for the same names or the same ratings.
type square struct {
	values [][]float64 // row by row
	// rowLabels and columnLabels are nil where the sheet has none.
	rowLabels, columnLabels []string
}

// square reads a matrix that may have a row of labels above it, a column of them before it, or both.
func (s sheet) square() (m square, err error) {
	rows := s.rows
	top := rows[0].cells
	// A top row that starts with text may be a header, or a row of numbers after its label. It is a header if it also
	// ends with text. Labels may be numbers, so it is also a header if the table has too many rows to be square
	// otherwise.
	startsWithText := !isNumber(top[0])
	endsWithText := !isNumber(top[len(top)-1])
	tall := len(rows) >= len(top)
	hasHeader := startsWithText && (endsWithText || tall)
	if hasHeader {
		rows = rows[1:]
	}
	// The numbers are square, so any surplus column has labels. The last row tells a table without such a column from
	// one that has labels and also a row too many.
	labelColumns := len(top) - len(rows)
	unlabelled := labelColumns == 0 && isNumber(rows[len(rows)-1].cells[0])
	labelled := labelColumns == 1 && len(rows) > 0 && startsWithText
	if !unlabelled && !labelled {
		return m, s.errorf("the table has %d rows and %d columns; give only a square matrix and any labels, "+
			"with no title or totals, and commas, semicolons or tabs between its cells", len(s.rows), len(top))
	}
	if hasHeader {
		m.columnLabels = top[labelColumns:]
	}
	for _, r := range rows {
		if labelled {
			m.rowLabels = append(m.rowLabels, r.cells[0])
		}
		values := make([]float64, len(rows))
		for j := range values {
			values[j], err = s.number(r, labelColumns+j)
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

// misplaced returns the first label that is at different positions in two lists. It ignores labels that are in only
// one list.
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
