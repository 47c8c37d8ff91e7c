package dwt

import (
	"image"

	"github.com/cellbench/cellbench/internal/simd"
)

// This file transforms a plane that is a single short row or column, for which setting up tiles would take longer
// than the lifting.

const (
	// maxShortLine is the most samples in a short line. It is a choice: a short line is lifted without vectors, in
	// arrays of this size that every call must clear.
	maxShortLine = 128
	maxPadded    = maxShortLine + maxPads // the most samples that a cascade reads along a short line
)

// isShortLine reports whether r is a short row at y = 0 or a short column at x = 0. Such a line keeps that
// coordinate at every level, so its transform is one-dimensional.
func isShortLine(r image.Rectangle) bool {
	shortRow := isRowAtZero(r) && r.Dx() <= maxShortLine
	shortColumn := isColumnAtZero(r) && r.Dy() <= maxShortLine
	return shortRow || shortColumn
}

func isRowAtZero(r image.Rectangle) bool    { return r.Min.Y == 0 && r.Max.Y == 1 }
func isColumnAtZero(r image.Rectangle) bool { return r.Min.X == 0 && r.Max.X == 1 }

// transformShortLine does all the levels of a plane for which isShortLine is true.
func transformShortLine[T Sample](dir direction, dst, src *Plane[T], levels int) {
	r := src.Rect
	isRow := isRowAtZero(r)
	if !isRow {
		r = columnAsRow(r)
	}
	var data [maxShortLine]T
	line := data[:r.Dx()]
	if isRow {
		copy(line, src.Pix)
	} else {
		src.readColumn(line, 0)
	}
	f := filterOf[T]()
	l := shortLifter[T]{cascade: &f.cascades[simd.Portable][dir]}
	depth := Depth(r, levels)
	for i := range depth {
		level := dir.level(i, depth)
		covered := halveTimes(r, level)
		part := line[:covered.Dx()]
		parity := covered.Min.X & 1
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

// A shortLifter lifts a short line, one level at a time, in its own scratch space.
type shortLifter[T Sample] struct {
	*cascade[T]
	padded [maxPadded]T     // the samples, extended at both ends by their mirror images
	t, u   [maxPadded / 2]T // the first and the second coefficient of each pair
}

// analyse transforms in place a line of at least two samples, and stores the low band ahead of the high band. parity
// is that of the line's first coordinate.
func (l *shortLifter[T]) analyse(line []T, parity int) {
	// The left margin is the least that covers the steps and makes the first pair start with an odd sample. Both
	// filters have an even number of steps.
	before := l.steps + 1 - parity
	pairs := halfUp(before + len(line) + l.steps)
	copy(l.padded[before:], line)
	for _, outside := range margins(before, len(line), pairs) {
		for i := outside.lo; i < outside.hi; i++ {
			l.padded[i] = line[Mirror(i-before, 0, len(line))]
		}
	}
	l.lift(forward, pairs)
	lows := lowCount(len(line), parity)
	// Skip what the cascade produced for the left margin, and during its lag.
	copy(line[:lows], l.u[l.steps:])
	copy(line[lows:], l.t[highLag(l.steps, parity):])
}

// synthesise undoes analyse.
func (l *shortLifter[T]) synthesise(line []T, parity int) {
	before := l.steps + parity // the left margin: as in analyse, but the first pair starts with an even sample
	pairs := halfUp(before + len(line) + l.steps)
	lows := lowCount(len(line), parity)
	// The margin's samples alternate between the bands, and start with the low band.
	copy(l.t[halfUp(before):], line[:lows])
	copy(l.u[before/2:], line[lows:])
	bands := [...][]T{lowBand: l.t[:], highBand: l.u[:]}
	for _, outside := range margins(before, len(line), pairs) {
		for i := outside.lo; i < outside.hi; i++ {
			band := bands[i&1]
			from := Mirror(i, before, before+len(line)) // mirroring keeps the parity, so this is in the same band
			band[i>>1] = band[from>>1]
		}
	}
	l.lift(inverse, pairs)
	copy(line, l.padded[before+l.steps:]) // skips the left margin and the cascade's lag
}

// margins returns the indices to the left and to the right of the samples in a padded line. The line is 2*pairs long,
// and its n samples start at the given index.
func margins(before, n, pairs int) [2]interval {
	return [2]interval{{lo: 0, hi: before}, {lo: before + n, hi: 2 * pairs}}
}

// lift runs the cascade along the padded line. It calls the routine by name, because a call through l.row would
// make l escape to the heap.
func (l *shortLifter[T]) lift(dir direction, pairs int) {
	w := &l.weights[loneRow]
	switch l := any(l).(type) {
	case *shortLifter[int32]:
		if dir == forward {
			analyseRow53(l.padded[:], l.t[:pairs], l.u[:], w)
		} else {
			synthesiseRow53(l.padded[:], l.t[:pairs], l.u[:], w)
		}
	case *shortLifter[float32]:
		if dir == forward {
			analyseRow97(l.padded[:], l.t[:pairs], l.u[:], w)
		} else {
			synthesiseRow97(l.padded[:], l.t[:pairs], l.u[:], w)
		}
	}
}
