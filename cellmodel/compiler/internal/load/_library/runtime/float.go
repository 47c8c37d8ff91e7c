package runtime

import (
	"machine"
	"math"
)

// The fields of a float64.
const (
	signBit      = 1 << 63
	fractionBits = 52
	fractionMask = (1 << fractionBits) - 1
	bias         = 1023
	zeroExponent = 0     // the biased exponent of zero and the denormals
	maxExponent  = 0x7ff // the biased exponent of the infinities and NaN
)

// The positions of the highest bit of a word, which has 32 bits, and of a doubleword.
const (
	wordTop       = 31
	doublewordTop = 63
)

func biasedExponent(x float64) int { return int((math.Float64bits(x) >> fractionBits) & maxExponent) }

// significand returns the 53-bit significand of the normal number x, including its implicit leading one.
func significand(x float64) uint64 { return (math.Float64bits(x) & fractionMask) | (1 << fractionBits) }

// LessFloat64 reports whether x < y. The first Cell has no instruction to compare doubles, so it tests the bits of x-y.
// They exceed signBit only for a negative number other than -0, because any NaN that the chip produces is positive.
func LessFloat64(x, y float64) bool { return math.Float64bits(x-y) > signBit }

// EqualFloat64 reports whether x == y. It compares the bits, except that NaN equals nothing, and that -0 and the
// denormals equal 0, as they do for LessFloat64 and in the chip's arithmetic.
func EqualFloat64(x, y float64) bool {
	a, b := math.Float64bits(x), math.Float64bits(y)
	sameNumber := a == b && !math.IsNaN(x)
	return sameNumber || isZero(a|b)
}

// isZero reports whether bits are those of 0, -0 or a denormal.
func isZero(bits uint64) bool {
	const exponentMask = maxExponent << fractionBits
	return (bits & exponentMask) == 0
}

// MinFloat64 returns Go's min(x, y): the result is NaN if either operand is, and -0 counts as less than 0.
func MinFloat64(x, y float64) float64 {
	if y < x || math.IsNaN(y) {
		return y
	}
	if math.Signbit(y) && x == y { // y may be -0 where x is 0
		return y
	}
	return x
}

// MaxFloat64 returns Go's max(x, y).
func MaxFloat64(x, y float64) float64 { return -MinFloat64(-x, -y) }

// The least significant bit of the float64 2^52 is worth 1, so putting a word n in its low bits gives 2^52 + n.
// Subtracting 2^52 then leaves n as a float64.
const (
	twoTo52     = 1 << fractionBits
	twoTo52Bits = (bias + fractionBits) << fractionBits
)

// Uint32ToFloat64 returns float64(x).
func Uint32ToFloat64(x uint32) float64 { return math.Float64frombits(twoTo52Bits|uint64(x)) - twoTo52 }

// Int32ToFloat64 returns float64(x).
func Int32ToFloat64(x int32) float64 {
	const offset = 1 << 31    // added to x, so that the sum is never negative
	sum := uint32(x) ^ offset // flipping the top bit adds the offset
	return math.Float64frombits(twoTo52Bits|uint64(sum)) - (twoTo52 + offset)
}

// twoTo32 is the weight of a doubleword's upper word.
const twoTo32 = 1 << 32

// Uint64ToFloat64 returns float64(x). Each word converts exactly, so only their sum is rounded.
func Uint64ToFloat64(x uint64) float64 {
	upper := uint32(x >> 32)
	return float64(upper)*twoTo32 + float64(uint32(x))
}

// Int64ToFloat64 is like Uint64ToFloat64, with a signed upper word.
func Int64ToFloat64(x int64) float64 {
	upper := int32(x >> 32)
	return float64(upper)*twoTo32 + float64(uint32(x))
}

// Float64ToWord truncates x to a 32-bit integer. The same bits serve as an int32 or a uint32. As in Go, the result is
// arbitrary if x is out of range.
func Float64ToWord(x float64) uint32 {
	bits := math.Float64bits(x)
	leading := uint32(bits>>(fractionBits-wordTop)) | (1 << wordTop) // the significand's upper 32 bits
	bitsAfterPoint := bias + wordTop - biasedExponent(x)
	magnitude := leading >> uint(bitsAfterPoint)
	sign := uint32(int64(bits) >> doublewordTop)
	return (magnitude ^ sign) - sign // negates it if sign is all ones
}

