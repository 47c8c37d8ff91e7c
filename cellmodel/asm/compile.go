package asm

import (
	"errors"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An effort says how aggressively the schedulers reorder and overlap instructions. A lower effort gives slower code
// that needs fewer registers.
type effort struct {
	lookahead int // how many instructions the list scheduler considers, from the first unplaced one on
	relax     int // percent added to a pipelined loop's shortest initiation interval
	pressure  int // the most values that a Function keeps in registers at once; unused by Build, which never spills
}

// efforts are tried in order, until the registers suffice. They first shorten the lookahead, and then slow the
// pipelined loops too. The values are a choice: finer steps would give up less speed, but take more attempts.
var efforts = []effort{
	{lookahead: 256}, {lookahead: 96}, {lookahead: 32}, {lookahead: 10},
	{lookahead: 10, relax: 3}, {lookahead: 10, relax: 8}, {lookahead: 6, relax: 20},
	{lookahead: 3, relax: 50}, {lookahead: 1, relax: 300},
}

// Build compiles the routine that write describes. If the best schedule needs
// too many registers, it calls write again and schedules less eagerly.
func Build(name string, write func(b *Builder)) *Routine {
	var r *Routine
	var err error
	for _, e := range efforts {
		r, err = compile(name, e, write)
		if !errors.Is(err, errRegisters) {
			break
		}
	}
	if err != nil {
		return Failed(name, err)
	}
	return r
}

// A pass changes or checks a program. It reports a failure in the program's err.
type pass func(*program)

// routinePasses turn a routine's instructions into bundles on real registers.
var routinePasses = []pass{
	(*program).prepareEntry,
	(*program).schedule,
	(*program).hint,
	(*program).allocate,
	(*program).verifyAllocation,
}

// run applies passes until one fails.
func (p *program) run(passes []pass) error {
	for _, apply := range passes {
		if p.err != nil {
			break
		}
		apply(p)
	}
	return p.err
}

// compile makes one attempt at a routine.
func compile(name string, e effort, write func(b *Builder)) (*Routine, error) {
	b := newBuilder(name, e)
	b.link = b.newReg(here(), abi.LinkRegister)
	b.Fence() // the first block is kept for the constants
	write(b)
	b.finish()
	if err := b.run(routinePasses); err != nil {
		return nil, err
	}
	r := b.assemble()
	r.DataDependent = b.dependsOnData(b.result)
	r.BranchesOnData = b.dependsOnData(noReg) // ignoring the result
	r.NoResult = b.result == noReg
	r.UsesChannels = b.usesChannels()
	return r, b.err
}

// usesChannels reports whether the program, or a routine that it calls, uses a channel or asks the PPE for a service.
func (p *program) usesChannels() bool {
	for in := range p.insts {
		calleeDoes := in.callee != nil && in.callee.UsesChannels
		if in.class() == isa.ChannelUnit || in.isLibraryCall() || calleeDoes {
			return true
		}
	}
	return false
}
