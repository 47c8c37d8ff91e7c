package dwt

import (
	"image"

	"github.com/cellbench/cellbench/internal/simd"
)

// shortLine is the most samples that are quicker to lift one at a time than to set up tiles for.
const shortLine = 128

// isShortLine reports whether r is a short row on the x axis or a short column on
// the y axis, which no level lifts across.
func isShortLine(r image.Rectangle) bool {
	isRow := r.Min.Y == 0 && r.Max.Y == 1
	isColumn := r.Min.X == 0 && r.Max.X == 1
	return (isRow && r.Dx() <= shortLine) || (isColumn && r.Dy() <= shortLine)
}

// transformShortLine does all the levels of such a line.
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

// A lineLevel lifts a short line of two samples or more in place. Parity is that of its first coordinate.
type lineLevel[T Sample] struct {
	*cascade[T]
	padded [shortLine + 2*maxSteps + 2]T // the samples, between their mirror images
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
	// The cascade gives its results out late, by its steps.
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
			from := mirror(i, before, before+len(line)) // which has the same parity
			band[i>>1] = band[from>>1]
		}
	}
	l.lift(inverse, pairs)
	copy(line, l.padded[before+l.steps:])
}

// margins returns what lies before and after n samples, in a padded line of so many pairs.
func margins(before, n, pairs int) [2]stretch {
	return [2]stretch{{lo: 0, hi: before}, {lo: before + n, hi: 2 * pairs}}
}

// lift calls the cascade's row routine by name, which keeps l on the stack.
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
