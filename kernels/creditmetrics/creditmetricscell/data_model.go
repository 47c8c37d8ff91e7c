package creditmetricscell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// This file turns a user's tables into a credit model. As in finance, a "name" is a borrower; what a table calls a
// borrower or a rating is its label. Messages quote labels with %.40q, so that a very long cell cannot flood them.

// parseModel reads and checks a user's three tables. A refusal names its file, and the row or name at fault.
func parseModel(portfolio, transitions, correlations sheet) (m creditmetrics.Model, err error) {
	var ratingLabels, nameLabels []string
	m.Ratings, ratingLabels, err = parseRatings(transitions)
	if err != nil {
		return m, err
	}
	m.Names, nameLabels, err = parseNames(portfolio, ratingLabels)
	if err != nil {
		return m, err
	}
	m.Correlations, err = parseCorrelations(correlations, nameLabels, portfolio.path)
	if err != nil {
		return m, err
	}
	// The Cholesky factor is computed here only to refuse bad correlations. The timed work computes it again.
	if _, err := m.Factor(); err != nil {
		return m, correlations.errorf("%w", err)
	}
	return m, nil
}

// parseCorrelations reads the correlation matrix. It refuses a label that the portfolio has in another position. Labels
// that the portfolio lacks are ignored: rows and columns are matched to names by position alone.
func parseCorrelations(s sheet, nameLabels []string, portfolioPath string) (gemm.Matrix, error) {
	matrix, err := s.square()
	if err != nil {
		return gemm.Matrix{}, err
	}
	for _, labels := range [][]string{matrix.rowLabels, matrix.columnLabels} {
		label, found := misplaced(labels, nameLabels)
		if found {
			return gemm.Matrix{}, s.errorf("%.40q is in another place in %s; give the names one order",
				label, portfolioPath)
		}
	}
	correlations := gemm.New(len(matrix.values), len(matrix.values))
	for i, values := range matrix.values {
		for j, x := range values {
			correlations.Set(i, j, x)
		}
	}
	return correlations, nil
}

// parseRatings reads the transition matrix. The ratings' labels are their numbers from 1 if the sheet has none.
func parseRatings(s sheet) (ratings []creditmetrics.Rating, labels []string, err error) {
	matrix, err := s.square()
	if err != nil {
		return nil, nil, err
	}
	n := len(matrix.values)
	if n < 2 || n > maxRatings {
		return nil, nil, s.errorf("the matrix is %d by %[1]d; give 2 to %d ratings, with default last", n, maxRatings)
	}
	labels = matrix.labels()
	if labels == nil {
		labels = numberLabels(n)
	}
	for i, to := range matrix.values {
		if slices.Contains(labels[:i], labels[i]) {
			return nil, nil, s.errorf("two ratings are labelled %.40q; give each its own label", labels[i])
		}
		ratings = append(ratings, creditmetrics.Rating{Label: fmt.Sprintf("rating %.40q", labels[i]), To: to})
	}
	if err := creditmetrics.CheckTransitions(ratings); err != nil {
		return nil, nil, s.errorf("%w", err)
	}
	// The model does not use default's row. But if names can leave the last rating, that rating is not default.
	const certain = 0.999 // allowing for rounding
	defaulted := len(ratings) - 1
	last := ratings[defaulted]
	if last.To[defaulted] < certain {
		return nil, nil, s.errorf("names leave %s; put default last, with the row 0, ..., 0, 1", last.Label)
	}
	return ratings, labels, nil
}

// numberLabels returns the labels "1" to n.
func numberLabels(n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = strconv.Itoa(i + 1)
	}
	return labels
}

// notFound stands for a missing index, as in the result of [slices.Index].
const notFound = -1

// portfolioColumns holds the indices of a portfolio's columns.
type portfolioColumns struct {
	name             int // notFound if no column has names
	exposure, rating int
}

// findColumns locates the portfolio's columns by their headings, and returns the rows below the header. A sheet of two
// columns, exposures and then ratings, needs no header.
func findColumns(s sheet) (portfolioColumns, []row, error) {
	top := s.rows[0]
	headerless := len(top.cells) == 2 && table.IsNumber(top.cells[0])
	if headerless {
		return portfolioColumns{name: notFound, exposure: 0, rating: 1}, s.rows, nil
	}
	headings := make([]string, len(top.cells))
	for i, cell := range top.cells {
		headings[i] = strings.ToLower(cell)
	}
	for _, heading := range []string{"exposure", "rating"} {
		i := slices.Index(headings, heading)
		once := i != notFound && !slices.Contains(headings[i+1:], heading)
		if !once {
			return portfolioColumns{}, nil, s.errorf("%s must head one column %q, with no title above it; "+
				"or give only two columns, of exposures and ratings", top.place, heading)
		}
	}
	columns := portfolioColumns{
		name:     slices.Index(headings, "name"),
		exposure: slices.Index(headings, "exposure"),
		rating:   slices.Index(headings, "rating"),
	}
	return columns, s.rows[1:], nil
}

// parseNames reads the portfolio. The names' labels are nil if the sheet has none.
func parseNames(s sheet, ratingLabels []string) (names []creditmetrics.Name, labels []string, err error) {
	columns, rows, err := findColumns(s)
	if err != nil {
		return nil, nil, err
	}
	if len(rows) == 0 {
		return nil, nil, s.errorf("there is no name below the header")
	}
	performing := ratingLabels[:len(ratingLabels)-1] // all but default
	for i, r := range rows {
		name := creditmetrics.Name{Label: "name " + strconv.Itoa(i+1)}
		if columns.name != notFound {
			labels = append(labels, r.cells[columns.name])
			name.Label += fmt.Sprintf(" (%.40q)", r.cells[columns.name])
		}
		name.Exposure, err = s.number(r, columns.exposure)
		if err != nil {
			return nil, nil, err
		}
		name.Rating = findRating(performing, r.cells[columns.rating])
		if name.Rating == notFound {
			return nil, nil, s.errorf("%s has the rating %.40q; use one of the transition matrix's but default: %.40q",
				r.place, r.cells[columns.rating], performing)
		}
		names = append(names, name)
	}
	return names, labels, nil
}

// findRating returns the index of the label that a cell names, or notFound. Numbers match by value, so that 4.0 matches
// 4. If no label is a number, a numeric cell gives a rating's position, counted from 1.
func findRating(labels []string, cell string) int {
	if i := slices.Index(labels, cell); i != notFound {
		return i
	}
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return notFound
	}
	if !slices.ContainsFunc(labels, table.IsNumber) {
		labels = numberLabels(len(labels))
	}
	return slices.IndexFunc(labels, func(label string) bool {
		value, err := strconv.ParseFloat(label, 64)
		return err == nil && value == x
	})
}
