package coder

// A pass's gain is the squared error that it removes. A decoder puts a coefficient in the middle of the range that its
// known bits allow. Let v be the coefficient's bits from the current plane down, as a number from 0 to 2.
//
//   - When the coefficient becomes significant, the decoder's value goes from 0 to 1.5.
//     The gain is v² - (v-1.5)² = 3v - 2.25.
//   - When it is refined, the value goes from 1 to 0.5 or 1.5. With d = |v-1|, the gain is d² - (d-0.5)² = d - 0.25.
//
// Both gains are linear, so a pass need only sum v, which is the [leading] bits, or the distance d.
//
// v and d are held in 128ths, rounded down, so on average they are half a 128th too low. The offsets add that half,
// times the slope. The lowest three bit planes have fewer than eight leading bits, so their gains are rougher.
const (
	leadingUnits = 128 // v and d are scaled by this
	gainUnits    = 256 // gains are scaled by this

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

// GainInSteps returns the Gain of a block's nth pass, in squares of the quantiser's step.
func (p Pass) GainInSteps(bitPlanes, n int) float32 {
	plane, _ := nthPass(bitPlanes, n)
	weight := float32(uint32(1) << plane)
	return float32(p.Gain) / gainUnits * weight * weight
}
