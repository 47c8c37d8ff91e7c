package asm

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// Call emits a call of another routine, and returns the register that holds the callee's result. The callee's code is
// appended to this routine's. Each argument is passed as a whole 16-byte register.
func (b *Builder) Call(callee *Routine, args ...Reg) Reg {
	at := here()
	// After a failure, any register will do as the result, so that building can go on.
	if callee.err != nil {
		b.err = cmp.Or(b.err, callee.err)
		return b.link
	}
	if len(args) != len(callee.Shapes) {
		b.fail(at, "%s takes %d arguments, not %d", callee.Name, len(callee.Shapes), len(args))
		return b.link
	}
	if callee.registers == 0 {
		b.fail(at, "%s was not made by Build, so the registers that it writes are not known", callee.Name)
		return b.link
	}
	for i, arg := range args {
		passed := b.newReg(at, abi.FirstArgument+i)
		b.To(passed).pinnedCopy(arg)
	}
	// The later passes do not look inside the callee, so the branch is recorded as the instruction that writes the
	// result.
	result := b.newReg(at, abi.ResultRegister)
	b.To(result).emit(inst{op: isa.Brsl, callee: callee, clobbers: callee.registers})
	b.current().likely = true // a call is always taken, so it gets a branch hint
	b.Fence()                 // a branch ends its block
	return b.pinnedCopy(result)
}

// prepareEntry completes the entry block, which loads the constants. In a routine that calls others, the entry block
// must also move the return address and the arguments out of the registers that a call overwrites. In a leaf routine,
// the entry block is merged into the next block, so that the constants are scheduled among the first instructions.
func (p *program) prepareEntry() {
	entry := p.blocks[0]
	first := p.blocks[1] // compile made this block, so no branch leads to it
	if len(p.callees()) == 0 {
		first.insts = append(entry.insts, first.insts...)
		entry.insts = nil
		return
	}
	var moves []inst
	for _, r := range append([]Reg{p.link}, p.args...) {
		at := p.registers[r].site
		incoming := p.newReg(at, p.registers[r].fixed)
		p.registers[r].fixed = anyRegister
		moves = append(moves, inst{op: isa.Ori, rt: r, ra: incoming, pinned: true, site: at})
	}
	entry.insts = append(moves, entry.insts...)
}

// callees lists the routines that the program calls through [Builder.Call], each once.
func (p *program) callees() []*Routine {
	var list []*Routine
	for _, block := range p.blocks {
		br := block.branch()
		if br != nil && br.callee != nil && !slices.Contains(list, br.callee) {
			list = append(list, br.callee)
		}
	}
	return list
}

// makesCalls reports whether the program has any call. That includes the calls in a [Function], whose targets are not
// routines, and so are not listed by callees.
func (p *program) makesCalls() bool {
	for in := range p.insts {
		if in.calls() {
			return true
		}
	}
	return false
}
