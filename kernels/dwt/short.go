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
	dstStep, srcStep := 1, 1
	if r.Min.Y != 0 || r.Max.Y != 1 { // a column, which is taken as a row
		r = image.Rect(r.Min.Y, 0, r.Max.Y, 1)
		dstStep, srcStep = dst.Stride, src.Stride
	}
	var data [shortLine]T
	line := data[:r.Dx()]
	for i := range line {
		line[i] = src.Pix[i*srcStep]
	}
	l := lineLevel[T]{cascade: &filterOf[T]().cascades[simd.Portable][dir]}
	depth := Depth(r, levels)
	for level := range depth {
		if dir == inverse {
			level = depth - 1 - level
		}
		lo, hi := r.Min.X, r.Max.X
		for range level {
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
	for i, v := range line {
		dst.Pix[i*dstStep] = v
	}
}

// A lineLevel lifts a short line of two samples or more in place. Parity is that of its first coordinate.
type lineLevel[T Sample] struct {
	*cascade[T]
	padded [shortLine + 2*maxSteps + 2]T
	t, u   [shortLine/2 + maxSteps + 1]T
}

func (l *lineLevel[T]) analyse(line []T, parity int) {
	before := l.steps + 1 - parity // so that the first pair starts with an odd sample
	pairs := (before + len(line) + l.steps + 1) / 2
	copy(l.padded[before:], line)
	for _, outside := range [...]stretch{{0, before}, {before + len(line), 2 * pairs}} {
		for i := outside.lo; i < outside.hi; i++ {
			l.padded[i] = line[mirror(i-before, 0, len(line))]
		}
	}
	l.lift(forward, pairs)
	lows := halfUp(len(line) - parity)
	copy(line[:lows], l.u[l.steps:])
	copy(line[lows:], l.t[l.steps+1-parity:])
}

func (l *lineLevel[T]) synthesise(line []T, parity int) {
	before := l.steps + parity // so that the first pair starts with an even sample
	pairs := (before + len(line) + l.steps + 1) / 2
	lows := halfUp(len(line) - parity)
	copy(l.t[halfUp(before):], line[:lows])
	copy(l.u[before>>1:], line[lows:])
	bands := [...][]T{l.t[:], l.u[:]}
	for _, outside := range [...]stretch{{0, before}, {before + len(line), 2 * pairs}} {
		for i := outside.lo; i < outside.hi; i++ {
			band := bands[i&1]
			band[i>>1] = band[mirror(i, before, before+len(line))>>1]
		}
	}
	l.lift(inverse, pairs)
	copy(line, l.padded[before+l.steps:])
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
