package colour

import "github.com/cellbench/cellbench/cellmodel/spu"

// This file has vector versions of the functions in colour.go. Their slices must start at multiples of 16 bytes, and
// have lengths that are multiples of 8.

// unscaled is the power of two with which a conversion between integers and floats keeps the value.
const unscaled = 0

// widen converts eight 16-bit samples to 32-bit words, and centres them on zero by subtracting half, which is half
// of their range. The SPU is big-endian, so each word is two zero bytes and then a sample's two bytes.
func widen(samples spu.Ushort8, half spu.Int4) (first, second spu.Int4) {
	const z = 0x80 // in a shuffle's pattern, selects a zero byte
	a := spu.Shuffle(samples, samples, spu.Uchar16{z, z, 0, 1, z, z, 2, 3, z, z, 4, 5, z, z, 6, 7})
	b := spu.Shuffle(samples, samples, spu.Uchar16{z, z, 8, 9, z, z, 10, 11, z, z, 12, 13, z, z, 14, 15})
	return spu.Sub(spu.Cast[spu.Int4](a), half), spu.Sub(spu.Cast[spu.Int4](b), half)
}

// pack returns the lower halves of eight words.
func pack(first, second spu.Int4) spu.Ushort8 {
	lowerHalves := spu.Uchar16{2, 3, 6, 7, 10, 11, 14, 15, 18, 19, 22, 23, 26, 27, 30, 31}
	return spu.Cast[spu.Ushort8](spu.Shuffle(first, second, lowerHalves))
}

// clip limits each element of v to the range from least to most.
func clip(v, least, most spu.Int4) spu.Int4 {
	v = spu.Sel(v, least, spu.Cmpgt(least, v))
	return spu.Sel(v, most, spu.Cmpgt(v, most))
}

// ints returns a vector with v in every element.
func ints(v int32) spu.Int4 { return spu.Splats[spu.Int4](v) }

// floats returns a vector with v in every element.
func floats(v float32) spu.Float4 { return spu.Splats[spu.Float4](v) }

// ShiftIntsSIMD is [ShiftInts] with vectors.
func ShiftIntsSIMD(to []int32, from []uint16, depth int) {
	out := spu.Vectors[spu.Int4](to)
	half := ints(1 << (depth - 1))
	for i, samples := range spu.Vectors[spu.Ushort8](from) {
		out[2*i], out[2*i+1] = widen(samples, half)
	}
}

// ShiftFloatsSIMD is [ShiftFloats] with vectors.
func ShiftFloatsSIMD(to []float32, from []uint16, depth int) {
	out := spu.Vectors[spu.Float4](to)
	half := ints(1 << (depth - 1))
	for i, samples := range spu.Vectors[spu.Ushort8](from) {
		first, second := widen(samples, half)
		out[2*i] = spu.Convtf(first, unscaled)
		out[2*i+1] = spu.Convtf(second, unscaled)
	}
}

// UnshiftIntsSIMD is [UnshiftInts] with vectors.
func UnshiftIntsSIMD(to []uint16, from []int32, depth int) {
	half := int32(1) << (depth - 1)
	unshift := func(v spu.Int4) spu.Int4 {
		clipped := clip(v, ints(-half), ints(half-1))
		return spu.Add(clipped, ints(half))
	}
	in, out := spu.Vectors[spu.Int4](from), spu.Vectors[spu.Ushort8](to)
	for i := range out {
		out[i] = pack(unshift(in[2*i]), unshift(in[2*i+1]))
	}
}

// UnshiftFloatsSIMD is [UnshiftFloats] with vectors.
func UnshiftFloatsSIMD(to []uint16, from []float32, depth int) {
	half := int32(1) << (depth - 1)
	offset := floats(float32(half) + 0.5) // so that truncation rounds
	brightest := ints(2*half - 1)
	unshift := func(v spu.Float4) spu.Int4 {
		rounded := spu.Convts(spu.Add(v, offset), unscaled)
		return clip(rounded, spu.Int4{}, brightest)
	}
	in, out := spu.Vectors[spu.Float4](from), spu.Vectors[spu.Ushort8](to)
	for i := range out {
		out[i] = pack(unshift(in[2*i]), unshift(in[2*i+1]))
	}
}

// planes holds a run of each of the three colour planes, as vectors. The slices have one length.
type planes[V any] struct{ first, second, third []V }

// planesOf returns three slices as vectors. It cuts them to one length, which saves range checks in a loop.
func planesOf[V spu.Of[E], E spu.Number](first, second, third []E) (p planes[V]) {
	p.first = spu.Vectors[V](first)
	p.second = spu.Vectors[V](second)[:len(p.first)]
	p.third = spu.Vectors[V](third)[:len(p.first)]
	return p
}

// quarter divides by 4, rounding down. Rlmaska is an arithmetic shift to the right, which takes its count negated.
func quarter(v spu.Int4) spu.Int4 { return spu.Rlmaska(v, -2) }

// MixIntsSIMD is [MixInts] with vectors.
func MixIntsSIMD(first, second, third []int32) {
	p := planesOf[spu.Int4](first, second, third)
	for i, red := range p.first {
		green, blue := p.second[i], p.third[i]
		sum := spu.Add(spu.Add(red, blue), spu.Add(green, green))
		p.first[i] = quarter(sum)
		p.second[i] = spu.Sub(blue, green)
		p.third[i] = spu.Sub(red, green)
	}
}

// UnmixIntsSIMD is [UnmixInts] with vectors.
func UnmixIntsSIMD(first, second, third []int32) {
	p := planesOf[spu.Int4](first, second, third)
	for i, luma := range p.first {
		blueDifference, redDifference := p.second[i], p.third[i]
		green := spu.Sub(luma, quarter(spu.Add(blueDifference, redDifference)))
		p.first[i] = spu.Add(redDifference, green)
		p.second[i] = green
		p.third[i] = spu.Add(blueDifference, green)
	}
}

// MixFloatsSIMD is [MixFloats] with vectors.
func MixFloatsSIMD(first, second, third []float32) {
	p := planesOf[spu.Float4](first, second, third)
	for i, red := range p.first {
		green, blue := p.second[i], p.third[i]
		luma := spu.Mul(floats(redShare), red)
		luma = spu.Madd(floats(greenShare), green, luma)
		luma = spu.Madd(floats(blueShare), blue, luma)
		p.first[i] = luma
		p.second[i] = spu.Mul(spu.Sub(blue, luma), floats(1/blueScale))
		p.third[i] = spu.Mul(spu.Sub(red, luma), floats(1/redScale))
	}
}

// UnmixFloatsSIMD is [UnmixFloats] with vectors.
func UnmixFloatsSIMD(first, second, third []float32) {
	p := planesOf[spu.Float4](first, second, third)
	for i, luma := range p.first {
		blueDifference, redDifference := p.second[i], p.third[i]
		p.first[i] = spu.Madd(floats(redScale), redDifference, luma)
		lessBlue := spu.Nmsub(floats(greenPerBlue), blueDifference, luma)
		p.second[i] = spu.Nmsub(floats(greenPerRed), redDifference, lessBlue)
		p.third[i] = spu.Madd(floats(blueScale), blueDifference, luma)
	}
}
