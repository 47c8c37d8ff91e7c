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
	line     = cellmodel.Line // a cache line, not a line of samples
)

// An imageArray is the planes of an image in main memory. Rows start on a line and lie an odd number of lines apart, so
// that the lines of a column are spread over all the memory's banks.
type imageArray struct {
	base       cellmodel.EA
	pitch      int // bytes from row to row
	planePitch int // bytes from plane to plane
	lead       int // unused words at the start of a row; see the columns of a [level]
}

// newImageArray allocates an array in which each row has lead unused words and then width samples.
func newImageArray(chip *cellmodel.Chip, planes, rows, lead, width int) imageArray {
	pitch := kit.OddLines((lead + width) * word)
	planePitch := rows * pitch
	return imageArray{base: chip.Alloc(planes * planePitch), pitch: pitch, planePitch: planePitch, lead: lead}
}

// row returns the address of a row's first line.
func (a imageArray) row(plane, i int) cellmodel.EA { return a.base.Add(plane*a.planePitch + i*a.pitch) }

// data returns the address of a row's first sample.
func (a imageArray) data(plane, i int) cellmodel.EA { return a.row(plane, i).Add(a.lead * word) }

// rect returns the memory that holds a plane's samples, given the plane's size.
func (a imageArray) rect(plane int, size image.Point) kit.Rect {
	return kit.Rect{At: a.data(plane, 0), RowBytes: size.X * word, Rows: size.Y, Pitch: a.pitch}
}

// A level is one decomposition. It has a separate array for its samples, in which each plane is followed by a
// half-height buffer that holds one band temporarily. A band that lies there is said to be parked.
type level struct {
	// columns and rows are the samples' coordinates. Columns are renumbered to start at 0 or 1, with their parity
	// kept, so that column x is word x of a row.
	columns, rows span
	samples       imageArray
	// low holds the LL band, which is low-pass in both directions. It is the next level's samples, or bands if there is
	// no next level.
	low   imageArray
	bands imageArray // all the coefficients, in Mallat layout: each level's low bands lie ahead of its high bands

	sharing // layOut leaves this zero, and [transform.plan] sets it
}

// layOut allocates the levels of a transform in main memory. It returns the levels, finest first, the array of the
// image's samples, and the array of its coefficients. With no levels, the two arrays are the same.
func layOut(chip *cellmodel.Chip, r image.Rectangle, planes, levels int) (all []level, samples, bands imageArray) {
	const noLead = 0
	bands = newImageArray(chip, planes, r.Dy(), noLead, r.Dx())
	low := bands // the array for the LL band of level i
	all = make([]level, dwt.Depth(r, levels))
	for i := len(all) - 1; i >= 0; i-- {
		resolution := dwt.Resolution(r, i)
		width, height := resolution.Dx(), resolution.Dy()
		lead := parityOf(resolution.Min.X)
		bufferRows := kit.Pieces(height, 2)
		all[i] = level{
			columns: span{lead, lead + width},
			rows:    span{resolution.Min.Y, resolution.Max.Y},
			samples: newImageArray(chip, planes, height+bufferRows, lead, width),
			low:     low,
			bands:   bands,
		}
		low = all[i].samples
	}
	if len(all) == 0 {
		return all, bands, bands
	}
	return all, all[0].samples, bands
}

// bufferRow returns the row of the level's array that holds row y while y's band is parked.
func (l *level) bufferRow(y int) int { return l.rows.len() + l.rows.inBand(y) }

// coefficient returns the address of the coefficient that the transform makes of the sample at (x, y).
func (l *level) coefficient(plane, x, y int) cellmodel.EA {
	a := &l.bands
	if parityOf(x) == even && parityOf(y) == even {
		a = &l.low
	}
	return a.data(plane, l.rows.split(y)).Add(l.columns.split(x) * word)
}
