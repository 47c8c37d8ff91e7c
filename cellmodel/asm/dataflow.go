package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// dependsOnData reports whether any conditional branch, any halt that checks for a fault, or the value in result can
// depend on data. A shape is an argument that decides how long the code takes, such as a loop count; see
// [Builder.Shape]. Data is every other argument, and whatever comes from a variable, a system instruction or a call.
// Pass noReg as result to ask only about the branches and halts.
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

// loadsVariable reports whether an instruction loads anything but a constant. Constants are loaded by lqr, the
// PC-relative load, and have no Access.
func (in *inst) loadsVariable() bool {
	loadsConstant := in.op == isa.Lqr && in.access == nil
	return in.form().Flow == isa.Load && !loadsConstant
}

// timeVaries reports whether the routine's time can depend on its arguments.
func (r *Routine) timeVaries() bool { return r.BranchesOnData || slices.Contains(r.Shapes, true) }

// findShapes decides which arguments are shapes, and sets dataDependent and branchesOnData, for a function that is
// called from outside its module.
//
// All the arguments start as shapes, and each in turn is tried as plain data. An argument goes back to being a shape if
// that change alone makes the function depend on data. A function that depends on data anyway is left with no shapes.
func (f *Function) findShapes() {
	varies := func() bool { return f.makesCalls() || f.dependsOnData(f.result) }
	f.dataDependent = varies()
	for i := range f.shapes {
		f.shapes[i] = false
		if !f.dataDependent && varies() {
			f.shapes[i] = true
		}
	}
	f.branchesOnData = f.makesCalls() || f.dependsOnData(noReg)
}
