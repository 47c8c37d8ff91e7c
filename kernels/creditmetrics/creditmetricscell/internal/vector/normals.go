package vector

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/spu"
)

const (
	wordBytes = 4
	signBit   = 1 << 31 // of a word, and so of a double in its upper word
)

// A Quad is four normal variates, in two vectors.
type Quad struct{ First, Second spu.Double2 }

// Normals turns uniform words into as many normal variates, by the Box-Muller transform (rng.Cartesian) in double
// precision. Of each two words, the first gives a radius and the second an angle.
//
// Each variate is one long chain of dependent arithmetic, so each iteration overlaps the work of four vectors. The
// length of words must therefore be a multiple of four.
func Normals(out []Quad, words []spu.Uint4) {
	for len(words) > 0 {
		w := [4]spu.Uint4(words)
		// These are the squares of the radii.
		a, b := minusTwoLog(uniform(w[0])), minusTwoLog(uniform(w[1]))
		c, d := minusTwoLog(uniform(w[2])), minusTwoLog(uniform(w[3]))
		*(*[4]Quad)(out) = [4]Quad{
			fromPolar(root(a), w[0]),
			fromPolar(root(b), w[1]),
			fromPolar(root(c), w[2]),
			fromPolar(root(d), w[3]),
		}
		out = out[4:]
		words = words[4:]
	}
}

// uniform converts words 0 and 2 of a vector to doubles strictly between 0 and 1.
func uniform(words spu.Uint4) spu.Double2 {
	// toDouble takes words 1 and 3. Rlqwbyte rotates a vector left, and three words left is one word right.
	movedRight := spu.Rlqwbyte(odd(words), 3*wordBytes)
	return spu.Mul(toDouble(movedRight), splat(0x1p-32))
}

// fromPolar returns the Cartesian coordinates of two points, given their radii. Words 1 and 3 give the angles, in units
// of 2⁻³² of a turn.
func fromPolar(radius spu.Double2, words spu.Uint4) Quad {
	// sinCos takes only angles in the right half of the circle. Doubling the word drops its top bit, which turns an
	// angle in the left half by half a turn. Negating the radius makes up for that. An angle is in the left half if
	// the top two bits of its word differ.
	doubled := spu.Add(odd(words), odd(words))
	topBitsDiffer := spu.Rlqwbyte(spu.Xor(words, doubled), wordBytes) // moved to each double's upper word
	onLeft := spu.And(topBitsDiffer, spu.Uint4{signBit, 0, signBit, 0})
	radius = spu.Xor(radius, spu.Cast[spu.Double2](onLeft))
	// The doubled words are signed, but toDouble converts unsigned words. So add 2³¹ before, by flipping the top bit,
	// and subtract it after.
	const halfRange = 1 << 31
	plusHalfRange := spu.Xor(doubled, spu.Splats[spu.Uint4](halfRange))
	signed := spu.Sub(toDouble(plusHalfRange), splat(halfRange))
	const radiansPerUnit = math.Pi * 0x1p-32 // of a doubled word
	angle := spu.Mul(signed, splat(radiansPerUnit))
	sin, cos := sinCos(angle)
	x, y := spu.Mul(radius, cos), spu.Mul(radius, sin)
	// A pattern picks bytes: 0 to 15 are those of x, and 16 to 31 those of y. So each result is one point (x, y).
	firstOfEach := spu.Uchar16{0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23}
	secondOfEach := spu.Uchar16{8, 9, 10, 11, 12, 13, 14, 15, 24, 25, 26, 27, 28, 29, 30, 31}
	return Quad{First: spu.Shuffle(x, y, firstOfEach), Second: spu.Shuffle(x, y, secondOfEach)}
}

// splat returns a vector with x in both elements.
func splat(x float64) spu.Double2 { return spu.Double2{x, x} }

// odd sets each word's lowest bit, as rng.Cartesian does. That keeps the logarithms finite.
func odd(words spu.Uint4) spu.Uint4 { return spu.Or(words, spu.Splats[spu.Uint4](1)) }

// toDouble converts words 1 and 3, as unsigned integers, to doubles. It makes each word the low bits of the double 2⁵²,
// and then subtracts 2⁵².
func toDouble(words spu.Uint4) spu.Double2 {
	lowerWords := spu.Uint4{0, math.MaxUint32, 0, math.MaxUint32}
	biased := spu.Sel(splat(0x1p52), spu.Cast[spu.Double2](words), lowerWords)
	return spu.Sub(biased, splat(0x1p52))
}

// horner returns ((p·x + a)·x + b)·x + c, which is three steps of Horner's rule.
func horner(p, x spu.Double2, a, b, c float64) spu.Double2 {
	p = spu.Madd(p, x, splat(a))
	p = spu.Madd(p, x, splat(b))
	return spu.Madd(p, x, splat(c))
}

