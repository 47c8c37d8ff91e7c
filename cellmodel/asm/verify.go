package asm

import (
	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A verifier walks backwards through a block, and tracks which virtual register each real register must be holding.
type verifier struct {
	*program
	holder [isa.NumRegs]Reg // indexed by real register; noReg if the register holds no live value
}

// verifyAllocation checks the allocator's answer without its interference graph. A fixed register must have its number,
// and between a value's write and its last read, no instruction and no callee may write its real register.
func (p *program) verifyAllocation() {
	for r, reg := range p.registers {
		if reg.fixed != anyRegister && int(p.assigned[r]) != reg.fixed {
			p.fail(reg.site, "internal error: the value made here must be in $%d, not $%d", reg.fixed, p.assigned[r])
		}
	}
	l := p.liveness()
	for i, block := range p.blocks {
		v := verifier{program: p}
		l.startAtEnd(i)
		for _, r := range l.live.members {
			v.need(r)
		}
		for in := range block.backward {
			v.stepBack(in)
		}
	}
}

// stepBack moves v.holder from just after an instruction to just before it.
func (v *verifier) stepBack(in *inst) {
	for r := range in.writes {
		v.need(r) // even a result that is never read must not overwrite a live value
		v.holder[v.assigned[r]] = noReg
	}
	for number := range in.clobbers {
		if number != abi.StackRegister && v.holder[number] != noReg { // a callee restores the stack pointer
			v.fail(in.site, "internal error: this call destroys $%d, which is still needed", number)
		}
	}
	for r := range in.reads {
		v.need(r)
	}
}

// need records that r must be in its real register at this point. It fails the program if another live value is there.
func (v *verifier) need(r Reg) {
	number := v.assigned[r]
	other := v.holder[number]
	if other != noReg && other != r {
		v.fail(v.registers[r].site, "internal error: the value made here shares $%d with that of %v",
			number, v.registers[other].site.position())
	}
	v.holder[number] = r
}
