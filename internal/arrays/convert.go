package arrays

import (
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"
)

// chunk is the number of elements converted at a time, chosen to stay in cache.
const chunk = 8 << 10

// leastNormal is the smallest float32 that has all its digits.
const leastNormal = 0x1p-126

// convert fills dst from r. Values pass through float64, which is exact for
// every integer that an Element can hold.
func convert[T Element](dst []T, r io.Reader, h header) error {
	part, parts := h.dtype, 1
	if part.kind == 'c' {
		part.kind, part.size, parts = 'f', part.size/2, 2
	}
	rawBuf, valueBuf := rawBytes(make([]float64, chunk*parts)), make([]float64, chunk*parts)
	var peak float64 // of the magnitudes so far, until one is a normal float32
	for at := 0; at < len(dst); at += chunk {
		out := dst[at:min(at+chunk, len(dst))]
		values := valueBuf[:len(out)*parts]
		raw := rawBuf[:len(values)*part.size]
		if _, err := io.ReadFull(r, raw); err != nil {
			return err
		}
		if part.bigEndian {
			for word := range slices.Chunk(raw, part.size) {
				slices.Reverse(word)
			}
		}
		widen(values, raw, part)
		if bad := narrow(out, values); bad >= 0 {
			return fmt.Errorf("element %s is %v, which %v cannot hold: round or rescale the array",
				position(at+bad/parts, h.shape, h.fortran), values[bad], dtypeOf[T]())
		}
		for i := 0; i < len(values) && peak < leastNormal; i++ {
			peak = max(peak, math.Abs(values[i]))
		}
	}
	if to := dtypeOf[T](); part.size == 8 && to != dtypeOf[float64]() && peak > 0 && peak < leastNormal {
		return fmt.Errorf("its largest magnitude is %.2g, which underflows %v: scale it up", peak, to)
	}
	return nil
}

// widen decodes little-endian real numbers.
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
			dst[i] = float16(uint16(raw[2*i]) | uint16(raw[2*i+1])<<8)
		}
	}
}

func widenFrom[S uint8 | uint16 | uint32 | uint64 | int8 | int16 | int32 | int64 | float32 | float64](dst []float64, raw []byte) {
	for i, v := range unsafe.Slice((*S)(unsafe.Pointer(&raw[0])), len(dst)) {
		dst[i] = float64(v)
	}
}

func float16(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * fraction / (1 << 24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// narrow stores values, which hold one or two parts for each element of dst.
// It returns the index of the first value that does not fit, or -1.
func narrow[T Element](dst []T, values []float64) int {
	switch dst := any(dst).(type) {
	case []float64:
		copy(dst, values)
	case []float32:
		return narrowFloats(dst, values, 1)
	case []complex64:
		parts := unsafe.Slice((*float32)(unsafe.Pointer(&dst[0])), 2*len(dst))
		return narrowFloats(parts, values, len(parts)/len(values))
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

func narrowFloats(dst []float32, values []float64, stride int) int {
	for i, v := range values {
		f := float32(v)
		if f-f != 0 && v-v == 0 {
			return i
		}
		dst[i*stride] = f
	}
	return -1
}

func narrowIntegers[T int32 | uint32 | uint16 | uint8](dst []T, values []float64) int {
	for i, v := range values {
		if dst[i] = T(v); float64(dst[i]) != v {
			return i
		}
	}
	return -1
}

// fromFortran reorders src, whose first index varies fastest, into C order.
// For each index of the middle axes, it transposes the outer two in tiles.
func fromFortran[T Element](src []T, shape []int) []T {
	const tile = 32
	dst := make([]T, len(src))
	rows, cols, middle := shape[0], shape[len(shape)-1], shape[1:len(shape)-1]
	planes := len(src) / (rows * cols)
	for f := range planes {
		c, rest := 0, f // the plane's number in C order
		for _, n := range middle {
			c, rest = c*n+rest%n, rest/n
		}
		from, to := src[f*rows:], dst[c*cols:]
		for i0 := 0; i0 < rows; i0 += tile {
			for j0 := 0; j0 < cols; j0 += tile {
				for i := i0; i < min(i0+tile, rows); i++ {
					for j := j0; j < min(j0+tile, cols); j++ {
						to[i*planes*cols+j] = from[j*planes*rows+i]
					}
				}
			}
		}
	}
	return dst
}
