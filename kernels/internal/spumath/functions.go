// Package spumath emits SPU code for single-precision mathematics, which kernels build into their routines:
// elementary functions, normal variates and exact sums.
//
// A single is a float32, and a lane is one of the four 32-bit words of a register. A function that "returns" a
// number emits the instructions that compute it in every lane, and returns their result register. See
// docs/glossary.md for the Cell's terms.
package spumath

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// Arithmetic is the set of SPU instructions that the functions are built from. [*asm.Builder] implements it for the
// SPU, and the generator of package singles implements it for the host's vector instructions.
//
// The functions work on each lane separately, have no branches, and are accurate to five parts in ten million.
type Arithmetic interface {
	Word(uint32) asm.Reg   // a constant in every lane
	Float(float32) asm.Reg // a constant single in every lane

	A(x, y asm.Reg) asm.Reg          // x + y, as integers
	Sf(x, y asm.Reg) asm.Reg         // y - x, as integers
	And(x, y asm.Reg) asm.Reg        // x & y
	Andc(x, y asm.Reg) asm.Reg       // x &^ y
	Xor(x, y asm.Reg) asm.Reg        // x ^ y
	Ori(x asm.Reg, bits int) asm.Reg // x | bits
	Selb(x, y, mask asm.Reg) asm.Reg // each bit from y where mask is 1, and from x where it is 0

	Fs(x, y asm.Reg) asm.Reg        // x - y
	Fm(x, y asm.Reg) asm.Reg        // x·y
	Fma(x, y, z asm.Reg) asm.Reg    // x·y + z
	Fnms(x, y, z asm.Reg) asm.Reg   // z - x·y
	Fcgt(x, y asm.Reg) asm.Reg      // all ones if x > y, and otherwise zero
	Fcmgt(x, y asm.Reg) asm.Reg     // all ones if |x| > |y|, and otherwise zero
	Frest(x asm.Reg) asm.Reg        // an estimate of 1/x, for Fi
	Frsqest(x asm.Reg) asm.Reg      // an estimate of 1/√|x|, for Fi
	Fi(x, estimate asm.Reg) asm.Reg // the estimate, interpolated to 12 bits

	Csflt(x asm.Reg, scale int) asm.Reg // a signed integer to a single, divided by 2^scale
	Cuflt(x asm.Reg, scale int) asm.Reg // an unsigned integer to a single, divided by 2^scale
	Cflts(x asm.Reg, scale int) asm.Reg // a single times 2^scale, to a signed integer
}

const (
	// SignBit is the sign bit of a single.
	SignBit = 1 << 31

	fractionBits = 23 // the low bits of a single; its exponent field lies above them
	fractionMask = (1 << fractionBits) - 1
)

// A polynomial is a list of coefficients, with the constant term first.
type polynomial []float64

// interpolate returns the polynomial of the given degree that equals f at the Chebyshev nodes of the interval from
// lo to hi. That is close to the best approximation of f of that degree.
func interpolate(degree int, lo, hi float64, f func(float64) float64) polynomial {
	n := degree + 1
	powers := mat.NewDense(n, n, nil)
	values := mat.NewVecDense(n, nil)
	middle, halfWidth := (lo+hi)/2, (hi-lo)/2
	for i := range n {
		angle := math.Pi * (float64(i) + 0.5) / float64(n)
		x := middle + halfWidth*math.Cos(angle)
		values.SetVec(i, f(x))
		for j := range n {
			powers.Set(i, j, math.Pow(x, float64(j)))
		}
	}
	var coefficients mat.VecDense
	err := coefficients.SolveVec(powers, values)
	if err != nil {
		panic(err) // the nodes are distinct
	}
	return coefficients.RawVector().Data
}

// times returns the polynomial multiplied by scale.
func (p polynomial) times(scale float64) polynomial {
	scaled := make(polynomial, len(p))
	for i, coefficient := range p {
		scaled[i] = scale * coefficient
	}
	return scaled
}

// at evaluates the polynomial, by Horner's rule.
func (p polynomial) at(b Arithmetic, x asm.Reg) asm.Reg {
	sum := b.Float(float32(p[len(p)-1]))
	for i := len(p) - 2; i >= 0; i-- {
		sum = b.Fma(sum, x, b.Float(float32(p[i])))
	}
	return sum
}

