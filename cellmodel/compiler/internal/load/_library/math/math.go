// Package math is the subset of the standard package math that SPU code can use: the constants, the bit casts, and the
// functions that take only a few instructions.
package math

import "machine"

const (
	E       = 2.71828182845904523536028747135266249775724709369995957496696763
	Pi      = 3.14159265358979323846264338327950288419716939937510582097494459
	Phi     = 1.61803398874989484820458683436563811772030917980576286213544862
	Sqrt2   = 1.41421356237309504880168872420969807856967187537694807317667974
	SqrtE   = 1.64872127070012814684865078781416357165377610071014801157507931
	SqrtPi  = 1.77245385090551602729816748334114518279754945612238712821380779
	SqrtPhi = 1.27201964951406896425242246173749149171560804184009624861664038
	Ln2     = 0.693147180559945309417232121458176568075500134360255254120680009
	Ln10    = 2.30258509299404568401799145468436420760110148862877297603332790
	Log2E   = 1 / Ln2
	Log10E  = 1 / Ln10

	MaxFloat32             = 0x1.fffffep127
	SmallestNonzeroFloat32 = 0x1p-149
	MaxFloat64             = 0x1.fffffffffffffp1023
	SmallestNonzeroFloat64 = 0x1p-1074

	MinInt   = MinInt32
	MinInt8  = -1 << 7
	MinInt16 = -1 << 15
	MinInt32 = -1 << 31
	MinInt64 = -1 << 63

	MaxInt   = MaxInt32
	MaxInt8  = (1 << 7) - 1
	MaxInt16 = (1 << 15) - 1
	MaxInt32 = (1 << 31) - 1
	MaxInt64 = (1 << 63) - 1

	MaxUint   = MaxUint32
	MaxUint8  = (1 << 8) - 1
	MaxUint16 = (1 << 16) - 1
	MaxUint32 = (1 << 32) - 1
	MaxUint64 = (1 << 64) - 1
)

// The fields of a float64.
const (
	signBit      = 1 << 63
	fractionBits = 52
	fractionMask = (1 << fractionBits) - 1
	quietBit     = 1 << (fractionBits - 1) // set in a quiet NaN
	bias         = 1023
	maxExponent  = 0x7ff // biased
	infinity     = maxExponent << fractionBits
)

func Float32bits(f float32) uint32     { return machine.Float32bits(f) }
func Float32frombits(b uint32) float32 { return machine.Float32frombits(b) }
func Float64bits(f float64) uint64     { return machine.Float64bits(f) }
func Float64frombits(b uint64) float64 { return machine.Float64frombits(b) }
func FMA(x, y, z float64) float64      { return machine.FMA(x, y, z) }

func Abs(x float64) float64  { return Float64frombits(Float64bits(x) &^ signBit) }
func Signbit(x float64) bool { return int64(Float64bits(x)) < 0 }
func NaN() float64           { return Float64frombits(infinity | quietBit | 1) } // the standard library's bits
func IsNaN(f float64) bool   { return (Float64bits(f) &^ signBit) > infinity }

func Copysign(f, sign float64) float64 {
	return Float64frombits((Float64bits(f) &^ signBit) | (Float64bits(sign) & signBit))
}

func Inf(sign int) float64 {
	if sign < 0 {
		return Float64frombits(signBit | infinity)
	}
	return Float64frombits(infinity)
}

func IsInf(f float64, sign int) bool {
	if sign >= 0 && Float64bits(f) == infinity {
		return true
	}
	return sign <= 0 && Float64bits(f) == (signBit|infinity)
}

// The ends of the range of unbiased exponents.
const (
	zeroExponent      = -bias // of zero and the denormals
	maxFiniteExponent = bias  // the infinities and NaN have the next higher
)

// exponent returns the unbiased exponent of x.
func exponent(x float64) int {
	biased := (Float64bits(x) >> fractionBits) & maxExponent
	return int(biased) - bias
}

func Trunc(x float64) float64 {
	e := exponent(x)
	if e < 0 {
		return Copysign(0, x)
	}
	return Float64frombits(Float64bits(x) &^ (fractionMask >> uint(e))) // clears the bits worth less than 1
}

func Floor(x float64) float64 {
	whole := Trunc(x)
	if x < whole {
		return whole - 1
	}
	return whole
}

func Ceil(x float64) float64 { return -Floor(-x) }

// Sqrt returns the square root of x, and treats a denormal as zero. It scales x by a power of four to a number m from 1
// to 4, gets the chip's single-precision estimate of 1/sqrt(m), refines that by Goldschmidt's iteration, and scales the
// root back. The final correction relies on the compiler fusing a product with the sum that uses it, so that
// m - root*root is rounded only once.
func Sqrt(x float64) float64 {
	e := exponent(x)
	if machine.Expect(e == zeroExponent || e > maxFiniteExponent || Signbit(x), false) {
		switch {
		case e == zeroExponent:
			return Copysign(0, x)
		case Signbit(x):
			return NaN()
		}
		return x // +Inf or NaN
	}
	// A negative rootExponent is in two's complement, so adding or subtracting it still works.
	rootExponent := uint64(e >> 1)
	m := Float64frombits(Float64bits(x) - (rootExponent << (fractionBits + 1))) // x / 4^rootExponent
	single := float32(m)
	bits := Float32bits(single)
	// The instruction frsqest looks 1/sqrt(m) up in a table, and fi interpolates it to 12 bits.
	const noOperand = 0
	tableEntry := machine.Word("frsqest", bits, noOperand, noOperand)
	inverse := Float32frombits(machine.Word("fi", bits, tableEntry, noOperand))
	relativeError := 1 - single*inverse*inverse // of inverse²; that of inverse is about half as large
	inverse += relativeError * (inverse * 0.5)  // a step of Newton's method, to nearly the 24 bits of a single

	root := m * float64(inverse)
	halfInverse := float64(inverse * 0.5)
	for range 2 { // each step doubles the number of correct bits
		residual := 0.5 - root*halfInverse
		root += root * residual
		halfInverse += halfInverse * residual
	}
	root += (m - root*root) * halfInverse // corrects the last bit

	return Float64frombits(Float64bits(root) + (rootExponent << fractionBits)) // root * 2^rootExponent
}
