// Package asm builds SPU routines from Go.
//
// A routine is written as a function of a [Builder], which has a method for
// each instruction. The methods take and return virtual registers, so
// arithmetic reads as expressions and unrolling is a Go loop:
//
//	sum = b.Fma(b.Lqd(0, x), b.Lqd(0, y), sum)
//
// A value that changes from one trip (iteration) of a loop to the next keeps its register through [Builder.To]. [Build]
// then turns the instructions into code, in four steps:
//
//	schedule  orders each basic block into bundles; a bundle is what issues in one cycle
//	hint      inserts a branch hint before each branch that is usually taken
//	allocate  replaces the virtual registers by the SPU's 128 real ones
//	assemble  aligns the bundles, and encodes the instructions
//
// The SPU issues in order, on two pipes: the even pipe does arithmetic, and the odd pipe does loads, stores, shuffles
// and branches. A bundle has at most one instruction for each. The SPU has no branch predictor, so a taken branch is
// slow unless a hint instruction has named it in advance. Every register, load and store is a quadword, of 16 bytes.
// The other Cell terms are in docs/glossary.md.
//
// Arguments arrive in the registers from $3 onwards, each in its preferred word (or slot): the register's leftmost 32
// bits, where the SPU keeps a scalar. A result leaves in $3, and the return address is in $0. A routine has no stack
// frame and may use every register from $2 up. Its code can be loaded at any multiple of 16.
//
// A [Module] offers the same passes to a compiler, and adds stack frames, spills, recursion and variables.
package asm

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Reg is a virtual register. The zero Reg is no register.
type Reg int32

const noReg Reg = 0

// MaxArgs is the most arguments that a routine takes. The limit is a choice: fast mode looks a call up by an array of
// this many shape arguments (see [Builder.Shape]), so a higher one would slow every look-up.
const MaxArgs = 16

// These are numbers of real registers: the SPU's own 128, as opposed to the builder's virtual ones.
const (
	firstFree   = 2  // the lowest register that the allocator gives out
	anyRegister = -1 // leaves the choice to the allocator
)

// A register describes a virtual register.
type register struct {
	site     *site // where in the source the register was made
	fixed    int   // the real register that it must be given, or anyRegister
	constant bool  // it holds a constant that the whole routine shares, so no instruction may write it
	private  bool  // it was made in the body of a Pipeline, and may not be used after that loop
}

// A program is a routine or a function that is being built. The passes transform it in place.
type program struct {
	name   string
	timing isa.Timing
	effort
	// blocks are the basic blocks, in the order of their addresses. In a routine, blocks[0] loads the constants.
	blocks    []*Label
	registers []register // indexed by Reg
	assigned  []uint8    // assigned[r] is the real register of r; it is nil until allocate has run
	histories []history  // indexed by Reg; scratch space that each dependenceFinder reuses

	link      Reg // holds the return address
	result    Reg // holds the routine's result; zero if the routine has none
	args      []Reg
	shapes    []bool           // shapes[i] says whether args[i] is a shape; see [Builder.Shape]
	constants map[[16]byte]Reg // the register that holds each constant made so far
	pool      [][16]byte       // the literal pool: constants that are stored after the code and loaded by lqr
	restrict  bool             // see [Builder.Restrict]
	err       error            // the first failure

	// The remaining fields are used only in a function of a Module. In a routine from Build, frame is nil.
	frame *frame
	reals [isa.NumRegs]Reg // reals[n] is the virtual register fixed to $n, or zero until realReg makes it
}

// A Builder adds instructions to a routine.
type Builder struct {
	*program
	destination Reg // the register that results go to, set by To; if zero, each result gets a new register
}

// newBuilder returns a builder whose program has its first block.
func newBuilder(name string, e effort) *Builder {
	p := &program{name: name, timing: isa.CellBE, effort: e, constants: map[[16]byte]Reg{}}
	p.newReg(nil, 0) // noReg; it is fixed to $0, so that an absent operand is encoded as 0
	b := &Builder{program: p}
	b.Fence() // starts the first block
	return b
}

// To returns a builder whose instructions write to dst rather than to a new
// register: b.To(p).Ai(p, 16) advances p. To(0) returns one that makes new registers again.
func (b *Builder) To(dst Reg) *Builder { return &Builder{program: b.program, destination: dst} }