// Log returns scale·ln x, for x above zero.
func Log(b Arithmetic, x asm.Reg, scale float64) asm.Reg {
	// Write x as 2ᵉ(1+f), with 1+f between √½ and √2, so that ln x = e·ln 2 + ln(1+f). Subtracting the bits of √½
	// from the bits of x, as integers, leaves e in the exponent field. ln(1+f) is computed as f times a polynomial.
	sqrtHalfBits := math.Float32bits(math.Sqrt2 / 2)
	shifted := b.Sf(b.Word(sqrtHalfBits), x)
	exponentField := b.Andc(shifted, b.Word(fractionMask))
	e := b.Csflt(exponentField, fractionBits)
	fractionField := b.And(shifted, b.Word(fractionMask))
	significand := b.A(fractionField, b.Word(sqrtHalfBits))
	f := b.Fs(significand, b.Float(1))
	const degree = 7 // the least that gives the accuracy stated at Arithmetic
	logOverF := func(f float64) float64 { return math.Log1p(f) / f }
	quotient := interpolate(degree, math.Sqrt2/2-1, math.Sqrt2-1, logOverF)
	scaledQuotient := quotient.times(scale).at(b, f)
	exponentTerm := b.Fm(e, b.Float(float32(scale*math.Ln2)))
	return b.Fma(scaledQuotient, f, exponentTerm)
}

// Exp2 returns 2ˣ, for x between -126 and 127.
func Exp2(b Arithmetic, x asm.Reg) asm.Reg {
	// 2ˣ is 2 to the fraction f of x, times 2 to its whole part. In fixed point with 23 bits of fraction, the whole
	// part lines up with a single's exponent field, so an integer addition does the multiplication.
	fixed := b.Cflts(x, fractionBits)
	significand := b.Selb(b.Float(1), fixed, b.Word(fractionMask))
	f := b.Fs(significand, b.Float(1))
	const degree = 5 // the least that gives the accuracy stated at Arithmetic
	twoToFraction := interpolate(degree, 0, 1, math.Exp2).at(b, f)
	whole := b.Andc(fixed, b.Word(fractionMask))
	return b.A(twoToFraction, whole)
}

// sinCos returns the sine and cosine of angle·x, for x from -1 to 1 and an angle of at most π/2.
func sinCos(b Arithmetic, x asm.Reg, angle float64) (sin, cos asm.Reg) {
	degree := 4 // in x²; a narrower range reaches the same accuracy with one term less
	if angle <= math.Pi/4 {
		degree = 3
	}
	square := b.Fm(x, x)
	// sin(angle·x)/x and cos(angle·x) are even functions, so both are approximated by polynomials in x².
	sinOverX := interpolate(degree, 0, 1, func(xSquared float64) float64 {
		x := math.Sqrt(xSquared)
		return math.Sin(angle*x) / x
	})
	cosine := interpolate(degree, 0, 1, func(xSquared float64) float64 {
		return math.Cos(angle * math.Sqrt(xSquared))
	})
	sin = b.Fm(sinOverX.at(b, square), x)
	cos = cosine.at(b, square)
	return sin, cos
}

// Sqrt returns √x, for x of zero or more.
func Sqrt(b Arithmetic, x asm.Reg) asm.Reg { return overSqrt(b, x, x) }

// overSqrt returns y/√x, by one Newton step from the SPU's 12-bit estimate.
func overSqrt(b Arithmetic, y, x asm.Reg) asm.Reg {
	estimate := b.Fi(x, b.Frsqest(x))
	root := b.Fm(x, estimate)
	quotient := root
	if y != x { // Sqrt passes one register as both, and saves this multiplication
		quotient = b.Fm(y, estimate)
	}
	residual := b.Fnms(root, estimate, b.Float(1))
	return b.Fma(residual, b.Fm(quotient, b.Float(0.5)), quotient)
}

// Reciprocal returns 1/x, by one Newton step from the SPU's 12-bit estimate. one must hold 1, or very nearly 1: the
// result is scaled by it, which lets a caller offset the SPU's truncation.
func Reciprocal(b Arithmetic, x, one asm.Reg) asm.Reg {
	estimate := b.Fi(x, b.Frest(x))
	residual := b.Fnms(x, estimate, one)
	return b.Fma(residual, estimate, estimate)
}

// divide returns y/x, by one Newton step from the SPU's 12-bit estimate.
func divide(b Arithmetic, y, x asm.Reg) asm.Reg {
	estimate := b.Fi(x, b.Frest(x))
	quotient := b.Fm(y, estimate)
	residual := b.Fnms(x, quotient, y)
	return b.Fma(residual, estimate, quotient)
}
