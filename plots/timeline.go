package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Timeline shows what each thread or SPE was doing over time. The file stays small however many spans there are:
// spans that are too short to see are merged into stripes, in which each kind keeps its share of the time.
type Timeline struct {
	Title string
	X     Axis     // always linear; set Min if the axis should not start at zero
	Kinds []string // optional: the spans' kinds, in the order in which they get colours and legend entries
	Lanes []Lane   // from top to bottom
}

// A Lane is one row of a Timeline. Its spans may be in any order, and should not overlap.
type Lane struct {
	Name  string
	Spans []Span
}

// A Span is an interval of time that is spent on one kind of activity.
type Span struct {
	Start, End float64
	Kind       string
}

func (t Timeline) title() string { return t.Title }

func (t Timeline) layout(l *legend, width vg.Length) (panel, error) {
	var kinds order
	for _, kind := range t.Kinds {
		kinds.add(kind)
	}
	var names []string
	first, last := math.Inf(1), math.Inf(-1)
	for _, lane := range t.Lanes {
		names = append(names, lane.Name)
		for _, s := range lane.Spans {
			inOrder := s.Start <= s.End // false for a NaN
			if !inOrder {
				return panel{}, fmt.Errorf("a span of %q runs from %v to %v", lane.Name, s.Start, s.End)
			}
			first = min(first, s.Start)
			last = max(last, s.End)
			kinds.add(s.Kind)
		}
	}
	if first > last {
		return panel{}, errEmpty
	}
	var fills []color.RGBA
	for _, kind := range kinds {
		fills = append(fills, l.addFill(kind))
	}
	t.X.Scale = Linear
	const besideNames = 0.85 // roughly the fraction of the width that remains beside the lanes' names
	x, err := t.X.fit([]float64{first, last}, besideNames*width)
	if err != nil {
		return panel{}, err
	}
	return lanesChart(x, names, func(f frame, lane int, low, high vg.Length) {
		spans := t.Lanes[lane].Spans
		count := max(int(f.Size().X), 1) // a column for each point of the width
		f.fillColumns(stripes(spans, kinds, x.min, x.max, count), fills, low, high)
		f.separate(spans, low, high)
	}), nil
}

// fillColumns draws a lane as columns of equal width. columns holds each column's kind, as an index into fills; a
// column whose index is len(fills) stays empty. Adjacent columns of the same kind become one rectangle.
func (f frame) fillColumns(columns []int, fills []color.RGBA, low, high vg.Length) {
	edge := func(column int) vg.Length { return f.X(float64(column) / float64(len(columns))) }
	paths := make([]vg.Path, len(fills))
	start := 0 // the first column of the current run of one kind
	for i := 1; i <= len(columns); i++ {
		kind := columns[start]
		if i < len(columns) && columns[i] == kind {
			continue
		}
		if kind < len(fills) {
			paths[kind] = append(paths[kind], box(edge(start), low, edge(i), high).Path()...)
		}
		start = i
	}
	for kind, path := range paths {
		if path != nil {
			f.SetColor(fills[kind])
			f.Fill(path)
		}
	}
}

// separate draws a white line between consecutive spans of the same kind, if the later span is wide enough.
func (f frame) separate(spans []Span, low, high vg.Length) {
	const ( // in points
		leastSpan = 5
		lineWidth = 0.5
	)
	spans = slices.Clone(spans)
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for i, s := range spans {
		left, right := f.x(s.Start), f.x(s.End)
		if i > 0 && s.Kind == spans[i-1].Kind && right-left > leastSpan {
			f.StrokeLine2(draw.LineStyle{Color: color.White, Width: lineWidth}, left, low, left, high)
		}
	}
}

// stripes divides the time from start to end into n columns, and picks the kind to draw in each. It returns indices
// into kinds, with len(kinds) for an empty column.
//
// The method is error diffusion. Among the kinds present in a column, it picks the kind whose columns so far fall
// furthest short of that kind's true time. So a kind gets its share of the columns even if it never fills most of any
// column.
func stripes(spans []Span, kinds order, start, end float64, n int) []int {
	none := len(kinds)
	shares := make([][]float64, n) // shares[i][kind] is the fraction of column i that the kind occupies
	for i := range shares {
		shares[i] = make([]float64, none+1)
		shares[i][none] = 1
	}
	scale := float64(n) / (end - start)
	for _, s := range spans {
		from := (s.Start - start) * scale
		to := (s.End - start) * scale
		kind := kinds.index(s.Kind)
		for i := max(int(from), 0); i < n && float64(i) < to; i++ {
			share := min(to, float64(i+1)) - max(from, float64(i))
			shares[i][kind] += share
			shares[i][none] -= share
		}
	}
	const noise = 1e-6 // a smaller fraction of a column than this is a rounding error
	picks := make([]int, n)
	owed := make([]float64, none+1) // for each kind, its true time so far minus the columns it was given, in columns
	for i, column := range shares {
		pick := -1 // none yet; the shares add up to 1, so some kind is always picked
		for kind, share := range column {
			owed[kind] += share
			if share > noise && (pick < 0 || owed[kind] > owed[pick]+noise) {
				pick = kind
			}
		}
		picks[i] = pick
		owed[pick]--
	}
	return picks
}
