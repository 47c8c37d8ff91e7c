package coder

import "math/bits"

// fractionBits is how many bits below the quantiser's step an encoder keeps, to estimate how much error each pass
// removes. The number is a choice: each further bit refines the estimate, and halves the largest magnitude that fits
// below signBit.
const fractionBits = 4

// Quantise loads an encoder with its next block, whose rows are stride elements apart. The scale is the reciprocal of
// the quantiser's step. Every magnitude must be under 2²⁷ steps, to leave room for fractionBits and the sign.
func Quantise[T Sample](e *Encoder, shape Shape, from []T, stride int, scale T) {
	e.Shape = shape
	scale *= 1 << fractionBits
	var all uint32 // the magnitudes, ORed together
	for y := range shape.Height {
		to := &e.coefficients[y/stripeRows]
		for x, sample := range from[y*stride:][:shape.Width] {
			v := int32(sample * scale)
			magnitude := uint32(max(v, -v))
			all |= magnitude
			*to.at(x, y%stripeRows) = magnitude | (uint32(v) & signBit)
		}
	}
	e.bitPlanes = bits.Len32(all >> fractionBits)
}

// Dequantise multiplies the decoded block by the quantiser's step, and stores it with its rows stride elements apart.
// The decoder holds each magnitude in half steps. For int32 the step is 1, and an odd half step is dropped.
func Dequantise[T Sample](d *Decoder, to []T, stride int, step T) {
	for y := range d.Height {
		from := &d.coefficients[y/stripeRows]
		row := to[y*stride:][:d.Width]
		for x := range row {
			coefficient := *from.at(x, y%stripeRows)
			halves := int32(coefficient &^ signBit)
			if coefficient >= signBit {
				halves = -halves
			}
			row[x] = T(halves) * step / 2
		}
	}
}
