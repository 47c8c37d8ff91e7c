package spurand

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// LCG returns a 64-bit linear congruential generator that continues the sequence of the given one. It keeps a separate
// state for each word of a block, so that the words can be computed in parallel. State has the high halves of all the
// states, and then the low halves.
func LCG(style kit.Style, from rng.LCG) Generator {
	state := make([]uint32, 2*Block)
	for i := range Block {
		state[i] = from.Uint32() // advances from, and returns its high half
		state[Block+i] = uint32(from)
	}
	return Generator{Routine: congruential(style), State: state}
}

// congruential returns the routine of [LCG]. It outputs the high half of each state, and then advances the state by
// Block steps with one multiply and add.
var congruential = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("lcg."+s.String(), func(b *asm.Builder) {
		b.Restrict()
		states, out := b.Arg(), b.Arg()
		leap := rng.LeapOf(Block)
		s.Each(b, Block, func() {
			state := wide{high: s.Load(b, 0, states), low: s.Load(b, Block, states)}
			s.Store(b, state.high, 0, out)
			state = state.times(b, leap.Multiplier)
			state = state.plus(b, constant(b, leap.Increment))
			s.Store(b, state.high, 0, states)
			s.Store(b, state.low, Block, states)
			s.Next(b, 1, states, out)
		})
	})
})

// A wide is a vector of 64-bit integers, split over two registers: their high words and their low words.
type wide struct{ high, low asm.Reg }

// constant returns the wide that has n in every lane.
func constant(b *asm.Builder, n uint64) wide {
	return wide{high: b.Word(uint32(n >> 32)), low: b.Word(uint32(n))}
}

// plus returns x + y modulo 2⁶⁴.
func (x wide) plus(b *asm.Builder, y wide) wide {
	carry := b.Cg(x.low, y.low)
	return wide{high: b.Addx(carry, x.high, y.high), low: b.A(x.low, y.low)}
}

// times returns x times n modulo 2⁶⁴, built from the SPU's 16-bit multiplies.
func (x wide) times(b *asm.Builder, n uint64) wide {
	y := constant(b, n)
	// The product of the two low words is needed to 64 bits, so it is a long multiplication with two digits to a word.
	// Mpyu multiplies the low digits of two words. Mpyhhau multiplies their high digits, and adds its first operand.
	const digitBits = 16
	swapped := b.Word(bits.RotateLeft32(uint32(n), digitBits)) // y's low word, with its digits exchanged
	lowDigit := b.Word((1 << digitBits) - 1)
	carryOf := func(sum asm.Reg) asm.Reg { return kit.ShiftRight(b, sum, digitBits) }

	// Each name says which digit of x and which digit of y are multiplied. To each product are added the digits of the
	// earlier ones that have the same place value.
	lowLow := b.Mpyu(x.low, y.low)
	lowHigh := b.A(b.Mpyu(x.low, swapped), carryOf(lowLow))
	highLow := b.Mpyhhau(b.And(lowHigh, lowDigit), x.low, swapped)
	carries := b.A(carryOf(lowHigh), carryOf(highLow))
	highHigh := b.Mpyhhau(carries, x.low, y.low)

	// Of the cross terms, which involve a high word, only the low 32 bits are needed.
	cross := b.A(kit.Multiply(b, x.high, y.low), kit.Multiply(b, x.low, y.high))
	high := b.A(highHigh, cross)

	// The low word is highLow's low digit above lowLow's. Selb takes each bit from its second operand where the third,
	// the mask, is 1, and from its first operand elsewhere.
	low := b.Selb(b.Shli(highLow, digitBits), lowLow, lowDigit)
	return wide{high: high, low: low}
}
