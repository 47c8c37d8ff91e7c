package spumath

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A sum is the running total of up to 2³² unsigned words, as it lies in the local
// store. The total is exact. One in single precision would drift down, since
// the SPU truncates, and stall once it is 2²⁴ times a term.
//
// For the sake of a standard error, it also adds up the terms' squared
// distances from a centre: in single precision within a call, then in double.
const (
	lowAt     = 16 * iota // the low word of each lane's total
	highAt                // the high word
	centreAt              // a single, in each lane
	squaresAt             // two doubles
	// SumBytes is the size of a sum.
	SumBytes
)

// NewSum returns the words of an empty sum. The nearer the centre is to the
// terms' mean, the more of their variance survives rounding.
func NewSum(centre float32) []uint32 {
	words := make([]uint32, SumBytes/4)
	for lane := range 4 {
		words[centreAt/4+lane] = math.Float32bits(centre)
	}
	return words
}

// ReadSum returns the mean of the n terms in a sum's words, and the sum of their
// squared distances from it.
func ReadSum(words []uint32, n int) (mean, spread float64) {
	for lane := range 4 {
		mean += float64(uint64(words[highAt/4+lane])<<32|uint64(words[lowAt/4+lane])) / float64(n)
	}
	for i := squaresAt / 4; i < SumBytes/4; i += 2 {
		spread += math.Float64frombits(uint64(words[i])<<32 | uint64(words[i+1]))
	}
	offset := mean - float64(math.Float32frombits(words[centreAt/4]))
	return mean, max(spread-float64(n)*offset*offset, 0)
}

// Accumulate adds n terms to the sum at an address. The function makes one value
// of them, as a body for [Style.Each].
func (s Style) Accumulate(b *asm.Builder, sum asm.Reg, n int, term func() asm.Reg) {
	low, high, centre, squares := b.Lqd(lowAt, sum), b.Lqd(highAt, sum), b.Lqd(centreAt, sum), b.Il(0)
	firstLanes := func(n int) asm.Reg { return b.Fsmbi(0xffff0000 >> (4 * n) & 0xffff) }
	add := func(x, distance asm.Reg) {
		b.To(high).A(high, b.Cg(low, x))
		b.To(low).A(low, x)
		b.To(squares).Fma(distance, distance, squares)
	}
	distance := func(x asm.Reg) asm.Reg { return b.Fs(b.Cuflt(x, 0), centre) }
	s.Each(b, n, func() {
		x := term()
		add(x, distance(x))
	})
	if rest := n % s.Lanes(); rest > 0 {
		x, mask := term(), firstLanes(rest)
		add(b.And(x, mask), b.And(distance(x), mask))
	}
	if s == Scalar { // the other lanes hold what lay beside each word
		mask := firstLanes(1)
		low, high, squares = b.And(low, mask), b.And(high, mask), b.And(squares, mask)
	}
	b.Stqd(low, lowAt, sum)
	b.Stqd(high, highAt, sum)
	folded := b.Fa(squares, b.Rotqbyi(squares, 4))
	b.Stqd(b.Dfa(b.Lqd(squaresAt, sum), b.Fesd(folded)), squaresAt, sum)
}
