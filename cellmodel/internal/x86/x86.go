// Package x86 encodes the few x86-64 instructions that package jit needs to
// translate the Cell's code, and holds the result in memory from which it can run.
//
// Operands come in Intel's order, the destination first. The exceptions are
// Store, MOVUPSStore and PEXTRD, which write their last operand. Vector
// instructions are the 128-bit forms of AVX2 and FMA.
//
// A word is 32 bits here, as on the Cell. Only the names of vector instructions
// follow Intel, whose W stands for 16 bits and D for 32.
package x86

import "encoding/binary"

// A Reg is the number of a general or a vector register; the instruction says
// which.
type Reg uint8

// The general registers.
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

// noIndex is the index of an Operand that has none. The encoding uses SP's number for this, so SP cannot be an index.
const noIndex = SP

// An Operand is a register or a place in memory.
type Operand struct {
	base, index Reg   // an address is base + (index << scale) + disp
	scale       uint8 // from 0 to 3
	memory      bool  // if false, the operand is the register base
	disp        int32 // the displacement, in bytes
}

// Direct returns the operand that is the register itself.
func (r Reg) Direct() Operand { return Operand{base: r, index: noIndex} }

// At returns the memory operand at a displacement from the address in the register.
func (r Reg) At(disp int32) Operand {
	return Operand{base: r, index: noIndex, memory: true, disp: disp}
}

// Plus returns a memory operand that is disp bytes beyond o.
func (o Operand) Plus(disp int32) Operand {
	o.disp += disp
	return o
}

// Indexed returns the memory operand o with index << scale added to its address. The scale is at most 3.
func (o Operand) Indexed(index Reg, scale uint8) Operand {
	o.index = index
	o.scale = scale
	return o
}

// An Assembler collects instructions that will run at offset Origin of a Memory.
type Assembler struct {
	Origin int
	Code   []byte
}

// Here returns the offset of the next instruction.
func (a *Assembler) Here() int { return a.Origin + len(a.Code) }

// Byte appends an 8-bit immediate.
func (a *Assembler) Byte(v byte) { a.Code = append(a.Code, v) }

const wordBytes = 4

func (a *Assembler) word(v uint32) { a.Code = binary.LittleEndian.AppendUint32(a.Code, v) }

// fitsByte reports whether a number fits a sign-extended byte.
func fitsByte(v int32) bool { return v == int32(int8(v)) }

// The modes of a ModRM byte, which follows the opcode and names the operands.
const (
	noDisplacement = iota
	byteDisplacement
	wordDisplacement
	registerDirect
)

// mode returns the ModRM mode that encodes the operand in the fewest bytes.
func (o Operand) mode() byte {
	switch {
	case !o.memory:
		return registerDirect
	case !fitsByte(o.disp):
		return wordDisplacement
	case o.disp != 0 || o.base.low() == BP.low(): // BP and R13 can only be bases with a displacement
		return byteDisplacement
	}
	return noDisplacement
}

// fieldBits is the width of a register's field in a ModRM or SIB byte.
const fieldBits = 3

// low returns the bits of a register's number that go in the ModRM or SIB byte.
func (r Reg) low() byte { return byte(r % (1 << fieldBits)) }

// high returns the fourth bit of a register's number, which goes in a prefix.
func (r Reg) high() byte { return byte(r >> fieldBits) }

// pack makes a ModRM or SIB byte from its fields of two, three and three bits.
func pack(top, middle, bottom byte) byte {
	return (top << (2 * fieldBits)) | (middle << fieldBits) | bottom
}

// operands appends the ModRM byte, then the SIB byte and the displacement if o needs them.
// For some instructions, r is an extension of the opcode and not a register.
func (a *Assembler) operands(r Reg, o Operand) {
	mode := o.mode()
	// A SIB byte holds a scale, an index and a base. A ModRM byte announces it with sibFollows in place of the base.
	// Those are the low bits of SP and R12, which can therefore only be bases in a SIB byte.
	const sibFollows = byte(SP)
	needsSIB := o.index != noIndex || o.base.low() == sibFollows
	if o.memory && needsSIB {
		a.Byte(pack(mode, r.low(), sibFollows))
		a.Byte(pack(o.scale, o.index.low(), o.base.low()))
	} else {
		a.Byte(pack(mode, r.low(), o.base.low()))
	}
	switch mode {
	case byteDisplacement:
		a.Byte(byte(o.disp))
	case wordDisplacement:
		a.word(uint32(o.disp))
	}
}

// The bits of a REX prefix, which general instructions use. A vector instruction's VEX prefix has the first three too,
// inverted.
const (
	rexB = 1 << iota // extends the base
	rexX             // extends the index
	rexR             // extends the register
	rexW             // makes the operands 64 bits wide
)

// highBits collects the high bits of the registers' numbers, as in REX.
func highBits(r Reg, o Operand) byte {
	return (r.high() * rexR) | (o.index.high() * rexX) | (o.base.high() * rexB)
}

// escape starts an opcode of two bytes.
const escape = 0x0f

// Int appends an instruction on general registers.
func (a *Assembler) Int(op IntOp, r Reg, o Operand) {
	const (
		sizePrefix = 0x66 // for 16 bits
		rexPrefix  = 0x40
	)
	if op&Half != 0 {
		a.Byte(sizePrefix)
	}
	rex := highBits(r, o)
	if op&Wide != 0 {
		rex |= rexW
	}
	if rex != 0 {
		a.Byte(rexPrefix | rex)
	}
	if op&escaped != 0 {
		a.Byte(escape)
	}
	a.Byte(byte(op))
	a.operands(r, o)
}

