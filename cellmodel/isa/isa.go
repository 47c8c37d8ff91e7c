// Package isa describes the SPU instruction set once, in a table, and encodes,
// decodes and prints instructions from it.
//
// Names and operand order follow the SPU Instruction Set Architecture manual,
// version 1.2. Bit positions count from the least significant end.
package isa

//go:generate go run ../internal/gen

const (
	NumRegs = 128
	// LocalStore is the size in bytes of the local store of every Cell that was built. It is also the span of an
	// address that an instruction holds: 16 bits, counted in words.
	LocalStore = 256 << 10
	// MaxLocalStore is the size of the largest local store that a machine may have.
	MaxLocalStore = 1 << 20
	// Reach is how far an address in an instruction extends each way: from the instruction if it is relative, and
	// from zero if it is absolute.
	Reach = LocalStore / 2
)

// SignExtend returns an Absolute operand as the SPU takes it. One of Reach or more counts back from the end of the
// local store, so it means what it says only in a store of up to LocalStore bytes.
func SignExtend(address int32) int32 {
	if address >= Reach {
		return address - LocalStore
	}
	return address
}

// An Op is an instruction's row in the table. The zero Op is no instruction.
type Op uint8

// Info is what the table says about an instruction.
type Info struct {
	Name   string
	Opcode uint16 // the top 11 bits of the word, with operand bits zero
	Form   *Form
	Class  Class
}

// Info returns the instruction's row, which callers must not change.
func (op Op) Info() *Info { return &table[op] }

func (op Op) String() string { return table[op].Name }

// Ops lists every instruction in the manual's order.
func Ops() []Op {
	ops := make([]Op, len(table)-1)
	for i := range ops {
		ops[i] = Op(i + 1)
	}
	return ops
}

// A Class is a group of instructions that share a pipe and a latency.
type Class uint8

const (
	Fixed       Class = iota // add, logic, compare, load immediate
	Shift                    // word and halfword shifts and rotates
	Byte                     // cntb, absdb, avgb, sumb
	Single                   // single-precision arithmetic
	Multiply                 // integer multiplies and conversions
	Double                   // double-precision arithmetic
	NoEven                   // nop
	NoOdd                    // lnop
	Shuffle                  // shuffles, quadword shifts, masks, estimates
	LoadStore                // quadword loads and stores
	BranchHint               // hbr, hbra, hbrr
	BranchUnit               // branches, stop, sync, orx
	ChannelUnit              // channels and special-purpose registers
)

// Odd reports whether the class issues on the odd pipe.
func (c Class) Odd() bool { return c >= NoOdd }

// Timing holds the issue rules that differ between chips.
type Timing struct {
	DPLatency  int // cycles from a double-precision instruction to its result
	DPStall    int // cycles after one in which nothing issues; with none, it may also dual-issue
	BranchMiss int // cycles lost to a branch that was not predicted
	HintDelay  int // cycles from a hint to the earliest issue of its target
	HintGap    int // instructions needed between a hint and its branch
}

// CellBE is the timing of the first Cell. The builder schedules for it.
var CellBE = Timing{DPLatency: 13, DPStall: 6, BranchMiss: 18, HintDelay: 17, HintGap: 8}

var latency = [...]int{
	Fixed: 2, Shift: 4, Byte: 4, Single: 6, Multiply: 7,
	Shuffle: 4, LoadStore: 6, BranchUnit: 4, ChannelUnit: 6,
}

// Latency is the number of cycles from an instruction's issue to the first
// issue that can use its result.
func (t Timing) Latency(c Class) int {
	if c == Double {
		return t.DPLatency
	}
	return latency[c]
}

// An Inst is one decoded instruction. Fields that its form lacks are zero.
type Inst struct {
	Op             Op
	RT, RA, RB, RC uint8
	Flags          Flags
	// Imm is the immediate as written in assembly: displacements and
	// addresses in bytes, and relative ones counted from this instruction.
	Imm int32
	// Hinted is the distance in bytes from a hint to its branch.
	Hinted int32
}

// Sources appends the registers that the instruction reads to regs.
func (in Inst) Sources(regs []uint8) []uint8 {
	form := in.Op.Info().Form
	for _, o := range form.Operands {
		if o.IsRegister() && (o != RT || form.ReadsRT) && o != FalseRT && o != FalseRA {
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
	return &in.RT
}

// Flags are the feature bits, written as a suffix of the mnemonic.
type Flags uint8

const (
	EnableInterrupts  Flags = 1 << iota // "e" on an indirect branch
	DisableInterrupts                   // "d" on an indirect branch
	Prefetch                            // hbrp; on sync, the same bit makes syncc
)
