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

// One step of an LCG takes x to lcgTimes*x + lcgPlus.
const (
	lcgTimes = 6364136223846793005
	lcgPlus  = 1442695040888963407
)

// LeapOf returns the leap of n steps, in time that grows with log n. n must not be negative.
func LeapOf(n int) Leap {
	total := Leap{Times: 1}                       // the leap of no steps
	power := Leap{Times: lcgTimes, Plus: lcgPlus} // the leap of 1 step, then of 2, 4 and so on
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

// step returns the state after one step.
func (g LCG) step() LCG { return g*lcgTimes + lcgPlus }

// output returns the state's high half.
func (g LCG) output() uint32 { return uint32(g >> 32) }

// Uint32 returns the next output. It is the reference implementation of [LCG.Fill].
func (g *LCG) Uint32() uint32 {
	*g = g.step()
	return g.output()
}

// Fill stores the next outputs in dst.
func (g *LCG) Fill(dst []uint32) {
	// Leaps of one to four steps from the same state are independent, so the processor can overlap them. Each
	// single step would have to wait for the previous step.
	x := *g
	two := LeapOf(2)
	three := LeapOf(3)
	four := LeapOf(4)
	for ; len(dst) >= 4; dst = dst[4:] {
		dst[0] = x.step().output()
		dst[1] = x.After(two).output()
		dst[2] = x.After(three).output()
		x = x.After(four)
		dst[3] = x.output()
	}
	*g = x
	for i := range dst {
		dst[i] = g.Uint32()
	}
}

// A Hammersley is a set of points that cover the unit square evenly. Its value is the number of points, at least 1.
// Coordinates are fixed-point fractions, in which 2³² stands for 1.
type Hammersley int

// Step returns the distance between the x coordinates of successive points, rounded up, in units of 2⁻⁶⁴. For a set
// of one point it wraps round to 0, which is harmless, since that point takes no step.
func (h Hammersley) Step() uint64 { return math.MaxUint64/uint64(h) + 1 }

// Point returns point i. Its x is i steps, and its y is the radical inverse of i in base 2: the bits of i,
// reversed.
func (h Hammersley) Point(i int) (x, y uint32) {
	fineX := uint64(i) * h.Step() // in units of 2⁻⁶⁴
	return uint32(fineX >> 32), bits.Reverse32(uint32(i))
}

// Fill stores the coordinates of the points from first on in dst, two words each.
func (h Hammersley) Fill(dst []uint32, first int) {
	step := h.Step()
	i := uint32(first)
	fineX := uint64(first) * step // in units of 2⁻⁶⁴
	y := bits.Reverse32(i)
	for ; len(dst) >= 2; dst = dst[2:] {
		dst[0] = uint32(fineX >> 32)
		dst[1] = y
		i++
		fineX += step
		// Incrementing i flipped its low bits, up to and including its lowest set bit. y is i reversed, so the same
		// number of y's top bits flip.
		lowest := bits.TrailingZeros32(i) & 31    // the mask lets the compiler omit the shift's range check
		flipped := int32(math.MinInt32) >> lowest // the shift copies the sign, so the top lowest+1 bits are set
		y ^= uint32(flipped)
	}
}
