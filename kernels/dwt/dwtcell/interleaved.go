package dwtcell

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// Sizes in bytes.
const (
	word = 4
	quad = 16
)

// A style is how a routine's loop is written.
type style uint8

const (
	scalar    style = iota // a sample a trip
	vector                 // a quadword a trip
	unrolled               // eight of those at once
	pipelined              // with the trips overlapped
)

// loop emits a loop of at least count trips; body emits a number of them. The
// last few may be spare, and work on the margin of a buffer.
func (s style) loop(b *asm.Builder, count asm.Reg, body func(trips int)) {
	unroll := func(count asm.Reg, by int) {
		b.Loop(b.Rotmi(b.Ai(count, by-1), -bits.TrailingZeros(uint(by))), func() { body(by) })
	}
	switch s {
	case unrolled:
		unroll(count, 8)
	case pipelined:
		const run = 64 // trips, so that filling and draining cost little
		runs, rest := b.Rotmi(count, -bits.TrailingZeros(run)), b.Andi(count, run-1)
		b.If(runs, func() { b.Loop(runs, func() { b.Pipeline(run/2, func() { body(2) }) }) })
		b.If(rest, func() { unroll(rest, 4) })
	default:
		b.Loop(count, func() { body(1) })
	}
}

func advance(b *asm.Builder, bytes int, pointers ...asm.Reg) {
	for _, p := range pointers {
		b.To(p).Add(p, bytes)
	}
}

// A code is a filter in one style.
type code struct {
	filter
	style
}

// columnCascade(t, u, state, quadwords) lifts a pair of rows in place, down the
// columns. The state has a quadword for each step and quadword of a row.
var columnCascade = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("columns"), func(b *asm.Builder) {
		b.Restrict()
		rowT, rowU, state, count := b.Arg(), b.Arg(), b.Arg(), b.Shape()
		c.loop(b, count, func(trips int) {
			for i := range trips {
				t, u := c.cascade(b, b.Lqd(i*quad, rowT), b.Lqd(i*quad, rowU), func(step int, u asm.Reg) asm.Reg {
					at := (i*c.steps() + step) * quad
					before := b.Lqd(at, state)
					b.Stqd(u, at, state)
					return before
				})
				b.Stqd(t, i*quad, rowT)
				b.Stqd(u, i*quad, rowU)
			}
			advance(b, trips*quad, rowT, rowU)
			advance(b, trips*quad*c.steps(), state)
		})
	})
})

// rowCascade(samples, low, high, trips) lifts along a row, eight samples a trip,
// and splits it into its bands or joins it from them. The samples start at a
// quadword; the bands may start at any word.
var rowCascade = asm.Cached(func(c code) *asm.Routine { return buildRow(c.name("row"), c, c.cascade) })

// rowShuffle is like rowCascade, but only splits or joins.
var rowShuffle = asm.Cached(func(inverse bool) *asm.Routine {
	c := code{filter{inverse: inverse, lone: true}, vector}
	return buildRow(shuffleName(inverse), c, func(_ *asm.Builder, t, u asm.Reg, _ previousFunc) (asm.Reg, asm.Reg) { return t, u })
})

func shuffleName(inverse bool) string {
	if inverse {
		return "join"
	}
	return "split"
}

func buildRow(name string, c code, cascade func(b *asm.Builder, t, u asm.Reg, previous previousFunc) (asm.Reg, asm.Reg)) *asm.Routine {
	return asm.Build(name, func(b *asm.Builder) {
		b.Restrict()
		samples, low, high, count := b.Arg(), b.Arg(), b.Arg(), b.Shape()
		// Each step carries a quadword from trip to trip. So, going forward,
		// do the odd samples and the two bands on their way out.
		odds, lows, highs := c.steps(), c.steps()+1, c.steps()+2
		carried, realign := make([]asm.Reg, highs+1), storePattern
		if c.inverse {
			carried, realign = carried[:odds], loadPattern
		}
		for i := range carried {
			carried[i] = b.Il(0)
		}
		alignLow, alignHigh := realign(b, low), realign(b, high)
		oneLane := b.Words(0x0c0d0e0f, 0x10111213, 0x14151617, 0x18191a1b)

		c.loop(b, count, func(trips int) {
			last := slices.Clone(carried)
			var nextLow, nextHigh asm.Reg
			if c.inverse {
				nextLow, nextHigh = b.Lqd(0, low), b.Lqd(0, high)
			}
			for i := range trips {
				slide := func(which int, v, pattern asm.Reg) asm.Reg {
					slid := b.Shufb(last[which], v, pattern)
					if last[which] = v; i == trips-1 {
						b.To(carried[which]).Copy(v)
					}
					return slid
				}
				previous := func(which int, v asm.Reg) asm.Reg { return slide(which, v, oneLane) }
				if c.inverse {
					l, h := nextLow, nextHigh
					nextLow, nextHigh = b.Lqd((i+1)*quad, low), b.Lqd((i+1)*quad, high)
					even, odd := cascade(b, b.Shufb(l, nextLow, alignLow), b.Shufb(h, nextHigh, alignHigh), previous)
					b.Stqd(b.Pick(even, odd, 0, 4, 1, 5), 2*i*quad, samples)
					b.Stqd(b.Pick(even, odd, 2, 6, 3, 7), (2*i+1)*quad, samples)
				} else {
					x, y := b.Lqd(2*i*quad, samples), b.Lqd((2*i+1)*quad, samples)
					odd, even := cascade(b, previous(odds, b.Pick(x, y, 1, 3, 5, 7)), b.Pick(x, y, 0, 2, 4, 6), previous)
					b.Stqd(slide(highs, odd, alignHigh), i*quad, high)
					b.Stqd(slide(lows, even, alignLow), i*quad, low)
				}
			}
			advance(b, 2*trips*quad, samples)
			advance(b, trips*quad, low, high)
		})
	})
}

// loadPattern shuffles two neighbouring quadwords into the 16 bytes at p.
func loadPattern(b *asm.Builder, p asm.Reg) asm.Reg {
	return b.A(offsetInQuad(b, p), b.Words(0x00010203, 0x04050607, 0x08090a0b, 0x0c0d0e0f))
}

// storePattern shuffles the values bound for p-16 and p into the quadword around p.
func storePattern(b *asm.Builder, p asm.Reg) asm.Reg {
	return b.Sf(offsetInQuad(b, p), b.Words(0x10111213, 0x14151617, 0x18191a1b, 0x1c1d1e1f))
}

// offsetInQuad has p's low four bits in every byte.
func offsetInQuad(b *asm.Builder, p asm.Reg) asm.Reg {
	offset := b.Andi(p, quad-1)
	return b.Shufb(offset, offset, b.Word(0x03030303))
}
