package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// This file has the entry points that package jpeg2000cell calls on an SPE, which is an SPU with its own memory. The
// first call is to the variant's Initialise function. A block is then encoded by SetBlock, a Quantise function and an
// Encode function, or decoded by SetBlock, a Decode function and a Dequantise function.

// Each SPE has its own copy of these variables, and its program includes only those that it uses.
var (
	current Shape // from SetBlock
	encoder Encoder
	decoder Decoder
)

// InitialiseReference must be an SPE's first call in the reference variant. It is empty, but the first call of any
// routine runs the package's init functions. With those out of the way, a block takes the same time on any SPE.
func InitialiseReference() {}

// InitialiseSIMD is InitialiseReference for the simd variant, which has further tables.
func InitialiseSIMD() {
	makeTileTables()
	makeLayouts()
}

// InitialiseUnrolled is InitialiseReference for the unrolled variant.
func InitialiseUnrolled() {
	InitialiseSIMD()
	makeWideTables()
}

// SetBlock sets the [Shape] of the block that the following calls work on.
func SetBlock(width, height, orientation int) {
	current = Shape{Width: width, Height: height, Orientation: orientation}
}

// QuantiseInts calls [Quantise] on coefficients of the reversible transform.
func QuantiseInts(from []int32, stride int, scale int32) {
	Quantise(&encoder, current, from, stride, scale)
}

// QuantiseFloats calls [Quantise] on coefficients of the irreversible transform.
func QuantiseFloats(from []float32, stride int, scale float32) {
	Quantise(&encoder, current, from, stride, scale)
}

// QuantiseIntsSIMD is QuantiseInts with vectors. The scale is always 1.
func QuantiseIntsSIMD(from []int32, stride int, _ int32) {
	encoder.quantiseTiles(current, from, stride, func(v spu.Int4) spu.Int4 { return spu.Sl(v, fractionBits) })
}

// QuantiseFloatsSIMD is QuantiseFloats with vectors. The source's elements hold the bits of float32 values.
func QuantiseFloatsSIMD(from []int32, stride int, scale float32) {
	encoder.quantiseTiles(current, from, stride, func(v spu.Int4) spu.Int4 {
		steps := spu.Mul(spu.Cast[spu.Float4](v), spu.Splats[spu.Float4](scale))
		return spu.Convts(steps, fractionBits) // to fixed point
	})
}

// EncodeReference is [Encoder.Encode], with its two results packed into one word. [Unpack] separates them.
func EncodeReference(out []byte, passes *[MaxPasses]Pass) uint32 {
	return pack(encode[reference](&encoder, out, passes))
}

// EncodeSIMD is EncodeReference with vector context modelling.
func EncodeSIMD(out []byte, passes *[MaxPasses]Pass) uint32 {
	return pack(encode[simd](&encoder, out, passes))
}

// EncodeUnrolled is EncodeSIMD with the MQ coder that is tuned for the SPU.
func EncodeUnrolled(out []byte, passes *[MaxPasses]Pass) uint32 {
	return pack(encode[unrolled](&encoder, out, passes))
}

// pack combines an encoder's two results, since a routine can return only one word.
func pack(bitPlanes, bytes int) uint32 { return uint32((bytes << bitPlanesWidth) | bitPlanes) }

// The number of bit planes is in the lowest bits of a packed word.
const (
	bitPlanesWidth = 8
	bitPlanesMask  = (1 << bitPlanesWidth) - 1
)

// Unpack returns the number of bit planes and the length of the code, from the result of an Encode routine.
func Unpack(word uint32) (bitPlanes, bytes int) {
	return int(word & bitPlanesMask), int(word >> bitPlanesWidth)
}

// DecodeReference calls [Decoder.Decode].
func DecodeReference(code []byte, bitPlanes, passes int) {
	decoder.Decode(current, code, bitPlanes, passes)
}

// DecodeSIMD is DecodeReference with vector context modelling.
func DecodeSIMD(code []byte, bitPlanes, passes int) {
	decoder.start(current)
	decodeTiles[simd](&decoder, code, bitPlanes, passes)
}

// DecodeUnrolled is DecodeSIMD with the MQ decoder that is tuned for the SPU.
func DecodeUnrolled(code []byte, bitPlanes, passes int) {
	decoder.start(current)
	widenStates(&decoder.states)
	decodeTiles[unrolled](&decoder, code, bitPlanes, passes)
}

// DequantiseInts calls [Dequantise] for the reversible transform.
func DequantiseInts(to []int32, stride int, step int32) { Dequantise(&decoder, to, stride, step) }

// DequantiseFloats calls [Dequantise] for the irreversible transform.
func DequantiseFloats(to []float32, stride int, step float32) { Dequantise(&decoder, to, stride, step) }

// DequantiseIntsSIMD is DequantiseInts with vectors. The step is always 1.
func DequantiseIntsSIMD(to []int32, stride int, _ int32) {
	decoder.dequantiseTiles(to, stride, func(halves, negative spu.Int4) spu.Int4 {
		steps := spu.Rlmask(halves, -1) // shifted right by 1, from half steps to whole steps
		return negatedWhere(steps, negative)
	})
}

// DequantiseFloatsSIMD is DequantiseFloats with vectors. The destination's elements receive the bits of float32 values.
func DequantiseFloatsSIMD(to []int32, stride int, step float32) {
	decoder.dequantiseTiles(to, stride, func(halves, negative spu.Int4) spu.Int4 {
		steps := spu.Convtf(negatedWhere(halves, negative), 1) // to float32, and divided by 2¹ to give whole steps
		return spu.Cast[spu.Int4](spu.Mul(steps, spu.Splats[spu.Float4](step)))
	})
}
