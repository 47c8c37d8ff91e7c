package jit

import (
	"encoding/binary"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The sizes of a quadword's lanes.
const (
	halfwordBytes   = 2
	wordBytes       = 1 << wordShift
	doublewordBytes = 2 * wordBytes

	byteBits       = 8
	halfwordBits   = 16
	wordBits       = 32
	doublewordBits = 64

	wordShift    = 2 // converts between counts of bytes and of words
	wordsPerQuad = isa.Quadword / wordBytes
)

// quadOfBytes returns the quadword whose byte i is byteAt(i). The bytes are numbered as on the host, from the least
// significant. The SPU's manual numbers them from the other end.
func quadOfBytes(byteAt func(i int) int) (q spu.Quad) {
	var bytes [isa.Quadword]byte
	for i := range bytes {
		bytes[i] = byte(byteAt(i))
	}
	for i := range q {
		q[i] = binary.LittleEndian.Uint32(bytes[wordBytes*i:])
	}
	return q
}

// evaluate asks the interpreter for the result of an instruction that has up to two sources.
func evaluate(op isa.Op, a, b spu.Quad) spu.Quad {
	return spu.Evaluate(op, spu.Quad{}, a, b, spu.Quad{})
}
