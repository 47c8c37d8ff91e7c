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
)

func (j *job) fill(tile image.Rectangle) {
	cx, cy := tile.Dx()/2, tile.Dy()/2
	xh, yh, w := j.m.Project(float64(tile.Min.X+cx), float64(tile.Min.Y+cy))
	r, m := 1/w, &j.m
	x, y := xh*r, yh*r     // the centre in the source
	g, h := m[6]*r, m[7]*r // the slopes of w
	ax, ay := math.Floor(x), math.Floor(y)
	l := local{
		m:      Matrix{m[0]*r - ax*g, m[1]*r - ax*h, x - ax, m[3]*r - ay*g, m[4]*r - ay*h, y - ay, g, h, 1},
		corner: [2]float64{float64(-cx), float64(-cy)},
		anchor: image.Pt(int(ax), int(ay)),
	}

	// The vector routine fetches one row more than it writes.
	left, right, top, bottom, ok := l.extent(float64(tile.Dx()-1), float64(tile.Dy()))
	width, height := float64(j.src.Width), float64(j.src.Height)
	if ok && (ax+right <= -1 || ax+left >= width || ay+bottom <= -1 || ay+top >= height) {
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			clear(j.dst.Row(y)[tile.Min.X:tile.Max.X])
		}
		return
	}
	inside := ok && ax+left >= margin && ax+right <= width-1-margin && ay+top >= margin && ay+bottom <= height-1-margin
	switch {
	case j.vectors != simd.Portable:
		// Offsets from the anchor must be whole float32 numbers too.
		compact := inside && min(left, top) > -reach && max(right, bottom) < reach && j.src.Stride < 1<<24/(2*reach)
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
	for i := range 4 {
		xh, yh, w := l.m.Project(l.corner[0]+float64(i&1)*width, l.corner[1]+float64(i>>1)*height)
		x, y := xh/w, yh/w
		if !(w > 0.75 && w < 1.25 && math.Abs(x)+math.Abs(y) < 1<<30) {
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
		bits = 22
		one  = 1 << bits
	)
	mix := func(a, b, position int64) int64 { return a*one + position&(one-1)*(b-a) }
	pix, stride := j.src.Pix, j.src.Stride
	anchor := l.anchor.Y*stride + l.anchor.X
	for i := range tile.Dy() {
		xh, yh, w := l.m.Project(l.corner[0], l.corner[1]+float64(i))
		row := j.dst.Row(tile.Min.Y + i)[tile.Min.X:tile.Max.X]
		for k := range row {
			r := one / w
			x, y := int64(xh*r), int64(yh*r)
			p := pix[anchor+int(y>>bits)*stride+int(x>>bits):]
			upper, lower := mix(int64(p[0]), int64(p[1]), x), mix(int64(p[stride]), int64(p[stride+1]), x)
			row[k] = uint16((mix(upper, lower, y) + one*one/2) >> (2 * bits))
			xh += l.m[0]
			yh += l.m[3]
			w += l.m[6]
		}
	}
}
