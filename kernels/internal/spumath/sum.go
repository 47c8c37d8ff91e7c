package spumath

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// lanes is the number of words in a register.
const lanes = kit.Quadword / kit.Word

// A sum is the running total of up to 2³² unsigned words, as it lies in the local
// store. The total is exact. One in single precision would drift down, since
// the SPU truncates, and stall once it is 2²⁴ times a term.
//
// For the sake of a standard error, it also adds up the terms' squared
// distances from a centre: in single precision within a call, then in double.
const (
	lowAt     = kit.Quadword * iota // the low word of each lane's total
	highAt                          // the high word
	centreAt                        // a single, in each lane
	squaresAt                       // two doubles
	// SumBytes is the size of a sum.
	SumBytes
)

// NewSum returns the words of an empty sum. The nearer the centre is to the
// terms' mean, the more of their variance survives rounding.
func NewSum(centre float32) []uint32 {
	words := make([]uint32, SumBytes/kit.Word)
	for lane := range lanes {
		words[centreAt/kit.Word+lane] = math.Float32bits(centre)
	}
	return words
}

// ReadSum returns the mean of the n terms in a sum's words, and the sum of their
// squared distances from it.
func ReadSum(words []uint32, n int) (mean, spread float64) {
	for lane := range lanes {
		high, low := words[highAt/kit.Word+lane], words[lowAt/kit.Word+lane]
		total := join(high, low)
		mean += float64(total) / float64(n)
	}
	for i := squaresAt / kit.Word; i < SumBytes/kit.Word; i += 2 {
		spread += math.Float64frombits(join(words[i], words[i+1]))
	}
	centre := math.Float32frombits(words[centreAt/kit.Word])
	offset := mean - float64(centre)
	return mean, max(spread-float64(n)*offset*offset, 0)
}

func join(high, low uint32) uint64 { return (uint64(high) << 32) | uint64(low) }

// Accumulate adds n terms to the sum at an address. Term emits the code for the next
// value's worth of them, and keeps the rules of a body for [kit.Style.Each].
func Accumulate(b *asm.Builder, s kit.Style, sum asm.Reg, n int, term func() asm.Reg) {
	a := newAccumulator(b, sum)
	s.Each(b, n, func() {
		x := term()
		a.add(x, a.distance(x))
	})
	rest := n % s.Lanes()
	if rest > 0 {
		x := term()
		a.addLanes(x, firstLanes(b, rest))
	}
	a.store(s)
}

// AccumulateSome is like Accumulate, but adds only the lanes that a mask keeps.
// The number of terms is a multiple of Lanes.
func AccumulateSome(b *asm.Builder, s kit.Style, sum asm.Reg, n int, term func() (x, keep asm.Reg)) {
	a := newAccumulator(b, sum)
	s.Each(b, n, func() { a.addLanes(term()) })
	a.store(s)
}

// firstLanes returns the mask of n words from the left.
func firstLanes(b *asm.Builder, n int) asm.Reg {
	const everyByte = 0xffff // Fsmbi takes a bit for each
	rest := everyByte >> (kit.Word * n)
	return b.Fsmbi(everyByte &^ rest)
}

// An accumulator is a sum in registers.
type accumulator struct {
	*asm.Builder
	at                asm.Reg // the sum's address
	low, high, centre asm.Reg
	squares           asm.Reg // of this call's terms alone
}

func newAccumulator(b *asm.Builder, sum asm.Reg) accumulator {
	return accumulator{
		Builder: b,
		at:      sum,
		low:     b.Lqd(lowAt, sum),
		high:    b.Lqd(highAt, sum),
		centre:  b.Lqd(centreAt, sum),
		squares: b.Il(0),
	}
}

// distance is from the centre to a term, as a single.
func (a accumulator) distance(x asm.Reg) asm.Reg { return a.Fs(a.Cuflt(x, 0), a.centre) }

func (a accumulator) add(x, distance asm.Reg) {
	carry := a.Cg(a.low, x)
	a.To(a.high).A(a.high, carry)
	a.To(a.low).A(a.low, x)
	a.To(a.squares).Fma(distance, distance, a.squares)
}

// addLanes adds the lanes of x that a mask keeps.
func (a accumulator) addLanes(x, keep asm.Reg) { a.add(a.And(x, keep), a.And(a.distance(x), keep)) }

// store writes the sum back to the local store.
func (a accumulator) store(s kit.Style) {
	if s == kit.Scalar { // the other lanes hold what lay beside each word
		keep := firstLanes(a.Builder, 1)
		a.low = a.And(a.low, keep)
		a.high = a.And(a.high, keep)
		a.squares = a.And(a.squares, keep)
	}
	a.Stqd(a.low, lowAt, a.at)
	a.Stqd(a.high, highAt, a.at)
	folded := a.Fa(a.squares, a.Rotqbyi(a.squares, kit.Word)) // into words 0 and 2, which Fesd widens
	earlier := a.Lqd(squaresAt, a.at)
	total := a.Dfa(earlier, a.Fesd(folded))
	a.Stqd(total, squaresAt, a.at)
}
