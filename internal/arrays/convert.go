package arrays

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"
	"unsafe"

	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/byteorder"
)

// chunk is the number of elements converted at a time. As float64 values they take 64 KiB, or twice that if they are
// complex, which is meant to stay in cache between the passes over them.
const chunk = 8 << 10

// leastNormal is the smallest positive normal float32. Smaller values lose precision.
const leastNormal = 0x1p-126

// convert reads elements of type h.dtype from r, and stores them in dst as T. It works in chunks: it widens the values
// to float64, which is exact for every integer that an Element can hold, and then narrows them to T. It returns an
// error if an integer would be rounded, if a value does not fit, or if the whole array underflows.
func convert[T Element](dst []T, r io.Reader, h header) error {
	to := dtypeOf[T]()
	part, parts := h.dtype.parts()
	rawBuf := alias.Bytes(make([]float64, chunk*parts)) // aligned for any dtype
	valueBuf := make([]float64, chunk*parts)
	var peak float64 // the largest magnitude so far, exact only while it is below leastNormal
	for at := 0; at < len(dst); at += chunk {
		out := dst[at:min(at+chunk, len(dst))]
		values := valueBuf[:len(out)*parts]
		raw := rawBuf[:len(values)*part.size]
		if _, err := io.ReadFull(r, raw); err != nil {
			return err
		}
		if part.bigEndian {
			byteorder.Swap(raw, part.size)
		}
		roundedAt, integerText := firstRounded(raw, part, to)
		if roundedAt >= 0 {
			return fmt.Errorf(
				"element %s is %s, which %v would round: subtract an offset, or accept that with astype(%q)",
				position(at+roundedAt, h.shape, h.fortran), integerText, to, to)
		}
		widen(values, raw, part)
		misfitAt := narrow(out, values)
		if misfitAt >= 0 {
			return fmt.Errorf("element %s is %v, which %v cannot hold: round or rescale the array",
				position(at+misfitAt/parts, h.shape, h.fortran), values[misfitAt], to)
		}
		peak = raisePeak(peak, values)
	}
	double := dtypeOf[float64]()
	fromDoubles := part.kind == double.kind && part.size == double.size // in either byte order
	narrowsDoubles := fromDoubles && to != double
	underflows := 0 < peak && peak < leastNormal
	if narrowsDoubles && underflows {
		return fmt.Errorf("its largest magnitude is %.2g, which underflows %v: scale it up", peak, to)
	}
	return nil
}

// raisePeak returns the largest of peak and the magnitudes of values. It stops early at a magnitude of leastNormal or
// more, which is enough to rule out underflow.
func raisePeak(peak float64, values []float64) float64 {
	for i := 0; i < len(values) && peak < leastNormal; i++ {
		peak = max(peak, math.Abs(values[i]))
	}
	return peak
}

// firstRounded finds the first integer in raw that a conversion to floating point would round, and returns its index
// and its text. raw holds little-endian values of the given type. The index is -1 if there is no such integer, and for
// any other kind of conversion.
func firstRounded(raw []byte, from, to dtype) (index int, value string) {
	var significandBits int
	part, _ := to.parts()
	switch part {
	case dtypeOf[float32]():
		significandBits = 24
	case dtypeOf[float64]():
		significandBits = 53
	default:
		return -1, ""
	}
	switch from.String() { // integers of 8 or 16 bits always fit
	case "int32":
		return firstInexact(view[int32](raw), significandBits)
	case "uint32":
		return firstInexact(view[uint32](raw), significandBits)
	case "int64":
		return firstInexact(view[int64](raw), significandBits)
	case "uint64":
		return firstInexact(view[uint64](raw), significandBits)
	}
	return -1, ""
}

// firstInexact returns the index and the text of the first integer that does not fit in a significand of the given
// size, or -1 if there is none. What must fit runs from the highest set bit of the magnitude to the lowest.
func firstInexact[S int32 | uint32 | int64 | uint64](integers []S, significandBits int) (index int, value string) {
	for i, v := range integers {
		magnitude := uint64(v)
		if v < 0 {
			magnitude = -magnitude
		}
		if bits.Len64(magnitude)-bits.TrailingZeros64(magnitude) > significandBits {
			return i, fmt.Sprint(v)
		}
	}
	return -1, ""
}

