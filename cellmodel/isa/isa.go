// Package isa describes the SPU instruction set once, in a table, and encodes,
// decodes and prints instructions from it. An SPU is the processor in each of the
// Cell's worker cores.
//
// Names and operand order follow the SPU Instruction Set Architecture manual,
// version 1.2. Bit positions count from the least significant end.
package isa

import "github.com/cellbench/cellbench/internal/bytesize"

//go:generate go run ../internal/gen

const (
	// NumRegs is the number of general registers.
	NumRegs = 128
	// Quadword is the size in bytes of a register, and of every load and store.
	Quadword = 16
	// InstSize is the size in bytes of every instruction.
	InstSize = 4
	// PairSize is the size in bytes of two instructions that issue together, and their alignment.
	PairSize = 2 * InstSize
	// LocalStore is the size in bytes of an SPU's private memory, its local store, in every Cell that was built.
	// It is also the span of an instruction's address field, which counts words in 16 bits.
	LocalStore = 256 * bytesize.KiB
	// MaxLocalStore is the size of the largest local store that a machine may have.
	MaxLocalStore = bytesize.MiB
	// Reach is how far an address in an instruction extends each way: from the instruction if it is relative, and
	// from zero if it is absolute.
	Reach = LocalStore / 2
	// ImmediateLimit bounds the signed 10-bit immediate of ai (add immediate) and similar instructions, which holds
	// -ImmediateLimit to ImmediateLimit-1.
	ImmediateLimit = 1 << 9
	// DisplacementLimit likewise bounds the displacement in bytes of lqd and stqd, whose 10 bits count quadwords.
	DisplacementLimit = ImmediateLimit * Quadword
	// HintReach is the furthest that a branch can lie after its hint, in instructions. A hint holds that distance in
	// nine signed bits.
	HintReach = (1 << 8) - 1
)

// FitsSigned reports whether n fits a signed field that holds -limit to limit-1.
func FitsSigned[T int | int32](n, limit T) bool { return -limit <= n && n < limit }

// SignExtend returns an Absolute operand as the SPU interprets it. An address of Reach or more becomes negative, and
// so counts back from the end of the local store. In a store larger than LocalStore, that is a different location.
func SignExtend(address int32) int32 {
	if address >= Reach {
		return address - LocalStore
	}
	return address
}

// InsertionControls maps a scalar's size in bytes to the instruction that generates a pattern for shufb. The pattern
// inserts such a scalar into a quadword, at the offset that an address gives.
var InsertionControls = map[int]Op{1: Cbd, 2: Chd, 4: Cwd, 8: Cdd}

// An Op is an instruction's row in the table. The zero Op is no instruction.
type Op uint8

// Info is what the table says about an instruction.
type Info struct {
	Name   string // the mnemonic, without any suffix
	Opcode uint16 // the top 11 bits of the word, with operand bits zero
	Form   *Form
	Class  Class
}

// Info returns the instruction's row, which callers must not change.
func (op Op) Info() *Info { return &table[op] }

// IsNop reports whether op is one of the two instructions that do nothing, one for each of the SPU's pipes.
func (op Op) IsNop() bool { return op == Nop || op == Lnop }

func (op Op) String() string { return table[op].Name }

// OnlyOn8i reports whether the instruction was added in the PowerXCell 8i, a later Cell. Those
// instructions are consecutive in the table.
func (op Op) OnlyOn8i() bool { return op >= Dfceq && op <= Dftsv }

// Ops lists every instruction in the table's order.
func Ops() []Op {
	ops := make([]Op, len(table)-1)
	for i := range ops {
		ops[i] = Op(i + 1) // skips the zero Op
	}
	return ops
}

// An Inst is one decoded instruction. Fields that its form lacks are zero.
type Inst struct {
	Op             Op
	RT, RA, RB, RC uint8 // register numbers: the target and the three sources
	Flags          Flags
	// Imm is the immediate as written in assembly. Displacements and addresses are in
	// bytes, and a relative address is counted from this instruction.
	Imm int32
	// Hinted is the distance in bytes from a hint to its branch.
	Hinted int32
}

// MaxSources is the most registers that one instruction reads.
const MaxSources = 3

// Sources appends the registers that the instruction reads to regs.
func (in Inst) Sources(regs []uint8) []uint8 {
	form := in.Op.Info().Form
	for _, o := range form.Operands {
		if form.reads(o) {
			regs = append(regs, *in.Register(o))
		}
	}
	return regs
}

// Register returns the field that holds a register operand.
func (in *Inst) Register(o Operand) *uint8 {
	switch o {
	case RA, Base, FalseRA:
		return &in.RA
	case RB:
		return &in.RB
	case RC:
		return &in.RC
	}
	return &in.RT // for RT and FalseRT
}

// Flags are the feature bits, written as a suffix of the mnemonic.
type Flags uint8

const (
	EnableInterrupts  Flags = 1 << iota // "e" on an indirect branch
	DisableInterrupts                   // "d" on an indirect branch
	Prefetch                            // "p" in hbrp, which prefetches instructions

	channelSync = Prefetch // the same bit is "c" in syncc, which also synchronises the channels
)

// By Linux's convention a program exits with a stop instruction, whose code is ExitStop plus the exit status.
const (
	ExitStop       = 0x2000
	ExitStatusMask = 0xff // the bits of such a code that hold the status
)

// IsExitStop reports whether a stop instruction with the given code exits the program, by Linux's convention.
func IsExitStop(code uint32) bool { return (code &^ ExitStatusMask) == ExitStop }
