package dwtcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/kit"
)

// An arithmetic is how samples are held, and so which wavelet applies.
type arithmetic uint8

const (
	integer  arithmetic = iota // the 5/3 wavelet on int32
	floating                   // the 9/7 wavelet on float32
	fixed                      // the 9/7 wavelet in fixed point
)

var arithmeticNames = [...]string{integer: "53", floating: "97", fixed: "97fixed"}

// weights are the multipliers of the forward 9/7 transform's lifting steps.
var weights = [maxSteps]float64{dwt.Alpha, dwt.Beta, dwt.Gamma, dwt.Delta}

// A filter is the transform along one axis. Parities are those of coordinates:
// even samples become the low band, and odd ones the high.
type filter struct {
	arithmetic
	inverse bool
	lone    bool // the axis has one sample, which JPEG 2000 doubles if its coordinate is odd
}

// maxSteps is the most lifting steps of any filter, and so the furthest that a filter reaches, in samples.
const maxSteps = 4

// steps returns the number of lifting steps.
func (f filter) steps() int {
	switch {
	case f.lone:
		return 0
	case f.arithmetic == integer:
		return 2
	}
	return maxSteps
}

// firstParity returns the parity of the samples that the first lifting step updates.
func (f filter) firstParity() int {
	if f.inverse {
		return even
	}
	return odd
}

// parity returns the parity of the samples that a lifting step updates. The steps alternate.
func (f filter) parity(step int) int { return parityOf(f.firstParity() + step) }

// gain returns the factor by which a band is multiplied, after the forward steps or before the inverse steps.
func (f filter) gain(parity int) float64 {
	gain := 1.0
	switch {
	case f.lone && parity == odd:
		gain = 2
	case f.lone, f.arithmetic == integer: // no scaling
	case parity == even:
		gain = 1 / dwt.K
	default:
		gain = dwt.K
	}
	if f.inverse {
		return 1 / gain
	}
	return gain
}

// scales reports whether a band's gain changes its samples.
func (f filter) scales(parity int) bool { return f.gain(parity) != 1 }

// name returns a routine's full name for listings and timelines, such as "row97inverse".
func (f filter) name(routine string) string {
	name := routine + arithmeticNames[f.arithmetic]
	if f.inverse {
		name += "inverse"
	}
	if f.lone {
		name += "lone"
	}
	return name
}

// lift emits one lifting step, and returns v as updated from its two neighbours. The inverse undoes the forward
// transform's steps, last first.
func (f filter) lift(b *asm.Builder, step int, v, left, right asm.Reg) asm.Reg {
	forwardStep := step
	if f.inverse {
		forwardStep = f.steps() - 1 - step
	}
	if f.arithmetic == floating {
		weight := weights[forwardStep]
		if f.inverse {
			weight = -weight
		}
		sum := b.Fa(left, right)
		return b.Fma(sum, b.Float(float32(weight)), v)
	}
	sum := b.A(left, right)
	change, subtracts := f.integerChange(b, forwardStep, sum)
	if f.inverse {
		subtracts = !subtracts
	}
	if subtracts {
		return b.Sf(change, v) // v - change
	}
	return b.A(v, change)
}

// integerChange emits the amount by which a forward step of 5/3 or of fixed point changes a sample, given the sum of
// its neighbours. subtracts says whether the step subtracts the amount or adds it.
func (f filter) integerChange(b *asm.Builder, step int, sum asm.Reg) (change asm.Reg, subtracts bool) {
	switch {
	case f.arithmetic == fixed:
		weight := weights[step]
		return multiplyFixed(b, sum, math.Abs(weight)), weight < 0
	case step == 0: // 5/3's first step subtracts half of the sum
		return kit.ShiftRightSigned(b, sum, 1), true
	default: // 5/3's second step adds a quarter of the sum, rounded
		const halfOfDivisor = 2
		biased := b.Ai(sum, halfOfDivisor)
		return kit.ShiftRightSigned(b, biased, 2), false
	}
}

// scale emits the multiplication by a band's gain.
func (f filter) scale(b *asm.Builder, parity int, v asm.Reg) asm.Reg {
	gain := f.gain(parity)
	switch {
	case gain == 1:
		return v
	case f.arithmetic == floating:
		return b.Fm(v, b.Float(float32(gain)))
	case f.lone && f.inverse: // halves, rounding towards zero
		const signBit = 31
		oneIfNegative := kit.ShiftRight(b, v, signBit)
		return kit.ShiftRightSigned(b, b.A(v, oneIfNegative), 1)
	case f.lone: // doubles
		return b.A(v, v)
	default: // 9/7 in fixed point, as 5/3 has a gain only for a lone sample
		return multiplyFixed(b, v, gain)
	}
}

// multiplyFixed emits the multiplication of 32-bit integers by a positive constant below 2. The SPU multiplies only
// halfwords, so this takes five instructions where floating point takes one.
func multiplyFixed(b *asm.Builder, v asm.Reg, by float64) asm.Reg {
	const (
		halfword   = 16           // bits
		factorBits = halfword - 1 // so that the factor is positive as a signed halfword
	)
	_, exponent := math.Frexp(by)
	fractionBits := factorBits - exponent // the bits of factor that follow the binary point
	factor := uint32(math.Round(math.Ldexp(by, fractionBits)))
	inBothHalves := b.Word((factor << halfword) | factor)
	// Each half of v is multiplied by the factor, and each product is shifted to v's scale.
	high := b.Mpyhh(v, inBothHalves)
	low := b.Mpyu(v, inBothHalves)
	low = kit.ShiftRight(b, low, fractionBits)
	if fractionBits > halfword {
		high = kit.ShiftRightSigned(b, high, fractionBits-halfword)
	} else {
		high = b.Shli(high, halfword-fractionBits)
	}
	return b.A(high, low)
}

// A previousFunc is given a step's right neighbour. It returns the left neighbour, which was the same step's right
// neighbour for the previous pair.
type previousFunc func(step int, right asm.Reg) asm.Reg

// cascade emits all the lifting steps and the scaling for a pair of neighbours. first has the parity that step 0
// updates. The pair that cascade returns is finished, and lies steps() samples behind the pair that went in.
func (f filter) cascade(b *asm.Builder, first, second asm.Reg, previous previousFunc) (asm.Reg, asm.Reg) {
	if f.inverse {
		first = f.scale(b, even, first)
		second = f.scale(b, odd, second)
	}
	for step := range f.steps() {
		left := previous(step, second)
		lifted := f.lift(b, step, first, left, second)
		first, second = left, lifted // the pair moves back by one sample
	}
	if !f.inverse {
		first = f.scale(b, odd, first)
		second = f.scale(b, even, second)
	}
	return first, second
}
