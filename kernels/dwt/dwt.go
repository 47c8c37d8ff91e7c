// Package dwt computes the two-dimensional wavelet transforms of JPEG 2000 (ITU-T T.800, Annex F): the reversible
// 5/3 on int32 samples and the irreversible 9/7 on float32 samples.
//
// [Forward] turns a [Plane] of any size and origin into sub-bands, and [Inverse] turns them back. [Bands] locates
// the sub-bands, and [Picture] draws them. Samples are transformed as they are, with no level shift. 5/3 gives the
// standard's coefficients for samples up to [MaxLossless]. Beyond that its sums may wrap around, as Go's integers
// do, and Inverse still restores the plane.
//
// # Terms
//
// The transform of a row or column is a sequence of lifting steps: two for 5/3, and four for 9/7. A step adds to
// every other sample a multiple of the sum of its two neighbours. Afterwards the samples at even coordinates are
// the low band, and the samples at odd coordinates are the high band.
//
// A level, or decomposition, transforms every column and every row, which gives four sub-bands. The next level
// transforms LL, the band that is low in both directions. The Mallat layout stores each level's bands as quadrants:
//
//	+----+----+
//	| LL | HL |
//	+----+----+
//	| LH | HH |
//	+----+----+
//
// The forward transform is also called analysis, and the inverse synthesis.
//
// # Design
//
// A level reads its input once and writes its output once. It is cut into tiles, which threads share. Each tile
// takes its rows two at a time from the top, and lifts them vertically and horizontally at once. LL goes to a
// scratch plane for the next level. The other bands are final, so in a large plane their stores bypass the cache.
//
// All the lifting uses one recurrence, called the cascade, which does every step in a single pass over the samples.
// It takes a pair (t, u) of neighbouring samples, and each lifting step does
//
//	t, u = previous, t + weight*(previous+u)
//
// where previous is the u that the same step received for the preceding pair, and 5/3 rounds the product. With s
// steps, the pair that comes out is finished, and lies s samples behind the pair that went in. That distance is the
// cascade's lag. Down the columns, previous is a saved row; along a row, it is the vector of u shifted by one lane.
//
// The cascade's output does not depend on its initial state once s pairs have gone in. So a tile starts to read s
// samples early, which with the lag makes s pairs before its first result. Samples beyond the plane's edges are read
// from their mirror images. The lifting then needs no special cases.
//
// With AVX-512 or AVX2, chosen at run time, an assembly routine lifts a pair of rows in registers (sweep.go), and a
// level only a few vectors wide is done in strips of columns (narrow.go). Plain Go lifts the columns and the rows
// in turn, through scratch space (lines.go).
package dwt

import (
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/boolean"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/simd"
)

//go:generate go run ./internal/gen

// Forward writes to dst the transform of src after the given number of decompositions. The planes must cover the
// same rectangle. They may share memory, at the cost of a copy. If they are the same large plane, only about a
// third of it is copied.
//
// If some level is a single row or column at an odd coordinate, the standard doubles its samples, which could
// overflow. In that case Forward refuses int32 samples beyond ±[MaxLossless].
//
// It uses up to threads threads, or one per core if threads is 0, and the result
// does not depend on their number. Scratch space is reused between calls, so
// that a small transform allocates nothing.
func Forward[T Sample](dst, src Plane[T], levels, threads int) error {
	return transform(forward, dst, src, levels, threads, simd.Best)
}

// Inverse undoes [Forward] with the same number of levels: exactly for int32,
// and to within rounding for float32.
func Inverse[T Sample](dst, src Plane[T], levels, threads int) error {
	return transform(inverse, dst, src, levels, threads, simd.Best)
}

type direction int

const (
	forward direction = iota
	inverse
)

// firstParity returns the parity of the coordinates that the first lifting step changes: 1 (odd) for the forward
// transform, and 0 (even) for the inverse. Each of the cascade's pairs starts at a coordinate of this parity.
func (d direction) firstParity() int { return boolean.OneIf(d == forward) }

// level returns the level to do once i of depth levels are done. Levels count from 0, the finest, where the forward
// transform starts and the inverse ends.
func (d direction) level(i, depth int) int {
	if d == forward {
		return i
	}
	return depth - 1 - i
}

// These thresholds are choices, and change only the speed.
const (
	// threadGrain is the fewest samples for each thread, 128 by 128. It weighs a thread's work against the cost of
	// handing the work over.
	threadGrain = 1 << 14
	// minStreamSamples is the size from which a plane's final output bypasses the cache. Input and output then take
	// 16 MiB together, which is assumed to outgrow it. Smaller output stays cached for the caller to read.
	minStreamSamples = 1 << 21
)

// transform is Forward or Inverse, with the vector instructions to use as a parameter.
func transform[T Sample](dir direction, dst, src Plane[T], levels, threads int, vectors simd.Level) error {
	err := checkTransform(dir, &dst, &src, levels)
	if err != nil || src.Rect.Empty() {
		return err
	}
	if isShortLine(src.Rect) {
		transformShortLine(dir, &dst, &src, levels)
		return nil
	}
	f := filterOf[T]()
	p, reused := f.passes.Get().(*pass[T])
	if !reused {
		p = new(pass[T])
	}
	defer func() {
		// The pool must not keep the caller's planes alive.
		p.image.Pix = nil
		p.low.Pix = nil
		p.bands.Pix = nil
		f.passes.Put(p)
	}()

	p.cascade = &f.cascades[vectors][dir]
	p.dir = dir
	p.threads = parallel.Threads(threads, src.Rect.Dx()*src.Rect.Dy(), threadGrain)
	p.runLevels(&dst, &src, Depth(src.Rect, levels))
	return nil
}

// runLevels does depth levels of the transform from src to dst. If the planes overlap, the output would overwrite
// unread input. Then either *src is pointed at a copy, or level 0 orders its rows so as to copy less (waves.go).
func (p *pass[T]) runLevels(dst, src *Plane[T], depth int) {
	overlap := alias.Overlap(dst.span(), src.span())
	inWaves := overlap && depth > 0 && fitsWaves(dst, src)
	if overlap && !inWaves {
		*src = p.copyOf(*src)
	}
	if depth == 0 {
		dst.copyFrom(*src)
		return
	}
	samples, bands := src, dst
	if p.dir == inverse {
		samples, bands = bands, samples
	}
	p.bands = *bands
	// locateLow points plane at the LL band that n decompositions leave. With none, that is the image itself. The
	// last LL lies among the other bands, and those in between lie in scratch space.
	locateLow := func(plane *Plane[T], n int) {
		r := halveTimes(src.Rect, n)
		plane.Rect = r
		switch n {
		case 0:
			plane.Pix, plane.Stride = samples.Pix, samples.Stride
		case depth:
			plane.Pix, plane.Stride = bands.Pix, bands.Stride
		default:
			// A buffer keeps its contents if it is asked for the same size again. So the level that reads this LL
			// gets what the level before it wrote.
			*plane = p.lows[n%2].plane(r)
		}
	}
	outgrowsCache := src.Rect.Dx()*src.Rect.Dy() >= minStreamSamples
	for i := range depth {
		level := p.dir.level(i, depth)
		locateLow(&p.image, level)
		locateLow(&p.low, level+1)
		// Each forward level finishes three bands. The inverse's output is read again, except at level 0.
		hasFinalOutput := p.dir == forward || level == 0
		p.stream = outgrowsCache && hasFinalOutput && p.hasVectors()
		if inWaves && level == 0 {
			p.runInWaves()
		} else {
			p.run()
		}
	}
}
