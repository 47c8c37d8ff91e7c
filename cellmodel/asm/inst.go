package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

// The SPU's two pipes, as indexes of a bundle. Arithmetic issues on the even one; loads, stores, shuffles and branches
// on the odd one.
const (
	evenPipe = 0
	oddPipe  = 1
)

// An inst is an instruction on virtual registers.
type inst struct {
	op             isa.Op
	rt, ra, rb, rc Reg
	imm            int
	site           *site

	target *Label   // of a branch, or of the hint for one
	callee *Routine // of a call, or of the hint for one
	hinted *Label   // of a hint: the block whose branch it announces
	symbol *Symbol  // whose address is added to imm; in a call or its hint, the callee
	// clobbers is not zero in a call, and only there. The callee may write every real register below it.
	clobbers int
	// passes are the registers that a function's call or return reads, and returns those that its call writes.
	passes, returns []Reg

	access Access // of a function's load or store
	trip   int    // in a pipelined loop, the trip to which it belongs
	fault  string // what a function's halt reports

	move        bool // it is a copy that can go if its registers become one
	findsLocals bool // it stands for the code that addresses a frame's locals
	pinned      bool // nothing is scheduled across it
	urgent      bool // it is scheduled as early as it can be
	merges      bool // it is the load or the store of a StoreScalar
	paired      bool // in a block that is already scheduled, it issues together with the instruction before
}

func (in *inst) form() *isa.Form  { return in.op.Info().Form }
func (in *inst) class() isa.Class { return in.op.Info().Class }
func (in *inst) calls() bool      { return in.clobbers > 0 }

// isSystem reports whether the instruction is a system one, other than a halt that only checks for a fault.
func (in *inst) isSystem() bool { return in.form().Flow == isa.System && in.fault == "" }

// isLibraryCall reports whether it comes from [Function.LibraryCall].
func (in *inst) isLibraryCall() bool { return in.op == isa.Stop && in.symbol != nil }

// isData reports whether the instruction is only a word among the code.
func (in *inst) isData() bool { return in.op == 0 }

func (in *inst) pipe() int {
	if in.class().Odd() {
		return oddPipe
	}
	return evenPipe
}

// hasDisplacement reports whether the instruction addresses memory as imm(ra).
func (in *inst) hasDisplacement() bool { return in.op == isa.Lqd || in.op == isa.Stqd }

// result is the register that the instruction writes, if any.
func (in *inst) result() Reg {
	if in.form().WritesRT {
		return in.rt
	}
	return 0
}

// writes yields the registers that the instruction writes.
func (in *inst) writes(yield func(Reg) bool) {
	if r := in.result(); r != 0 && !yield(r) {
		return
	}
	for _, r := range in.returns {
		if !yield(r) {
			return
		}
	}
}

// reads yields the registers that the instruction reads.
func (in *inst) reads(yield func(Reg) bool) {
	var rt Reg
	if in.form().ReadsRT {
		rt = in.rt
	}
	for _, r := range [...]Reg{in.ra, in.rb, in.rc, rt} {
		if r != 0 && !yield(r) {
			return
		}
	}
	for _, r := range in.passes {
		if !yield(r) {
			return
		}
	}
}

// mentions reports whether r is one of the instruction's operands.
func (in *inst) mentions(r Reg) bool { return in.rt == r || in.ra == r || in.rb == r || in.rc == r }

// rename replaces each register operand.
func (in *inst) rename(replacement func(Reg) Reg) {
	for _, r := range [...]*Reg{&in.rt, &in.ra, &in.rb, &in.rc} {
		if *r != 0 {
			*r = replacement(*r)
		}
	}
}

// operand returns the field for a register operand, and nil for any other.
func (in *inst) operand(o isa.Operand) *Reg {
	switch o {
	case isa.RT:
		return &in.rt
	case isa.RA, isa.Base:
		return &in.ra
	case isa.RB:
		return &in.rb
	case isa.RC:
		return &in.rc
	}
	return nil
}

// A bundle is what issues in one cycle: an even instruction, an odd one, or both.
type bundle [2]*inst

func (b bundle) full() bool { return b[evenPipe] != nil && b[oddPipe] != nil }

// size is the number of instructions in the bundle.
func (b bundle) size() int {
	n := 0
	for _, in := range b {
		if in != nil {
			n++
		}
	}
	return n
}

// appendTo appends copies of the bundle's instructions, in the order of issue.
func (b bundle) appendTo(code []inst) []inst {
	for _, in := range b {
		if in != nil {
			code = append(code, *in)
		}
	}
	return code
}

// Each of these is the first number that is too large for an instruction to hold.
const (
	immediateLimit    = 512     // signed, in ai and its like
	displacementLimit = 8192    // signed, in lqd and stqd
	ilaLimit          = 1 << 18 // unsigned
)

// fitsImmediate reports whether ai can add n.
func fitsImmediate(n int) bool { return n >= -immediateLimit && n < immediateLimit }

// fitsDisplacement reports whether lqd and stqd can hold a displacement.
func fitsDisplacement(n int) bool { return n >= -displacementLimit && n < displacementLimit }

// halfwords returns the two halves of a word, as ilhu and iohl take them.
func halfwords(word uint32) (high, low int) { return int(word >> 16), int(word & 0xffff) }

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func roundToQuadword(bytes int) int { return roundUp(bytes, isa.Quadword) }
