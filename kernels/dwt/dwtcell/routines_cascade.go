package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file has the cascades: routines in which each lifting step hands its result to the next in a register. They are
// our own design, for the variants unrolled and tuned.

// A rowPair points into two neighbouring rows.
type rowPair struct{ upper, lower asm.Reg }

// columnCascade(upperOut, lowerOut, upper, lower, state, quadwords) lifts a pair of rows down the columns. For each
// quadword of a row, state holds one quadword per lifting step.
var columnCascade = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("columns"), func(b *asm.Builder) {
		out := rowPair{upper: b.Arg(), lower: b.Arg()}
		in := rowPair{upper: b.Arg(), lower: b.Arg()}
		c.cascadeColumns(b, out, in)
	})
})

// columnCascadeInPlace(upper, lower, state, quadwords) is like columnCascade, but overwrites its input rows.
var columnCascadeInPlace = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("columns"), func(b *asm.Builder) {
		rows := rowPair{upper: b.Arg(), lower: b.Arg()}
		c.cascadeColumns(b, rows, rows)
	})
})

// cascadeColumns emits the body of a column cascade. It declares the routine's last two arguments, state and
// quadwords.
func (c code) cascadeColumns(b *asm.Builder, out, in rowPair) {
	b.Restrict()
	state := b.Arg()
	quadwords := b.Shape()
	c.loop(b, quadwords, func(trips int) {
		for i := range trips {
			// This is the columns' previousFunc: state carries each step's neighbour from one pair of rows to the next.
			previous := func(step int, right asm.Reg) asm.Reg {
				at := (i*c.steps() + step) * quadword
				left := b.Lqd(at, state)
				b.Stqd(right, at, state)
				return left
			}
			upper := b.Lqd(i*quadword, in.upper)
			lower := b.Lqd(i*quadword, in.lower)
			upper, lower = c.cascade(b, upper, lower, previous)
			b.Stqd(upper, i*quadword, out.upper)
			b.Stqd(lower, i*quadword, out.lower)
		}
		kit.Advance(b, trips*quadword, in.upper, in.lower)
		if out != in {
			kit.Advance(b, trips*quadword, out.upper, out.lower)
		}
		kit.Advance(b, trips*quadword*c.steps(), state)
	})
}

// rowCascade(samples, low, high, trips) lifts along a row, eight samples per trip, and splits it into its bands or
// joins it from them. The samples start at a quadword; the bands may start at any word.
var rowCascade = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("row"), func(b *asm.Builder) {
		b.Restrict()
		r := &rowLoop{Builder: b, code: c}
		r.samples = b.Arg()
		r.low, r.high = b.Arg(), b.Arg()
		count := b.Shape()
		for range c.steps() {
			r.neighbours = append(r.neighbours, newCarry(b))
		}
		if c.inverse {
			r.alignLow, r.alignHigh = loadPattern(b, r.low), loadPattern(b, r.high)
		} else {
			r.oddIn = newCarry(b)
			r.lowOut, r.highOut = newCarry(b), newCarry(b)
			r.alignLow, r.alignHigh = storePattern(b, r.low), storePattern(b, r.high)
		}
		r.oneLane = consecutiveBytes(b, quadword-word)
		c.loop(b, count, func(trips int) {
			if c.inverse {
				r.inverseTrips(trips)
			} else {
				r.forwardTrips(trips)
			}
			kit.Advance(b, trips*tripBytes, r.samples)
			kit.Advance(b, trips*quadword, r.low, r.high)
		})
	})
})

// One trip of rowCascade takes two quadwords of samples, and one quadword of each band.
const (
	tripBytes   = 2 * quadword // of samples
	tripColumns = tripBytes / word
)

// A rowLoop emits the trips of a rowCascade.
type rowLoop struct {
	*asm.Builder
	code
	samples, low, high  asm.Reg // pointers into the local store
	alignLow, alignHigh asm.Reg // shuffle patterns for the bands' places in a quadword
	oneLane             asm.Reg // the pattern that delays a stream of quadwords by a word

	neighbours []*carry // the right neighbours of each lifting step
	// Only the forward transform has these.
	oddIn           *carry // the odd samples
	lowOut, highOut *carry // the bands' output, for unaligned stores

	lastTrip bool // the trip that is being emitted is the last of the body
}

