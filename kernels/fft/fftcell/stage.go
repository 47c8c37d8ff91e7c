package fftcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// stageUnroll is the number of vectors in a trip of the variant unrolled.
const stageUnroll = 4

// A stageShape picks one of the copies of FFTC's loop. A group is a run of
// butterflies that share a twiddle.
type stageShape struct {
	scalar bool
	unroll int
	// dist is the length of a group, if a trip spans several; otherwise 0.
	dist   int
	scaled bool // it ends an inverse transform
}

// step is the number of butterflies in a trip.
func (s stageShape) step() int {
	if s.scalar {
		return 1
	}
	return lanes * s.unroll
}

func (s stageShape) String() string {
	name := fmt.Sprintf("fft.radix2.by%d", s.step())
	if s.dist > 0 {
		name += fmt.Sprintf(".dist%d", s.dist)
	}
	if s.scaled {
		name += ".scaled"
	}
	return name
}

// A stageWriter writes the routine for a block of radix-2 butterflies.
type stageWriter struct {
	complexOps
	stageShape
	low, high, out, table vector // pointers
	gap, scale            asm.Reg
}

// stageRoutine takes the pointers of a stageWriter, the bytes from a sum to its
// difference, the bits of the scale, the groups, and the trips in each.
var stageRoutine = asm.Cached(func(shape stageShape) *asm.Routine {
	return asm.Build(shape.String(), func(b *asm.Builder) {
		pointers := func() vector { return vector{b.Arg(), b.Arg()} }
		w := stageWriter{complexOps{b}, shape, pointers(), pointers(), pointers(), pointers(), b.Arg(), b.Arg()}
		groups, trips := b.Shape(), b.Shape()
		if shape.unroll > 1 {
			b.Restrict()
		}
		if shape.scaled {
			w.scale = b.Splat(w.scale, 0)
		}
		if shape.dist > 0 {
			b.Loop(trips, w.shortGroups)
		} else {
			b.Loop(groups, func() { w.longGroup(trips) })
		}
	})
})

// longGroup is the inner loop of the algorithm as it is printed.
func (w *stageWriter) longGroup(trips asm.Reg) {
	twiddle := w.loadScalar(w.table)
	if !w.scalar {
		twiddle = w.spread(twiddle, 0, 0, 0, 0)
	}
	differences := vector{w.A(w.out.re, w.gap), w.A(w.out.im, w.gap)}
	w.Loop(trips, func() {
		for i := range w.unroll {
			sum, difference := w.combine(i, twiddle)
			w.write(sum, i, w.out)
			w.write(difference, i, differences)
		}
		w.advance(w.step(), w.low, w.high, w.out, differences)
	})
	for _, p := range []asm.Reg{w.out.re, w.out.im, w.table.re, w.table.im} {
		w.To(p).A(p, w.gap)
	}
}

// shortGroups is a trip that spans several groups. In the first two stages so
// does each vector, whose sums and differences must be shuffled together.
func (w *stageWriter) shortGroups() {
	var twiddle vector
	for i := range w.unroll {
		group := i * lanes &^ (w.dist - 1) / lanes // in vectors
		if group == i {
			switch twiddle = w.read(i, w.table); {
			case w.dist == 2:
				twiddle = w.spread(twiddle, 0, 0, 2, 2)
			case w.dist > 2:
				twiddle = w.spread(twiddle, 0, 0, 0, 0)
			}
		}
		x, y := w.combine(i, twiddle)
		switch w.dist {
		case 1:
			x, y = w.pick(x, y, 0, 4, 1, 5), w.pick(x, y, 2, 6, 3, 7)
		case 2:
			x, y = w.pick(x, y, 0, 1, 4, 5), w.pick(x, y, 2, 3, 6, 7)
		}
		w.write(x, i+group, w.out)
		w.write(y, i+group+max(w.dist/lanes, 1), w.out)
	}
	w.advance(w.step(), w.low, w.high, w.table)
	w.advance(2*w.step(), w.out)
}

// combine is the ith butterfly of a trip, or vector of them.
func (w *stageWriter) combine(i int, twiddle vector) (sum, difference vector) {
	x, y := w.read(i, w.low), w.read(i, w.high)
	sum, difference = w.add(x, y), w.mul(w.sub(x, y), twiddle)
	if w.scaled {
		return w.times(sum, w.scale), w.times(difference, w.scale)
	}
	return sum, difference
}

func (w *stageWriter) pick(x, y vector, lanes ...int) vector {
	return vector{w.Pick(x.re, y.re, lanes...), w.Pick(x.im, y.im, lanes...)}
}

func (w *stageWriter) spread(x vector, lanes ...int) vector { return w.pick(x, x, lanes...) }

func (w *stageWriter) loadScalar(p vector) vector {
	return vector{w.LoadScalar(0, p.re), w.LoadScalar(0, p.im)}
}

func (w *stageWriter) read(i int, p vector) vector {
	if w.scalar {
		return w.loadScalar(p)
	}
	return vector{w.Lqd(i*quadword, p.re), w.Lqd(i*quadword, p.im)}
}

func (w *stageWriter) write(x vector, i int, p vector) {
	if w.scalar {
		w.StoreScalar(x.re, floatSize, p.re)
		w.StoreScalar(x.im, floatSize, p.im)
		return
	}
	w.Stqd(x.re, i*quadword, p.re)
	w.Stqd(x.im, i*quadword, p.im)
}

func (w *stageWriter) advance(points int, pointers ...vector) {
	for _, p := range pointers {
		w.To(p.re).Ai(p.re, points*floatSize)
		w.To(p.im).Ai(p.im, points*floatSize)
	}
}
