// Package asm builds SPU routines from Go.
//
// A routine is written as a function of a [Builder], which has a method for
// each instruction. The methods take and return virtual registers, so
// arithmetic reads as expressions and unrolling is a Go loop:
//
//	sum = b.Fma(b.Lqd(0, x), b.Lqd(0, y), sum)
//
// A value that changes from trip to trip of a loop keeps its register through
// [Builder.To]. [Build] then schedules each block for the two pipes, allocates
// registers, hints the likely branches and aligns the pairs.
//
// Arguments arrive in the preferred slots of $3 onwards, a result leaves in $3,
// and the routine returns through $0. It has no stack frame and may use every
// register from $2 up. Its code can be loaded at any multiple of 16.
//
// A [Module] is the same builder as a compiler needs it, with stack frames, spills, recursion and variables.
package asm

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Reg is a virtual register. The zero Reg is no register.
type Reg int32

// MaxArgs is the most arguments that a routine takes.
const MaxArgs = 16

// Real registers, which are the machine's own.
const (
	linkRegister  = 0 // has the return address
	stackRegister = 1
	firstFree     = 2  // the lowest that the allocator gives out
	firstArg      = 3  // also has the result
	anyRegister   = -1 // leaves the choice to the allocator
)

// A register describes a virtual register.
type register struct {
	site     *site
	fixed    int  // the real register that it must be, or anyRegister
	constant bool // it is shared by all who ask for its value
	private  bool // it belongs to a trip of a Pipeline that has ended
}

// A program is a routine on its way through the passes.
type program struct {
	name   string
	timing isa.Timing
	effort
	// blocks are in the order of their addresses. The first makes the constants.
	blocks    []*Label
	registers []register // by Reg
	assigned  []uint8    // by Reg, the real register, once they are allocated
	histories []history  // by Reg, working space that each dependenceGraph reuses

	link      Reg // has the return address
	result    Reg // zero if there is none
	args      []Reg
	shapes    []bool // for each of args, whether it is a shape; see [Builder.Shape]
	constants map[[16]byte]Reg
	pool      [][16]byte // the constants that are loaded from after the code
	restrict  bool       // see [Builder.Restrict]
	err       error      // the first failure

	// Only the function of a Module has these.
	frame *frame
	reals [isa.NumRegs]Reg // the virtual register for each real one, or zero
}

// A Builder adds instructions to a routine.
type Builder struct {
	*program
	destination Reg // if zero, each result gets a new register
}

// newBuilder returns a builder whose program has its first block.
func newBuilder(name string, e effort) *Builder {
	p := &program{name: name, timing: isa.CellBE, effort: e, constants: map[[16]byte]Reg{}}
	p.newReg(nil, 0) // the zero Reg
	b := &Builder{program: p}
	b.Fence()
	return b
}

// To returns a builder whose instructions write to dst rather than to a new
// register: b.To(p).Ai(p, 16) advances p.
func (b *Builder) To(dst Reg) *Builder { return &Builder{program: b.program, destination: dst} }

// newReg returns a new virtual register, which must be a given real one unless fixed is anyRegister.
func (p *program) newReg(at *site, fixed int) Reg {
	p.registers = append(p.registers, register{site: at, fixed: fixed})
	return Reg(len(p.registers) - 1)
}

func (p *program) isFixed(r Reg) bool { return p.registers[r].fixed != anyRegister }

// current is the block to which instructions are being added.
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
func (b *Builder) Arg() Reg { return b.arg(false) }

// Shape declares the next argument as one that does, such as a trip count. Fast
// mode runs a routine once for each set of shape arguments.
func (b *Builder) Shape() Reg { return b.arg(true) }

func (b *Builder) arg(shape bool) Reg {
	if len(b.args) == MaxArgs {
		b.fail(here(), "a routine takes at most %d arguments", MaxArgs)
		return b.args[0]
	}
	r := b.newReg(here(), firstArg+len(b.args))
	b.args = append(b.args, r)
	b.shapes = append(b.shapes, shape)
	return r
}

// Result makes r the routine's result. It is the last thing that a routine does.
func (b *Builder) Result(r Reg) {
	result := b.newReg(here(), firstArg)
	if b.result == 0 {
		b.result = result
	}
	b.pin(result, r)
}

// pin copies a value into or out of a fixed register. The scheduler moves nothing across the copy.
func (b *Builder) pin(dst, src Reg) { b.To(dst).emit(inst{op: isa.Ori, ra: src, pinned: true}) }

// Restrict promises, like C's keyword, that no store in the routine overlaps a
// load or store that has a different base register, unless the stored value
// depends on that load. The scheduler may then move them past each other. Every
// access covers a whole quadword, even that of a scalar.
func (b *Builder) Restrict() { b.restrict = true }

// Target schedules the routine for another chip than the first Cell.
func (b *Builder) Target(timing isa.Timing) { b.timing = timing }

// emit adds an instruction to the current block, and returns its result.
func (b *Builder) emit(in inst) Reg {
	in.site = here()
	form := in.form()
	switch {
	case form.WritesRT && !form.ReadsRT:
		in.rt = b.destination
		if in.rt == 0 {
			in.rt = b.newReg(in.site, anyRegister)
		}
	case b.destination != 0 && b.destination != in.rt:
		b.fail(in.site, "%v cannot write to another register", in.op)
	}
	b.checkOperands(&in)
	block := b.current()
	block.insts = append(block.insts, in)
	return in.result()
}

// checkOperands fails the routine if an instruction misuses a register. An operand that is no register is replaced by
// one, so that building can go on.
func (p *program) checkOperands(in *inst) {
	for _, o := range in.form().Operands {
		r := in.operand(o)
		switch {
		case r == nil:
		case *r <= 0 || int(*r) >= len(p.registers):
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
