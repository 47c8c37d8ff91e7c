package reports

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// A headline summarises a study. Each field is one cell in the study's row of the scorecard, the table that opens the
// report.
type headline struct {
	published string // what the paper found
	modelled  string // what we find
	evidence  string // the kind of evidence, such as predicted numbers, fitted ones, or the authors' code on the model
	verdict   string // whether the two findings match, and the worst error
}

// scorecardFindings holds the values that prose/scorecard.tmpl shows.
type scorecardFindings struct {
	Headlines table.Table
	Errors    table.Table // by study and role
	Plot      plots.Grid  // has no figures if there is nothing to draw

	// A published row is one number of [data.Published]. Predicted scores the chosen studies' rows of role
	// [data.Predict], and the next three fields divide them into groups.
	Predicted   Score
	Rescaled    int   // how many only repeat a fitted experiment on another number of SPEs
	Sums        int   // how many of the others are times of the face recogniser (bic), which add up fitted parts
	Independent Score // the score of the remaining rows

	Misses   table.Table // the published rows that the model should match and does not, with the reasons
	Suspects table.Table // the published rows of role [data.Suspect]
}

// writeScorecard fills the scorecard. written[i] is the finished section of the study chosen[i].
func writeScorecard(s *section, chosen []study, written []*section) {
	withinHeading := "Within " + toleranceText + ", or met"
	f := scorecardFindings{
		Headlines: table.Table{Header: []string{"Study", "Published", "Modelled", "Evidence", "Verdict"}},
		Errors:    table.Table{Header: []string{"Study", "Role", withinHeading, "Mean error", "Worst error"}},
	}
	var all []Comparison
	var reasons []reason
	for i, st := range chosen {
		comparisons, err := Compare(s.runner, st.rows(), Change{})
		s.Check(err)
		f.Headlines.Add(written[i].headline.cells(st.name)...)
		// Measurements of hardware count only in the table of errors. Their own section lists their misses.
		withHardware := slices.Concat(comparisons, written[i].measured)
		f.Errors.Rows = append(f.Errors.Rows, errorRows(st.name, withHardware)...)
		all = append(all, comparisons...)
		reasons = append(reasons, written[i].reasons...)
	}
	f.countPredictions(all)
	f.Misses = missTable(all, reasons)
	f.Suspects = suspectTable(all, reasons)
	f.Plot = scorecardPlot(all)
	s.Write(f)
}

// cell returns a pointer to the field for the named column of the scorecard, or nil if there is no such column.
func (h *headline) cell(column string) *string {
	switch column {
	case "published":
		return &h.published
	case "modelled":
		return &h.modelled
	case "evidence":
		return &h.evidence
	case "verdict":
		return &h.verdict
	}
	return nil
}

// cells returns the study's row of the scorecard.
func (h headline) cells(studyName string) []string {
	cells := []string{studyName}
	for _, cell := range []string{h.published, h.modelled, h.evidence, h.verdict} {
		cells = append(cells, cmp.Or(cell, table.None))
	}
	return cells
}

// errorRows returns a study's part of the table of errors, with a line for each role among the comparisons. It omits
// the roles Suspect and Context, which the model is not expected to match.
func errorRows(studyName string, comparisons []Comparison) (rows [][]string) {
	for _, role := range data.Roles {
		score := ScoreOf(comparisons, role)
		if score.Count == 0 || !shouldMatch(role) {
			continue
		}
		agreeing := strconv.Itoa(score.Agreeing) + " of " + strconv.Itoa(score.Count)
		rows = append(rows, []string{
			studyName, string(role), agreeing, table.Percent(score.Mean), table.Percent(score.Worst),
		})
	}
	return rows
}

// countPredictions sets Predicted, and divides the predicted rows into groups by how directly they follow from a
// fitted row.
func (f *scorecardFindings) countPredictions(all []Comparison) {
	// A family is a set of rows that differ only in their number of SPEs.
	family := func(c Comparison) rowKey {
		const anySPEs = "spes=any" // only a placeholder, which gives the whole family one name
		return rowKey{experiment: bench.With(c.Experiment, anySPEs), metric: c.Metric}
	}
	hasFit := map[rowKey]bool{}
	for _, c := range all {
		if c.Role == data.Fit {
			hasFit[family(c)] = true
		}
	}
	var independent []Comparison
	for _, c := range all {
		switch {
		case c.Role != data.Predict:
			continue
		case hasFit[family(c)]:
			f.Rescaled++
		case c.Kernel() == "bic":
			f.Sums++
		default:
			independent = append(independent, c)
		}
	}
	f.Predicted = ScoreOf(all, data.Predict)
	f.Independent = ScoreOf(independent, data.Predict)
}

// scorecardPlot plots the modelled values against the published values. A second panel shows the errors, which are
// too small to see on the first panel's logarithmic axes. Only the first panel has the lower bounds, and
// the rows that the model is not expected to match.
func scorecardPlot(all []Comparison) plots.Grid {
	publishedAxis := plots.Axis{Label: "Published or from the authors' code, in its own unit", Scale: plots.Log}
	valuePanel := plots.Scatter{
		X:        publishedAxis,
		Y:        plots.Axis{Label: "Modelled", Scale: plots.Log},
		Diagonal: "equal",
		Band:     tolerance,
	}
	errorPanel := plots.Scatter{X: publishedAxis, Y: plots.Axis{Label: "Error", Unit: "%"}}
	for _, c := range all {
		point := plots.Point{X: c.Value, Y: c.Modelled, Colour: c.Kernel(), Shape: string(c.Role)}
		if c.Role == data.Bound {
			point.Label = "lower bound, " + c.outcome()
		}
		if c.Modelled > 0 { // a logarithmic axis cannot show zero or NaN
			valuePanel.Points = append(valuePanel.Points, point)
		}
		if shouldMatch(c.Role) && c.Role != data.Bound { // a bound is met or not, and has no error
			point.Y = 100 * c.Miss()
			errorPanel.Points = append(errorPanel.Points, point)
		}
	}
	figure := plots.Grid{Title: "The model beside the papers' numbers and the authors' code", Columns: 1}
	for _, panel := range []plots.Scatter{valuePanel, errorPanel} {
		if panel.Points != nil {
			figure.Figures = append(figure.Figures, panel)
		}
	}
	return figure
}
