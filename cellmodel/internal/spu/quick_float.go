package spu

import (
	"math"
	"unsafe"

	"github.com/cellbench/cellbench/internal/boolean"
)

// quickAdd, quickMultiply and quickMultiplyAdd are faster versions of multiplyAdd, which use the host's conversions
// between float32 and float64. They fall back on multiplyAdd in the rare cases in which the host and the SPU disagree:
// a denormal operand or result, or a result that the host makes infinite or a NaN. The last case covers overflow, and
// any operand with exponent 255.

// quickAdd sets t to a + addendSign*b.
func quickAdd(t, a, b *Quad, addendSign float64) {
	lane := func(i int) uint64 {
		sum := sumBits(a.hostSingle(i), addendSign*b.hostSingle(i))
		return toSingle(sum)
	}
	hi, lo := joinWords(lane(3), lane(2), lane(1), lane(0))
	denormals := a.denormals() | b.denormals()
	if anyMarked(denormals | suspectResults(hi) | suspectResults(lo)) {
		multiplyAdd(t, a, &singleUnity, b, plus, addendSign)
		return
	}
	t.setWide(hi, lo)
}

// quickMultiply sets t to a*b. Its unused parameter gives it the type of an operation.
func quickMultiply(t, a, b, _ *Quad) {
	lane := func(i int) uint64 {
		product := a.hostSingle(i) * b.hostSingle(i) // exact in a float64
		return toSingle(math.Float64bits(product))
	}
	hi, lo := joinWords(lane(3), lane(2), lane(1), lane(0))
	denormals := a.denormals() | b.denormals()
	if anyMarked(denormals | suspectResults(hi) | suspectResults(lo)) {
		multiplyAdd(t, a, b, &zero, plus, plus)
		return
	}
	t.setWide(hi, lo)
}

// quickMultiplyAdd sets t to productSign*a*b + addendSign*c.
func quickMultiplyAdd(t, a, b, c *Quad, productSign, addendSign float64) {
	lane := func(i int) uint64 {
		product := productSign * a.hostSingle(i) * b.hostSingle(i)
		addend := addendSign * c.hostSingle(i)
		bits := math.Float64bits(product + addend)
		if fitsSingle(bits) { // only then can the host's rounding have changed the truncated result
			bits = sumBits(product, addend)
		}
		return toSingle(bits)
	}
	hi, lo := joinWords(lane(3), lane(2), lane(1), lane(0))
	denormals := a.denormals() | b.denormals() | c.denormals()
	if anyMarked(denormals | suspectResults(hi) | suspectResults(lo)) {
		multiplyAdd(t, a, b, c, productSign, addendSign)
		return
	}
	t.setWide(hi, lo)
}

// joinWords packs four 32-bit values, the most significant first, into two doublewords.
func joinWords(w3, w2, w1, w0 uint64) (hi, lo uint64) { return (w3 << 32) | w2, (w1 << 32) | w0 }

// hostSingle returns one word as the host's IEEE single, widened to a float64.
func (q *Quad) hostSingle(lane int) float64 { return float64((*[4]float32)(unsafe.Pointer(q))[lane]) }

// sumBits returns the bits of x + y, rounded towards zero to a float64. Go compiles it without a branch.
func sumBits(x, y float64) uint64 {
	sum := x + y
	// excess has the sign of the rounding error, sum minus the exact sum. Of its two terms, the one that subtracts the
	// addend of larger magnitude first is exactly that error, and the other is zero or has the same sign.
	excess := (sum - x - y) + (sum - y - x)
	roundedOutwards := excess*sum > 0
	return math.Float64bits(sum) - uint64(boolean.OneIf(roundedOutwards))
}

// toSingle truncates a double to a single. Both are given as bits. Outside the range of the host's normal singles the
// result may not be the SPU's, and suspectResults then marks it.
func toSingle(bits uint64) uint64 {
	truncated := float32(math.Float64frombits(bits &^ extraMask))
	return uint64(math.Float32bits(truncated + 0)) // the addition turns -0 into +0
}

// With these constants, denormals and suspectResults test the two singles in a doubleword at once. They mark each
// single that meets their condition by setting its sign bit. The other bits of their results mean nothing.
const (
	bothWords      = (1 << 32) | 1 // multiplying a word by this repeats it in both halves
	bothSigns      = SignMask * bothWords
	bothMagnitudes = (SignMask - 1) * bothWords
	bothSmallest   = (1 << FractionBits) * bothWords // the smallest normal number

	// Adding one of these to a pair of magnitudes sets the sign bit of each magnitude that meets the named condition.
	ifNonzero       = bothSigns - bothWords
	ifNormal        = bothSigns - bothSmallest // the exponent is not zero
	ifAboveSmallest = ifNormal - bothWords     // above the smallest normal number
	ifExponent255   = bothSigns - ExponentMask*bothWords
)

// anyMarked reports whether either single is marked.
func anyMarked(marks uint64) bool { return marks&bothSigns != 0 }

// denormals returns at least one mark if any of q's four singles is a denormal, and otherwise none.
func (q *Quad) denormals() uint64 {
	hi, lo := q.hi()&bothMagnitudes, q.lo()&bothMagnitudes
	inHi := (hi + ifNonzero) ^ (hi + ifNormal) // not zero, yet not normal
	inLo := (lo + ifNonzero) ^ (lo + ifNormal)
	return inHi | inLo
}

// suspectResults marks each of two results that the SPU might compute differently: a denormal, a number with
// exponent 255, or the smallest normal number, to which the host can round a denormal up.
func suspectResults(words uint64) uint64 {
	magnitudes := words & bothMagnitudes
	tiny := (magnitudes + ifNonzero) ^ (magnitudes + ifAboveSmallest)
	return tiny | (magnitudes + ifExponent255)
}

// quickFused is a faster version of fused. It falls back on fused for a rounding mode other than nearest, a denormal
// operand or a NaN.
func quickFused(t, a, b, addend, status *Quad, addendSign, resultSign float64) {
	hi := resultSign * math.FMA(a.hostDouble(1), b.hostDouble(1), addendSign*addend.hostDouble(1))
	lo := resultSign * math.FMA(a.hostDouble(0), b.hostDouble(0), addendSign*addend.hostDouble(0))
	hasDenormal := a.hasDenormalDouble() || b.hasDenormalDouble() || addend.hasDenormalDouble()
	// One test of hi+lo finds a NaN in either lane. Opposite infinities also fall back, harmlessly.
	if hasDenormal || !status.roundsToNearest() || math.IsNaN(hi+lo) {
		fused(t, a, b, addend, status, addendSign, resultSign)
		return
	}
	t.setWide(math.Float64bits(hi), math.Float64bits(lo))
}

// hostDouble returns one doubleword as the host's IEEE double. A denormal keeps its value, although the SPU reads it as
// zero.
func (q *Quad) hostDouble(lane int) float64 { return (*[2]float64)(unsafe.Pointer(q))[lane] }

// hasDenormalDouble reports whether either doubleword is a denormal.
func (q *Quad) hasDenormalDouble() bool {
	return isDenormalDouble(q.hi()) || isDenormalDouble(q.lo())
}

// isDenormalDouble reports whether the bits of a double are those of a denormal.
func isDenormalDouble(bits uint64) bool {
	const smallestNormal = 1 << doubleFractionBits
	// The shifts discard the sign. Subtracting 1 then wraps a zero round to the largest value, which excludes it.
	return (bits<<1)-1 < (smallestNormal<<1)-1
}
