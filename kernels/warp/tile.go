package warp

import (
	"image"
	"math"

	"github.com/cellbench/cellbench/internal/simd"
)

// A tileTransform is the transform of one tile, in coordinates that are small enough for float32. Output
// coordinates are relative to the tile's centre, where the homogeneous coordinate w is 1. Source coordinates are
// relative to the anchor, a source pixel near the point that the centre maps to.
type tileTransform struct {
	m         Matrix
	left, top float64 // the tile's first column and row, relative to the centre
	anchor    image.Point
}

const (
	// A compact tile is one whose source positions are computed in float32. compactRadius is how many pixels from its
	// anchor such a tile may read, along each axis. Within that distance, float32 holds a position to 2^-18 of a pixel:
	// a quarter of a grey level at the steepest 16-bit edge.
	compactRadius = 64
	// margin is the least distance, in pixels, from the source's edge to a tile that counts as inside. It is far more
	// than the rounding error of a position.
	margin = 1.0 / 256
	// compactStride bounds the source's stride, so that every offset from an anchor is below 2^24 pixels, where
	// float32 holds whole numbers exactly.
	compactStride = (1 << 24) / (2 * compactRadius)
)

// fill makes one tile of the output, with the quickest routine that suits its place in the source.
func (j *job) fill(tile image.Rectangle) {
	var local tileTransform
	anchorX, anchorY := local.set(&j.m, tile)

	across := float64(tile.Dx() - 1) // from the first column to the last
	down := float64(tile.Dy())       // one row more, since the vector routine fetches one row more than it writes
	fromAnchor, known := local.extent(across, down)
	inSource := fromAnchor.moved(anchorX, anchorY)
	if known && inSource.misses(&j.src) {
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			clear(j.dst.Row(y)[tile.Min.X:tile.Max.X])
		}
		return
	}
	inside := known && inSource.within(&j.src)
	switch {
	case j.vectors != simd.Portable:
		compact := inside && fromAnchor.withinRadius() && j.src.Stride < compactStride
		j.fillVectors(tile, &local, compact)
	case inside:
		j.fillInside(tile, &local)
	default:
		j.fillPlain(tile)
	}
}

// set derives local from m for one tile. It also returns the anchor as floats, because near the horizon, where m's w
// is 0, the anchor may be beyond the range of an int.
func (local *tileTransform) set(m *Matrix, tile image.Rectangle) (anchorX, anchorY float64) {
	centre := tile.Size().Div(2)
	xh, yh, w := m.Project(float64(tile.Min.X+centre.X), float64(tile.Min.Y+centre.Y))
	scale := 1 / w
	x, y := xh*scale, yh*scale               // the centre in the source
	wAcross, wDown := m[6]*scale, m[7]*scale // the slopes of w
	anchorX, anchorY = math.Floor(x), math.Floor(y)
	// The rows are m's, scaled so that w is 1 at the centre. Subtracting the anchor times w from xh and yh moves the
	// source's origin to the anchor. The last column is the centre's position, since the centre is the output's origin.
	local.m = Matrix{
		m[0]*scale - anchorX*wAcross, m[1]*scale - anchorX*wDown, x - anchorX,
		m[3]*scale - anchorY*wAcross, m[4]*scale - anchorY*wDown, y - anchorY,
		wAcross, wDown, 1,
	}
	local.left, local.top = float64(-centre.X), float64(-centre.Y)
	local.anchor = image.Pt(int(anchorX), int(anchorY))
	return anchorX, anchorY
}

// A box bounds some positions in the source.
type box struct{ left, right, top, bottom float64 }

// moved returns b shifted by (x, y).
func (b box) moved(x, y float64) box {
	return box{left: x + b.left, right: x + b.right, top: y + b.top, bottom: y + b.bottom}
}

// withinRadius reports whether b, which is relative to an anchor, is within compactRadius of it.
func (b box) withinRadius() bool {
	return min(b.left, b.top) > -compactRadius && max(b.right, b.bottom) < compactRadius
}

// misses reports whether every position in b is a pixel or more outside src, and so samples as zero.
func (b box) misses(src *Plane) bool {
	missesX := b.right <= -1 || b.left >= float64(src.Width)
	missesY := b.bottom <= -1 || b.top >= float64(src.Height)
	return missesX || missesY
}

// within reports whether every position in b has its four neighbours in src, with a margin.
func (b box) within(src *Plane) bool {
	lastX, lastY := float64(src.Width)-1, float64(src.Height)-1
	withinX := b.left >= margin && b.right <= lastX-margin
	withinY := b.top >= margin && b.bottom <= lastY-margin
	return withinX && withinY
}

// extent returns a box, relative to the anchor, that bounds the source positions of the output points from
// (local.left, local.top) to width further across and height further down. known is false near a horizon, where
// rounding could move positions out of the box, and for positions very far from the anchor.
func (local *tileTransform) extent(width, height float64) (b box, known bool) {
	// Both limits are choices. A tile beyond them is still drawn correctly, by a slower routine.
	const (
		drift    = 0.25    // the most that w may differ from 1, its value at the centre
		furthest = 1 << 30 // pixels from the anchor
	)
	for corner := range 4 {
		across, down := float64(corner%2), float64(corner/2) // each 0 or 1
		xh, yh, w := local.m.Project(local.left+across*width, local.top+down*height)
		x, y := xh/w, yh/w
		steady := w > 1-drift && w < 1+drift
		inRange := math.Abs(x)+math.Abs(y) < furthest // false for a NaN
		if !steady || !inRange {
			return box{}, false
		}
		// b starts at zero, so it also covers the anchor, which is within a pixel of the centre's source position.
		b.left = min(b.left, x)
		b.right = max(b.right, x)
		b.top = min(b.top, y)
		b.bottom = max(b.bottom, y)
	}
	return b, true
}

// fillInside is the portable routine for a tile inside the source. It blends in fixed point.
func (j *job) fillInside(tile image.Rectangle, local *tileTransform) {
	const (
		bits = 22        // of a position's fraction; a pixel times two fractions then takes 60 bits of an int64
		unit = 1 << bits // 1 in fixed point
	)
	// mix interpolates from a to b by a position's fraction, and returns the result times unit.
	mix := func(a, b, position int64) int64 {
		fraction := position & (unit - 1)
		return a*unit + fraction*(b-a)
	}
	pix, stride := j.src.Pix, j.src.Stride
	anchor := local.anchor.Y*stride + local.anchor.X
	for i := range tile.Dy() {
		xh, yh, w := local.m.Project(local.left, local.top+float64(i))
		row := j.dst.Row(tile.Min.Y + i)[tile.Min.X:tile.Max.X]
		for k := range row {
			scale := unit / w
			x, y := int64(xh*scale), int64(yh*scale)
			across, down := int(x>>bits), int(y>>bits) // whole pixels from the anchor
			p := pix[anchor+down*stride+across:]
			upper := mix(int64(p[0]), int64(p[1]), x)
			lower := mix(int64(p[stride]), int64(p[stride+1]), x)
			rounded := mix(upper, lower, y) + unit*unit/2 // each level of mix has multiplied the value by unit
			row[k] = uint16(rounded >> (2 * bits))
			// The matrix's first column is the step to the next pixel.
			xh += local.m[0]
			yh += local.m[3]
			w += local.m[6]
		}
	}
}
