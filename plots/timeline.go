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
	Start, End float64 // in the unit of the Timeline's X axis; End must not be before Start
	Kind       string
}

func (t Timeline) title() string { return t.Title }

// layout checks the spans, gives each kind a colour, and fits the X axis to the time that the spans cover.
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
	if first > last { // there are no spans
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
		columns := stripes(spans, kinds, x.min, x.max, count)
		f.fillColumns(columns, fills, low, high)
		f.separate(spans, low, high)
	}), nil
}

// fillColumns draws the lane between the heights low and high as columns of equal width. columns holds each column's
// kind, as an index into fills; a column whose kind is len(fills) stays empty. Adjacent columns of the same kind become
// one rectangle.
func (f frame) fillColumns(columns []int, fills []color.RGBA, low, high vg.Length) {
	edge := func(column int) vg.Length {
		fractionOfWidth := float64(column) / float64(len(columns))
		return f.X(fractionOfWidth)
	}
	paths := make([]vg.Path, len(fills))
	start := 0 // the first column of the current run of one kind
	for i, kind := range columns {
		next := i + 1
		runContinues := next < len(columns) && columns[next] == kind
		if runContinues {
			continue
		}
		if kind < len(fills) {
			run := box(edge(start), low, edge(next), high)
			paths[kind] = append(paths[kind], run.Path()...)
		}
		start = next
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
		repeatsKind := i > 0 && s.Kind == spans[i-1].Kind
		if repeatsKind && right-left > leastSpan {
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
	const (
		noise  = 1e-6 // a smaller fraction of a column than this is a rounding error
		noPick = -1
	)
	picks := make([]int, n)
	// owed holds, for each kind and for empty time, its true time so far minus the columns it was given, in columns.
	owed := make([]float64, len(kinds)+1)
	for i, shares := range columnShares(spans, kinds, start, end, n) {
		pick := noPick // the shares add up to 1, so the loop always picks a kind
		for kind, share := range shares {
			owed[kind] += share
			present := share > noise
			mostOwed := pick == noPick || owed[kind] > owed[pick]+noise
			if present && mostOwed {
				pick = kind
			}
		}
		picks[i] = pick
		owed[pick]--
	}
	return picks
}

// columnShares divides the time from start to end into n columns. shares[i][kind] is the fraction of column i that the
// kind occupies, and shares[i][len(kinds)] is the fraction that is empty.
func columnShares(spans []Span, kinds order, start, end float64, n int) (shares [][]float64) {
	empty := len(kinds)
	shares = make([][]float64, n)
	for i := range shares {
		shares[i] = make([]float64, len(kinds)+1)
		shares[i][empty] = 1
	}
	scale := float64(n) / (end - start)
	for _, s := range spans {
		// The span's ends, in columns.
		from := (s.Start - start) * scale
		to := (s.End - start) * scale
		kind := kinds.index(s.Kind)
		firstColumn := max(int(from), 0)
		endColumn := int(min(math.Ceil(to), float64(n)))
		for i := firstColumn; i < endColumn; i++ {
			share := min(to, float64(i+1)) - max(from, float64(i))
			shares[i][kind] += share
			shares[i][empty] -= share
		}
	}
	return shares
}
