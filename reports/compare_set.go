package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// A comparisonSet holds the comparisons for the published rows that one filter matches. A template prints the set's
// table with {{comparison}}, and prints a score with an action such as {{percent .Predicted.Worst}}.
type comparisonSet struct {
	filter string // as for [Select]
	All    []Comparison
}

// CompareSet is like [source.Compare], but returns the comparisons as a set that a template can print.
func (s *source) CompareSet(format string, args ...any) comparisonSet {
	return comparisonSet{filter: fmt.Sprintf(format, args...), All: s.Compare(format, args...)}
}

// Predicted, Fitted and Original each return the score of the rows that have the corresponding role.
func (set comparisonSet) Predicted() Score { return ScoreOf(set.All, data.Predict) }
func (set comparisonSet) Fitted() Score    { return ScoreOf(set.All, data.Fit) }
func (set comparisonSet) Original() Score  { return ScoreOf(set.All, data.Original) }

// Scored returns the score of the rows whose error counts against the model; see [data.Role.Scored].
func (set comparisonSet) Scored() Score { return scoreAgainstModel(set.All) }

// SuspectCount counts the rows that contradict their own paper or the hardware.
func (set comparisonSet) SuspectCount() int { return ScoreOf(set.All, data.Suspect).Count }

// command returns the arguments with which cellbench prints the set.
func (set comparisonSet) command() string { return "compare " + set.filter }

// table returns a table with a row for each comparison. Its first columns show the keys that distinguish the rows.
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

// sourceHeading returns the heading for the column of values that the model is compared with. The heading says
// whether they come from a paper, from the authors' code when run on the model, or from both.
func (set comparisonSet) sourceHeading() string {
	switch set.Original().Count {
	case 0:
		return "Published"
	case len(set.All):
		return "The authors' code"
	}
	return "Published, or the authors' code"
}

// namingKeys lists the keys whose values differ among the rows. "kernel" and "metric" count as keys; see [valueOf].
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
	return slices.DeleteFunc(keys, set.isConstant)
}

// isConstant reports whether a key has the same value in all the rows.
func (set comparisonSet) isConstant(key string) bool {
	for _, c := range set.All {
		if valueOf(c.Row, key) != valueOf(set.All[0].Row, key) {
			return false
		}
	}
	return true
}
