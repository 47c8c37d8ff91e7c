package spu

// The SPU estimates 1/x or 1/√x in two instructions. The first, frest or frsqest, looks up a segment of a
// piecewise-linear approximation. The second, fi, evaluates that segment at x.

// A segment is a line that gives the significand of an estimate, as 1 + base/2¹³ - slope×distance/2³². The distance is
// the low 19 bits of x. The tables' values are the chip's, as the RPCS3 emulator project recorded them.
type segment struct{ base, slope uint32 }

// bits returns the segment as it is encoded in the fraction field of an estimate.
func (s segment) bits() uint32 { return (s.base << SlopeBits) | s.slope }

// The fields of an estimate's fraction, and of its operand.
const (
	baseBits  = 13 // the top bits of an estimate's fraction
	SlopeBits = 10 // the rest of that fraction

	SegmentBits  = 5 // the top bits of an operand's fraction, which select its segment
	SegmentShift = FractionBits - SegmentBits
	DistanceBits = 19 // the low bits of an operand, which are its distance along the segment
)

const largestExponent = 255

// reciprocals holds the segments of 1/x, indexed by the top five bits of x's fraction.
var reciprocals = [1 << SegmentBits]segment{
	{8190, 992}, {8161, 934}, {7227, 882}, {7202, 832}, {6370, 786}, {6350, 746}, {5604, 708}, {5586, 672},
	{4914, 638}, {4900, 610}, {4290, 580}, {4277, 554}, {3723, 530}, {3711, 506}, {3205, 484}, {3196, 466},
	{2730, 446}, {2721, 428}, {2293, 410}, {2287, 398}, {1889, 374}, {1889, 374}, {1515, 346}, {1515, 346},
	{1169, 323}, {1169, 323}, {846, 301}, {846, 301}, {545, 282}, {545, 282}, {263, 263}, {263, 263},
}

// roots holds the segments of 1/√x, indexed by the lowest bit of x's exponent and the top five bits of its fraction.
var roots = [2 << SegmentBits]segment{
	{3392, 352}, {3386, 340}, {3046, 317}, {3046, 317}, {2729, 291}, {2729, 291}, {2438, 269}, {2438, 269},
	{2169, 249}, {2169, 249}, {1920, 233}, {1920, 233}, {1687, 217}, {1687, 217}, {1470, 203}, {1470, 203},
	{1267, 192}, {1267, 192}, {1075, 179}, {1075, 179}, {896, 170}, {896, 170}, {726, 161}, {726, 161},
	{565, 152}, {565, 152}, {413, 145}, {413, 145}, {268, 137}, {268, 137}, {131, 131}, {131, 131},
	{8191, 500}, {8180, 478}, {7702, 456}, {7695, 442}, {7253, 412}, {7253, 412}, {6841, 380}, {6841, 380},
	{6461, 353}, {6461, 353}, {6108, 329}, {6108, 329}, {5779, 307}, {5779, 307}, {5472, 287}, {5472, 287},
	{5185, 271}, {5185, 271}, {4914, 254}, {4914, 254}, {4660, 240}, {4660, 240}, {4420, 228}, {4420, 228},
	{4192, 215}, {4192, 215}, {3977, 204}, {3977, 204}, {3773, 195}, {3773, 195}, {3578, 186}, {3578, 186},
}

// exponentOf returns the biased exponent of a single (a single-precision number).
func exponentOf(x uint32) int32 { return int32((x & ExponentMask) >> FractionBits) }

// makeSingle joins the fields of a single. The sign and the fraction are already in their places.
func makeSingle(signBit uint32, biasedExponent int32, fractionField uint32) uint32 {
	return signBit | (uint32(biasedExponent) << FractionBits) | fractionField
}

// reciprocalEstimate implements frest, which estimates 1/x as a base and a slope for fi to refine. For zero it gives
// the largest exponent.
func reciprocalEstimate(x uint32) uint32 {
	e := int32(largestExponent)
	if exponentOf(x) != 0 {
		// The reciprocal of x's significand lies between 1/2 and 1, and the table holds twice that. So the exponent is
		// negated, and then reduced by 1.
		e = max(2*Bias-1-exponentOf(x), 0)
	}
	index := int(x>>SegmentShift) % len(reciprocals)
	return makeSingle(x&SignMask, e, reciprocals[index].bits())
}

// rootEstimate implements frsqest, which is like frest for 1/√|x|.
func rootEstimate(x uint32) uint32 {
	e := int32(largestExponent)
	if exponentOf(x) != 0 {
		// Write x as m × 4^k, with m between 1 and 4. Then 1/√m lies between 1/2 and 1, and the table holds twice that.
		// So the exponent is -k, reduced by 1.
		k := (exponentOf(x) - Bias) >> 1 // the shift rounds down
		e = Bias - k - 1
	}
	index := int(x>>SegmentShift) % len(roots)
	const positive = 0
	return makeSingle(positive, e, roots[index].bits())
}

// interpolate implements fi. It refines an estimate from frest or frsqest, by subtracting the slope times the low 19
// bits of x from the base. Those bits include the lowest bit of the segment's index, so two neighbouring segments
// measure from the same origin. That is why a table repeats an entry where one line serves both.
func interpolate(x, estimate uint32) uint32 {
	const (
		// The significand is in fixed point, with 32 fraction bits. A distance of 1<<DistanceBits at slope 1 is worth 1
		// in the base.
		point = baseBits + DistanceBits
		one   = 1 << point
	)
	base := int64((estimate&FractionMask)>>SlopeBits) << DistanceBits
	slope := int64(estimate % (1 << SlopeBits))
	distance := int64(x % (1 << DistanceBits))
	significand := one + base - slope*distance
	e := exponentOf(estimate)
	if significand < one { // normalise
		significand *= 2
		e--
	}
	if e <= 0 { // underflow
		return 0
	}
	truncated := uint32(significand >> (point - FractionBits))
	return makeSingle(estimate&SignMask, e, truncated&FractionMask)
}
