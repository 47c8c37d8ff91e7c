package asm

import (
	"encoding/binary"
	"math"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// Copy returns a copy of r. With [Builder.To] it is a move.
func (b *Builder) Copy(r Reg) Reg { return b.Ori(r, 0) }

// Add returns r with n added to each word. Unlike the immediate of Ai, n may have any size.
func (b *Builder) Add(r Reg, n int) Reg {
	if fitsImmediate(n) {
		return b.Ai(r, n)
	}
	return b.A(r, b.To(0).Word(uint32(n)))
}

// Bytes returns a register that holds a constant, in the SPU's byte order. Each
// constant is made once, on entry to the routine, so it is free to use in a
// loop but takes a register until its last use. It cannot be written: a sum
// starts from b.Copy(b.Float(0)).
func (b *Builder) Bytes(value [16]byte) Reg {
	if b.destination != 0 {
		b.fail(here(), "a constant has its own register; use To(r).Copy to put it in another")
	}
	if r, ok := b.constants[value]; ok {
		return r
	}
	at := here()
	r := b.newReg(at, anyRegister)
	word := binary.BigEndian.Uint32(value[:])
	entry := b.blocks[0]
	add := func(op isa.Op, imm int) { entry.insts = append(entry.insts, inst{op: op, rt: r, imm: imm, site: at}) }
	if value == quadOf(word, word, word, word) { // an immediate load fills all four words alike
		for _, in := range WordInstructions(word) {
			add(in.Op, in.Imm)
		}
	} else {
		add(isa.Lqr, len(b.pool))
		b.pool = append(b.pool, value)
	}
	b.constants[value] = r
	b.registers[r].constant = true
	return r
}

// WordInstructions returns the fewest instructions that put a constant in each word of a register. The caller fills in
// their RT.
func WordInstructions(word uint32) []Instruction {
	high, low := halfwords(word)
	switch {
	case int32(word) == int32(int16(word)):
		return []Instruction{{Op: isa.Il, Imm: int(int16(word))}}
	case word < ilaLimit:
		return []Instruction{{Op: isa.Ila, Imm: int(word)}}
	case high == low:
		return []Instruction{{Op: isa.Ilh, Imm: high}}
	case low == 0:
		return []Instruction{{Op: isa.Ilhu, Imm: high}}
	}
	return []Instruction{{Op: isa.Ilhu, Imm: high}, {Op: isa.Iohl, Imm: low}}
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

// Zero, given as a lane number to [Builder.Pick], fills that lane of the result with zeros.
const Zero = -1

// Pick returns a vector whose lanes are chosen from x and y. The lanes of x are numbered from 0, left to right, and the
// lanes of y continue the numbering. The number of lanes given (2, 4, 8 or 16) sets their size. This example
// interleaves the first two words of x and y:
//
//	b.Pick(x, y, 0, 4, 1, 5)
func (b *Builder) Pick(x, y Reg, lanes ...int) Reg {
	const zeroByte = 0x80 // the byte of a shufb pattern that selects a zero
	var pattern [16]byte
	n := len(lanes)
	if n < 2 || isa.Quadword%n != 0 {
		b.fail(here(), "Pick takes 2, 4, 8 or 16 lanes, not %d", n)
		return x
	}
	size := isa.Quadword / n
	for i := range pattern {
		lane := lanes[i/size]
		switch {
		case lane == Zero:
			pattern[i] = zeroByte
		case lane < 0 || lane >= 2*n:
			b.fail(here(), "two registers have no lane %d of %d bytes", lane, size)
		default:
			pattern[i] = byte(lane*size + i%size)
		}
	}
	return b.Shufb(x, y, b.To(0).Bytes(pattern))
}

// Splat returns a vector with one word of x in all four lanes. Words are numbered from 0, the preferred word.
func (b *Builder) Splat(x Reg, word int) Reg { return b.Pick(x, x, word, word, word, word) }

// LoadScalar loads the word or doubleword at p+offset into the preferred slot. The SPU loads only aligned quadwords, so
// this takes a load and a rotation, as in compiled code that does not know the address's alignment.
func (b *Builder) LoadScalar(offset int, p Reg) Reg {
	fresh := b.To(0)
	if offset%isa.Quadword != 0 || !fitsDisplacement(offset) {
		p = fresh.Add(p, offset)
		offset = 0
	}
	return b.Rotqby(fresh.Lqd(offset, p), p)
}

// StoreScalar stores the scalar in the preferred slot of value at address p. The size is 1, 2, 4 or 8 bytes.
//
// The SPU stores only whole quadwords, so this is a read-modify-write of the quadword around p. Two scalars may share a
// quadword, so these stores keep their order, even across the trips of a Pipeline. Under Restrict, stores with
// different base registers keep their order only if they come from the same call in the Go source.
func (b *Builder) StoreScalar(value Reg, size int, p Reg) {
	control, ok := insertionControls[size]
	if !ok {
		b.fail(here(), "a scalar has 1, 2, 4 or 8 bytes, not %d", size)
		return
	}
	old := b.emit(inst{op: isa.Lqd, ra: p, scalarStore: true})
	pattern := b.emit(inst{op: control, ra: p})
	merged := b.Shufb(value, old, pattern)
	b.emit(inst{op: isa.Stqd, rt: merged, ra: p, scalarStore: true})
}

// insertionControls maps a scalar's size in bytes to the instruction that generates a pattern for shufb. The pattern
// inserts such a scalar into a quadword, at the offset that an address gives.
var insertionControls = map[int]isa.Op{1: isa.Cbd, 2: isa.Chd, 4: isa.Cwd, 8: isa.Cdd}
