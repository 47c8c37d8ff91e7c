package spurand

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// MT returns a Mersenne Twister that continues the sequence of the given one. The number of words produced so far must
// be a multiple of Block.
func MT(style kit.Style, from *rng.MT) Generator {
	state := from.State()
	return Generator{Routine: twister(style), State: state[:]}
}

// MTRoutine returns the routine of an [MT] generator, for a caller that keeps the states itself.
func MTRoutine(style kit.Style) *asm.Routine { return twister(style) }

// twister returns the routine that advances MT19937's state by one block, and outputs the tempered words.
//
// New word i depends on words i, i+1 and i+rng.Middle, modulo Block. To avoid the modulo, the state's buffer is two
// blocks long, and the routine stores each new word both at i and at i+Block.
var twister = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("mt19937."+s.String(), func(b *asm.Builder) {
		b.Restrict()
		state, out := b.Arg(), b.Arg()
		// Most new words depend on the new word Block-Middle = 227 places earlier, but a trip of a pipelined loop
		// cannot use what an earlier trip stores. So the block is computed in three loops of 208 words, fewer than 227.
		// A trip does load an old word that the next trip replaces. That is safe, because a trip's stores wait for its
		// own loads, which come after the same loads of the trip before.
		const thirds = 3
		const upperBit = 1 << 31
		b.Times(thirds, func() {
			s.Each(b, Block/thirds, func() {
				next := s.Load(b, 1, state)
				current := s.Load(b, 0, state)
				joined := b.Selb(next, current, b.Word(upperBit)) // current's top bit, and next's other bits
				y := kit.ShiftRight(b, joined, 1)
				twist := b.Word(rng.Twist)
				isEven := b.Ceqi(b.Andi(next, 1), 0)
				twistIfOdd := b.Andc(twist, isEven)
				y = b.Xor(y, s.Load(b, rng.Middle, state))
				y = b.Xor(y, twistIfOdd)
				s.Store(b, y, 0, state)
				s.Store(b, y, Block, state)

				s.Store(b, temper(b, y), 0, out)
				s.Next(b, 1, state, out)
			})
		})
	})
})

// temper turns a word of the Twister's state into its output, as package rng does.
func temper(b *asm.Builder, y asm.Reg) asm.Reg {
	y = b.Xor(y, kit.ShiftRight(b, y, rng.TemperU))
	y = b.Xor(y, b.And(b.Shli(y, rng.TemperS), b.Word(rng.TemperB)))
	y = b.Xor(y, b.And(b.Shli(y, rng.TemperT), b.Word(rng.TemperC)))
	return b.Xor(y, kit.ShiftRight(b, y, rng.TemperL))
}
