// Package spurand is package rng as SPU code: its generators, its normal
// variates, and the offload of a Monte Carlo simulation.
package spurand

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Every routine makes or takes one block of words.
const (
	Block      = rng.StateWords
	BlockBytes = kit.Word * Block
)

// A Generator is a routine with the state that it starts from. The routine
// takes the addresses of the state and of a block to fill.
type Generator struct {
	Routine *asm.Routine
	State   []uint32 // at most two blocks
}

// Placed is a generator whose state has a place in main memory.
type Placed struct {
	Generator
	at cellmodel.EA
}

// stateTag is the tag with which a state is fetched.
const stateTag cellmodel.Tag = 0

func (g Generator) stateBytes() int { return len(g.State) * kit.Word }

// Place allocates memory for the state, near one SPE.
func (g Generator) Place(chip *cellmodel.Chip, spe int) Placed {
	at := chip.Alloc(g.stateBytes())
	chip.Place(at, g.stateBytes(), spe)
	return Placed{Generator: g, at: at}
}

// Put copies the state to main memory.
func (g Placed) Put(chip *cellmodel.Chip) { cellmodel.Put(chip, g.at, g.State) }

// Start fetches the state, and returns the function that fills a block.
func (g Placed) Start(spe *cellmodel.SPE) (fill func(block cellmodel.LS)) {
	state := kit.NewBuffer(spe, 2*BlockBytes, stateTag)
	state.Get(g.at, g.stateBytes())
	state.Wait()
	return func(block cellmodel.LS) { spe.Call(g.Routine, state.LS, block) }
}

// MT returns the Mersenne Twister that continues a generator, which must have made whole blocks.
func MT(style kit.Style, from *rng.MT) Generator {
	state := from.State()
	return Generator{Routine: twister(style), State: state[:]}
}

// twister stores each new word twice, in place and one block on, so that no
// index wraps.
var twister = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("mt19937."+s.String(), func(b *asm.Builder) {
		b.Restrict()
		x, out := b.Arg(), b.Arg()
		// A word needs the new one 227 before it, so only trips within a
		// third of the block may overlap.
		const thirds = 3
		const upperBit = 1 << 31
		b.Times(thirds, func() {
			s.Each(b, Block/thirds, func() {
				next := s.Load(b, 1, x)
				joined := b.Selb(next, s.Load(b, 0, x), b.Word(upperBit))
				y := b.Rotmi(joined, -1)
				twistIfOdd := b.Andc(b.Word(rng.Twist), b.Ceqi(b.Andi(next, 1), 0))
				y = b.Xor(y, s.Load(b, rng.Middle, x))
				y = b.Xor(y, twistIfOdd)
				s.Store(b, y, 0, x)
				s.Store(b, y, Block, x)

				s.Store(b, temper(b, y), 0, out)
				s.Next(b, 1, x, out)
			})
		})
	})
})

// temper turns a word of the Twister's state into its output, with MT19937's shifts.
func temper(b *asm.Builder, y asm.Reg) asm.Reg {
	y = b.Xor(y, b.Rotmi(y, -11))
	y = b.Xor(y, b.And(b.Shli(y, 7), b.Word(rng.TemperB)))
	y = b.Xor(y, b.And(b.Shli(y, 15), b.Word(rng.TemperC)))
	return b.Xor(y, b.Rotmi(y, -18))
}

// LCG returns the generator that continues from a state. It keeps a state for each word of a
// block, all the high halves and then all the low. Each call makes them leap a block ahead.
func LCG(style kit.Style, from rng.LCG) Generator {
	state := make([]uint32, 2*Block)
	for i := range Block {
		state[i] = from.Uint32()
		state[Block+i] = uint32(from)
	}
	return Generator{Routine: congruential(style), State: state}
}

var congruential = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("lcg."+s.String(), func(b *asm.Builder) {
		b.Restrict()
		x, out := b.Arg(), b.Arg()
		leap := rng.LeapOf(Block)
		s.Each(b, Block, func() {
			state := wide{s.Load(b, 0, x), s.Load(b, Block, x)}
			s.Store(b, state.high, 0, out)
			state = state.times(b, leap.Times).plus(b, constant(b, leap.Plus))
			s.Store(b, state.high, 0, x)
			s.Store(b, state.low, Block, x)
			s.Next(b, 1, x, out)
		})
	})
})