// stored lists the real element types of .npy files that have a Go equivalent.
type stored interface {
	uint8 | uint16 | uint32 | uint64 | int8 | int16 | int32 | int64 | float32 | float64
}

// view returns the memory of raw as a slice of S. It is the inverse of [alias.Bytes].
func view[S stored](raw []byte) []S {
	size := int(unsafe.Sizeof(S(0)))
	first := (*S)(unsafe.Pointer(unsafe.SliceData(raw)))
	return unsafe.Slice(first, len(raw)/size)
}

// widen converts raw, which holds little-endian real numbers of type d, to float64 values in dst.
func widen(dst []float64, raw []byte, d dtype) {
	switch d.String() {
	case "bool", "uint8":
		widenFrom[uint8](dst, raw)
	case "uint16":
		widenFrom[uint16](dst, raw)
	case "uint32":
		widenFrom[uint32](dst, raw)
	case "uint64":
		widenFrom[uint64](dst, raw)
	case "int8":
		widenFrom[int8](dst, raw)
	case "int16":
		widenFrom[int16](dst, raw)
	case "int32":
		widenFrom[int32](dst, raw)
	case "int64":
		widenFrom[int64](dst, raw)
	case "float32":
		widenFrom[float32](dst, raw)
	case "float64":
		widenFrom[float64](dst, raw)
	case "float16":
		for i := range dst {
			dst[i] = float16(binary.LittleEndian.Uint16(raw[2*i:]))
		}
	}
}

// widenFrom is widen for values of type S.
func widenFrom[S stored](dst []float64, raw []byte) {
	for i, v := range view[S](raw) {
		dst[i] = float64(v)
	}
}

// float16 decodes IEEE half precision: a sign, five bits of exponent and ten of fraction.
func float16(half uint16) float64 {
	const (
		exponentBits  = 5
		fractionBits  = 10
		leadingOne    = 1 << fractionBits
		fractionMask  = leadingOne - 1
		exponentMask  = 1<<exponentBits - 1
		topExponent   = exponentMask // the exponent of infinity and NaN
		bias          = 15
		signBit       = 1 << (exponentBits + fractionBits)
		denormalScale = 1 << (bias + fractionBits - 1) // a denormal has the scale of exponent 1
	)
	sign := 1.0
	if half&signBit != 0 {
		sign = -1
	}
	exponent := int((half >> fractionBits) & exponentMask)
	fraction := float64(half & fractionMask)
	switch {
	case exponent == 0:
		return sign * fraction / denormalScale
	case exponent < topExponent:
		return sign * math.Ldexp(leadingOne+fraction, exponent-bias-fractionBits)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// narrow converts values to T and stores them in dst. values has one entry for each element of dst, or two if the
// source is complex. narrow returns the index of the first value that T cannot hold, or -1.
func narrow[T Element](dst []T, values []float64) int {
	switch dst := any(dst).(type) {
	case []float64:
		copy(dst, values)
	case []float32:
		const stride = 1
		return narrowFloats(dst, values, stride)
	case []complex64:
		parts := view[float32](alias.Bytes(dst))
		stride := len(parts) / len(values) // 2 for real values, which leave the imaginary parts zero
		return narrowFloats(parts, values, stride)
	case []int32:
		return narrowIntegers(dst, values)
	case []uint32:
		return narrowIntegers(dst, values)
	case []uint16:
		return narrowIntegers(dst, values)
	case []uint8:
		return narrowIntegers(dst, values)
	}
	return -1
}

// narrowFloats stores values in every stride-th element of dst. It returns the index of the first value that
// overflows, or -1.
func narrowFloats(dst []float32, values []float64, stride int) int {
	for i, v := range values {
		f := float32(v)
		if math.IsInf(float64(f), 0) && !math.IsInf(v, 0) {
			return i
		}
		dst[i*stride] = f
	}
	return -1
}

// narrowIntegers stores values in dst. It returns the index of the first value that is not a whole number in T's range,
// or -1.
func narrowIntegers[T int32 | uint32 | uint16 | uint8](dst []T, values []float64) int {
	for i, v := range values {
		dst[i] = T(v)
		if float64(dst[i]) != v {
			return i
		}
	}
	return -1
}
