package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// These are the routines that an SPE's control code calls. Each SPE has its own variables, and is given only those of
// the direction that it works in. For a block it calls SetBlock, and then a quantiser and an encoder, or else a decoder
// and a dequantiser.
var (
	present Shape // from SetBlock
	encoder Encoder
	decoder Decoder
)

// Each of these is a variant's first call, which makes its tables and the package's. Later calls then take the same
// time on any SPE.

func InitialiseReference() {}

func InitialiseSIMD() {
	makeTileTables()
	makePatterns()
}

func InitialiseUnrolled() {
	InitialiseSIMD()
	makeWideTables()
}

func SetBlock(width, height, orientation int) { present = Shape{width, height, orientation} }

func QuantiseInts(from []int32, stride int, scale int32) {
	Quantise(&encoder, present, from, stride, scale)
}

func QuantiseFloats(from []float32, stride int, scale float32) {
	Quantise(&encoder, present, from, stride, scale)
}

func QuantiseIntsSIMD(from []int32, stride int, _ int32) {
	encoder.quantiseTiles(present, from, stride, func(v spu.Int4) spu.Int4 { return spu.Sl(v, fractionBits) })
}

func QuantiseFloatsSIMD(from []int32, stride int, scale float32) {
	encoder.quantiseTiles(present, from, stride, func(v spu.Int4) spu.Int4 {
		steps := spu.Mul(spu.Cast[spu.Float4](v), spu.Splats[spu.Float4](scale))
		return spu.Convts(steps, fractionBits)
	})
}

func EncodeReference(out []byte, passes *[MaxPasses]Pass) uint32 {
	return pack(encode[reference](&encoder, out, passes))
}

func EncodeSIMD(out []byte, passes *[MaxPasses]Pass) uint32 {
	return pack(encode[simd](&encoder, out, passes))
}

func EncodeUnrolled(out []byte, passes *[MaxPasses]Pass) uint32 {
	return pack(encode[unrolled](&encoder, out, passes))
}

// pack makes the one word that a routine can return.
func pack(bitPlanes, bytes int) uint32 { return uint32(bytes<<8 | bitPlanes) }

// Unpack returns the two results of a routine that encodes.
func Unpack(word uint32) (bitPlanes, bytes int) { return int(word & 0xff), int(word >> 8) }

func DecodeReference(code []byte, bitPlanes, passes int) {
	decoder.Decode(present, code, bitPlanes, passes)
}

func DecodeSIMD(code []byte, bitPlanes, passes int) {
	decoder.start(present)
	decodeTiles[simd](&decoder, code, bitPlanes, passes)
}

func DecodeUnrolled(code []byte, bitPlanes, passes int) {
	decoder.start(present)
	widenStates(&decoder.states)
	decodeTiles[unrolled](&decoder, code, bitPlanes, passes)
}

func DequantiseInts(to []int32, stride int, step int32) { Dequantise(&decoder, to, stride, step) }

func DequantiseFloats(to []float32, stride int, step float32) { Dequantise(&decoder, to, stride, step) }

func DequantiseIntsSIMD(to []int32, stride int, _ int32) {
	decoder.dequantiseTiles(to, stride, func(halves, negative spu.Int4) spu.Int4 {
		steps := spu.Rlmask(halves, -1) // shifted right by 1
		return negatedWhere(steps, negative)
	})
}

func DequantiseFloatsSIMD(to []int32, stride int, step float32) {
	decoder.dequantiseTiles(to, stride, func(halves, negative spu.Int4) spu.Int4 {
		steps := spu.Convtf(negatedWhere(halves, negative), 1) // divided by 2¹
		return spu.Cast[spu.Int4](spu.Mul(steps, spu.Splats[spu.Float4](step)))
	})
}
