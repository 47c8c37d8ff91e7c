package coder

// A pass's gain is the squared error that it removes. A decoder puts a coefficient in the middle of the range that its
// known bits allow. Let v be the coefficient's bits from the current plane down, as a number from 0 to 2. Becoming
// significant then gains v² - (v-1.5)² = 3v - 2.25, and being refined gains |v-1| - 0.25. Both gains are linear, so a
// pass need only sum the [leading] bits, or their distances from 1.
//
// The leading bits, and a distance, are in 128ths, rounded down, so on average they are ½ too low. The offsets make up
// for that. The lowest three bit planes have fewer than eight leading bits, so their gains are rougher.
const (
	leadingUnits = 128 // in the weight of a bit plane
	gainUnits    = 256 // in the square of that weight

	significanceSlope  = 3 * gainUnits / leadingUnits
	significanceOffset = 2.25*gainUnits - significanceSlope/2
	refinementSlope    = gainUnits / leadingUnits
	refinementOffset   = 0.25*gainUnits - refinementSlope/2
)

// significanceGain returns the gain of count newly significant coefficients, given the sum of their leading bits.
func significanceGain(sum, count uint32) int32 {
	return int32(significanceSlope*sum - significanceOffset*count)
}

// refinementGain returns the gain of count refined coefficients, given the sum of their distances from 1.
func refinementGain(sum, count uint32) int32 {
	return int32(refinementSlope*sum - refinementOffset*count)
}

// GainInSteps returns the Gain of a block's n'th pass, in squares of the quantiser's step.
func (p Pass) GainInSteps(bitPlanes, n int) float32 {
	plane, _ := nthPass(bitPlanes, n)
	weight := float32(uint32(1) << plane)
	return float32(p.Gain) / gainUnits * weight * weight
}
