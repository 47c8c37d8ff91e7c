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

// A reason says why the model misses some rows.
type reason struct {
	rows []data.Row
	text string
}

// Explain gives the cause, in a short sentence, of any miss among the rows that
// a filter matches. The scorecard shows it beside those that do miss, so it must
// be true of a miss in either direction.
func (s *section) Explain(filter, cause string) {
	rows, err := Select(filter)
	s.Check(err)
	s.reasons = append(s.reasons, reason{rows: rows, text: cause})
}

// reasonFor returns the first reason that covers a row, or "".
func reasonFor(c Comparison, reasons []reason) string {
	for _, r := range reasons {
		if slices.Contains(r.rows, c.Row) {
			return r.text
		}
	}
	return ""
}

// missTable lists the rows that the model should agree with and does not.
func missTable(all []Comparison, reasons []reason) table.Table {
	missed := slices.DeleteFunc(slices.Clone(all), func(c Comparison) bool {
		return c.Role == data.Suspect || c.Role == data.Context || c.Agrees()
	})
	return groupedTable(missed, func(c Comparison) string {
		return cmp.Or(reasonFor(c, reasons), "The cause is not known.")
	})
}

// suspectTable lists the rows that contradict their own paper or the hardware.
func suspectTable(all []Comparison, reasons []reason) table.Table {
	suspect := slices.DeleteFunc(slices.Clone(all), func(c Comparison) bool { return c.Role != data.Suspect })
	return groupedTable(suspect, func(c Comparison) string { return cmp.Or(reasonFor(c, reasons), c.Note) })
}

// groupedTable has one row for the comparisons that share a kernel, a role and a reason.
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

// errorRange spells the least and the greatest signed error of one or more comparisons.
func errorRange(comparisons []Comparison) string {
	byMiss := func(a, b Comparison) int { return cmp.Compare(a.Miss(), b.Miss()) }
	least := slices.MinFunc(comparisons, byMiss).outcome()
	greatest := slices.MaxFunc(comparisons, byMiss).outcome()
	if least == greatest {
		return least
	}
	return least + " to " + greatest
}

// commonName is the parts of a name, and the metric, that all the rows share.
func commonName(comparisons []Comparison) string {
	partsOf := func(c Comparison) []string {
		name := kernels.SplitName(c.Experiment)
		return slices.Concat([]string{name.Kernel}, name.Parts.Strings(), []string{"(" + c.Metric + ")"})
	}
	common := partsOf(comparisons[0])
	for _, c := range comparisons {
		common = slices.DeleteFunc(common, func(part string) bool { return !slices.Contains(partsOf(c), part) })
	}
	return strings.Join(common, " ")
}
