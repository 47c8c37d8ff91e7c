package asm

import (
	"encoding/binary"
	"math"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// Bytes returns a register that holds a constant, in the SPU's big-endian byte order. Each constant is made once, on
// entry to the routine, so it is free to use in a loop but takes a register until its last use. It cannot be written: a
// sum starts from b.Copy(b.Float(0)).
func (b *Builder) Bytes(value [16]byte) Reg {
	if b.destination != noReg {
		b.fail(here(), "a constant has its own register; use To(r).Copy to put it in another")
	}
	if r, ok := b.constants[value]; ok {
		return r
	}
	at := here()
	r := b.newReg(at, anyRegister)
	word := binary.BigEndian.Uint32(value[:])
	entry := b.blocks[0]
	if value == quadOf(word, word, word, word) { // an immediate load fills all four words alike
		entry.insts = append(entry.insts, loadWord(r, word, at)...)
	} else {
		index := len(b.pool) // layout turns it into an address
		entry.insts = append(entry.insts, inst{op: isa.Lqr, rt: r, imm: index, site: at})
		b.pool = append(b.pool, value)
	}
	b.constants[value] = r
	b.registers[r].constant = true
	return r
}

// WordInstructions returns one or two instructions that put a constant in each word of a register. The caller fills in
// their RT.
func WordInstructions(word uint32) []Instruction {
	high, low := halfwords(word)
	signed := int(int32(word))
	switch {
	case math.MinInt16 <= signed && signed <= math.MaxInt16: // il sign-extends 16 bits
		return []Instruction{{Op: isa.Il, Imm: signed}}
	case word < ilaLimit: // ila zero-extends 18 bits
		return []Instruction{{Op: isa.Ila, Imm: int(word)}}
	case high == low: // ilh fills both halves
		return []Instruction{{Op: isa.Ilh, Imm: high}}
	case low == 0: // ilhu fills the upper half
		return []Instruction{{Op: isa.Ilhu, Imm: high}}
	}
	return []Instruction{{Op: isa.Ilhu, Imm: high}, {Op: isa.Iohl, Imm: low}} // iohl ORs in the lower half
}

// loadWord returns the instructions of [WordInstructions], with rt as their destination.
func loadWord(rt Reg, word uint32, at *site) (code []inst) {
	for _, in := range WordInstructions(word) {
		code = append(code, inst{op: in.Op, rt: rt, imm: in.Imm, site: at})
	}
	return code
}

// quadOf returns four words in the SPU's byte order.
func quadOf(words ...uint32) [16]byte {
	quad := make([]byte, 0, isa.Quadword)
	for _, w := range words {
		quad = binary.BigEndian.AppendUint32(quad, w)
	}
	return [16]byte(quad)
}

// Words returns a constant of four words; see [Builder.Bytes].
func (b *Builder) Words(w0, w1, w2, w3 uint32) Reg { return b.Bytes(quadOf(w0, w1, w2, w3)) }

// Word returns a constant with w in each word.
func (b *Builder) Word(w uint32) Reg { return b.Words(w, w, w, w) }

// Floats returns a constant of four singles.
func (b *Builder) Floats(f0, f1, f2, f3 float32) Reg {
	return b.Words(math.Float32bits(f0), math.Float32bits(f1), math.Float32bits(f2), math.Float32bits(f3))
}

// Float returns a constant with f in each word.
func (b *Builder) Float(f float32) Reg { return b.Word(math.Float32bits(f)) }

// Double returns a constant with f in each doubleword.
func (b *Builder) Double(f float64) Reg {
	bits := math.Float64bits(f)
	high, low := uint32(bits>>32), uint32(bits)
	return b.Words(high, low, high, low)
}
