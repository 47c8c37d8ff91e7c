package warpcell

import (
	"image"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/warp"
)

const (
	pixelBytes = 2
	quadPixels = kit.Quadword / pixelBytes
	linePixels = cellmodel.Line / pixelBytes

	// longestSide bounds the sides of an extent box, in pixels. A block's origin is less than a quadword left of its
	// box, so positions relative to it are below 256. Single precision holds those to 2^-16 of a pixel, however large
	// the image is.
	longestSide = 256 - quadPixels
	// slack widens a box on each side by more than roundingError, so that it holds the computed positions too.
	slack = 1.0 / 256 // pixels
	// steepest is the greatest factor by which the homogeneous coordinate w may grow across a block. It is a
	// choice: a larger one would make fewer blocks near a horizon, but dividing by w would lose more accuracy.
	steepest = 1.25

	// margin is the number of spare bytes at each end of a source buffer. The routine for a block at the source's
	// edge may read there, for pixels outside the source that it then masks. Such a pixel is no further from the start
	// of its fetched row than a box's width, plus the widening to a quadword and to a line.
	margin = (longestSide + quadPixels + linePixels) * pixelBytes
)

// A block is the part of a tile that one call of a routine fills. It is the whole tile unless that tile's extent
// box is too large. A block is either a whole number of quadwords wide, or one pixel wide.
type block struct {
	image.Rectangle
	// box, the extent box, holds every source pixel that the block blends. It may overhang the source.
	box image.Rectangle
	// local maps an output position, relative to the block's top left corner, to a source position relative to
	// origin. It is scaled so that w is 1 at that corner.
	local warp.Matrix
}

// origin returns the source pixel that a routine's coordinates are relative to: the top left corner of the box,
// moved left to the start of a quadword.
func (b *block) origin() image.Point { return widen(b.box, quadPixels).Min }

// widen moves a rectangle's left and right sides out to multiples of unit, which must be a power of two.
func widen(r image.Rectangle, unit int) image.Rectangle {
	r.Min.X = round.AlignDown(r.Min.X, unit)
	r.Max.X = round.AlignDown(r.Max.X+unit-1, unit) // round.Up is wrong for a negative x
	return r
}

// A plan cuts tiles into blocks.
type plan struct {
	design *design
	matrix warp.Matrix
	source image.Rectangle

	// These describe the latest tile.
	blocks []block
	gaps   bool // part of the tile maps outside the source, and so is in no block
	boxes  int  // the number of extent boxes computed, for which the SPE is charged
}

// cut divides one tile into blocks, and sets p.blocks, p.gaps and p.boxes.
func (p *plan) cut(tile image.Rectangle) {
	p.blocks = p.blocks[:0]
	p.gaps = false
	p.boxes = 0
	p.divide(tile)
}

func (p *plan) project(x, y int) corner {
	xh, yh, w := p.matrix.Project(float64(x), float64(y))
	return corner{xh: xh, yh: yh, w: w}
}

// divide splits a rectangle until each part misses the source or has a box that fits a buffer, and adds the parts
// that fit to p.blocks. The recursion ends at single pixels at the latest, whose box is 3 x 3 at most.
func (p *plan) divide(r image.Rectangle) {
	p.boxes++
	left, right := r.Min.X, r.Max.X-1
	top, bottom := r.Min.Y, r.Max.Y-1
	c := corners{p.project(left, top), p.project(right, top), p.project(left, bottom), p.project(right, bottom)}
	const positiveW, negativeW = 1, -1 // the two sides of the horizon, the line where w is 0
	if p.misses(&c, positiveW) && p.misses(&c, negativeW) {
		p.gaps = true
		return
	}
	box, ok := c.box()
	switch {
	case ok && !box.Overlaps(p.source):
		p.gaps = true
	case ok && p.design.fits(box):
		p.add(r, box, c[topLeft])
	case r.Dx() == 1 && r.Dy() == 1: // a single pixel with no box is on a horizon, or far outside the source
		p.gaps = true
	default:
		p.split(r, &c)
	}
}

