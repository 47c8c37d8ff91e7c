package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// dependsOnData reports whether any conditional branch, any halt that checks for a fault, or the register result can
// depend on data. Data is whatever is loaded, and every argument that is not a shape. Pass the zero Reg to ask only
// about the branches and halts.
//
// It is a flow-insensitive taint analysis, repeated until no more registers are tainted.
func (p *program) dependsOnData(result Reg) bool {
	data := make([]bool, len(p.registers)) // data[r] is set if r can depend on data
	for i, r := range p.args {
		data[r] = !p.shapes[i]
	}
	for changed := true; changed; {
		changed = false
		for in := range p.insts {
			if in.callee != nil && in.callee.timeVaries() {
				return true // the callee's arguments are not traced, so assume that they are data
			}
			if !in.seesData(data) {
				continue
			}
			if in.form().Flow == isa.Conditional || in.fault != "" {
				return true
			}
			for r := range in.writes {
				changed = changed || !data[r]
				data[r] = true
			}
		}
	}
	return data[result]
}

// seesData reports whether an instruction's result can depend on data, given that the registers marked in data do. A
// load of a variable, a system instruction and a call always count as reading data.
func (in *inst) seesData(data []bool) bool {
	if in.loadsVariable() || in.isSystem() || in.calls() {
		return true
	}
	for r := range in.reads {
		if data[r] {
			return true
		}
	}
	return false
}

// loadsVariable reports whether an instruction loads anything but a constant.
func (in *inst) loadsVariable() bool {
	loadsConstant := in.op == isa.Lqr && in.access == nil
	return in.form().Flow == isa.Load && !loadsConstant
}

// timeVaries reports whether the routine's time can depend on its arguments.
func (r *Routine) timeVaries() bool { return r.BranchesOnData || slices.Contains(r.Shapes, true) }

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

// removeDeadCode drops the computations whose results nothing needs, such as the count of a loop that was not worth
// pipelining after all.
func (p *program) removeDeadCode() {
	needed := make([]bool, len(p.registers))
	isDead := func(in *inst) bool {
		r := in.result()
		return in.form().Flow == isa.Compute && !needed[r] && !p.isFixed(r)
	}
	for changed := true; changed; {
		changed = false
		for _, block := range slices.Backward(p.blocks) {
			for in := range block.backward {
				if isDead(in) {
					continue
				}
				for r := range in.reads {
					changed = changed || !needed[r]
					needed[r] = true
				}
			}
		}
	}
	for _, block := range p.blocks {
		block.insts = slices.DeleteFunc(block.insts, func(in inst) bool { return isDead(&in) })
	}
}
