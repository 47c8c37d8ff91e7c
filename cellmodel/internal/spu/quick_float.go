package spu

import (
	"math"
	"unsafe"
)

// quickAdd, quickMultiply and quickMultiplyAdd are faster versions of multiplyAdd, which use the host's conversions
// between float32 and float64. They fall back on multiplyAdd in the rare cases in which the host and the SPU disagree:
// a denormal operand or result, or a result that the host makes infinite or a NaN. The last case covers overflow, and
// any operand with exponent 255.

func quickAdd(t, a, b *Quad, addendSign float64) {
	lane := func(i int) uint64 { return toSingle(sumBits(a.single(i), addendSign*b.single(i))) }
	hi, lo := (lane(3)<<32)|lane(2), (lane(1)<<32)|lane(0)
	if (a.denormals()|b.denormals()|suspectResults(hi)|suspectResults(lo))&bothSigns != 0 {
		multiplyAdd(t, a, &singleUnity, b, 1, addendSign)
		return
	}
	t.setWide(hi, lo)
}

func quickMultiply(t, a, b, _ *Quad) {
	lane := func(i int) uint64 { return toSingle(math.Float64bits(a.single(i) * b.single(i))) }
	hi, lo := (lane(3)<<32)|lane(2), (lane(1)<<32)|lane(0)
	if (a.denormals()|b.denormals()|suspectResults(hi)|suspectResults(lo))&bothSigns != 0 {
		multiplyAdd(t, a, b, &zero, 1, 1)
		return
	}
	t.setWide(hi, lo)
}

func quickMultiplyAdd(t, a, b, c *Quad, productSign, addendSign float64) {
	lane := func(i int) uint64 {
		product := productSign * a.single(i) * b.single(i)
		addend := addendSign * c.single(i)
		bits := math.Float64bits(product + addend)
		if bits&extraMask == 0 { // only then can the host's rounding change the truncated result; see add
			bits = sumBits(product, addend)
		}
		return toSingle(bits)
	}
	hi, lo := (lane(3)<<32)|lane(2), (lane(1)<<32)|lane(0)
	if (a.denormals()|b.denormals()|c.denormals()|suspectResults(hi)|suspectResults(lo))&bothSigns != 0 {
		multiplyAdd(t, a, b, c, productSign, addendSign)
		return
	}
	t.setWide(hi, lo)
}

// single returns one word as the host's IEEE single, widened to a float64.
func (q *Quad) single(lane int) float64 { return float64((*[4]float32)(unsafe.Pointer(q))[lane]) }

// sumBits is like add, but has no branch and returns the bits of the float64. If the host rounded the sum away from
// zero, it returns the next value towards zero.
func sumBits(x, y float64) uint64 {
	sum := x + y
	// excess has the sign of sum minus the exact sum. Of its two terms, the one that subtracts the larger addend first
	// is exactly that error, and the other is zero or has the same sign.
	excess := (sum - x - y) + (sum - y - x)
	var roundedOutwards uint64
	if excess*sum > 0 {
		roundedOutwards = 1
	}
	return math.Float64bits(sum) - roundedOutwards
}

// toSingle truncates a double to a single. Both are given as bits. The addition of zero turns -0 into +0.
func toSingle(bits uint64) uint64 {
	truncated := float32(math.Float64frombits(bits &^ extraMask))
	return uint64(math.Float32bits(truncated + 0))
}

// With these constants, denormals and suspectResults test the two singles in a doubleword at once. They set the sign
// bit of each single that meets their condition, and the other bits of their results mean nothing.
const (
	bothWords      = (1 << 32) | 1
	bothSigns      = sign * bothWords
	bothMagnitudes = (sign - 1) * bothWords

	// Adding one of these to a pair of magnitudes sets the sign bit of each magnitude that meets the named condition.
	ifNonzero       = bothSigns - bothWords
	ifNormal        = bothSigns - (fraction+1)*bothWords
	ifAboveSmallest = ifNormal - bothWords
	ifExponent255   = bothSigns - exponent*bothWords
)

// denormals sets a sign bit if any of q's four singles is a denormal.
func (q *Quad) denormals() uint64 {
	hi, lo := q.hi()&bothMagnitudes, q.lo()&bothMagnitudes
	return ((hi + ifNonzero) ^ (hi + ifNormal)) | ((lo + ifNonzero) ^ (lo + ifNormal)) // not zero, yet not normal
}

// suspectResults sets the sign bit of each result that the SPU might compute differently: a denormal, a number with
// exponent 255, or the smallest normal number, to which the host can round a denormal up.
func suspectResults(words uint64) uint64 {
	magnitudes := words & bothMagnitudes
	tiny := (magnitudes + ifNonzero) ^ (magnitudes + ifAboveSmallest)
	return tiny | (magnitudes + ifExponent255)
}

// quickFused is a faster version of fused. It falls back on fused for a rounding mode other than nearest, a denormal
// operand or a NaN. One test of hi+lo finds a NaN in either lane; opposite infinities also fall back, harmlessly.
func quickFused(t, a, b, addend, status *Quad, addendSign, resultSign float64) {
	hi := resultSign * math.FMA(a.double(1), b.double(1), addendSign*addend.double(1))
	lo := resultSign * math.FMA(a.double(0), b.double(0), addendSign*addend.double(0))
	if a.hasDenormalDouble() || b.hasDenormalDouble() || addend.hasDenormalDouble() ||
		status[Preferred]&roundingModes != 0 || math.IsNaN(hi+lo) {
		fused(t, a, b, addend, status, addendSign, resultSign)
		return
	}
	t.setWide(math.Float64bits(hi), math.Float64bits(lo))
}

// double returns one doubleword as the host's IEEE double. Unlike float, it keeps a denormal.
func (q *Quad) double(lane int) float64 { return (*[2]float64)(unsafe.Pointer(q))[lane] }

// hasDenormalDouble reports whether either doubleword is a denormal.
func (q *Quad) hasDenormalDouble() bool {
	// The shift discards the sign. Subtracting 1 then wraps a zero round to the largest value, which excludes it.
	const smallestNormal = 1 << (doubleFractionBits + 1)
	return (q.hi()<<1)-1 < smallestNormal-1 || (q.lo()<<1)-1 < smallestNormal-1
}
