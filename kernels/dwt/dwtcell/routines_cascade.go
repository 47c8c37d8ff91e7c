package dwtcell

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file has the routines of the variants beyond the slides. In a cascade,
// each lifting step hands its result to the next in a register.

// columnCascade(upperOut, lowerOut, upper, lower, state, quadwords) lifts a pair of rows down the columns. For each
// quadword of a row, state holds one quadword per lifting step.
var columnCascade = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("columns"), func(b *asm.Builder) {
		out := [2]asm.Reg{b.Arg(), b.Arg()}
		in := [2]asm.Reg{b.Arg(), b.Arg()}
		c.cascadeColumns(b, out, in)
	})
})

// columnCascadeInPlace(upper, lower, state, quadwords) is like columnCascade, but overwrites its input rows.
var columnCascadeInPlace = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("columns"), func(b *asm.Builder) {
		rows := [2]asm.Reg{b.Arg(), b.Arg()}
		c.cascadeColumns(b, rows, rows)
	})
})

// cascadeColumns emits the body of a column cascade. It declares the routine's last two arguments, state and
// quadwords.
func (c code) cascadeColumns(b *asm.Builder, out, in [2]asm.Reg) {
	b.Restrict()
	state, count := b.Arg(), b.Shape()
	c.loop(b, count, func(trips int) {
		for i := range trips {
			previous := func(step int, right asm.Reg) asm.Reg {
				at := (i*c.steps() + step) * quadword
				before := b.Lqd(at, state)
				b.Stqd(right, at, state)
				return before
			}
			upper := b.Lqd(i*quadword, in[0])
			lower := b.Lqd(i*quadword, in[1])
			upper, lower = c.cascade(b, upper, lower, previous)
			b.Stqd(upper, i*quadword, out[0])
			b.Stqd(lower, i*quadword, out[1])
		}
		kit.Advance(b, trips*quadword, in[:]...)
		if out != in {
			kit.Advance(b, trips*quadword, out[:]...)
		}
		kit.Advance(b, trips*quadword*c.steps(), state)
	})
}

// rowCascade(samples, low, high, trips) lifts along a row, eight samples per trip,
// and splits it into its bands or joins it from them. The samples start at a
// quadword; the bands may start at any word.
var rowCascade = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("row"), func(b *asm.Builder) {
		b.Restrict()
		r := &rowLoop{Builder: b, code: c}
		r.samples = b.Arg()
		r.low, r.high = b.Arg(), b.Arg()
		count := b.Shape()
		carries := c.steps() + forwardCarries
		pattern, emit := storePattern, r.forwardTrips
		if c.inverse {
			carries = c.steps()
			pattern, emit = loadPattern, r.inverseTrips
		}
		for range carries {
			r.carried = append(r.carried, b.Il(0))
		}
		r.alignLow, r.alignHigh = pattern(b, r.low), pattern(b, r.high)
		r.oneLane = consecutiveBytes(b, quadword-word)
		c.loop(b, count, func(trips int) {
			r.latest = slices.Clone(r.carried)
			emit(trips)
			kit.Advance(b, 2*trips*quadword, r.samples)
			kit.Advance(b, trips*quadword, r.low, r.high)
		})
	})
})

// Each lifting step carries a quadword from one trip to the next. The forward transform also carries these values,
// whose indices follow the steps'.
const (
	carryOdd       = iota // the odd samples, which are delayed by one lane
	carryLow              // the low band's output, for an unaligned store
	carryHigh             // the high band's output, likewise
	forwardCarries        // the number of these values
)

// A rowLoop emits the trips of a rowCascade.
type rowLoop struct {
	*asm.Builder
	code
	samples, low, high  asm.Reg // pointers into the local store
	alignLow, alignHigh asm.Reg // shuffle patterns for the bands' places in a quadword
	oneLane             asm.Reg // the pattern that delays a stream of quadwords by a word

	// These have a register for each value that is carried from trip to trip.
	carried []asm.Reg // the value at the end of the loop's body
	latest  []asm.Reg // the value in the trip that was emitted last

	lastTrip bool // the trip that is being emitted is the last of the body
}

// slide emits a shuffle of the previous trip's v and this trip's v, and returns the result. value is the index of the
// carried value that keeps v for the next trip.
func (r *rowLoop) slide(value int, v, pattern asm.Reg) asm.Reg {
	slid := r.Shufb(r.latest[value], v, pattern)
	r.latest[value] = v
	if r.lastTrip {
		r.To(r.carried[value]).Copy(v)
	}
	return slid
}

// previous returns v delayed by one lane. Lane 0 gets the last lane of the previous trip's v.
func (r *rowLoop) previous(value int, v asm.Reg) asm.Reg { return r.slide(value, v, r.oneLane) }

// forwardTrips emits trips of the forward transform. Each loads eight samples and stores four of each band.
func (r *rowLoop) forwardTrips(trips int) {
	for i := range trips {
		r.lastTrip = i == trips-1
		x, y := r.Lqd(2*i*quadword, r.samples), r.Lqd((2*i+1)*quadword, r.samples)
		odd := r.previous(r.steps()+carryOdd, r.Pick(x, y, 1, 3, 5, 7))
		even := r.Pick(x, y, 0, 2, 4, 6)
		high, low := r.cascade(r.Builder, odd, even, r.previous)
		alignedHigh := r.slide(r.steps()+carryHigh, high, r.alignHigh)
		r.Stqd(alignedHigh, i*quadword, r.high)
		alignedLow := r.slide(r.steps()+carryLow, low, r.alignLow)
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
		even, odd := r.cascade(r.Builder, alignedLow, alignedHigh, r.previous)
		first, second := kit.Zip(r.Builder, even, odd)
		r.Stqd(first, 2*i*quadword, r.samples)
		r.Stqd(second, (2*i+1)*quadword, r.samples)
		low, high = nextLow, nextHigh
	}
}

// loop emits a cascade's loop. body(n) emits n consecutive trips. The loop rounds count up to a multiple of its
// unrolling, and the extra trips work on the margin of a buffer.
func (c code) loop(b *asm.Builder, count asm.Reg, body func(trips int)) {
	unroll := func(count asm.Reg, by int) {
		groups := divide(b, b.Ai(count, by-1), by) // rounded up
		b.Loop(groups, func() { body(by) })
	}
	if c.Style != kit.Pipelined {
		unroll(count, c.unroll)
		return
	}
	// A software-pipelined loop needs a constant count, so the trips go in runs of fixed length, and the remainder
	// goes in a plain loop.
	const (
		run             = 64 // trips: enough that the pipeline's prologue and epilogue cost little
		pipelinedUnroll = 2
		restUnroll      = 4
	)
	runs := divide(b, count, run)
	rest := b.Andi(count, run-1)
	b.If(runs, func() {
		b.Loop(runs, func() {
			b.Pipeline(run/pipelinedUnroll, func() { body(pipelinedUnroll) })
		})
	})
	b.If(rest, func() { unroll(rest, restUnroll) })
}

// divide emits an unsigned division of v by a power of two.
func divide(b *asm.Builder, v asm.Reg, by int) asm.Reg {
	return b.Rotmi(v, -bits.TrailingZeros(uint(by)))
}
