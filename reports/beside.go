package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// A comparisonSet is the model beside the rows of a filter. A template prints its
// table with {{comparison}}, and its scores as in {{percent .Predicted.Worst}}.
type comparisonSet struct {
	filter string
	All    []Comparison
}

// Beside sets the model beside the rows that a formatted filter of [Select] matches.
func (s *section) Beside(format string, args ...any) comparisonSet {
	return comparisonSet{filter: fmt.Sprintf(format, args...), All: s.Compare(format, args...)}
}

// Predicted, Fitted and Original sum up the rows of one role.
func (set comparisonSet) Predicted() Score { return ScoreOf(set.All, data.Predict) }
func (set comparisonSet) Fitted() Score    { return ScoreOf(set.All, data.Fit) }
func (set comparisonSet) Original() Score  { return ScoreOf(set.All, data.Original) }

// Scored sums up the rows of every role whose error counts.
func (set comparisonSet) Scored() Score {
	return scoreWhere(set.All, func(c Comparison) bool { return c.Role.Scored() })
}

// Suspect counts the rows that contradict their own paper or the hardware.
func (set comparisonSet) Suspect() int { return ScoreOf(set.All, data.Suspect).Count }

// command is the arguments of cellbench that print the set.
func (set comparisonSet) command() string { return "compare " + set.filter }

// table has a row for each comparison, named by the keys that vary.
func (set comparisonSet) table() table.Table {
	keys := set.namingKeys()
	t := table.Table{Header: slices.Concat(keys, []string{set.sourceHeading(), "Modelled", "Error", "Role"})}
	for _, c := range set.All {
		var cells []string
		for _, key := range keys {
			cells = append(cells, cmp.Or(valueOf(c.Row, key), table.None))
		}
		cells = append(cells, Spell(c.Metric, c.Value), Spell(c.Metric, c.Modelled), c.outcome(), string(c.Role))
		t.Add(cells...)
	}
	return t
}

// sourceHeading heads the column of outside values. It tells published numbers from
// those of the authors' code, run on the model.
func (set comparisonSet) sourceHeading() string {
	switch set.Original().Count {
	case 0:
		return "Published"
	case len(set.All):
		return "The authors' code"
	}
	return "Published, or the authors' code"
}

// namingKeys lists the keys whose values differ among the rows.
func (set comparisonSet) namingKeys() []string {
	keys := []string{"kernel"}
	for _, c := range set.All {
		for _, key := range kernels.SplitName(c.Experiment).Parts.Keys() {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	keys = append(keys, "metric")
	return slices.DeleteFunc(keys, func(key string) bool {
		differs := func(c Comparison) bool { return valueOf(c.Row, key) != valueOf(set.All[0].Row, key) }
		return !slices.ContainsFunc(set.All, differs)
	})
}
