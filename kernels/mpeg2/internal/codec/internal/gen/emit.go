package main

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// This file has the helpers that the routines emit their instructions and constants with.

// The sizes of the registers. A row of a tile or of a block fills an XMM register.
const xmmBytes, ymmBytes = 16, 32

// A word has 32 bits and a halfword 16, as on the SPU. Intel's manuals call these a doubleword and a word.
const wordBytes, halfwordBytes = 4, 2

const ymmWords = ymmBytes / wordBytes

// An instruction takes its operands in Go's order, with the result last.
type instruction = func(...operand.Op)

// xmm emits an instruction, and returns its result in a new XMM register.
func xmm(emit instruction, operands ...operand.Op) reg.VecVirtual {
	return into(build.XMM(), emit, operands)
}

// ymm emits an instruction, and returns its result in a new YMM register.
func ymm(emit instruction, operands ...operand.Op) reg.VecVirtual {
	return into(build.YMM(), emit, operands)
}

// into emits an instruction that writes to result, and returns result.
func into(result reg.VecVirtual, emit instruction, operands []operand.Op) reg.VecVirtual {
	emit(append(operands, result)...)
	return result
}

// These adapt functions of avo that take a fixed number of operands to the type instruction. loadTwice loads 16 bytes
// into both halves of a register, and pickHalves makes a register from halves of two others.
func and(o ...operand.Op)        { build.VPAND(o[0], o[1], o[2]) }
func or(o ...operand.Op)         { build.VPOR(o[0], o[1], o[2]) }
func xor(o ...operand.Op)        { build.VPXOR(o[0], o[1], o[2]) }
func load(o ...operand.Op)       { build.VMOVDQU(o[0], o[1]) }
func loadTwice(o ...operand.Op)  { build.VBROADCASTI128(o[0], o[1]) }
func pickHalves(o ...operand.Op) { build.VPERM2I128(o[0], o[1], o[2], o[3]) }

// blend takes the bytes of its second operand where the first has the top bit set, and elsewhere those of the third.
func blend(o ...operand.Op) { build.VPBLENDVB(o[0], o[1], o[2], o[3]) }

// loadTwoRows returns a row in the low half of a register, and in the high half the row that is step bytes on.
func loadTwoRows(first operand.Mem, step reg.Register) reg.VecVirtual {
	both := build.YMM()
	build.VMOVDQU(first, both.AsX())
	build.VINSERTI128(operand.U8(avogen.UpperHalf), first.Idx(step, 1), both, both)
	return both
}

// storeTwoRows is the inverse of loadTwoRows.
func storeTwoRows(both reg.VecVirtual, first operand.Mem, step reg.Register) {
	build.VMOVDQU(both.AsX(), first)
	build.VEXTRACTI128(operand.U8(avogen.UpperHalf), both, first.Idx(step, 1))
}

// skipTwoRows moves some pointers on by two steps.
func skipTwoRows(step reg.Register, pointers ...reg.Register) {
	for _, row := range pointers {
		build.LEAQ(avogen.At(row, 0).Idx(step, 2), row)
	}
}

// repeated is like [avogen.Constant], for a vector whose words are all the same.
func repeated(word uint32) operand.Mem {
	words := slices.Repeat([]uint32{word}, ymmWords)
	return avogen.Constant(fmt.Sprintf("all%08x", word), words...)
}

// shuffle is like [avogen.Constant], for a pattern of VPSHUFB.
func shuffle(name string, pattern [ymmBytes]uint8) operand.Mem {
	var words [ymmWords]uint32
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(pattern[i*wordBytes:])
	}
	return avogen.Constant(name, words[:]...)
}
