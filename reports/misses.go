package reports

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// A reason explains why the model misses (does not agree with) some published rows.
type reason struct {
	rows []data.Row
	text string
}

// Explain records the cause, as a short sentence, of any miss among the rows that a filter matches. The scorecard
// shows the sentence beside each of those rows that misses. So the sentence must be true whether the model's value is
// too high or too low.
func (s *section) Explain(filter, cause string) {
	rows, err := Select(filter)
	s.Check(err)
	s.reasons = append(s.reasons, reason{rows: rows, text: cause})
}

// reasonFor returns the text of the first reason that covers the comparison's row, or "".
func reasonFor(c Comparison, reasons []reason) string {
	for _, r := range reasons {
		if slices.Contains(r.rows, c.Row) {
			return r.text
		}
	}
	return ""
}

// missTable lists the rows that the model should agree with but does not, with the reasons.
func missTable(all []Comparison, reasons []reason) table.Table {
	var missed []Comparison
	for _, c := range all {
		if shouldMatch(c.Role) && !c.Agrees() {
			missed = append(missed, c)
		}
	}
	return groupedTable(missed, func(c Comparison) string {
		return cmp.Or(reasonFor(c, reasons), "The cause is not known.")
	})
}

// suspectTable lists the rows that contradict their own paper or the hardware. A row without a reason shows its note.
func suspectTable(all []Comparison, reasons []reason) table.Table {
	suspect := slices.DeleteFunc(slices.Clone(all), func(c Comparison) bool { return c.Role != data.Suspect })
	return groupedTable(suspect, func(c Comparison) string { return cmp.Or(reasonFor(c, reasons), c.Note) })
}

// groupedTable returns a table with one row for each group of comparisons that have the same kernel, role and reason.
// why returns a comparison's reason.
func groupedTable(comparisons []Comparison, why func(Comparison) string) table.Table {
	type group struct {
		kernel, why string
		role        data.Role
	}
	var order []group
	members := map[group][]Comparison{}
	for _, c := range comparisons {
		g := group{kernel: c.Kernel(), why: why(c), role: c.Role}
		if members[g] == nil {
			order = append(order, g)
		}
		members[g] = append(members[g], c)
	}
	t := table.Table{Header: []string{"Numbers", "Role", "Count", "Error", "Why"}}
	for _, g := range order {
		rows := members[g]
		t.Add(commonName(rows), string(g.role), strconv.Itoa(len(rows)), errorRange(rows), g.why)
	}
	return t
}

// errorRange formats the range of the comparisons' signed errors, as "least to greatest", or as one error if the two
// read the same. There must be at least one comparison. If all are lower bounds, which have no error to rank, it
// returns the first one's "met" or "not met".
func errorRange(comparisons []Comparison) string {
	byMiss := func(a, b Comparison) int { return cmp.Compare(a.Miss(), b.Miss()) }
	least := slices.MinFunc(comparisons, byMiss).outcome()
	greatest := slices.MaxFunc(comparisons, byMiss).outcome()
	if least == greatest {
		return least
	}
	return least + " to " + greatest
}

// commonName returns a label for a group of comparisons. It lists what they all have in common, out of the kernel,
// the key=value parts and the metric, as in "gemm case=atx (seconds)". There must be at least one comparison.
func commonName(comparisons []Comparison) string {
	partsOf := func(c Comparison) []string {
		name := kernels.SplitName(c.Experiment)
		return slices.Concat([]string{name.Kernel}, name.Parts.Strings(), []string{"(" + c.Metric + ")"})
	}
	common := partsOf(comparisons[0])
	for _, c := range comparisons {
		parts := partsOf(c)
		common = slices.DeleteFunc(common, func(part string) bool { return !slices.Contains(parts, part) })
	}
	return strings.Join(common, " ")
}
