package dwt

import (
	"image"

	"github.com/cellbench/cellbench/internal/simd"
)

// This file transforms a plane that is a single short row or column, for which setting up tiles would take longer
// than the lifting.

// shortLine is the most samples in a short line.
const shortLine = 128

// isShortLine reports whether r is a short row at y = 0 or a short column at x = 0. Such a line keeps that
// coordinate at every level, so its transform is one-dimensional.
func isShortLine(r image.Rectangle) bool {
	isRow := r.Min.Y == 0 && r.Max.Y == 1
	isColumn := r.Min.X == 0 && r.Max.X == 1
	return (isRow && r.Dx() <= shortLine) || (isColumn && r.Dy() <= shortLine)
}

// transformShortLine does all the levels of a plane for which isShortLine is true.
func transformShortLine[T Sample](dir direction, dst, src *Plane[T], levels int) {
	r := src.Rect
	isRow := r.Min.Y == 0 && r.Max.Y == 1
	if !isRow { // a column is taken as a row
		r = image.Rect(r.Min.Y, 0, r.Max.Y, 1)
	}
	var data [shortLine]T
	line := data[:r.Dx()]
	if isRow {
		copy(line, src.Pix)
	} else {
		src.readColumn(line, 0)
	}
	l := lineLevel[T]{cascade: &filterOf[T]().cascades[simd.Portable][dir]}
	depth := Depth(r, levels)
	for i := range depth {
		lo, hi := r.Min.X, r.Max.X
		for range dir.level(i, depth) {
			lo, hi = halfUp(lo), halfUp(hi)
		}
		part := line[:hi-lo]
		parity := lo & 1
		switch {
		case len(part) == 1 && dir == forward:
			double(part, part, parity)
		case len(part) == 1:
			undouble(part, part, parity)
		case dir == forward:
			l.analyse(part, parity)
		default:
			l.synthesise(part, parity)
		}
	}
	if isRow {
		copy(dst.Pix, line)
	} else {
		dst.writeColumn(line, 0)
	}
}

// A lineLevel is the scratch space for one level of a short line. Its methods analyse and synthesise transform, in
// place, a line of at least two samples. Their argument parity is the parity of the line's first coordinate.
type lineLevel[T Sample] struct {
	*cascade[T]
	padded [shortLine + 2*maxSteps + 2]T // the samples, extended at both ends by their mirror images
	t, u   [shortLine/2 + maxSteps + 1]T // the first and the second coefficient of each pair
}

func (l *lineLevel[T]) analyse(line []T, parity int) {
	before := l.steps + 1 - parity // so that the first pair starts with an odd sample
	pairs := halfUp(before + len(line) + l.steps)
	copy(l.padded[before:], line)
	for _, outside := range margins(before, len(line), pairs) {
		for i := outside.lo; i < outside.hi; i++ {
			l.padded[i] = line[mirror(i-before, 0, len(line))]
		}
	}
	l.lift(forward, pairs)
	lows := halfUp(len(line) - parity)
	// Skip what the cascade produced for the left margin, and during its lag.
	copy(line[:lows], l.u[l.steps:])
	copy(line[lows:], l.t[l.steps+1-parity:])
}

func (l *lineLevel[T]) synthesise(line []T, parity int) {
	before := l.steps + parity // so that the first pair starts with an even sample
	pairs := halfUp(before + len(line) + l.steps)
	lows := halfUp(len(line) - parity)
	copy(l.t[halfUp(before):], line[:lows])
	copy(l.u[before>>1:], line[lows:])
	bands := [...][]T{l.t[:], l.u[:]}
	for _, outside := range margins(before, len(line), pairs) {
		for i := outside.lo; i < outside.hi; i++ {
			band := bands[i&1]
			from := mirror(i, before, before+len(line)) // mirroring keeps the parity, so this is in the same band
			band[i>>1] = band[from>>1]
		}
	}
	l.lift(inverse, pairs)
	copy(line, l.padded[before+l.steps:])
}

// margins returns the indices to the left and to the right of the samples in a padded line. The line is 2*pairs
// long, and its n samples start at index before.
func margins(before, n, pairs int) [2]interval {
	return [2]interval{{lo: 0, hi: before}, {lo: before + n, hi: 2 * pairs}}
}

// lift runs the cascade along the padded line. It calls the routine by name, because a call through l.row would
// make l escape to the heap.
func (l *lineLevel[T]) lift(dir direction, pairs int) {
	w := &l.weights[alone]
	switch l := any(l).(type) {
	case *lineLevel[int32]:
		if dir == forward {
			splitRow53(l.padded[:], l.t[:pairs], l.u[:], w)
		} else {
			mergeRow53(l.padded[:], l.t[:pairs], l.u[:], w)
		}
	case *lineLevel[float32]:
		if dir == forward {
			splitRow97(l.padded[:], l.t[:pairs], l.u[:], w)
		} else {
			mergeRow97(l.padded[:], l.t[:pairs], l.u[:], w)
		}
	}
}