// minusTwoLog returns -2 ln x. It writes x as 2ᵉm, with m from √½ to √2, and sums the series of
// ln m = 2 artanh s, where s = (m-1)/(m+1).
func minusTwoLog(x spu.Double2) spu.Double2 {
	const (
		rootHalf     = 0x3fe6a09e // the upper word of √½
		exponentMask = 0xfff00000 // includes the sign bit, since e may be negative
		fractionBits = 20         // in the upper word
	)
	bits := spu.Cast[spu.Uint4](x)
	// Subtracting the bits of √½ leaves e in the exponent's field, and subtracting that field from x's bits leaves m.
	overRootHalf := spu.Sub(bits, spu.Splats[spu.Uint4](rootHalf))
	scale := spu.And(overRootHalf, spu.Uint4{exponentMask, 0, exponentMask, 0})
	singleE := spu.Convtf(spu.Cast[spu.Int4](scale), fractionBits) // Convtf divides by 2 to that power
	e := spu.Extend[spu.Double2](singleE)
	m := spu.Cast[spu.Double2](spu.Sub(bits, scale))

	// -4 artanh s is the sum of -4sⁿ/n, over odd n. |s| is under 0.172, so the terms beyond s¹⁹ are less than
	// 2⁻⁵³ of the sum, and would be lost in rounding.
	numerator := spu.Sub(m, splat(1))
	denominator := spu.Add(m, splat(1))
	s := spu.Mul(numerator, reciprocal(denominator))
	square := spu.Mul(s, s)
	series := horner(splat(-4.0/19), square, -4.0/17, -4.0/15, -4.0/13)
	series = horner(series, square, -4.0/11, -4.0/9, -4.0/7)
	series = horner(series, square, -4.0/5, -4.0/3, -4)
	return spu.Madd(s, series, spu.Mul(e, splat(-2*math.Ln2)))
}

// reciprocal returns 1/x. It refines the SPU's estimate by Newton's method: once in single precision, and twice in
// double.
func reciprocal(x spu.Double2) spu.Double2 {
	single := spu.Roundtf(x)
	guess := spu.Re(single)                                         // an estimate of 1/x
	residual := spu.Nmsub(single, guess, spu.Splats[spu.Float4](1)) // Nmsub(a, b, c) is c - ab
	guess = spu.Madd(residual, guess, guess)
	y := spu.Extend[spu.Double2](guess)
	shortfall := spu.Nmsub(x, y, splat(1)) // the residual, in double precision
	y = spu.Madd(shortfall, y, y)
	shortfall = spu.Nmsub(x, y, splat(1))
	return spu.Madd(shortfall, y, y)
}

// root returns √x, by Newton's method. One step in single precision refines the SPU's estimate of 1/√x, and two steps
// in double precision then refine √x itself.
func root(x spu.Double2) spu.Double2 {
	single := spu.Roundtf(x)
	guess := spu.Rsqrte(single) // an estimate of 1/√x
	residual := spu.Nmsub(spu.Mul(single, guess), guess, spu.Splats[spu.Float4](1))
	halfGuess := spu.Mul(guess, spu.Splats[spu.Float4](0.5))
	guess = spu.Madd(residual, halfGuess, guess)
	inverse := spu.Extend[spu.Double2](guess)
	halfInverse := spu.Mul(inverse, splat(0.5))
	y := spu.Mul(x, inverse)        // an estimate of √x
	shortfall := spu.Nmsub(y, y, x) // x - y²; each step adds this, divided by 2√x, to y
	y = spu.Madd(shortfall, halfInverse, y)
	shortfall = spu.Nmsub(y, y, x)
	return spu.Madd(shortfall, halfInverse, y)
}

// sinCos returns the sine and cosine of angles within a quarter of a turn of zero, by their Taylor series. The
// coefficient cN is 1/N!. The first term that is left out, angle²⁰/20!, is under 4·10⁻¹⁵.
func sinCos(angle spu.Double2) (sin, cos spu.Double2) {
	const (
		c3  = 1.0 / 6
		c4  = c3 / 4
		c5  = c4 / 5
		c6  = c5 / 6
		c7  = c6 / 7
		c8  = c7 / 8
		c9  = c8 / 9
		c10 = c9 / 10
		c11 = c10 / 11
		c12 = c11 / 12
		c13 = c12 / 13
		c14 = c13 / 14
		c15 = c14 / 15
		c16 = c15 / 16
		c17 = c16 / 17
		c18 = c17 / 18
		c19 = c18 / 19
	)
	square := spu.Mul(angle, angle)
	sin = horner(splat(-c19), square, c17, -c15, c13)
	sin = horner(sin, square, -c11, c9, -c7)
	sin = horner(sin, square, c5, -c3, 1)
	cos = horner(splat(-c18), square, c16, -c14, c12)
	cos = horner(cos, square, -c10, c8, -c6)
	cos = horner(cos, square, c4, -0.5, 1)
	return spu.Mul(sin, angle), cos
}
