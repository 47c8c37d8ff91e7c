package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

// The SPU's two pipes, as indexes of a bundle. Arithmetic issues on the even one; loads, stores, shuffles and branches
// on the odd one.
const (
	evenPipe = 0
	oddPipe  = 1
)

// dataWord is the op of an inst that is not an instruction; see isData. No instruction has the zero isa.Op.
const dataWord isa.Op = 0

// An inst is an instruction on virtual registers.
type inst struct {
	op             isa.Op
	rt, ra, rb, rc Reg
	imm            int
	site           *site // where in the source it was made

	// A hint is an instruction that announces a later branch, so that the SPU can prefetch its destination.

	target *Label   // the destination of a branch; in a hint, the destination of the hinted branch
	callee *Routine // the routine that a call goes to; also set in the hint for that call
	hinted *Label   // in a hint, the block that ends with the hinted branch
	// symbol is a symbol whose address is added to imm. In a Function's call or its hint, it is the callee. In a
	// library call's stop, it holds the call's arguments, and its address goes in the word of data that follows.
	symbol *Symbol
	// clobbers is nonzero only in a call. The callee may write every real register whose number is below clobbers.
	clobbers int
	// passes and returns are the implicit operands of a Function's calls and returns. A call reads its arguments from
	// passes, and writes its results to returns. A return reads the results from passes.
	passes, returns []Reg

	access  Access // what a Function's load or store touches; nil in a routine from Build
	trip    int    // in a pipelined loop, the trip to which the instruction belongs
	fault   string // in a Function's halt, the message for when the halt fires
	service int    // in a library call's stop, the number of the service that it asks for

	move         bool // it is a copy that coalesce may delete
	localAddress bool // it is a placeholder, which addFrame replaces by code for the address of a local variable
	pinned       bool // the scheduler moves nothing across it
	urgent       bool // it is scheduled as early as it can be
	scalarStore  bool // it is the load or the store of a StoreScalar's read-modify-write
	paired       bool // in a block that is already scheduled, it issues together with the instruction before
}

func (in *inst) form() *isa.Form  { return in.op.Info().Form }
func (in *inst) class() isa.Class { return in.op.Info().Class }
func (in *inst) calls() bool      { return in.clobbers > 0 }

// isSystem reports whether the instruction uses a channel (the SPU's way to the rest of the chip), stops, or otherwise
// has the flow isa.System. A halt that only checks for a fault does not count, so that the scheduler may move other
// work past the check.
func (in *inst) isSystem() bool { return in.form().Flow == isa.System && in.fault == "" }

// isLibraryCall reports whether the instruction comes from [Function.LibraryCall].
func (in *inst) isLibraryCall() bool { return in.op == isa.Stop && in.symbol != nil }

// isData reports whether this is no instruction but the word of data that follows a library call's stop.
func (in *inst) isData() bool { return in.op == dataWord }

// pipe returns evenPipe or oddPipe.
func (in *inst) pipe() int {
	if in.class().Odd() {
		return oddPipe
	}
	return evenPipe
}

// hasDisplacement reports whether the instruction addresses memory as imm(ra).
func (in *inst) hasDisplacement() bool { return in.op == isa.Lqd || in.op == isa.Stqd }

// result is the register that the instruction writes as RT, or noReg if it writes none.
func (in *inst) result() Reg {
	if in.form().WritesRT {
		return in.rt
	}
	return noReg
}

// writes yields the registers that the instruction writes.
func (in *inst) writes(yield func(Reg) bool) {
	rt := in.result()
	if rt != noReg && !yield(rt) {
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
	rt := noReg
	if in.form().ReadsRT {
		rt = in.rt
	}
	for _, r := range [...]Reg{in.ra, in.rb, in.rc, rt} {
		if r != noReg && !yield(r) {
			return
		}
	}
	for _, r := range in.passes {
		if !yield(r) {
			return
		}
	}
}

// mentions reports whether r is in one of the fields rt, ra, rb and rc. It does not look at passes and returns.
func (in *inst) mentions(r Reg) bool { return in.rt == r || in.ra == r || in.rb == r || in.rc == r }

// rename replaces each register r in the fields rt, ra, rb and rc by replacement(r).
func (in *inst) rename(replacement func(Reg) Reg) {
	for _, r := range [...]*Reg{&in.rt, &in.ra, &in.rb, &in.rc} {
		if *r != noReg {
			*r = replacement(*r)
		}
	}
}

// operand returns the field that holds a register operand, or nil if o is not a register that the instruction uses.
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