// Imm appends Add, Or, And, Sub, Xor or Cmp with an immediate. With Half, the immediate must fit 8 bits.
func (a *Assembler) Imm(op IntOp, o Operand, v int32) {
	const ( // the opcodes, by the size of the immediate
		withByte = 0x83
		withWord = 0x81
	)
	// The operations share those opcodes. Each one's extension is bits 3 to 5 of its own opcode.
	const operationShift = 3
	extension := Reg((op >> operationShift) & extensionMask)
	size := op & (Half | Wide)
	if fitsByte(v) {
		a.Int(size|withByte, extension, o)
		a.Byte(byte(v))
	} else {
		a.Int(size|withWord, extension, o)
		a.word(uint32(v))
	}
}

// Set appends a move of a 32-bit immediate to a register or memory.
func (a *Assembler) Set(o Operand, v uint32) {
	const ( // the opcodes
		toRegister = 0xb8 // plus the register's number
		toAny      = 0xc7
	)
	const extension = 0           // of toAny
	if !o.memory && o.base < R8 { // a higher register would need a REX prefix
		a.Byte(toRegister | o.base.low())
	} else {
		a.Int(toAny, extension, o)
	}
	a.word(v)
}

// ShiftRight appends a logical right shift of a register's low 32 bits.
func (a *Assembler) ShiftRight(r Reg, count uint8) {
	const (
		shiftByImmediate = 0xc1
		logicalRight     = 5 // the opcode's extension
	)
	a.Int(shiftByImmediate, logicalRight, r.Direct())
	a.Byte(count)
}

// Vec appends a vector instruction with the operands r, v and o. For an instruction with one source, v is zero.
// If the instruction has an immediate, the caller appends it with [Assembler.Byte].
func (a *Assembler) Vec(op VecOp, r, v Reg, o Operand) {
	if op&extended != 0 {
		// The opcode's extension takes r's place, and r takes v's.
		v = r
		r = Reg((op >> extensionShift) & extensionMask)
	}
	a.vexPrefix(op, v, highBits(r, o))
	a.Byte(byte(op))
	a.operands(r, o)
}

// vexPrefix appends the VEX prefix of a vector instruction, given its operand v and the highBits of its other operands.
func (a *Assembler) vexPrefix(op VecOp, v Reg, high byte) {
	const (
		shortVEX = 0xc5
		longVEX  = 0xc4
		wBit     = 0x80 // of the long form's last byte
		rexShift = 5    // puts R, X and B at the top of a byte
		vShift   = 3
		vMask    = 0b1111
	)
	table := byte((op >> tableShift) & tableMask)
	prefix := byte((op >> prefixShift) & prefixMask)
	invertedV := byte(^v & vMask)
	tail := (invertedV << vShift) | prefix // the last seven bits of either form

	// The short form has no X, B or W, and implies the first table of opcodes.
	const firstTable = byte(table0f >> tableShift)
	needsXB := high&(rexX|rexB) != 0
	needsW := op&w1 != 0
	if !needsXB && !needsW && table == firstTable {
		invertedR := (^high & rexR) << rexShift
		a.Byte(shortVEX)
		a.Byte(invertedR | tail)
		return
	}
	if needsW {
		tail |= wBit
	}
	invertedRXB := ^high << rexShift
	a.Byte(longVEX)
	a.Byte(invertedRXB | table)
	a.Byte(tail)
}

// A Cond is the condition of a jump. Except for Always, it is the second byte of the jump's opcode.
type Cond uint8

// The conditions. Above compares unsigned numbers, and LessEqual and Greater compare signed numbers.
const (
	Always    Cond = 0
	Equal     Cond = 0x84
	NotEqual  Cond = 0x85
	Above     Cond = 0x87
	LessEqual Cond = 0x8e
	Greater   Cond = 0x8f
)

// Jump appends a jump to an offset, taken if the condition holds.
func (a *Assembler) Jump(cond Cond, to int) {
	const jump = 0xe9
	if cond == Always {
		a.Byte(jump)
	} else {
		a.Byte(escape)
		a.Byte(byte(cond))
	}
	next := a.Here() + wordBytes
	a.word(uint32(to - next))
}

// A Forward is a reference to an instruction that has not been appended yet. [Assembler.Land] resolves it.
type Forward struct {
	end  int // the index in Code past the word that Land fills in
	from int // the offset from which that word counts
}

// Skip appends a forward jump, whose target a later call to Land sets.
func (a *Assembler) Skip(cond Cond) Forward {
	a.Jump(cond, 0) // Land overwrites the target
	return Forward{end: len(a.Code), from: a.Here()}
}

// SetOffset appends an instruction that stores a code offset in o. A later call to Land sets the offset.
func (a *Assembler) SetOffset(o Operand) Forward {
	a.Set(o, 0)                               // Land overwrites the value
	return Forward{end: len(a.Code), from: 0} // unlike a jump's target, the offset counts from the start of the code
}

// Land resolves a forward reference, so that it points to the next instruction to be appended.
func (a *Assembler) Land(f Forward) {
	binary.LittleEndian.PutUint32(a.Code[f.end-wordBytes:], uint32(a.Here()-f.from))
}

// JumpTo appends a jump to the address in a register.
func (a *Assembler) JumpTo(r Reg) {
	const (
		indirect = 0xff
		jump     = 4 // the opcode's extension
	)
	a.Int(indirect, jump, r.Direct())
}

// Return appends a ret, which ends a [Memory.Call].
func (a *Assembler) Return() {
	const ret = 0xc3
	a.Byte(ret)
}
