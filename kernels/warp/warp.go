// Package warp applies a projective transform to a 16-bit image.
//
// A [Matrix] maps each output pixel to a position in the source [Plane], where
// [Apply] interpolates between the four nearest pixels and rounds. Pixels
// outside the source count as zero, so the image fades out over one pixel at
// its edge. The horizon is the line of output where the homogeneous coordinate w
// is 0. Pixels on that line are zero too, and both sides of it are drawn. A
// zoom-out samples the source without smoothing it first.
//
// # Design
//
// Threads share the output in strips of tiles. A tile that no horizon crosses
// maps to a convex shape, so its corners tell where it lies in the source. A
// tile that lies outside the source is cleared.
//
// Other tiles go to a vector routine, AVX-512 or AVX2 as chosen at run time. It
// finds the source positions, fetches two neighbours with each 32-bit load,
// blends them in float32, and prefetches for the next tile. Most tiles are
// compact: inside the source, and small there. Their positions are float32
// offsets from a nearby pixel, which are as exact in a wide image as in a narrow
// one. Tiles on an edge, near a horizon or zoomed out take float64 positions and
// clamp them.
//
// Plain Go fills the same tiles on other processors, and where the vector
// routines cannot: for a very narrow output, say, or a source with a side of
// over a million pixels.
package warp

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/internal/simd"
)

//go:generate go run ./internal/gen

// Apply fills dst with src as seen through m. The planes may differ in size,
// and may share memory at the cost of a copy. Each pixel is within 1 of
// [Reference], and a move by whole pixels is exact. It refuses a matrix that is
// singular or not finite.
//
// It uses up to threads threads, or one per core if threads is 0, and the result
// does not depend on their number. A small warp allocates nothing.
func Apply(dst, src Plane, m Matrix, threads int) error {
	j := job{dst: dst, src: src, m: m, vectors: simd.Best}
	return j.run(threads)
}

const (
	// A tile's size is a choice. A larger tile spreads its setup over more pixels, but is less often compact: at this
	// size a tile stays within compactRadius at any angle, unless it is zoomed out.
	tileWidth  = 64 // must match tileWidth in internal/gen, which sizes a buffer by it
	tileHeight = 32

	fewPixels   = 32      // fillPlain makes this many pixels in less time than a tile takes to set up
	threadGrain = 1 << 13 // the fewest output pixels for which another thread is worth starting
)

// A job is one call of Apply or Reference.
type job struct {
	dst, src Plane
	m        Matrix     // prepare normalises it
	vectors  simd.Level // the instruction set; run lowers it if the job needs that
}

// prepare checks the job and normalises its matrix. It copies the source if writing to dst could overwrite it.
func (j *job) prepare() error {
	if err := j.m.normalise(); err != nil {
		return err
	}
	if err := cmp.Or(j.src.check("src"), j.dst.check("dst")); err != nil {
		return err
	}
	if alias.Overlap(j.dst.span(), j.src.span()) {
		j.src.Pix = slices.Clone(j.src.span())
	}
	return nil
}

// run checks the job, chooses the widest vectors that suit it, and shares the rows of tiles among threads.
func (j *job) run(threads int) error {
	if err := j.prepare(); err != nil {
		return err
	}
	if j.dst.empty() {
		return nil
	}
	pixels := j.dst.Width * j.dst.Height
	if pixels <= fewPixels {
		j.fillPlain(image.Rect(0, 0, j.dst.Width, j.dst.Height))
		return nil
	}
	for j.vectors > simd.Portable && !j.fitsVectors() {
		j.vectors--
	}
	threads = parallel.Threads(threads, pixels, threadGrain)
	strips := round.Pieces(j.dst.Height, tileHeight)
	parallel.For(threads, strips, *j, job.strip)
	return nil
}

// lanes returns the number of pixels that the job's routines compute at a time.
func (j *job) lanes() int { return lanesAt[j.vectors] }

var lanesAt = [...]int{simd.Portable: 1, simd.AVX2: 8, simd.AVX512: 16}

// fitsVectors reports whether the routines for j.vectors can do the job. The output must be at least one vector
// wide, and the source at least 2 x 2. Source coordinates must fit 20 bits and source offsets 31 bits, and the
// matrix must have no extreme entries.
func (j *job) fitsVectors() bool {
	const largestCoordinate = (1 << 20) - 1             // the general routine's limit; see bias in internal/gen
	const leastEntry, greatestEntry = 0x1p-200, 0x1p200 // these keep the reciprocal of the divisor w finite
	for _, v := range j.m {
		size := math.Abs(v)
		extreme := size < leastEntry || size > greatestEntry
		if size != 0 && extreme {
			return false
		}
	}
	shortSide := min(j.src.Width, j.src.Height)
	longSide := max(j.src.Width, j.src.Height)
	sidesFit := shortSide >= 2 && longSide < largestCoordinate
	offsetsFit := len(j.src.span()) <= math.MaxInt32
	return j.dst.Width >= j.lanes() && sidesFit && offsetsFit
}

// strip fills the i'th row of tiles. The unused parameter is the worker's number, which parallel.For passes.
func (j job) strip(_, i int) {
	top := i * tileHeight
	bottom := min((i+1)*tileHeight, j.dst.Height)
	lanes := j.lanes()
	for left := 0; left < j.dst.Width; {
		// Tiles are whole vectors wide, so the last may overlap the one before.
		left = min(left, j.dst.Width-lanes)
		remaining := j.dst.Width - left
		right := left + min(tileWidth, round.AlignDown(remaining, lanes))
		j.fill(image.Rect(left, top, right, bottom))
		left = right
	}
}
