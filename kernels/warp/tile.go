package warp

import (
	"image"
	"math"

	"github.com/cellbench/cellbench/internal/simd"
)

// A local is the transform of one tile, in coordinates that start from the
// tile's centre and from a source pixel near its image. There w is 1.
type local struct {
	m      Matrix
	corner [2]float64  // the tile's top left pixel
	anchor image.Point // that source pixel
}

const (
	// reach is how far from its anchor a compact tile may read. Within it,
	// float32 holds a position to about 2^-16 of a pixel.
	reach = 64
	// margin keeps a compact tile clear of the source's edge by far more than that.
	margin = 1.0 / 256
	// compactStride bounds the source's stride, so that offsets from an anchor are whole float32 numbers.
	compactStride = (1 << 24) / (2 * reach)
)

// fill makes one tile of the output, with the quickest routine that suits its place in the source.
func (j *job) fill(tile image.Rectangle) {
	cx, cy := tile.Dx()/2, tile.Dy()/2
	xh, yh, w := j.m.Project(float64(tile.Min.X+cx), float64(tile.Min.Y+cy))
	m := &j.m
	r := 1 / w
	x, y := xh*r, yh*r     // the centre in the source
	g, h := m[6]*r, m[7]*r // the slopes of w
	ax, ay := math.Floor(x), math.Floor(y)
	l := local{
		m: Matrix{
			m[0]*r - ax*g, m[1]*r - ax*h, x - ax,
			m[3]*r - ay*g, m[4]*r - ay*h, y - ay,
			g, h, 1,
		},
		corner: [2]float64{float64(-cx), float64(-cy)},
		anchor: image.Pt(int(ax), int(ay)),
	}

	// The vector routine fetches one row more than it writes.
	left, right, top, bottom, ok := l.extent(float64(tile.Dx()-1), float64(tile.Dy()))
	width, height := float64(j.src.Width), float64(j.src.Height)
	outside := ok && (ax+right <= -1 || ax+left >= width || ay+bottom <= -1 || ay+top >= height)
	if outside {
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			clear(j.dst.Row(y)[tile.Min.X:tile.Max.X])
		}
		return
	}
	inside := ok &&
		ax+left >= margin && ax+right <= width-1-margin &&
		ay+top >= margin && ay+bottom <= height-1-margin
	switch {
	case j.vectors != simd.Portable:
		compact := inside && min(left, top) > -reach && max(right, bottom) < reach && j.src.Stride < compactStride
		j.fillVectors(tile, &l, compact)
	case inside:
		j.fillInside(tile, &l)
	default:
		j.fillPlain(tile)
	}
}

// extent returns the box around the image of the rectangle of the given size at
// l's corner. It is not ok near a horizon, where rounding could move positions out of it.
func (l *local) extent(width, height float64) (left, right, top, bottom float64, ok bool) {
	const drift = 0.25       // of w from the centre's 1
	const furthest = 1 << 30 // pixels from the anchor
	for corner := range 4 {
		across, down := float64(corner&1), float64(corner>>1)
		xh, yh, w := l.m.Project(l.corner[0]+across*width, l.corner[1]+down*height)
		x, y := xh/w, yh/w
		if !(w > 1-drift && w < 1+drift && math.Abs(x)+math.Abs(y) < furthest) {
			return 0, 0, 0, 0, false
		}
		// The box starts out as the anchor, which is within a pixel of the image.
		left = min(left, x)
		right = max(right, x)
		top = min(top, y)
		bottom = max(bottom, y)
	}
	return left, right, top, bottom, true
}

// fillInside is the portable routine for a tile inside the source. It blends in fixed point.
func (j *job) fillInside(tile image.Rectangle, l *local) {
	const (
		bits = 22 // of a position's fraction
		one  = 1 << bits
	)
	mix := func(a, b, position int64) int64 {
		fraction := position & (one - 1)
		return a*one + fraction*(b-a)
	}
	pix, stride := j.src.Pix, j.src.Stride
	anchor := l.anchor.Y*stride + l.anchor.X
	for i := range tile.Dy() {
		xh, yh, w := l.m.Project(l.corner[0], l.corner[1]+float64(i))
		row := j.dst.Row(tile.Min.Y + i)[tile.Min.X:tile.Max.X]
		for k := range row {
			r := one / w
			x, y := int64(xh*r), int64(yh*r)
			p := pix[anchor+int(y>>bits)*stride+int(x>>bits):]
			upper := mix(int64(p[0]), int64(p[1]), x)
			lower := mix(int64(p[stride]), int64(p[stride+1]), x)
			row[k] = uint16((mix(upper, lower, y) + one*one/2) >> (2 * bits))
			xh += l.m[0]
			yh += l.m[3]
			w += l.m[6]
		}
	}
}
