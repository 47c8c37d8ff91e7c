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
// maps to a convex shape, so its corners tell where it lies in the source. One
// that lies outside is cleared.
//
// The others go to a vector routine, AVX-512 or AVX2 as chosen at run time. It
// finds the source positions, fetches two neighbours with each 32-bit load,
// blends them in float32, and prefetches for the next tile. Most tiles are
// compact: inside the source, and small there. Their positions are float32
// offsets from a nearby pixel, which are as exact in a wide image as in a narrow
// one. Tiles on an edge, near a horizon or zoomed out take float64 positions and
// clamp them.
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
	fewPixels   = 32      // are done sooner than a tile is set up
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
	if dst.Width*dst.Height <= fewPixels {
		j.fillPlain(image.Rect(0, 0, dst.Width, dst.Height))
		return nil
	}
	for j.vectors > simd.Portable && !j.fitsVectors() {
		j.vectors--
	}
	threads = parallel.Threads(threads, dst.Width*dst.Height, threadGrain)
	strips := (dst.Height + tileHeight - 1) / tileHeight
	parallel.For(threads, strips, j, job.strip)
	return nil
}

// lanes is the number of pixels that the job's routines make at a time.
func (j *job) lanes() int { return lanesAt[j.vectors] }

var lanesAt = [...]int{simd.Portable: 1, simd.AVX2: 8, simd.AVX512: 16}

// fitsVectors reports whether the vector routines' 20-bit coordinates, 31-bit
// offsets and reciprocals have the range for this job.
func (j *job) fitsVectors() bool {
	const largestCoordinate = (1 << 20) - 1
	for _, v := range j.m {
		size := math.Abs(v)
		if size != 0 && (size < 0x1p-200 || size > 0x1p200) {
			return false
		}
	}
	w, h := j.src.Width, j.src.Height
	sidesFit := min(w, h) >= 2 && max(w, h) < largestCoordinate
	return j.dst.Width >= j.lanes() && sidesFit && len(j.src.span()) <= math.MaxInt32
}

// strip fills the i'th row of tiles.
func (j job) strip(_, i int) {
	top := i * tileHeight
	bottom := min((i+1)*tileHeight, j.dst.Height)
	lanes := j.lanes()
	for left := 0; left < j.dst.Width; {
		// Tiles are whole vectors wide, so the last may overlap the one before.
		left = min(left, j.dst.Width-lanes)
		wholeVectors := (j.dst.Width - left) &^ (lanes - 1) // in pixels
		right := left + min(tileWidth, wholeVectors)
		j.fill(image.Rectangle{image.Pt(left, top), image.Pt(right, bottom)})
		left = right
	}
}