// A carry is a vector that each trip leaves for the next. A loop's body may have several trips.
type carry struct {
	home   asm.Reg // holds the vector from the end of the body to the start of the next
	latest asm.Reg // holds the vector for the trip that is being emitted
}

func newCarry(b *asm.Builder) *carry {
	home := b.Il(0)
	return &carry{home: home, latest: home}
}

// slide emits a shuffle of the previous trip's v and this trip's v, and returns the result. c keeps v for the next
// trip, so each trip must slide c exactly once.
func (r *rowLoop) slide(c *carry, v, pattern asm.Reg) asm.Reg {
	slid := r.Shufb(c.latest, v, pattern)
	if r.lastTrip {
		r.To(c.home).Copy(v)
		c.latest = c.home
	} else {
		c.latest = v
	}
	return slid
}

// previous is the row's [previousFunc]. It returns right delayed by one lane, so that lane 0 gets the last lane of the
// previous trip's right.
func (r *rowLoop) previous(step int, right asm.Reg) asm.Reg {
	return r.slide(r.neighbours[step], right, r.oneLane)
}

// forwardTrips emits trips of the forward transform. Each loads eight samples and stores four of each band.
func (r *rowLoop) forwardTrips(trips int) {
	for i := range trips {
		r.lastTrip = i == trips-1
		first := r.Lqd(i*tripBytes, r.samples)
		second := r.Lqd(i*tripBytes+quadword, r.samples)
		// The two Picks are those of kit.Unzip, but the odd samples come first: they have one more shuffle to pass.
		odds := r.Pick(first, second, 1, 3, 5, 7)
		oddsBefore := r.slide(r.oddIn, odds, r.oneLane) // the odd sample before each even sample
		evens := r.Pick(first, second, 0, 2, 4, 6)
		high, low := r.cascade(r.Builder, oddsBefore, evens, r.previous)
		alignedHigh := r.slide(r.highOut, high, r.alignHigh)
		r.Stqd(alignedHigh, i*quadword, r.high)
		alignedLow := r.slide(r.lowOut, low, r.alignLow)
		r.Stqd(alignedLow, i*quadword, r.low)
	}
}

// inverseTrips emits trips of the inverse transform. Each loads four coefficients of each band and stores eight
// samples.
func (r *rowLoop) inverseTrips(trips int) {
	low, high := r.Lqd(0, r.low), r.Lqd(0, r.high)
	for i := range trips {
		r.lastTrip = i == trips-1
		nextLow, nextHigh := r.Lqd((i+1)*quadword, r.low), r.Lqd((i+1)*quadword, r.high)
		alignedLow := r.Shufb(low, nextLow, r.alignLow)
		alignedHigh := r.Shufb(high, nextHigh, r.alignHigh)
		evens, odds := r.cascade(r.Builder, alignedLow, alignedHigh, r.previous)
		first, second := kit.Zip(r.Builder, evens, odds)
		r.Stqd(first, i*tripBytes, r.samples)
		r.Stqd(second, i*tripBytes+quadword, r.samples)
		low, high = nextLow, nextHigh
	}
}

// loop emits a cascade's loop. body(n) emits n consecutive trips. The loop rounds count up to a multiple of its
// unrolling, and the extra trips work on the margin of a buffer.
func (c code) loop(b *asm.Builder, count asm.Reg, body func(trips int)) {
	unroll := func(count asm.Reg, by int) {
		padded := b.Ai(count, by-1) // so that the division rounds up
		groups := kit.Divide(b, padded, by)
		b.Loop(groups, func() { body(by) })
	}
	if c.Style != kit.Pipelined {
		unroll(count, c.unroll)
		return
	}
	// A software-pipelined loop needs a constant count, so the trips go in runs of fixed length, and the remainder
	// goes in a plain loop. The numbers are choices. Longer runs spend less on the pipeline's prologue and epilogue,
	// but leave more to the plain loop. More unrolling saves branches, but takes more registers and local store.
	const (
		run             = 64 // trips
		pipelinedUnroll = 2
		restUnroll      = 4
	)
	runs := kit.Divide(b, count, run)
	rest := kit.Remainder(b, count, run)
	b.If(runs, func() {
		b.Loop(runs, func() {
			b.Pipeline(run/pipelinedUnroll, func() { body(pipelinedUnroll) })
		})
	})
	b.If(rest, func() { unroll(rest, restUnroll) })
}
