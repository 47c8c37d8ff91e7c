package fftcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A stageShape selects a version of FFTC's loop. A group is a run of butterflies that share a twiddle. A trip is
// one iteration of the loop.
type stageShape struct {
	// scalar selects code that does one butterfly per trip. unroll must then be 1.
	scalar bool
	// unroll is the number of vectors of butterflies in a trip.
	unroll int
	// dist is the length of a group if a trip spans several groups, and otherwise 0.
	dist int
	// scalarTwiddles makes the second stage load its twiddles one at a time, although the two that a vector needs lie
	// in one quadword. dist must then be 2.
	scalarTwiddles bool
	// aliased says that the outputs might overlap the inputs, so each statement
	// loads its operands again after the store before it.
	aliased bool
	// scaled multiplies the outputs by 1/n, in the last stage of an inverse transform.
	scaled bool
}

// style returns how the loop loads and stores its numbers.
func (s stageShape) style() kit.Style {
	if s.scalar {
		return kit.Scalar
	}
	return kit.Vector
}

// step returns the number of butterflies in a trip.
func (s stageShape) step() int { return s.style().Lanes() * s.unroll }

func (s stageShape) String() string {
	name := fmt.Sprintf("fft.radix2.by%d", s.step())
	if s.dist > 0 {
		name += fmt.Sprintf(".dist%d", s.dist)
	}
	if s.scalarTwiddles {
		name += ".splats"
	}
	if s.aliased {
		name += ".aliased"
	}
	if s.scaled {
		name += ".scaled"
	}
	return name
}

// A pointer is a pair of registers with the addresses of a number's two parts, which FFTC keeps in separate arrays.
type pointer struct{ re, im asm.Reg }

// A stageWriter writes the routine for a block of radix-2 butterflies.
type stageWriter struct {
	complexOps
	stageShape
	low, high pointer // to the butterflies' two inputs
	out       pointer // to their sums
	table     pointer // to their twiddles
	gap       asm.Reg // bytes from a sum to its difference
	scale     asm.Reg // 1/n, if the stage is scaled
}