// newReg returns a new virtual register. Fixed is the number of the real register that it must be given, or
// anyRegister.
func (p *program) newReg(at *site, fixed int) Reg {
	p.registers = append(p.registers, register{site: at, fixed: fixed})
	return Reg(len(p.registers) - 1)
}

func (p *program) isFixed(r Reg) bool { return p.registers[r].fixed != anyRegister }

// current returns the block to which instructions are being added.
func (p *program) current() *Label { return p.blocks[len(p.blocks)-1] }

// insts yields every instruction, in the author's order.
func (p *program) insts(yield func(*inst) bool) {
	for _, block := range p.blocks {
		for i := range block.insts {
			if !yield(&block.insts[i]) {
				return
			}
		}
	}
}

// Arg declares the next argument: an address or another value that does not
// decide how long the routine takes.
func (b *Builder) Arg() Reg {
	if len(b.args) == MaxArgs {
		b.fail(here(), "a routine takes at most %d arguments", MaxArgs)
		return b.args[0] // any register will do, so that building can go on
	}
	r := b.newReg(here(), abi.FirstArgument+len(b.args))
	b.args = append(b.args, r)
	b.shapes = append(b.shapes, false)
	return r
}

// Shape declares the next argument as a shape: a value that decides how long the routine takes, such as a loop's trip
// count. The model's fast mode does not run every call: it reuses the cycles that it has measured for the same routine
// with the same shape arguments.
func (b *Builder) Shape() Reg {
	r := b.Arg()
	b.shapes[len(b.shapes)-1] = true
	return r
}

// Result makes r the routine's result. Call it once, after the routine's last instruction.
func (b *Builder) Result(r Reg) {
	result := b.newReg(here(), abi.ResultRegister)
	// A second call is an error. Keeping the first result lets finish report it, as one that is not at the end.
	if b.result == noReg {
		b.result = result
	}
	b.To(result).pinnedCopy(r)
}

// pinnedCopy is like Copy, but the scheduler moves nothing across it. It takes values into and out of fixed registers.
func (b *Builder) pinnedCopy(src Reg) Reg { return b.emit(inst{op: isa.Ori, ra: src, pinned: true}) }

// Restrict promises, like C's keyword, that no store in the routine overlaps a load or store that has a different base
// register, unless the stored value depends on that load. The scheduler may then move such accesses past each other.
// Note that every access covers a whole quadword, even if it is for a scalar.
func (b *Builder) Restrict() { b.restrict = true }

// Target schedules the routine for a chip with the given timing, in place of the default, [isa.CellBE].
func (b *Builder) Target(timing isa.Timing) { b.timing = timing }

// emit adds an instruction to the current block, and returns its result. If the instruction only writes RT, emit
// chooses that register. An instruction that also reads RT, such as iohl, updates the register that it was given.
func (b *Builder) emit(in inst) Reg {
	in.site = here()
	form := in.form()
	switch {
	case form.WritesRT && !form.ReadsRT:
		in.rt = b.destination
		if in.rt == noReg {
			in.rt = b.newReg(in.site, anyRegister)
		}
	case b.destination != noReg && b.destination != in.rt:
		b.fail(in.site, "%v cannot write to another register", in.op)
	}
	b.checkOperands(&in)
	block := b.current()
	block.insts = append(block.insts, in)
	return in.result()
}

// checkOperands fails the routine if an instruction misuses a register. It replaces an operand that is not a register
// of this routine by the link register, so that building can go on without a panic.
func (p *program) checkOperands(in *inst) {
	for _, o := range in.form().Operands {
		r := in.operand(o)
		switch {
		case r == nil: // the operand is not a register
		case *r <= noReg || int(*r) >= len(p.registers):
			p.fail(in.site, "an operand of %v is not a register of this routine", in.op)
			*r = p.link
		case p.registers[*r].private:
			p.fail(in.site, "an operand of %v was made in a Pipeline and does not outlive it; "+
				"make it before the loop and write it with To", in.op)
		}
	}
	if p.registers[in.result()].constant {
		p.fail(in.site, "%v writes to a constant, which the whole routine shares; write to a Copy of it", in.op)
	}
}

// fail records the routine's first error, with its author's file and line.
func (p *program) fail(at *site, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("routine %s: %v: %s", p.name, at.position(), fmt.Sprintf(format, args...))
	}
}
