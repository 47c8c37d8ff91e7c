package trace

import (
	"cmp"
	"fmt"
	"slices"
)

// rows returns the lanes as viewers need them, with no two spans of a row
// overlapping. A DMA lane takes a row for each command in flight at once.
func (t *Timeline) rows() (rows []*Lane) {
	for _, l := range t.Lanes {
		if l.Kind == DMA {
			rows = append(rows, l.withoutOverlaps()...)
		} else {
			rows = append(rows, l)
		}
	}
	return rows
}

// withoutOverlaps spreads a DMA lane over several rows. Each span goes in the first row that is free when it begins.
func (l *Lane) withoutOverlaps() (rows []*Lane) {
	byBegin := func(a, b Span) int { return cmp.Compare(a.Begin, b.Begin) }
	spans := slices.Clone(l.Spans)
	slices.SortStableFunc(spans, byBegin)
	for _, s := range spans {
		free := 0
		for free < len(rows) && rows[free].last().End > s.Begin {
			free++
		}
		if free == len(rows) {
			rows = append(rows, &Lane{Name: fmt.Sprint(l.Name, " ", free+1), Kind: DMA})
		}
		rows[free].Spans = append(rows[free].Spans, s)
	}
	return rows
}

// threadNumbers numbers the rows from 1, for the formats of Chrome and Paraver, which call a row a thread.
func threadNumbers(rows []*Lane) map[*Lane]int {
	numbers := make(map[*Lane]int, len(rows))
	for i, row := range rows {
		numbers[row] = i + 1
	}
	return numbers
}
