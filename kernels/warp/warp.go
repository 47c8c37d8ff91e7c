// Package warp applies a projective transform to a 16-bit image.
//
// A [Matrix] maps each output pixel to a position in the source [Plane], where
// [Apply] interpolates between the four nearest pixels and rounds. Pixels
// outside the source count as zero, so the image fades out over one pixel at
// its edge. Output on the horizon, where w is 0, is zero too; both sides of a
// horizon are drawn. A zoom-out samples the source without smoothing it first.
//
// # Design
//
// Threads share the output in strips of tiles. A tile that no horizon crosses
// maps to a convex shape, so its corners tell whether it lies wholly inside the
// source, wholly outside or on an edge, and each kind has its own routine.
//
// The vector routines, AVX-512 or AVX2 as chosen at run time, go over each row
// of a tile twice. The first loop finds the source positions in float64, and
// adds a constant that leaves the whole pixel in the upper half of each number
// and the fraction in the lower. The second fetches two neighbours with each
// 32-bit load, blends in float32, and prefetches for the next tile. Positions
// are thus as good in a wide image or a strong zoom as anywhere else.
//
// Other processors, and sources with a side of a million pixels, take the same
// tiles through plain Go.
package warp

import (
	"image"
	"math"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/simd"
)

//go:generate go run ./internal/gen

// Apply fills dst with src as seen through m. The planes may differ in size,
// and may share memory at the cost of a copy. Each pixel is within 1 of
// [Reference], and a move by whole pixels is exact. It refuses a matrix that is
// singular or not finite.
//
// It uses up to threads threads, or one a core if threads is 0, and the result
// does not depend on their number. A small warp allocates nothing.
func Apply(dst, src Plane, m Matrix, threads int) error {
	return apply(dst, src, m, threads, simd.Best)
}

const (
	tileWidth   = 64 // the generator sizes its buffer for this
	tileHeight  = 32
	threadGrain = 1 << 13 // output pixels that repay a thread
)

// A job is one call of Apply.
type job struct {
	dst, src Plane
	m        Matrix
	vectors  simd.Level
}

func apply(dst, src Plane, m Matrix, threads int, vectors simd.Level) error {
	src, m, err := prepare(dst, src, m)
	if err != nil || dst.empty() {
		return err
	}
	j := job{dst, src, m, vectors}
	for j.vectors > simd.Portable && !j.fitsVectors() {
		j.vectors--
	}
	threads = parallel.Threads(threads, dst.Width*dst.Height, threadGrain)
	parallel.For(threads, (dst.Height+tileHeight-1)/tileHeight, j, job.strip)
	return nil
}

// lanes is the number of pixels that the job's routines make at a time.
func (j *job) lanes() int { return [...]int{1, 8, 16}[j.vectors] }

// fitsVectors reports whether the vector routines' 20-bit coordinates, 31-bit
// offsets and products of two w have the range for this job.
func (j *job) fitsVectors() bool {
	for _, v := range j.m {
		if v = math.Abs(v); v != 0 && (v < 0x1p-200 || v > 0x1p200) {
			return false
		}
	}
	w, h := j.src.Width, j.src.Height
	return j.dst.Width >= j.lanes() && min(w, h) >= 2 && max(w, h) < 1<<20-1 && len(j.src.span()) <= math.MaxInt32
}

// strip fills the i'th row of tiles.
func (j job) strip(_, i int) {
	top, bottom, lanes := i*tileHeight, min((i+1)*tileHeight, j.dst.Height), j.lanes()
	for left := 0; left < j.dst.Width; {
		// Tiles are whole vectors wide, so the last may overlap the one before.
		left = min(left, j.dst.Width-lanes)
		right := left + min(tileWidth, (j.dst.Width-left)&-lanes)
		j.fill(image.Rectangle{image.Pt(left, top), image.Pt(right, bottom)})
		left = right
	}
}

func (j *job) fill(tile image.Rectangle) {
	place, ahead := j.locate(tile)
	switch {
	case place == outside:
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			clear(j.dst.Row(y)[tile.Min.X:tile.Max.X])
		}
	case j.vectors != simd.Portable:
		j.fillVectors(tile, place, ahead)
	case place == inside:
		j.fillInside(tile)
	default:
		j.fillPlain(tile)
	}
}

// A placement says where a tile falls in the source.
type placement int

const (
	edge    placement = iota // anywhere
	inside                   // all four neighbours of every position exist
	outside                  // none does
)

// locate places a tile. It also guesses how far on in the source's pixels the next tile lies.
func (j *job) locate(tile image.Rectangle) (place placement, ahead int) {
	var x, y [4]float64
	positive := 0
	for i := range 4 {
		xh, yh, w := j.m.Project(float64(tile.Min.X+i&1*(tile.Dx()-1)), float64(tile.Min.Y+i>>1*(tile.Dy()-1)))
		if w > 0 {
			positive++
		} else if !(w < 0) {
			return edge, 0
		}
		x[i], y[i] = xh/w, yh/w
	}
	left, right := min(x[0], x[1], x[2], x[3]), max(x[0], x[1], x[2], x[3])
	top, bottom := min(y[0], y[1], y[2], y[3]), max(y[0], y[1], y[2], y[3])
	width, height := float64(j.src.Width), float64(j.src.Height)

	const margin = 1.0 / 64 // far more than rounding moves a position
	switch {
	case positive%4 != 0:
		return edge, 0
	case right <= -1 || left >= width || bottom <= -1 || top >= height:
		return outside, 0
	case left >= margin && right <= width-1-margin && top >= margin && bottom <= height-1-margin:
		place = inside
	}
	return place, int(y[1]-y[0])*j.src.Stride + int(x[1]-x[0])
}

// fillInside is the portable routine for a tile inside the source.
func (j *job) fillInside(tile image.Rectangle) {
	m, stride := &j.m, j.src.Stride
	pix := j.src.span()
	last := uint(len(pix) - stride - 2)
	for i := tile.Min.Y; i < tile.Max.Y; i++ {
		xh, yh, w := m.Project(float64(tile.Min.X), float64(i))
		row := j.dst.Row(i)[tile.Min.X:tile.Max.X]
		for k := range row {
			r := 1 / w
			x, y := xh*r, yh*r
			left, top := int(x), int(y)
			fx, fy := x-float64(left), y-float64(top)
			p := pix[min(uint(top*stride+left), last):]
			a, b, c, d := float64(p[0]), float64(p[1]), float64(p[stride]), float64(p[stride+1])
			upper, lower := a+fx*(b-a), c+fx*(d-c)
			row[k] = uint16(upper + fy*(lower-upper) + 0.5)
			xh, yh, w = xh+m[0], yh+m[3], w+m[6]
		}
	}
}
