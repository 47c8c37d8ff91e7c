package spumath

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// These are the scales for converting a random word to a single. An unsigned word divided by 2³² lies between 0 and
// 1, and a signed word divided by 2³¹ lies between -1 and 1.
const (
	unsignedScale = 32
	signedScale   = 31
)

// signed converts a uniform word to a single between -1 and 1. It sets the lowest bit, so that the result is never
// zero.
func signed(b Arithmetic, word asm.Reg) asm.Reg { return b.Csflt(b.Ori(word, 1), signedScale) }

// radiusSquared returns -2 ln s. If s is uniform between 0 and 1, that is distributed as the squared distance of a pair
// of normal variates from the origin.
func radiusSquared(b Arithmetic, s asm.Reg) asm.Reg { return Log(b, s, -2) }

// Cartesian turns two uniform words into two normal variates, as rng.Cartesian does.
func Cartesian(b Arithmetic, u, v asm.Reg) (x, y asm.Reg) {
	uniform := b.Cuflt(b.Ori(u, 1), unsignedScale) // never zero, which has no logarithm
	radius := Sqrt(b, radiusSquared(b, uniform))
	// v is an angle, as a fraction of a full turn, but sinCos covers only -π/2 to π/2. Doubling v discards its top
	// bit, which gives an angle in that range. If the true angle is in the left half of the circle, where the top
	// two bits of v differ, the result is half a turn off; negating the radius corrects that.
	doubled := b.A(v, v)
	inLeftHalf := b.Xor(v, doubled)                      // in its sign bit
	radius = b.Selb(radius, inLeftHalf, b.Word(SignBit)) // takes that bit as its sign
	sin, cos := sinCos(b, b.Csflt(doubled, signedScale), math.Pi/2)
	return b.Fm(radius, cos), b.Fm(radius, sin)
}

// Point converts two uniform words to a point x, y in the square from -1 to 1. It also returns s = x² + y².
func Point(b Arithmetic, u, v asm.Reg) (x, y, s asm.Reg) {
	x, y = signed(b, u), signed(b, v)
	s = b.Fma(x, x, b.Fm(y, y))
	return x, y, s
}

// Polar is like Cartesian, for rng.Polar. The words must make a Point inside the unit disc.
func Polar(b Arithmetic, u, v asm.Reg) (x, y asm.Reg) {
	x, y, s := Point(b, u, v)
	return FromDisc(b, x, y, s)
}

// FromDisc is the part of Polar that follows Point: it scales the point by √(-2 ln s / s).
func FromDisc(b Arithmetic, x, y, s asm.Reg) (asm.Reg, asm.Reg) {
	// With r² = -2 ln s, the scale is r²/√(r²·s), which needs no division.
	rSquared := radiusSquared(b, s)
	scale := overSqrt(b, rSquared, b.Fm(rSquared, s))
	return b.Fm(x, scale), b.Fm(y, scale)
}

// LowDistortion is like Cartesian, for rng.LowDistortion.
func LowDistortion(b Arithmetic, u, v asm.Reg) (x, y asm.Reg) {
	x, y = signed(b, u), signed(b, v)
	// The concentric map takes the point to the unit disc. The coordinate of larger magnitude, long, gives the
	// signed distance from the centre, and short/long times π/4 gives the angle from long's axis.
	steep := b.Fcmgt(y, x) // |y| > |x|
	long, short := b.Selb(x, y, steep), b.Selb(y, x, steep)
	radius := Sqrt(b, radiusSquared(b, b.Fm(long, long)))
	radius = b.Selb(radius, long, b.Word(SignBit)) // takes long's sign
	sin, cos := sinCos(b, divide(b, short, long), math.Pi/4)
	x = b.Fm(radius, b.Selb(cos, sin, steep))
	y = b.Fm(radius, b.Selb(sin, cos, steep))
	return x, y
}
