package spu

import (
	"math"
	"unsafe"
)

// These quicker twins of multiplyAdd let the host widen the operands and narrow the results. They fall back on
// multiplyAdd in the rare cases in which host and SPU disagree: a denormal operand or result, and a result that the
// host makes infinite or a NaN. It does that after an overflow, or for any operand of exponent 255.

func quickAdd(t, a, b *Quad, addendSign float64) {
	lane := func(i int) uint64 { return toSingle(sumBits(a.single(i), addendSign*b.single(i))) }
	hi, lo := (lane(3)<<32)|lane(2), (lane(1)<<32)|lane(0)
	if (a.denormals()|b.denormals()|unusual(hi)|unusual(lo))&bothSigns != 0 {
		multiplyAdd(t, a, &singleUnity, b, 1, addendSign)
		return
	}
	t.setWide(hi, lo)
}

func quickMultiply(t, a, b, _ *Quad) {
	lane := func(i int) uint64 { return toSingle(math.Float64bits(a.single(i) * b.single(i))) }
	hi, lo := (lane(3)<<32)|lane(2), (lane(1)<<32)|lane(0)
	if (a.denormals()|b.denormals()|unusual(hi)|unusual(lo))&bothSigns != 0 {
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
		if bits&extraMask == 0 { // only then can the rounding have crossed a single
			bits = sumBits(product, addend)
		}
		return toSingle(bits)
	}
	hi, lo := (lane(3)<<32)|lane(2), (lane(1)<<32)|lane(0)
	if (a.denormals()|b.denormals()|c.denormals()|unusual(hi)|unusual(lo))&bothSigns != 0 {
		multiplyAdd(t, a, b, c, productSign, addendSign)
		return
	}
	t.setWide(hi, lo)
}

// single reads a word as the host does.
func (q *Quad) single(lane int) float64 { return float64((*[4]float32)(unsafe.Pointer(q))[lane]) }

// sumBits is like add, but has no branch, and returns the bits.
func sumBits(x, y float64) uint64 {
	sum := x + y
	// The term that takes the larger addend off first is the rounding's error. The other is zero or has the same sign.
	excess := (sum - x - y) + (sum - y - x)
	var roundedOutwards uint64
	if excess*sum > 0 {
		roundedOutwards = 1
	}
	return math.Float64bits(sum) - roundedOutwards
}

// toSingle truncates the bits of a double to those of a single. Adding zero makes a zero positive.
func toSingle(bits uint64) uint64 {
	truncated := float32(math.Float64frombits(bits &^ extraMask))
	return uint64(math.Float32bits(truncated + 0))
}

// The tests below look at two singles at once, and answer in the places of their signs. Their other bits mean nothing.
const (
	bothWords      = (1 << 32) | 1
	bothSigns      = sign * bothWords
	bothMagnitudes = (sign - 1) * bothWords

	// Added to a magnitude, each of these carries into the sign bit if the magnitude is as its name says.
	ifNonzero       = bothSigns - bothWords
	ifNormal        = bothSigns - (fraction+1)*bothWords
	ifAboveSmallest = ifNormal - bothWords
	ifExponent255   = bothSigns - exponent*bothWords
)

// denormals tests for a denormal single in either doubleword.
func (q *Quad) denormals() uint64 {
	hi, lo := q.hi()&bothMagnitudes, q.lo()&bothMagnitudes
	return ((hi + ifNonzero) ^ (hi + ifNormal)) | ((lo + ifNonzero) ^ (lo + ifNormal)) // not zero, yet not normal
}

// unusual tests for a result that may be wrong. The smallest normal number is one, as a denormal can round up to it.
func unusual(words uint64) uint64 {
	magnitudes := words & bothMagnitudes
	tiny := (magnitudes + ifNonzero) ^ (magnitudes + ifAboveSmallest)
	return tiny | (magnitudes + ifExponent255)
}

// quickFused is a twin of fused, to which it leaves a directed rounding mode, a denormal operand and a NaN.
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

// double reads a doubleword as the host does.
func (q *Quad) double(lane int) float64 { return (*[2]float64)(unsafe.Pointer(q))[lane] }

// hasDenormalDouble reports whether either doubleword is a denormal.
func (q *Quad) hasDenormalDouble() bool {
	// Each sign is shifted out. Taking one off then makes a zero wrap round to the largest value.
	const smallestNormal = 1 << (doubleFractionBits + 1)
	return (q.hi()<<1)-1 < smallestNormal-1 || (q.lo()<<1)-1 < smallestNormal-1
}
