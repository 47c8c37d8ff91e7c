package rng

import (
	"math"
	"math/bits"
)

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
