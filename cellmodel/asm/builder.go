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
package asm

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Reg is a virtual register. The zero Reg is no register.
type Reg int32

// MaxArgs is the most arguments that a routine takes.
const MaxArgs = 16

const (
	linkRegister = 0
	firstFree    = 2
	firstArg     = 3
)

// An inst is an instruction on virtual registers.
type inst struct {
	op             isa.Op
	rt, ra, rb, rc Reg
	imm            int
	target         *Label   // of a branch
	callee         *Routine // of a call
	hinted         *Label   // of a hint: the block whose branch it announces
	pinned         bool     // nothing is scheduled across it
	urgent         bool     // scheduled as early as it can be
	merges         bool     // the load or store of a StoreScalar
	site           site
}

func (in *inst) form() *isa.Form { return in.op.Info().Form }
func (in *inst) odd() bool       { return in.op.Info().Class.Odd() }

// result is the register that the instruction writes, if any.
func (in *inst) result() Reg {
	if in.form().WritesRT {
		return in.rt
	}
	return 0
}

// sources are the registers that it reads; absent ones are zero.
func (in *inst) sources() [4]Reg {
	if in.form().ReadsRT {
		return [4]Reg{in.ra, in.rb, in.rc, in.rt}
	}
	return [4]Reg{in.ra, in.rb, in.rc}
}

// A register records where a virtual register came from.
type register struct {
	site     site
	fixed    int  // the real register that it must be, or -1
	constant bool // shared by all who ask for its value
	private  bool // to a trip of a Pipeline that has ended
}

// A program is a routine on its way through the passes.
type program struct {
	name      string
	timing    isa.Timing
	blocks    []*Label
	registers []register
	link      Reg
	result    Reg
	args      []Reg
	shapes    []bool
	constants map[[16]byte]Reg
	pool      [][16]byte
	restrict  bool
	effort
	err error
}

// A Builder adds instructions to a routine.
type Builder struct {
	*program
	destination Reg
}

// To returns a builder whose instructions write to dst rather than to a new
// register: b.To(p).Ai(p, 16) advances p.
func (b *Builder) To(dst Reg) *Builder { return &Builder{b.program, dst} }

func (p *program) newReg(at site, fixed int) Reg {
	p.registers = append(p.registers, register{site: at, fixed: fixed})
	return Reg(len(p.registers) - 1)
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
	b.args, b.shapes = append(b.args, r), append(b.shapes, shape)
	return r
}

// Result makes r the routine's result. It is the last thing that a routine does.
func (b *Builder) Result(r Reg) {
	result := b.newReg(here(), firstArg)
	b.result = cmp.Or(b.result, result)
	b.pin(result, r)
}

// pin copies a value into or out of a fixed register, where it stands.
func (b *Builder) pin(dst, src Reg) { b.To(dst).emit(inst{op: isa.Ori, ra: src, pinned: true}) }

// Restrict promises, like C's keyword, that no store in the routine overlaps a
// load or store that has a different base register, unless the stored value
// depends on that load. The scheduler may then move them past each other. Every
// access covers a whole quadword, even that of a scalar.
func (b *Builder) Restrict() { b.restrict = true }

// Target schedules the routine for another chip than the first Cell.
func (b *Builder) Target(timing isa.Timing) { b.timing = timing }

func (b *Builder) emit(in inst) Reg {
	in.site = here()
	form := in.form()
	if form.WritesRT && !form.ReadsRT {
		if in.rt = b.destination; in.rt == 0 {
			in.rt = b.newReg(in.site, -1)
		}
	} else if b.destination != 0 && b.destination != in.rt {
		b.fail(in.site, "%v cannot write to another register", in.op)
	}
	for _, o := range form.Operands {
		if r := in.operand(o); r != nil && (*r <= 0 || int(*r) >= len(b.registers)) {
			b.fail(in.site, "an operand of %v is not a register of this routine", in.op)
			*r = b.link
		} else if r != nil && b.registers[*r].private {
			b.fail(in.site, "an operand of %v was made in a Pipeline and does not outlive it; make it before the loop and write it with To", in.op)
		}
	}
	if b.registers[in.result()].constant {
		b.fail(in.site, "%v writes to a constant, which the whole routine shares; write to a Copy of it", in.op)
	}
	block := b.blocks[len(b.blocks)-1]
	block.insts = append(block.insts, in)
	return in.result()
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

// fail records the routine's first error, with its author's file and line.
func (p *program) fail(at site, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("routine %s: %v: %s", p.name, at.position(), fmt.Sprintf(format, args...))
	}
}

// A site is the top of the Go stack at the time an instruction was added.
type site [6]uintptr

func here() (s site) {
	runtime.Callers(3, s[:])
	return s
}