// A wide is a 64-bit integer in each lane.
type wide struct{ high, low asm.Reg }

func constant(b *asm.Builder, n uint64) wide { return wide{b.Word(uint32(n >> 32)), b.Word(uint32(n))} }

func (x wide) plus(b *asm.Builder, y wide) wide {
	carry := b.Cg(x.low, y.low)
	return wide{high: b.Addx(carry, x.high, y.high), low: b.A(x.low, y.low)}
}

// times builds the product from the SPU's 16-bit multiplies.
func (x wide) times(b *asm.Builder, n uint64) wide {
	y := constant(b, n)
	swapped := b.Word(bits.RotateLeft32(uint32(n), 16)) // the halves of y's low word
	lowHalf := b.Word(0xffff)
	// The low words' product needs all 64 bits, and the cross terms only their low 32.
	bottom := b.Mpyu(x.low, y.low)
	first := b.A(b.Mpyu(x.low, swapped), b.Rotmi(bottom, -16))
	second := b.Mpyhhau(b.And(first, lowHalf), x.low, swapped)
	carries := b.A(b.Rotmi(first, -16), b.Rotmi(second, -16))
	top := b.Mpyhhau(carries, x.low, y.low)
	cross := b.A(kit.Multiply(b, x.high, y.low), kit.Multiply(b, x.low, y.high))
	return wide{high: b.A(top, cross), low: b.Selb(b.Shli(second, 16), bottom, lowHalf)}
}

// Hammersley's state is the first coordinate and the index of each lane's point, and
// the coordinate's stride. These are their offsets.
const (
	xHighAt = kit.Quadword * iota
	xLowAt
	indexAt
	strideHighAt
	strideLowAt
	pointStateBytes
)

// Hammersley makes a set's points from the first on, two words each.
func Hammersley(style kit.Style, set rng.Hammersley, first int) Generator {
	stride := uint64(style.Lanes()) * set.Step()
	state := make([]uint32, pointStateBytes/kit.Word)
	for lane := range kit.Vector.Lanes() {
		x := uint64(first+lane) * set.Step()
		state[xHighAt/kit.Word+lane] = uint32(x >> 32)
		state[xLowAt/kit.Word+lane] = uint32(x)
		state[indexAt/kit.Word+lane] = uint32(first + lane)
		state[strideHighAt/kit.Word+lane] = uint32(stride >> 32)
		state[strideLowAt/kit.Word+lane] = uint32(stride)
	}
	return Generator{Routine: points(style), State: state}
}

var points = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("hammersley."+s.String(), func(b *asm.Builder) {
		state, out := b.Arg(), b.Arg()
		x := wide{b.Lqd(xHighAt, state), b.Lqd(xLowAt, state)}
		index := b.Lqd(indexAt, state)
		stride := wide{b.Lqd(strideHighAt, state), b.Lqd(strideLowAt, state)}
		s.Each(b, Block/2, func() {
			s.StorePairs(b, b.Copy(x.high), reverse(b, index), out)
			high := b.A(x.high, stride.high)
			carry := b.Cg(x.low, stride.low)
			b.To(x.high).A(high, carry)
			b.To(x.low).A(x.low, stride.low)
			b.To(index).Ai(index, s.Lanes())
			s.Next(b, 2, out)
		})
		b.Stqd(x.high, xHighAt, state)
		b.Stqd(x.low, xLowAt, state)
		b.Stqd(index, indexAt, state)
	})
})

// reverse reverses the bits of each word: its bytes by a shuffle, and each half
// of a byte by using it as the pattern of another.
func reverse(b *asm.Builder, x asm.Reg) asm.Reg {
	lookUp := func(nibbles asm.Reg, shift int) asm.Reg {
		var table [16]byte
		for i := range table {
			table[i] = bits.Reverse8(byte(i << shift))
		}
		const lowNibble = 0x0f
		return b.Shufb(b.Bytes(table), b.Bytes(table), b.Andbi(nibbles, lowNibble))
	}
	x = b.Pick(x, x, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12)
	const nibbleBits = 4
	ofLow := lookUp(x, 0)
	ofHigh := lookUp(b.Rotmi(x, -nibbleBits), nibbleBits)
	return b.Or(ofLow, ofHigh)
}
