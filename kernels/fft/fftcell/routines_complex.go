package fftcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	lanes = kit.Lanes // float32s in a quadword

	// Sizes in bytes.
	word        = kit.Word
	quadword    = kit.Quadword
	pointBytes  = 2 * word // of a complex number
	vectorBytes = lanes * pointBytes
)

// A vector is four complex numbers, or in scalar code one, with a register for each part.
type vector struct{ re, im asm.Reg }

// complexOps adds complex arithmetic to a builder. Of the SPU's instructions, Fa, Fs and Fm add, subtract and multiply.
// Fma(a, b, c) is c + a·b, and Fnms(a, b, c) is c - a·b.
type complexOps struct{ *asm.Builder }

func (b complexOps) add(x, y vector) vector { return vector{b.Fa(x.re, y.re), b.Fa(x.im, y.im)} }
func (b complexOps) sub(x, y vector) vector { return vector{b.Fs(x.re, y.re), b.Fs(x.im, y.im)} }

func (b complexOps) mul(x, y vector) vector {
	re, im := b.Fm(x.re, y.re), b.Fm(x.re, y.im)
	return vector{b.Fnms(x.im, y.im, re), b.Fma(x.im, y.re, im)}
}

// times returns x·k for a real k.
func (b complexOps) times(x vector, k asm.Reg) vector { return vector{b.Fm(x.re, k), b.Fm(x.im, k)} }

// timesPlus returns x·k + y for a real k.
func (b complexOps) timesPlus(x vector, k asm.Reg, y vector) vector {
	return vector{b.Fma(x.re, k, y.re), b.Fma(x.im, k, y.im)}
}

// quarterTurn returns x - iy and x + iy.
func (b complexOps) quarterTurn(x, y vector) (minus, plus vector) {
	minus = vector{b.Fa(x.re, y.im), b.Fs(x.im, y.re)}
	plus = vector{b.Fs(x.re, y.im), b.Fa(x.im, y.re)}
	return minus, plus
}

func (b complexOps) constant(k float64) asm.Reg { return b.Float(float32(k)) }

// load reads a quadword of real parts and the imaginary parts after it.
func (b complexOps) load(offset int, p asm.Reg) vector {
	return vector{b.Lqd(offset, p), b.Lqd(offset+quadword, p)}
}

// store writes x where load would read it.
func (b complexOps) store(x vector, offset int, p asm.Reg) {
	b.Stqd(x.re, offset, p)
	b.Stqd(x.im, offset+quadword, p)
}

// dft emits a forward transform of n vectors. It asks for each input when it first needs it and hands over each output
// when it is made, which keeps few registers live. It asks for every input before it hands over any output, so the
// outputs may replace the inputs.
func (b complexOps) dft(n int, in func(j int) vector, out func(k int, x vector)) {
	if n%2 == 1 {
		b.oddDFT(n, in, out)
		return
	}
	even := b.halfDFT(n, 0, in)
	odd := b.halfDFT(n, 1, in)
	for k := range even {
		sum, difference := b.butterfly(even[k], odd[k], k, n)
		out(k, sum)
		out(k+n/2, difference)
	}
}

// halfDFT returns the transform of every second one of n inputs, starting with input first.
func (b complexOps) halfDFT(n, first int, in func(j int) vector) []vector {
	outputs := make([]vector, n/2)
	everySecond := func(j int) vector { return in(first + 2*j) }
	keep := func(k int, x vector) { outputs[k] = x }
	b.dft(n/2, everySecond, keep)
	return outputs
}

// butterfly returns x ± y·exp(-2πik/n). With the cosine factored out of the
// product, it takes six multiply-adds.
func (b complexOps) butterfly(x, y vector, k, n int) (sum, difference vector) {
	switch {
	case k == 0:
		return b.add(x, y), b.sub(x, y)
	case 4*k == n: // the cosine is 0
		return b.quarterTurn(x, y)
	}
	sin, cos := sincos(k, n)
	tangent := b.constant(sin / cos)
	cosine := b.constant(cos)
	turned := vector{b.Fma(y.im, tangent, y.re), b.Fnms(y.re, tangent, y.im)} // the product, divided by the cosine
	sum = b.timesPlus(turned, cosine, x)
	difference = vector{b.Fnms(turned.re, cosine, x.re), b.Fnms(turned.im, cosine, x.im)}
	return sum, difference
}

// sincos returns the sine and the cosine of k/n of a turn.
func sincos(k, n int) (sin, cos float64) { return math.Sincos(2 * math.Pi * float64(k) / float64(n)) }

// oddDFT is dft for odd n. It works from the definition, and saves work by pairing input j with input n-j, and output
// k with output n-k.
func (b complexOps) oddDFT(n int, in func(j int) vector, out func(k int, x vector)) {
	first := in(0)
	total := first
	pairs := n / 2
	// These two are indexed by j, from 1.
	sums := make([]vector, pairs+1)
	differences := make([]vector, pairs+1)
	for j := 1; j <= pairs; j++ {
		x := in(j)
		y := in(n - j)
		sums[j] = b.add(x, y)
		differences[j] = b.sub(x, y)
		total = b.add(total, sums[j])
	}
	out(0, total)
	for k := 1; k <= pairs; k++ {
		cosines := first // the sum of the cosine terms
		var sines vector // the sum of the sine terms
		for j := 1; j <= pairs; j++ {
			angle := j * k % n // in nths of a turn
			sin, cos := sincos(angle, n)
			cosines = b.timesPlus(sums[j], b.constant(cos), cosines)
			if j == 1 {
				sines = b.times(differences[j], b.constant(sin))
			} else if angle != 0 { // otherwise the sine is 0
				sines = b.timesPlus(differences[j], b.constant(sin), sines)
			}
		}
		minus, plus := b.quarterTurn(cosines, sines)
		out(k, minus)
		out(n-k, plus)
	}
}
