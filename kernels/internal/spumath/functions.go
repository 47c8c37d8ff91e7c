// Package spumath is single-precision mathematics as SPU code, for kernels to
// build into their routines: elementary functions, normal variates and exact sums.
package spumath

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// Arithmetic is the SPU instructions that the functions are made of. An
// [*asm.Builder] is one, and another writes the same functions for the host.
//
// The functions work on each word of a register, have no branches, and are good
// to five parts in ten million.
type Arithmetic interface {
	Word(uint32) asm.Reg
	Float(float32) asm.Reg

	A(x, y asm.Reg) asm.Reg
	Sf(x, y asm.Reg) asm.Reg
	And(x, y asm.Reg) asm.Reg
	Andc(x, y asm.Reg) asm.Reg
	Xor(x, y asm.Reg) asm.Reg
	Ori(x asm.Reg, bits int) asm.Reg
	Selb(x, y, mask asm.Reg) asm.Reg

	Fs(x, y asm.Reg) asm.Reg
	Fm(x, y asm.Reg) asm.Reg
	Fma(x, y, z asm.Reg) asm.Reg
	Fnms(x, y, z asm.Reg) asm.Reg
	Fcgt(x, y asm.Reg) asm.Reg
	Fcmgt(x, y asm.Reg) asm.Reg
	Frest(x asm.Reg) asm.Reg
	Frsqest(x asm.Reg) asm.Reg
	Fi(x, estimate asm.Reg) asm.Reg

	Csflt(x asm.Reg, scale int) asm.Reg
	Cuflt(x asm.Reg, scale int) asm.Reg
	Cflts(x asm.Reg, scale int) asm.Reg
}

const (
	// SignBit is that of a single.
	SignBit = 1 << 31

	fractionBits = 23
	fractionMask = (1 << fractionBits) - 1
)

// A polynomial has its constant term first.
type polynomial []float64

// interpolate returns the polynomial that meets f at the Chebyshev nodes of an
// interval, which is nearly the best of its degree.
func interpolate(degree int, lo, hi float64, f func(float64) float64) polynomial {
	n := degree + 1
	powers := mat.NewDense(n, n, nil)
	values := mat.NewVecDense(n, nil)
	for i := range n {
		angle := math.Pi * (float64(i) + 0.5) / float64(n)
		x := (lo+hi)/2 + (hi-lo)/2*math.Cos(angle)
		values.SetVec(i, f(x))
		for j := range n {
			powers.Set(i, j, math.Pow(x, float64(j)))
		}
	}
	if err := values.SolveVec(powers, values); err != nil {
		panic(err) // the nodes are distinct
	}
	return values.RawVector().Data
}

// at evaluates scale times the polynomial, by Horner's rule.
func (p polynomial) at(b Arithmetic, x asm.Reg, scale float64) asm.Reg {
	sum := b.Float(float32(scale * p[len(p)-1]))
	for i := len(p) - 2; i >= 0; i-- {
		sum = b.Fma(sum, x, b.Float(float32(scale*p[i])))
	}
	return sum
}

// Log returns scale·ln x, for x above zero.
func Log(b Arithmetic, x asm.Reg, scale float64) asm.Reg {
	// x = 2ᵉ(1+f), with 1+f between √½ and √2.
	least := math.Float32bits(math.Sqrt2 / 2)
	shifted := b.Sf(b.Word(least), x)
	e := b.Csflt(b.Andc(shifted, b.Word(fractionMask)), fractionBits)
	significand := b.A(b.And(shifted, b.Word(fractionMask)), b.Word(least))
	f := b.Fs(significand, b.Float(1))
	const degree = 7
	logOverF := func(f float64) float64 { return math.Log1p(f) / f }
	quotient := interpolate(degree, math.Sqrt2/2-1, math.Sqrt2-1, logOverF)
	slope := quotient.at(b, f, scale)
	ofExponent := b.Fm(e, b.Float(float32(scale*math.Ln2)))
	return b.Fma(slope, f, ofExponent)
}

// Exp2 returns 2ˣ, for x between -126 and 127.
func Exp2(b Arithmetic, x asm.Reg) asm.Reg {
	// In fixed point, x's whole part lies over a single's exponent.
	fixed := b.Cflts(x, fractionBits)
	significand := b.Selb(b.Float(1), fixed, b.Word(fractionMask))
	f := b.Fs(significand, b.Float(1))
	const degree = 5
	ofFraction := interpolate(degree, 0, 1, math.Exp2).at(b, f, 1)
	whole := b.Andc(fixed, b.Word(fractionMask))
	return b.A(ofFraction, whole)
}

// sinCos returns the sine and cosine of angle·x, for x from -1 to 1 and an angle
// of at most π/2.
func sinCos(b Arithmetic, x asm.Reg, angle float64) (sin, cos asm.Reg) {
	degree := 4
	if angle <= math.Pi/4 {
		degree = 3
	}
	square := b.Fm(x, x)
	// Both are polynomials in the square, once the sine is divided by x.
	odd := interpolate(degree, 0, 1, func(s float64) float64 { return math.Sin(angle*math.Sqrt(s)) / math.Sqrt(s) })
	even := interpolate(degree, 0, 1, func(s float64) float64 { return math.Cos(angle * math.Sqrt(s)) })
	return b.Fm(odd.at(b, square, 1), x), even.at(b, square, 1)
}

// Sqrt returns √x, for x of zero or more.
func Sqrt(b Arithmetic, x asm.Reg) asm.Reg { return overSqrt(b, x, x) }

// overSqrt returns y/√x, by one Newton step from the SPU's 12-bit estimate.
func overSqrt(b Arithmetic, y, x asm.Reg) asm.Reg {
	estimate := b.Fi(x, b.Frsqest(x))
	root := b.Fm(x, estimate)
	quotient := root
	if y != x {
		quotient = b.Fm(y, estimate)
	}
	residual := b.Fnms(root, estimate, b.Float(1))
	return b.Fma(residual, b.Fm(quotient, b.Float(0.5)), quotient)
}

// divide returns y/x, by one Newton step from the SPU's 12-bit estimate.
func divide(b Arithmetic, y, x asm.Reg) asm.Reg {
	estimate := b.Fi(x, b.Frest(x))
	quotient := b.Fm(y, estimate)
	residual := b.Fnms(x, quotient, y)
	return b.Fma(residual, estimate, quotient)
}
