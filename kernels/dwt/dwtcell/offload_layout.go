package dwtcell

import (
	"image"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/kit"
)

// Sizes in bytes.
const (
	word     = kit.Word
	quadword = kit.Quadword
	line     = cellmodel.Line
)

// A span is the range of coordinates [lo, hi) along one axis.
type span struct{ lo, hi int }

func (a span) len() int       { return a.hi - a.lo }
func (a span) has(i int) bool { return a.lo <= i && i < a.hi }

// within returns the part of a that lies in b.
func (a span) within(b span) span { return span{max(a.lo, b.lo), min(a.hi, b.hi)} }

// widened returns a with n more coordinates at each end.
func (a span) widened(n int) span { return span{a.lo - n, a.hi + n} }

// parityOf returns 0 for an even coordinate and 1 for an odd coordinate, which may be negative.
func parityOf(i int) int { return i & 1 }

// halve returns i/2 rounded down, even if i is negative.
func halve(i int) int { return i >> 1 }

// band returns the span of one band: the coordinates in a that have the given parity, each halved.
func (a span) band(parity int) span { return span{halve(a.lo + 1 - parity), halve(a.hi + 1 - parity)} }

// inBand returns the index of coordinate i among the coordinates in a that have the same parity.
func (a span) inBand(i int) int { return halve(i) - a.band(parityOf(i)).lo }

// split returns the index of coordinate i once the even coordinates in a are moved ahead of the odd ones.
func (a span) split(i int) int {
	bandStart := parityOf(i) * a.band(0).len()
	return bandStart + a.inBand(i)
}

// mirror reflects i about the ends of a until i is inside. If i is outside, a must have at least two coordinates.
func (a span) mirror(i int) int {
	for !a.has(i) {
		if i < a.lo {
			i = 2*a.lo - i
		} else {
			i = 2*(a.hi-1) - i
		}
	}
	return i
}

// pairs covers a with pairs of coordinates, each of which starts at the given parity. It returns the coordinate at
// which the first pair starts, and the number of pairs.
func (a span) pairs(parity int) (first, count int) {
	first = a.lo
	if parityOf(a.lo) != parity {
		first--
	}
	return first, (a.hi - first + 1) / 2
}

// A store is the planes of an image in main memory. Rows start on a line and lie an odd number of lines apart, so
// that the lines of a column are spread over all the memory's banks.
type store struct {
	base       cellmodel.EA
	pitch      int // bytes from row to row
	planePitch int // bytes from plane to plane
	lead       int // unused words at the start of a row
}

// lines returns the number of lines that it takes to hold the given number of words.
func lines(words int) int { return kit.Pieces(words*word, line) }

func newStore(chip *cellmodel.Chip, planes, rows, lead, width int) store {
	pitch := kit.OddLines((lead + width) * word)
	planePitch := rows * pitch
	return store{base: chip.Alloc(planes * planePitch), pitch: pitch, planePitch: planePitch, lead: lead}
}

// row returns the address of a row's first line.
func (s store) row(plane, i int) cellmodel.EA { return s.base.Add(plane*s.planePitch + i*s.pitch) }

// data returns the address of a row's first sample.
func (s store) data(plane, i int) cellmodel.EA { return s.row(plane, i).Add(s.lead * word) }

// rect returns the memory that holds a plane's samples, given the plane's size.
func (s store) rect(plane int, size image.Point) kit.Rect {
	return kit.Rect{At: s.data(plane, 0), RowBytes: size.X * word, Rows: size.Y, Pitch: s.pitch}
}

// A level is one decomposition. It has a separate store for its samples, in which each plane is followed by a
// half-height buffer that holds one band temporarily. A band that lies there is said to be parked.
type level struct {
	// columns and rows are the samples' coordinates. Columns are renumbered to start at 0 or 1, with their parity
	// kept, so that column x is word x of a row.
	columns, rows span
	samples       store
	low           store // holds the LL band: it is the next level's samples, or bands if there is no next level
	bands         store // all the coefficients, in Mallat layout
	sharing
}

// layOut allocates the levels of a transform in main memory. It returns the levels, finest first, the store of the
// image, and the store of the coefficients.
func layOut(chip *cellmodel.Chip, r image.Rectangle, planes, levels int) (all []level, samples, bands store) {
	bands = newStore(chip, planes, r.Dy(), 0, r.Dx())
	samples = bands
	all = make([]level, dwt.Depth(r, levels))
	for i := len(all) - 1; i >= 0; i-- {
		resolution := dwt.Resolution(r, i)
		width, height := resolution.Dx(), resolution.Dy()
		lead := parityOf(resolution.Min.X)
		bufferRows := kit.Pieces(height, 2)
		l := level{
			columns: span{lead, lead + width},
			rows:    span{resolution.Min.Y, resolution.Max.Y},
			samples: newStore(chip, planes, height+bufferRows, lead, width),
			low:     samples,
			bands:   bands,
		}
		all[i] = l
		samples = l.samples
	}
	return all, samples, bands
}

// bufferRow returns the row of the level's store that holds row y while y's band is parked.
func (l *level) bufferRow(y int) int { return l.rows.len() + l.rows.inBand(y) }

// coefficient returns the address of the coefficient at (x, y).
func (l *level) coefficient(plane, x, y int) cellmodel.EA {
	s := &l.bands
	if parityOf(x) == 0 && parityOf(y) == 0 {
		s = &l.low
	}
	return s.data(plane, l.rows.split(y)).Add(l.columns.split(x) * word)
}
