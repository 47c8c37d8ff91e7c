// Package spurand implements package rng in SPU code: the generators of uniform random numbers, the transforms to
// normal variates, and the offload of a Monte Carlo simulation.
//
// The routines work on one block at a time: 624 words of 32 bits, the size of the Mersenne Twister's state. A path
// is one sample of a simulation, and a stream is one independent generator. A lane is one of the four words of a
// vector register. See docs/glossary.md for the Cell's terms, and [kit.Style] for the styles of loop.
package spurand

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Block is the number of words that a routine produces or consumes in one call, and BlockBytes is their size.
const (
	Block      = rng.StateWords
	BlockBytes = kit.Word * Block
)

// A Generator is a routine that produces uniform words, with its initial state. The routine's arguments are the
// local-store addresses of the state, which it updates, and of a block to fill.
type Generator struct {
	Routine *asm.Routine
	State   []uint32 // at most two blocks
}

// Placed is a generator whose state has been allocated in main memory.
type Placed struct {
	Generator
	at cellmodel.EA
}

// stateTag is the tag of the DMA that fetches a generator's state.
const stateTag cellmodel.Tag = 0

func (g Generator) stateBytes() int { return len(g.State) * kit.Word }

// Place allocates main memory for the state, on the chip of the SPE that will use it.
func (g Generator) Place(chip *cellmodel.Chip, spe int) Placed {
	at := chip.Alloc(g.stateBytes())
	chip.Place(at, g.stateBytes(), spe)
	return Placed{Generator: g, at: at}
}

// Put copies the state to main memory.
func (g Placed) Put(chip *cellmodel.Chip) { cellmodel.Put(chip, g.at, g.State) }

// Start fetches the state into the SPE's local store. It returns a function that fills a block with the generator's
// next words.
func (g Placed) Start(spe *cellmodel.SPE) (fill func(block cellmodel.LS)) {
	state := kit.NewBuffer(spe, 2*BlockBytes, stateTag)
	state.Get(g.at, g.stateBytes())
	state.Wait()
	return func(block cellmodel.LS) { spe.Call(g.Routine, state.LS, block) }
}

// MT returns a Mersenne Twister that continues the sequence of from. The number of words that from has produced
// must be a multiple of Block.
func MT(style kit.Style, from *rng.MT) Generator {
	state := from.State()
	return Generator{Routine: twister(style), State: state[:]}
}

// twister returns the routine that advances MT19937's state by one block, and outputs the tempered words.
//
// New word i depends on words i, i+1 and i+rng.Middle, modulo Block. To avoid the modulo, the state's buffer is two
// blocks long, and the routine stores each new word both at i and at i+Block.
var twister = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("mt19937."+s.String(), func(b *asm.Builder) {
		b.Restrict()
		x, out := b.Arg(), b.Arg()
		// Most new words depend on the new word Block-Middle = 227 places earlier, but the trips of a pipelined
		// loop must be independent. So the block is computed in three loops of 208 words.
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

// LCG returns a 64-bit linear congruential generator that continues the sequence of from. So that the words of a
// block are independent, it keeps a separate state for each word: first the high halves of all the states, and then
// the low halves.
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

// A wide is a vector of 64-bit integers, split over two registers: their high words and their low words.
type wide struct{ high, low asm.Reg }

// constant returns the wide that has n in every lane.
func constant(b *asm.Builder, n uint64) wide { return wide{b.Word(uint32(n >> 32)), b.Word(uint32(n))} }

func (x wide) plus(b *asm.Builder, y wide) wide {
	carry := b.Cg(x.low, y.low)
	return wide{high: b.Addx(carry, x.high, y.high), low: b.A(x.low, y.low)}
}

// times returns x times n modulo 2⁶⁴, built from the SPU's 16-bit multiplies.
func (x wide) times(b *asm.Builder, n uint64) wide {
	y := constant(b, n)
	swapped := b.Word(bits.RotateLeft32(uint32(n), 16)) // y's low word, with its 16-bit halves exchanged
	lowHalf := b.Word(0xffff)
	// The product of the two low words is needed to 64 bits, so it is a long multiplication with 16-bit digits:
	// bottom is low digit times low digit, first and second are the mixed terms, and top is high times high. Of the
	// cross terms, which involve a high word, only the low 32 bits are needed.
	bottom := b.Mpyu(x.low, y.low)
	first := b.A(b.Mpyu(x.low, swapped), b.Rotmi(bottom, -16))
	second := b.Mpyhhau(b.And(first, lowHalf), x.low, swapped)
	carries := b.A(b.Rotmi(first, -16), b.Rotmi(second, -16))
	top := b.Mpyhhau(carries, x.low, y.low)
	cross := b.A(kit.Multiply(b, x.high, y.low), kit.Multiply(b, x.low, y.high))
	return wide{high: b.A(top, cross), low: b.Selb(b.Shli(second, 16), bottom, lowHalf)}
}

// These are the byte offsets of the vectors in a Hammersley generator's state. Each lane produces its own points.
// The state holds the first coordinate x of the lane's next point, as a 64-bit fraction, the index of that point,
// and the stride by which x grows per trip.
const (
	xHighAt = kit.Quadword * iota
	xLowAt
	indexAt
	strideHighAt
	strideLowAt
	pointStateBytes
)

// Hammersley returns a generator of the points of set, starting at the point with index first. Each point is two
// words: its x and its y.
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

// points returns the routine of [Hammersley]. A point's y is its index with the bits reversed.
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

// reverse reverses the bits of each word of x. One shuffle reverses the order of the bytes. Two more shuffles
// reverse the bits within each byte, by using each nibble as an index into a 16-byte table.
func reverse(b *asm.Builder, x asm.Reg) asm.Reg {
	// lookUp takes the low nibble of each byte, shifts it left, and reverses the bits of that byte.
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