// stageRoutine returns the routine for a block of a stage. The routine's arguments are the four pointers of a
// stageWriter, with two addresses each, then the gap, the scale as float32 bits, the number of groups, and the trips in
// each group. If a trip spans several groups, the number of groups is unused, and the trips are those of the block.
var stageRoutine = asm.Cached(func(shape stageShape) *asm.Routine {
	return asm.Build(shape.String(), func(b *asm.Builder) {
		pointerArg := func() pointer { return pointer{b.Arg(), b.Arg()} }
		w := stageWriter{complexOps: complexOps{b}, stageShape: shape}
		w.low = pointerArg()
		w.high = pointerArg()
		w.out = pointerArg()
		w.table = pointerArg()
		w.gap = b.Arg()
		w.scale = b.Arg()
		groups, trips := b.Shape(), b.Shape()
		mayOverlap := shape.aliased || shape.scalar // a scalar's store rewrites the whole quadword around it
		if !mayOverlap {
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

// longGroup emits the loop over one group, and then advances the pointers to the next group.
func (w *stageWriter) longGroup(trips asm.Reg) {
	twiddle := w.loadScalar(0, w.table)
	if !w.scalar {
		twiddle = w.splat(twiddle)
	}
	differences := pointer{w.A(w.out.re, w.gap), w.A(w.out.im, w.gap)}
	w.Loop(trips, func() {
		for i := range w.unroll {
			if w.aliased {
				w.butterflyByStatements(i, twiddle, differences)
				continue
			}
			sum, difference := w.combine(i, twiddle)
			w.write(sum, i, w.out)
			w.write(difference, i, differences)
		}
		w.advance(w.step(), w.low, w.high, w.out, differences)
	})
	// In a block of several groups, the gap is one group long. So the next group's sums start one gap on, after this
	// group's differences, and its twiddle is one gap on in the table.
	for _, p := range []asm.Reg{w.out.re, w.out.im, w.table.re, w.table.im} {
		w.To(p).A(p, w.gap)
	}
}

// butterflyByStatements emits the ith vector of butterflies of a trip, in the order of the authors' C: the sums' real
// parts, their imaginary parts, and then the differences.
func (w *stageWriter) butterflyByStatements(i int, twiddle vector, differences pointer) {
	offset := i * quadword
	storeSum := func(low, high, out asm.Reg) {
		sum := w.Fa(w.Lqd(offset, low), w.Lqd(offset, high))
		if w.scaled {
			sum = w.Fm(sum, w.scale)
		}
		w.Stqd(sum, offset, out)
	}
	storeSum(w.low.re, w.high.re, w.out.re)
	storeSum(w.low.im, w.high.im, w.out.im)
	difference := w.sub(w.read(i, w.low), w.read(i, w.high))
	twiddled := w.mul(difference, twiddle)
	w.write(w.applyScale(twiddled), i, differences)
}

// shortGroups emits a trip that spans several groups.
func (w *stageWriter) shortGroups() {
	groupVectors := max(w.dist/lanes, 1) // the groups within one vector count as one
	var twiddle vector
	for i := range w.unroll {
		groupStart := i - i%groupVectors
		if i == groupStart {
			twiddle = w.twiddlesOf(i)
		}
		sums, differences := w.combine(i, twiddle)
		first, second := w.interleave(sums, differences)
		at := i + groupStart // in vectors: the differences of the earlier groups come before these sums
		w.write(first, at, w.out)
		w.write(second, at+groupVectors, w.out)
	}
	w.advance(w.step(), w.low, w.high, w.table)
	w.advance(2*w.step(), w.out)
}

// interleave returns two vectors of output, in which each group's sums are followed by its differences. That takes
// shuffles only in the first two stages, where a vector spans several groups.
func (w *stageWriter) interleave(sums, differences vector) (first, second vector) {
	switch w.dist {
	case 1:
		// These are [kit.Zip]'s patterns. Zip would shuffle all the real parts first, which changes the schedule.
		first = w.pick(sums, differences, 0, 4, 1, 5)  // s0 d0 s1 d1
		second = w.pick(sums, differences, 2, 6, 3, 7) // s2 d2 s3 d3
	case 2:
		first = w.pick(sums, differences, 0, 1, 4, 5)  // s0 s1 d0 d1
		second = w.pick(sums, differences, 2, 3, 6, 7) // s2 s3 d2 d3
	default:
		first, second = sums, differences
	}
	return first, second
}

// twiddlesOf returns a twiddle for each lane of the ith vector of a trip. The table has an entry for every butterfly,
// and a group uses the entry of its first.
func (w *stageWriter) twiddlesOf(i int) vector {
	switch {
	case w.dist == 1:
		return w.read(i, w.table)
	case w.scalarTwiddles: // the vector has two groups
		first := w.splat(w.loadScalar(i*lanes, w.table))
		second := w.splat(w.loadScalar(i*lanes+w.dist, w.table))
		return w.pick(first, second, 0, 0, 4, 4) // two lanes of each
	case w.dist == 2:
		twiddles := w.read(i, w.table)
		return w.pick(twiddles, twiddles, 0, 0, 2, 2) // the two groups start at lanes 0 and 2
	}
	return w.splat(w.read(i, w.table))
}

// combine emits the ith vector of butterflies of a trip, or in scalar code the trip's one butterfly.
func (w *stageWriter) combine(i int, twiddle vector) (sum, difference vector) {
	x, y := w.read(i, w.low), w.read(i, w.high)
	sum = w.add(x, y)
	difference = w.mul(w.sub(x, y), twiddle)
	return w.applyScale(sum), w.applyScale(difference)
}

// applyScale returns x multiplied by the scale if the stage is scaled, and otherwise x.
func (w *stageWriter) applyScale(x vector) vector {
	if w.scaled {
		return w.times(x, w.scale)
	}
	return x
}

// pick is [asm.Builder.Pick] for both parts. The parameter from gives the source of each lane of the result: 0 to 3 are
// the lanes of x, and 4 to 7 those of y.
func (w *stageWriter) pick(x, y vector, from ...int) vector {
	return vector{w.Pick(x.re, y.re, from...), w.Pick(x.im, y.im, from...)}
}

// splat returns a vector that has the first number of x in every lane.
func (w *stageWriter) splat(x vector) vector { return w.pick(x, x, 0, 0, 0, 0) }

// loadScalar loads the one complex number at the given offset in points from p.
func (w *stageWriter) loadScalar(points int, p pointer) vector {
	return vector{w.LoadScalar(points*word, p.re), w.LoadScalar(points*word, p.im)}
}

// read loads the ith vector of a trip from p, or in scalar code the trip's one number.
func (w *stageWriter) read(i int, p pointer) vector {
	style := w.style()
	words := i * style.Lanes()
	return vector{style.Load(w.Builder, words, p.re), style.Load(w.Builder, words, p.im)}
}

// write stores x where read would load it.
func (w *stageWriter) write(x vector, i int, p pointer) {
	style := w.style()
	words := i * style.Lanes()
	style.Store(w.Builder, x.re, words, p.re)
	style.Store(w.Builder, x.im, words, p.im)
}

// advance moves the pointers on by the given number of points.
func (w *stageWriter) advance(points int, pointers ...pointer) {
	for _, p := range pointers {
		kit.Advance(w.Builder, points*word, p.re, p.im)
	}
}