// Float64ToDoubleword is like Float64ToWord, for a 64-bit integer.
func Float64ToDoubleword(x float64) uint64 {
	leading := significand(x) << (doublewordTop - fractionBits)
	bitsAfterPoint := bias + doublewordTop - biasedExponent(x)
	magnitude := leading >> uint(bitsAfterPoint)
	sign := uint64(int64(math.Float64bits(x)) >> doublewordTop)
	return (magnitude ^ sign) - sign // negates it if sign is all ones
}

// DivideFloat64 returns x/y, rounded to nearest. It refines the chip's estimate of 1/y by Newton's method, and then
// corrects the quotient by its remainder. That method needs operands well inside the range of exponents, and a divisor
// that is not just under a power of two. Other operands go to divideSlowly.
func DivideFloat64(x, y float64) float64 {
	const ( // the ranges of biased exponents for the method, each as its lowest and its length
		xLowest = bias / 2 // the middle half, which keeps the quotient and the remainder normal
		xSpan   = bias
		yLowest = bias - 120 // keeps the divisor within the range of float32
		ySpan   = 240
	)
	// Each unsigned comparison tests both ends of a range. A divisor whose low word is all ones may be just under a
	// power of two.
	ordinaryX := uint(biasedExponent(x)-xLowest) < xSpan
	yInRange := uint(biasedExponent(y)-yLowest) < ySpan
	ordinaryY := yInRange && uint32(math.Float64bits(y)) != math.MaxUint32
	if machine.Expect(!ordinaryX || !ordinaryY, false) {
		return divideSlowly(x, y)
	}
	single := float32(y)
	estimate := reciprocal(single)
	estimate += (1 - single*estimate) * estimate // as refineReciprocal, in single precision
	r := float64(estimate)                       // approaches 1/y, as q approaches x/y
	r = refineReciprocal(r, y)
	q := x * r
	r = refineReciprocal(r, y)
	q = correctQuotient(q, x, y, r) // within one unit in the last place
	return correctQuotient(q, x, y, r)
}

// refineReciprocal takes one step of Newton's method, which doubles the correct digits of r, an estimate of 1/y.
//
//go:inline
func refineReciprocal(r, y float64) float64 {
	relativeError := 1 - y*r
	return r + relativeError*r
}

// correctQuotient improves q, an estimate of x/y, given the reciprocal r of y. It relies on the compiler to fuse each
// product with its sum: with only one rounding, the remainder of a close estimate is exact.
//
//go:inline
func correctQuotient(q, x, y, r float64) float64 {
	remainder := x - y*q
	return q + remainder*r
}

// zeroOrInfinite reports whether a number that is not NaN, with the given biased exponent, is zero or an infinity.
func zeroOrInfinite(exponent int) bool { return exponent == zeroExponent || exponent == maxExponent }

// divideSlowly returns x/y by long division, one bit at a time. Like the SPU, it treats a denormal operand as zero.
//
//go:noinline
func divideSlowly(x, y float64) float64 {
	sign := (math.Float64bits(x) ^ math.Float64bits(y)) & signBit
	xExponent, yExponent := biasedExponent(x), biasedExponent(y)
	switch {
	case math.IsNaN(x), math.IsNaN(y), xExponent == yExponent && zeroOrInfinite(xExponent):
		return math.NaN() // for a NaN operand, 0/0 or Inf/Inf
	case xExponent == zeroExponent || yExponent == maxExponent:
		return math.Float64frombits(sign) // a zero, for 0/y or x/Inf
	}
	rest, divisor := significand(x), significand(y)
	e := xExponent - yExponent + bias // the quotient's biased exponent
	if rest < divisor {
		rest <<= 1
		e--
	}
	if xExponent == maxExponent || yExponent == zeroExponent || e >= maxExponent {
		return math.Float64frombits(sign | (maxExponent << fractionBits)) // an infinity, for Inf/y, x/0 or an overflow
	}
	const leastNormal = 1                          // the biased exponent of the smallest normal number
	const normalDigits = fractionBits + 2          // with the leading one, and one more bit for rounding
	digits := normalDigits + min(e-leastNormal, 0) // a denormal has fewer
	var q uint64
	for range digits {
		q <<= 1
		if rest >= divisor {
			rest -= divisor
			q |= 1
		}
		rest <<= 1
	}
	// Round to nearest, with ties to even.
	const halfBit, oddBit = 1, 2 // the extra bit of q, and the last bit that is kept
	atLeastHalf := (q & halfBit) != 0
	if atLeastHalf && (rest != 0 || (q&oddBit) != 0) {
		q++
	}
	// The leading bit, and any carry from rounding, add to the exponent.
	exponent := uint64(max(e-leastNormal, 0)) << fractionBits
	rounded := q >> 1
	return math.Float64frombits(sign | (exponent + rounded))
}