// split cuts a rectangle of more than one pixel, whose corners map to c, and divides each part. If it can, it
// shortens the side along which the transform changes more. The first part's length is a power of two, which keeps
// widths whole quadwords, and gives heights that long runs divide (see design.runs).
func (p *plan) split(r image.Rectangle, c *corners) {
	intoUpperAndLower := r.Dx() == 1 || (r.Dy() > 1 && c.changesMoreDown())
	switch {
	case intoUpperAndLower:
		y := r.Min.Y + powerOfTwoBelow(r.Dy())
		p.divide(image.Rect(r.Min.X, r.Min.Y, r.Max.X, y))
		p.divide(image.Rect(r.Min.X, y, r.Max.X, r.Max.Y))
	case r.Dx() > quadPixels:
		x := r.Min.X + powerOfTwoBelow(r.Dx())
		p.divide(image.Rect(r.Min.X, r.Min.Y, x, r.Max.Y))
		p.divide(image.Rect(x, r.Min.Y, r.Max.X, r.Max.Y))
	default: // at most a quadword wide, so the only narrower blocks are single columns
		for x := r.Min.X; x < r.Max.X; x++ {
			p.divide(image.Rect(x, r.Min.Y, x+1, r.Max.Y))
		}
	}
}

// powerOfTwoBelow returns the largest power of two that is less than n, which must be at least 2.
func powerOfTwoBelow(n int) int {
	exponent := bits.Len(uint(n-1)) - 1
	return 1 << exponent
}

// misses reports whether a rectangle has no pixels whose w has the given sign, or all of those lie beyond one edge of
// the source. Each edge is a straight line in the output, so the corners decide, even across a horizon.
func (p *plan) misses(c *corners, sign float64) bool {
	width, height := float64(p.source.Dx()), float64(p.source.Dy())
	// Each flag says that some corner is on the inner side of one boundary: the horizon (ahead), or an edge. The
	// edges are -1 < x < width and -1 < y < height, multiplied through by w.
	var ahead, left, right, top, bottom bool
	for _, at := range c {
		xh, yh := sign*at.xh, sign*at.yh
		w := sign * at.w
		ahead = ahead || w > 0
		left = left || xh > -w
		right = right || xh < width*w
		top = top || yh > -w
		bottom = bottom || yh < height*w
	}
	return !(ahead && left && right && top && bottom)
}

// add appends a block for the output rectangle r, whose extent box is box and whose top left pixel maps to first.
func (p *plan) add(r, box image.Rectangle, first corner) {
	const ( // where a matrix's rows start
		xRow = xAxis * matrixSide
		yRow = yAxis * matrixSide
		wRow = wAxis * matrixSide
	)
	m := &p.matrix
	b := block{Rectangle: r, box: box}
	origin := b.origin()
	originX, originY := float64(origin.X), float64(origin.Y)
	// Dividing the matrix by first.w makes w 1 at the corner. Subtracting the origin times the w row from the other
	// two rows makes positions relative to the origin.
	b.local[xRow+constantColumn] = first.xh/first.w - originX
	b.local[yRow+constantColumn] = first.yh/first.w - originY
	b.local[wRow+constantColumn] = 1
	// Along a side that is one pixel long, the matrix's column stays zero. Its true entries may be arbitrarily
	// large, and would send the unused lanes of a vector outside the box.
	sides := [...]int{xAxis: r.Dx(), yAxis: r.Dy()}
	for column, length := range sides {
		if length > 1 {
			dw := m[wRow+column] / first.w
			b.local[xRow+column] = m[xRow+column]/first.w - originX*dw
			b.local[yRow+column] = m[yRow+column]/first.w - originY*dw
			b.local[wRow+column] = dw
		}
	}
	p.blocks = append(p.blocks, b)
}
