package spumath

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A sum is a structure in the local store that holds the running total of up to 2³² terms, which are unsigned
// words. Each lane keeps an exact 64-bit total. A total in single precision would drift downwards, because the SPU
// truncates, and would stop growing once it was 2²⁴ times as large as a term.
//
// So that a standard error can be computed, a sum also adds up the terms' squared distances from a fixed value, its
// centre. Each call of a routine adds these squares in single precision, and then adds that subtotal to a total in
// double precision.
//
// The constants are the byte offsets of the structure's fields.
const (
	lowAt     = kit.Quadword * iota // the low word of each lane's total
	highAt                          // the high word of each lane's total
	centreAt                        // the centre, as a single in every lane
	squaresAt                       // two doubles, which add up to the total of the squared distances
	// SumBytes is the size of a sum.
	SumBytes
)

// NewSum returns the words of an empty sum. The closer centre is to the mean of the terms, the smaller the rounding
// error in their variance.
func NewSum(centre float32) []uint32 {
	words := make([]uint32, SumBytes/kit.Word)
	for lane := range kit.Lanes {
		words[centreAt/kit.Word+lane] = math.Float32bits(centre)
	}
	return words
}

// ReadSum decodes the words of a sum of n terms. It returns the terms' mean, and the sum of their squared distances
// from the mean. Both are NaN if n is 0.
func ReadSum(words []uint32, n int) (mean, spread float64) {
	for lane := range kit.Lanes {
		high, low := words[highAt/kit.Word+lane], words[lowAt/kit.Word+lane]
		total := join(high, low)
		mean += float64(total) / float64(n)
	}
	squares := words[squaresAt/kit.Word:]
	spread += math.Float64frombits(join(squares[0], squares[1]))
	spread += math.Float64frombits(join(squares[2], squares[3]))
	centre := math.Float32frombits(words[centreAt/kit.Word])
	offset := mean - float64(centre)
	// The squares were measured from the centre, which makes them too large by n·offset².
	spread -= float64(n) * offset * offset
	return mean, max(spread, 0) // rounding could leave it just below zero
}

// join returns the 64-bit number that has the given words.
func join(high, low uint32) uint64 { return (uint64(high) << 32) | uint64(low) }

// Accumulate emits a loop that adds n terms to the sum at the address in the register sum. term emits the code that
// computes the next s.Lanes() terms, and must follow the rules for the body of [kit.Style.Each]. If n is not a
// multiple of s.Lanes(), the surplus lanes of the last vector are ignored.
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

// AccumulateSome is like Accumulate, but adds only the lanes of x in which the mask keep is all ones. n, which
// includes the masked lanes, must be a multiple of s.Lanes().
func AccumulateSome(b *asm.Builder, s kit.Style, sum asm.Reg, n int, term func() (x, keep asm.Reg)) {
	a := newAccumulator(b, sum)
	s.Each(b, n, func() {
		x, keep := term()
		a.addLanes(x, keep)
	})
	a.store(s)
}

// firstLanes returns a mask that is all ones in the first n lanes, and zero in the others.
func firstLanes(b *asm.Builder, n int) asm.Reg {
	const everyByte = 0xffff            // Fsmbi expands each of 16 bits to a byte
	rest := everyByte >> (kit.Word * n) // the highest bit is for the first byte
	return b.Fsmbi(everyByte &^ rest)
}

// An accumulator is a sum in registers.
type accumulator struct {
	*asm.Builder
	at                asm.Reg // the sum's address
	low, high, centre asm.Reg
	squares           asm.Reg // the squared distances of this call's terms only, as singles
}

// newAccumulator loads the sum at the address in the register sum.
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

// distance returns the term x minus the centre, as a single.
func (a accumulator) distance(x asm.Reg) asm.Reg {
	term := a.Cuflt(x, kit.Unscaled) // from an unsigned word to a single
	return a.Fs(term, a.centre)
}

// add adds x to the 64-bit totals, and the square of distance to the squares.
func (a accumulator) add(x, distance asm.Reg) {
	carry := a.Cg(a.low, x) // the carry out of low + x
	a.To(a.high).A(a.high, carry)
	a.To(a.low).A(a.low, x)
	a.To(a.squares).Fma(distance, distance, a.squares)
}

// addLanes adds the lanes of x that a mask keeps.
func (a accumulator) addLanes(x, keep asm.Reg) {
	kept := a.And(x, keep)
	distance := a.And(a.distance(x), keep)
	a.add(kept, distance)
}

// store writes the sum back to the local store.
func (a accumulator) store(s kit.Style) {
	if s == kit.Scalar { // only the first lane holds terms; the others have summed garbage
		keep := firstLanes(a.Builder, 1)
		a.low = a.And(a.low, keep)
		a.high = a.And(a.high, keep)
		a.squares = a.And(a.squares, keep)
	}
	a.Stqd(a.low, lowAt, a.at)
	a.Stqd(a.high, highAt, a.at)
	// Fesd widens only words 0 and 2 to doubles, so first add word 1 to word 0, and word 3 to word 2.
	folded := a.Fa(a.squares, a.Rotqbyi(a.squares, kit.Word))
	earlier := a.Lqd(squaresAt, a.at)
	total := a.Dfa(earlier, a.Fesd(folded))
	a.Stqd(total, squaresAt, a.at)
}
