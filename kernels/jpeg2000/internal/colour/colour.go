// Package colour has JPEG 2000's level shift and its two colour transforms (ITU-T T.800, Annex G), for a run of
// samples. It is in the subset of Go that compiles for the SPU, the Cell's vector processor. The host runs the
// functions that do not end in SIMD.
//
// The functions for int32 are reversible, and those for float32 are not. All the slices of a call have one length.
package colour

// ShiftInts centres the samples on zero. depth is the number of bits in a sample.
func ShiftInts(to []int32, from []uint16, depth int) { shift(to, from, depth) }

// ShiftFloats is like ShiftInts, but converts the samples to float32.
func ShiftFloats(to []float32, from []uint16, depth int) { shift(to, from, depth) }

// shift subtracts half of the samples' range from each sample.
func shift[T int32 | float32](to []T, from []uint16, depth int) {
	half := int32(1) << (depth - 1)
	for i, v := range from[:len(to)] {
		to[i] = T(int32(v) - half)
	}
}

// UnshiftInts is the inverse of ShiftInts. It clips the samples to their range.
func UnshiftInts(to []uint16, from []int32, depth int) {
	half := int32(1) << (depth - 1)
	for i, v := range from[:len(to)] {
		clipped := min(max(v, -half), half-1)
		to[i] = uint16(clipped + half)
	}
}

// UnshiftFloats is the inverse of ShiftFloats. It rounds the samples, and clips them to their range.
func UnshiftFloats(to []uint16, from []float32, depth int) {
	half := float32(int32(1) << (depth - 1))
	offset := half + 0.5 // so that truncation rounds
	brightest := 2*half - 1
	for i, v := range from[:len(to)] {
		v += offset
		if v < 0 {
			v = 0
		}
		if v > brightest {
			v = brightest
		}
		to[i] = uint16(int32(v))
	}
}

// MixInts turns red, green and blue into luma, a blue difference and a red difference, in place.
func MixInts(first, second, third []int32) {
	second, third = second[:len(first)], third[:len(first)]
	for i, red := range first {
		green, blue := second[i], third[i]
		first[i] = (red + 2*green + blue) >> 2
		second[i] = blue - green
		third[i] = red - green
	}
}

// UnmixInts is the inverse of MixInts.
func UnmixInts(first, second, third []int32) {
	second, third = second[:len(first)], third[:len(first)]
	for i, luma := range first {
		blueDifference, redDifference := second[i], third[i]
		green := luma - ((blueDifference + redDifference) >> 2)
		first[i] = redDifference + green
		second[i] = green
		third[i] = blueDifference + green
	}
}

// The irreversible transform follows from the shares of the colours in luma.
const (
	redShare   = 0.299
	greenShare = 0.587
	blueShare  = 0.114

	// The blue and red differences from luma are divided by these, so that they have the same range as a colour.
	blueScale = 2 * (1 - blueShare)
	redScale  = 2 * (1 - redShare)

	greenPerBlue = blueScale * blueShare / greenShare
	greenPerRed  = redScale * redShare / greenShare
)

// MixFloats is the irreversible colour transform. Like MixInts, it turns red, green and blue into luma and two
// differences, in place.
func MixFloats(first, second, third []float32) {
	second, third = second[:len(first)], third[:len(first)]
	for i, red := range first {
		green, blue := second[i], third[i]
		// The SPU's compiler fuses a product with the addition that takes it. The conversion exempts the first product,
		// which leaves a multiply and two multiply-adds, so that luma rounds as in MixFloatsSIMD.
		luma := float32(redShare * red)
		luma = greenShare*green + luma
		luma = blueShare*blue + luma
		first[i] = luma
		second[i] = (blue - luma) * (1 / blueScale)
		third[i] = (red - luma) * (1 / redScale)
	}
}

// UnmixFloats is the inverse of MixFloats.
func UnmixFloats(first, second, third []float32) {
	second, third = second[:len(first)], third[:len(first)]
	for i, luma := range first {
		blueDifference, redDifference := second[i], third[i]
		first[i] = luma + redScale*redDifference
		second[i] = luma - greenPerBlue*blueDifference - greenPerRed*redDifference
		third[i] = luma + blueScale*blueDifference
	}
}

// Energy returns the total squared error in red, green and blue that results from an error of 1 in one plane of the
// output of [MixFloats].
func Energy(plane int) float64 {
	byPlane := [...]float64{
		3, // luma adds to all three colours
		blueScale*blueScale + greenPerBlue*greenPerBlue,
		redScale*redScale + greenPerRed*greenPerRed,
	}
	return byPlane[plane]
}
