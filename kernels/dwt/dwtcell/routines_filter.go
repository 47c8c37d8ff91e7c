package dwtcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/dwt"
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
	lone    bool // the axis has one sample, which is doubled if it is odd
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

// parity returns the parity of the samples that a step updates.
func (f filter) parity(step int) int {
	if f.inverse {
		return step % 2
	}
	return 1 - step%2
}

// gain returns the factor by which a band is multiplied, after the forward steps or before the inverse steps.
func (f filter) gain(parity int) float64 {
	gain := 1.0
	switch {
	case f.lone:
		gain = float64(1 + parity)
	case f.arithmetic == integer: // 5/3 has no scaling
	case parity == 0:
		gain = 1 / dwt.K
	default:
		gain = dwt.K
	}
	if f.inverse {
		return 1 / gain
	}
	return gain
}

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

// lift emits one lifting step, and returns v as updated from its two neighbours.
func (f filter) lift(b *asm.Builder, step int, v, left, right asm.Reg) asm.Reg {
	if f.inverse {
		step = f.steps() - 1 - step
	}
	sum := func() asm.Reg { return b.A(left, right) }
	var change asm.Reg
	var subtracts bool // whether the forward transform subtracts the change
	switch {
	case f.arithmetic == floating:
		weight := weights[step]
		if f.inverse {
			weight = -weight
		}
		return b.Fma(b.Fa(left, right), b.Float(float32(weight)), v)
	case f.arithmetic == fixed:
		change = multiplyFixed(b, sum(), math.Abs(weights[step]))
		subtracts = weights[step] < 0
	case step == 0: // 5/3's first step subtracts half of the sum
		change = shiftRight(b, sum(), 1)
		subtracts = true
	default: // 5/3's second step adds a quarter of the sum, rounded
		change = shiftRight(b, b.Ai(sum(), 2), 2)
	}
	if subtracts != f.inverse {
		return b.Sf(change, v)
	}
	return b.A(v, change)
}

// scale emits the multiplication by a band's gain.
func (f filter) scale(b *asm.Builder, parity int, v asm.Reg) asm.Reg {
	gain := f.gain(parity)
	switch {
	case gain == 1:
		return v
	case f.arithmetic == floating:
		return b.Fm(v, b.Float(float32(gain)))
	case !f.lone: // 9/7 in fixed point, as 5/3 has a gain only for a lone sample
		return multiplyFixed(b, v, gain)
	case f.inverse: // a lone odd integer
		signBit := b.Rotmi(v, -31)
		return shiftRight(b, b.A(v, signBit), 1) // halves, rounding towards zero
	}
	return b.A(v, v) // doubles a lone odd integer
}

// shiftRight emits an arithmetic shift. The SPU's instruction for it, "rotate and mask", takes a negative count.
func shiftRight(b *asm.Builder, v asm.Reg, bits int) asm.Reg { return b.Rotmai(v, -bits) }

// multiplyFixed emits the multiplication of 32-bit integers by a positive constant below 2. The SPU multiplies only
// halfwords, so this takes five instructions where floating point takes one.
func multiplyFixed(b *asm.Builder, v asm.Reg, by float64) asm.Reg {
	const halfword = 16 // bits
	_, exponent := math.Frexp(by)
	bits := halfword - 1 - exponent // the bits of factor that follow the binary point
	factor := uint32(math.Round(math.Ldexp(by, bits)))
	constant := b.Word((factor << halfword) | factor)
	// These are the products of the factor with the two halves of v.
	high := b.Mpyhh(v, constant)
	low := b.Rotmi(b.Mpyu(v, constant), -bits)
	if bits > halfword {
		return b.A(shiftRight(b, high, bits-halfword), low)
	}
	return b.A(b.Shli(high, halfword-bits), low)
}

// A previousFunc is given a step's right neighbour. It returns the left neighbour, which was the same step's right
// neighbour for the previous pair.
type previousFunc func(step int, right asm.Reg) asm.Reg

// cascade emits all the lifting steps and the scaling for a pair of neighbours. first has the parity that step 0
// updates. The pair that cascade returns is finished, and lies steps() samples behind the pair that went in.
func (f filter) cascade(b *asm.Builder, first, second asm.Reg, previous previousFunc) (asm.Reg, asm.Reg) {
	if f.inverse {
		first, second = f.scale(b, 0, first), f.scale(b, 1, second)
	}
	for step := range f.steps() {
		left := previous(step, second)
		lifted := f.lift(b, step, first, left, second)
		first, second = left, lifted // the pair moves back by one sample
	}
	if !f.inverse {
		first, second = f.scale(b, 1, first), f.scale(b, 0, second)
	}
	return first, second
}
