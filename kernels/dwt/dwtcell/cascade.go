package dwtcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// This file has the routines of the variants beyond the slides. In a cascade,
// each lifting step hands its result to the next in a register.

// columnCascade(upperOut, lowerOut, upper, lower, state, quadwords) lifts a pair
// of rows down the columns. The state has a quadword for each lifting step and
// quadword of a row.
var columnCascade = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("columns"), func(b *asm.Builder) {
		out := [2]asm.Reg{b.Arg(), b.Arg()}
		in := [2]asm.Reg{b.Arg(), b.Arg()}
		c.cascadeColumns(b, out, in)
	})
})

// columnCascadeInPlace(upper, lower, state, quadwords) is like columnCascade.
var columnCascadeInPlace = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("columns"), func(b *asm.Builder) {
		rows := [2]asm.Reg{b.Arg(), b.Arg()}
		c.cascadeColumns(b, rows, rows)
	})
})

func (c code) cascadeColumns(b *asm.Builder, out, in [2]asm.Reg) {
	b.Restrict()
	state, count := b.Arg(), b.Shape()
	c.loop(b, count, func(trips int) {
		for i := range trips {
			previous := func(step int, u asm.Reg) asm.Reg {
				at := (i*c.steps() + step) * quad
				before := b.Lqd(at, state)
				b.Stqd(u, at, state)
				return before
			}
			upper, lower := c.cascade(b, b.Lqd(i*quad, in[0]), b.Lqd(i*quad, in[1]), previous)
			b.Stqd(upper, i*quad, out[0])
			b.Stqd(lower, i*quad, out[1])
		}
		advance(b, trips*quad, in[:]...)
		if out != in {
			advance(b, trips*quad, out[:]...)
		}
		advance(b, trips*quad*c.steps(), state)
	})
}

// rowCascade(samples, low, high, trips) lifts along a row, eight samples a trip,
// and splits it into its bands or joins it from them. The samples start at a
// quadword; the bands may start at any word.
var rowCascade = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("row"), func(b *asm.Builder) {
		b.Restrict()
		r := &rowLoop{Builder: b, code: c, samples: b.Arg(), low: b.Arg(), high: b.Arg()}
		count := b.Shape()
		values, pattern, emit := c.steps()+forwardCarries, storePattern, r.forward
		if c.inverse {
			values, pattern, emit = c.steps(), loadPattern, r.backward
		}
		for range values {
			r.carried = append(r.carried, b.Il(0))
		}
		r.alignLow, r.alignHigh = pattern(b, r.low), pattern(b, r.high)
		r.oneLane = b.Words(0x0c0d0e0f, 0x10111213, 0x14151617, 0x18191a1b)
		c.loop(b, count, func(trips int) {
			r.latest = slices.Clone(r.carried)
			emit(trips)
			advance(b, 2*trips*quad, r.samples)
			advance(b, trips*quad, r.low, r.high)
		})
	})
})

// Each lifting step carries a quadword from trip to trip. Going forward, so do
// these values, which are numbered after the steps.
const (
	carryOdd = iota
	carryLow
	carryHigh
	forwardCarries
)

// A rowLoop emits the trips of a rowCascade.
type rowLoop struct {
	*asm.Builder
	code
	samples, low, high  asm.Reg // pointers
	alignLow, alignHigh asm.Reg // shuffle patterns for the bands' places in a quadword
	oneLane             asm.Reg // the pattern that delays a stream of quadwords by a word

	carried  []asm.Reg // each value as the loop's body last left it
	latest   []asm.Reg // each value in the trip that was emitted last
	lastTrip bool      // of the body is being emitted
}

// slide shuffles v with the quadword that the same value had a trip ago.
func (r *rowLoop) slide(value int, v, pattern asm.Reg) asm.Reg {
	slid := r.Shufb(r.latest[value], v, pattern)
	r.latest[value] = v
	if r.lastTrip {
		r.To(r.carried[value]).Copy(v)
	}
	return slid
}

// previous gives each lane of v the value of the lane before it.
func (r *rowLoop) previous(value int, v asm.Reg) asm.Reg { return r.slide(value, v, r.oneLane) }

func (r *rowLoop) forward(trips int) {
	for i := range trips {
		r.lastTrip = i == trips-1
		x, y := r.Lqd(2*i*quad, r.samples), r.Lqd((2*i+1)*quad, r.samples)
		odd := r.previous(r.steps()+carryOdd, r.Pick(x, y, 1, 3, 5, 7))
		even := r.Pick(x, y, 0, 2, 4, 6)
		high, low := r.cascade(r.Builder, odd, even, r.previous)
		r.Stqd(r.slide(r.steps()+carryHigh, high, r.alignHigh), i*quad, r.high)
		r.Stqd(r.slide(r.steps()+carryLow, low, r.alignLow), i*quad, r.low)
	}
}

func (r *rowLoop) backward(trips int) {
	low, high := r.Lqd(0, r.low), r.Lqd(0, r.high)
	for i := range trips {
		r.lastTrip = i == trips-1
		nextLow, nextHigh := r.Lqd((i+1)*quad, r.low), r.Lqd((i+1)*quad, r.high)
		alignedLow, alignedHigh := r.Shufb(low, nextLow, r.alignLow), r.Shufb(high, nextHigh, r.alignHigh)
		even, odd := r.cascade(r.Builder, alignedLow, alignedHigh, r.previous)
		r.Stqd(r.Pick(even, odd, 0, 4, 1, 5), 2*i*quad, r.samples)
		r.Stqd(r.Pick(even, odd, 2, 6, 3, 7), (2*i+1)*quad, r.samples)
		low, high = nextLow, nextHigh
	}
}
