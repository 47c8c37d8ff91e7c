// Package x86 encodes the few x86-64 instructions that translated SPU code
// needs, and holds that code in memory from which it can run.
//
// Operands come in Intel's order, the destination first. Vector instructions
// are the 128-bit forms of AVX2 and FMA.
package x86

import "encoding/binary"

// A Reg is the number of a general or a vector register; the instruction says
// which.
type Reg uint8

const (
	AX Reg = iota
	CX
	DX
	BX
	SP
	BP
	SI
	DI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// An Operand is a register or a place in memory.
type Operand struct {
	base, index Reg   // an index of SP is none
	scale       uint8 // log2
	memory      bool
	disp        int32
}

// Direct is the register itself.
func (r Reg) Direct() Operand { return Operand{base: r, index: SP} }

// At is the memory at a displacement from the register.
func (r Reg) At(disp int32) Operand { return Operand{base: r, index: SP, memory: true, disp: disp} }

// Plus moves a place in memory by a number of bytes.
func (o Operand) Plus(disp int32) Operand {
	o.disp += disp
	return o
}

// Indexed moves a place in memory by index << scale, for a scale up to 3.
func (o Operand) Indexed(index Reg, scale uint8) Operand {
	o.index, o.scale = index, scale
	return o
}

// An Assembler collects instructions that will run at offset Origin of a Memory.
type Assembler struct {
	Origin int
	Code   []byte
}

// Here is the offset of the next instruction.
func (a *Assembler) Here() int { return a.Origin + len(a.Code) }

// Byte appends an 8-bit immediate.
func (a *Assembler) Byte(v byte) { a.Code = append(a.Code, v) }

func (a *Assembler) word(v uint32) { a.Code = binary.LittleEndian.AppendUint32(a.Code, v) }

func short(v int32) bool { return v == int32(int8(v)) }

// operands appends the ModRM byte and what it calls for.
func (a *Assembler) operands(r Reg, o Operand) {
	var mod byte
	switch {
	case !o.memory:
		mod = 3
	case !short(o.disp):
		mod = 2
	case o.disp != 0 || o.base&7 == BP:
		mod = 1
	}
	if head := mod<<6 | byte(r&7)<<3; o.memory && (o.index != SP || o.base&7 == SP) {
		a.Code = append(a.Code, head|byte(SP), o.scale<<6|byte(o.index&7)<<3|byte(o.base&7))
	} else {
		a.Byte(head | byte(o.base&7))
	}
	switch mod {
	case 1:
		a.Byte(byte(o.disp))
	case 2:
		a.word(uint32(o.disp))
	}
}

// highBits collects the fourth bits of the registers' numbers, as in REX.
func highBits(r Reg, o Operand) byte { return byte(r>>3<<2 | o.index>>3<<1 | o.base>>3) }

// Int appends an instruction on general registers.
func (a *Assembler) Int(op IntOp, r Reg, o Operand) {
	if op&Half != 0 {
		a.Byte(0x66)
	}
	rex := highBits(r, o)
	if op&Wide != 0 {
		rex |= 8
	}
	if rex != 0 {
		a.Byte(0x40 | rex)
	}
	if op&escaped != 0 {
		a.Byte(0x0f)
	}
	a.Byte(byte(op))
	a.operands(r, o)
}

// Imm appends Add, And, Sub, Xor or Cmp with an immediate, which for Half must
// fit 8 bits.
func (a *Assembler) Imm(op IntOp, o Operand, v int32) {
	size, extension := op&(Half|Wide), Reg(op>>3&7)
	if short(v) {
		a.Int(size|0x83, extension, o)
		a.Byte(byte(v))
	} else {
		a.Int(size|0x81, extension, o)
		a.word(uint32(v))
	}
}

// Set stores a 32-bit immediate.
func (a *Assembler) Set(o Operand, v uint32) {
	if !o.memory && o.base < R8 {
		a.Byte(0xb8 | byte(o.base))
	} else {
		a.Int(0xc7, 0, o)
	}
	a.word(v)
}

// Shift shifts 32 bits left, or right with zeros if the count is negative.
func (a *Assembler) Shift(r Reg, count int) {
	extension := Reg(4)
	if count < 0 {
		extension, count = 5, -count
	}
	a.Int(0xc1, extension, r.Direct())
	a.Byte(byte(count))
}

// Vec appends a vector instruction. For those with one source, v is zero.
func (a *Assembler) Vec(op VecOp, r, v Reg, o Operand) {
	if op&extended != 0 {
		r, v = Reg(op>>extensionShift&7), r
	}
	high, table, last := highBits(r, o), byte(op>>tableShift&3), byte(^v&15)<<3|byte(op>>prefixShift&3)
	if op&w1 != 0 {
		last |= 0x80
	}
	if high&3 == 0 && table == 1 && op&w1 == 0 {
		a.Code = append(a.Code, 0xc5, ^high>>2<<7|last, byte(op))
	} else {
		a.Code = append(a.Code, 0xc4, ^high<<5|table, last, byte(op))
	}
	a.operands(r, o)
}

// A Cond is the condition of a jump.
type Cond uint8

const (
	Always    Cond = 0
	Equal     Cond = 0x84
	NotEqual  Cond = 0x85
	LessEqual Cond = 0x8e
)

// Jump goes to an offset if the condition holds.
func (a *Assembler) Jump(cond Cond, to int) {
	if cond == Always {
		a.Byte(0xe9)
	} else {
		a.Code = append(a.Code, 0x0f, byte(cond))
	}
	a.word(uint32(to - a.Here() - 4))
}

// A Forward is a jump whose target is yet to come.
type Forward int

// Skip appends a jump to the place of a later Land.
func (a *Assembler) Skip(cond Cond) Forward {
	a.Jump(cond, 0)
	return Forward(len(a.Code))
}

// Land makes the next instruction the jump's target.
func (a *Assembler) Land(f Forward) {
	binary.LittleEndian.PutUint32(a.Code[f-4:], uint32(len(a.Code)-int(f)))
}

// JumpTo goes to the address in a register.
func (a *Assembler) JumpTo(r Reg) { a.Int(0xff, 4, r.Direct()) }

// Return ends a Call.
func (a *Assembler) Return() { a.Byte(0xc3) }
