// Package dwt computes the two-dimensional wavelet transforms of JPEG 2000
// (ITU-T T.800, Annex F): the reversible 5/3 on int32 samples and the
// irreversible 9/7 on float32 ones.
//
// [Forward] turns a [Plane] of any size and origin into sub-bands in Mallat
// layout, which [Bands] locates and [Picture] draws, and [Inverse] turns them
// back. Samples go in as they are, with no level shift. 5/3 gives the standard's
// coefficients for samples up to [MaxLossless]. Beyond that its sums may wrap
// around, as Go's do, and Inverse still restores the plane.
//
// # Design
//
// A level reads its input once and writes its output once. It is cut into
// tiles, which threads share. Each tile streams down its rows two at a time,
// and lifts them in both directions at once. The low band goes to a scratch plane
// for the next level. The other bands are final, so in a large plane they bypass
// the cache.
//
// Both directions use one recurrence, the cascade. It takes a pair (t, u) of
// neighbouring samples, and each lifting step does
//
//	t, u = previous, t + weight*(previous+u)
//
// where previous is that step's u from the pair before. After s steps the pair
// that comes out is finished, and lies s samples behind the one that went in.
// Down the columns, previous is a saved row; along a row, it is the same vector
// moved by one lane. The cascade forgets its state after s pairs, so a tile
// starts s samples early and the plane's edges are mirrored, which leaves the
// lifting with no special cases.
//
// With AVX-512 or AVX2, chosen at run time, one sweep lifts a pair of rows in
// registers, and a level only a few vectors wide goes by strips of columns. Plain
// Go lifts the columns and the rows in turn, through lines of scratch space.
package dwt

import (
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/simd"
)

//go:generate go run ./internal/gen

// Forward writes to dst the transform of src after the given number of
// decompositions. The planes must cover the same rectangle. They may share
// memory, at the cost of a copy. If they are the same large plane, only about a
// third of it is copied.
//
// It refuses int32 samples that it might be unable to restore: those beyond
// [MaxLossless], if some level is one odd row or column.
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

// firstParity is the parity of the samples that the first lifting step changes: odd
// going forward, even going back. Each of the cascade's pairs starts with such a sample.
func (d direction) firstParity() int {
	if d == forward {
		return 1
	}
	return 0
}

// level returns which of so many levels is done ith, with the finest as level 0.
func (d direction) level(i, depth int) int {
	if d == forward {
		return i
	}
	return depth - 1 - i
}

const (
	threadGrain = 1 << 14 // samples that repay a thread
	streamFrom  = 1 << 21 // samples in a plane whose output would only flush the cache
)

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
	p, _ := f.passes.Get().(*pass[T])
	if p == nil {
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

// runLevels does a whole transform. It may replace src by a copy.
func (p *pass[T]) runLevels(dst, src *Plane[T], depth int) {
	large := src.Rect.Dx()*src.Rect.Dy() >= streamFrom && p.lanes > 0
	overlap := alias.Overlap(dst.span(), src.span())
	inWaves := overlap && depth > 0 && fitsWaves(dst, src)
	if overlap && !inWaves {
		*src = p.copyOf(*src)
	}
	if depth == 0 {
		dst.copyFrom(*src)
	}
	samples, bands := src, dst
	if p.dir == inverse {
		samples, bands = bands, samples
	}
	p.bands = *bands
	// place makes a plane the LL band after so many decompositions.
	place := func(plane *Plane[T], level int) {
		r := src.Rect
		for range level {
			r = halve(r)
		}
		plane.Rect = r
		switch level {
		case 0:
			plane.Pix, plane.Stride = samples.Pix, samples.Stride
		case depth:
			plane.Pix, plane.Stride = bands.Pix, bands.Stride
		default:
			plane.Pix = p.lows[level%2].take(r.Dx() * r.Dy())
			plane.Stride = r.Dx()
		}
	}
	for i := range depth {
		level := p.dir.level(i, depth)
		place(&p.image, level)
		place(&p.low, level+1)
		p.stream = large && (p.dir == forward || level == 0) // the inverse soon reads its other levels again
		if inWaves && level == 0 {
			p.runInWaves()
		} else {
			p.run()
		}
	}
}
