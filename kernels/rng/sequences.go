package rng

import (
	"math"
	"math/bits"
)

// An LCG is the state of the linear congruential generator modulo 2⁶⁴ with
// Knuth's MMIX constants. An output is the high half of the new state.
type LCG uint64

// A Leap is some number of an LCG's steps at once: x becomes Times*x + Plus.
type Leap struct{ Times, Plus uint64 }

// One step of an LCG.
const (
	lcgTimes = 6364136223846793005
	lcgPlus  = 1442695040888963407
)

// LeapOf returns the leap of n steps, in time that grows with log n.
func LeapOf(n int) Leap {
	total := Leap{Times: 1}
	power := Leap{Times: lcgTimes, Plus: lcgPlus} // of 1 step, then 2, 4 and so on
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			total = total.then(power)
		}
		power = power.then(power)
	}
	return total
}

// then returns the leap that is l followed by next.
func (l Leap) then(next Leap) Leap {
	return Leap{Times: next.Times * l.Times, Plus: next.Times*l.Plus + next.Plus}
}

// After returns the state that a leap leads to.
func (g LCG) After(l Leap) LCG { return g*LCG(l.Times) + LCG(l.Plus) }

// Uint32 returns the next output. It is the plain twin of Fill.
func (g *LCG) Uint32() uint32 {
	*g = *g*lcgTimes + lcgPlus
	return uint32(*g >> 32)
}

// Fill stores the next outputs in dst.
func (g *LCG) Fill(dst []uint32) {
	// Leaps of one to four steps from the same state run side by side. Single steps would wait for each other.
	x := *g
	two := LeapOf(2)
	three := LeapOf(3)
	four := LeapOf(4)
	for ; len(dst) >= 4; dst = dst[4:] {
		dst[0] = uint32((x*lcgTimes + lcgPlus) >> 32)
		dst[1] = uint32(x.After(two) >> 32)
		dst[2] = uint32(x.After(three) >> 32)
		x = x.After(four)
		dst[3] = uint32(x >> 32)
	}
	*g = x
	for i := range dst {
		dst[i] = g.Uint32()
	}
}

// A Hammersley is the set of this many points, at least 1, that cover the unit
// square evenly. Coordinates are fractions of 2³².
type Hammersley int

// Step is the distance between first coordinates, as a fraction of 2⁶⁴, rounded up.
func (h Hammersley) Step() uint64 { return math.MaxUint64/uint64(h) + 1 }

// Point returns point i: i steps, and the radical inverse of i in base 2.
func (h Hammersley) Point(i int) (x, y uint32) {
	return uint32((uint64(i) * h.Step()) >> 32), bits.Reverse32(uint32(i))
}

// Fill stores the coordinates of the points from first on in dst, two words each.
func (h Hammersley) Fill(dst []uint32, first int) {
	step := h.Step()
	i := uint32(first)
	x := uint64(first) * step
	y := bits.Reverse32(i)
	for ; len(dst) >= 2; dst = dst[2:] {
		dst[0] = uint32(x >> 32)
		dst[1] = y
		i++
		x += step
		// Counting flips the low bits of i up to its new lowest one, and so as many top bits of y.
		lowest := bits.TrailingZeros32(i) & 31 // the mask spares the shift a range check
		flipped := int32(math.MinInt32) >> lowest
		y ^= uint32(flipped)
	}
}
