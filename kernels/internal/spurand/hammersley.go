package spurand

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// These are the byte offsets of the vectors in a Hammersley generator's state. Each lane produces its own points.
// The state holds the first coordinate x of the lane's next point, as a 64-bit fraction, the index of that point,
// and the stride by which x grows in each trip, or iteration, of the loop.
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
	for lane := range kit.Lanes {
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
		x := wide{high: b.Lqd(xHighAt, state), low: b.Lqd(xLowAt, state)}
		index := b.Lqd(indexAt, state)
		stride := wide{high: b.Lqd(strideHighAt, state), low: b.Lqd(strideLowAt, state)}
		s.Each(b, blockPairs, func() {
			pointX := b.Copy(x.high)
			pointY := reverse(b, index)
			s.StorePairs(b, pointX, pointY, out)

			// Add the stride to x in place, as the next trip needs. wide.plus would give new registers.
			high := b.A(x.high, stride.high)
			carry := b.Cg(x.low, stride.low)
			b.To(x.high).A(high, carry)
			b.To(x.low).A(x.low, stride.low)
			b.To(index).Ai(index, s.Lanes())
			s.Next(b, pairWords, out)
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
	bytesReversed := []int{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12}
	x = b.Pick(x, x, bytesReversed...)
	const nibbleBits = 4
	ofLow := lookUp(x, 0)
	ofHigh := lookUp(kit.ShiftRight(b, x, nibbleBits), nibbleBits)
	return b.Or(ofLow, ofHigh)
}
