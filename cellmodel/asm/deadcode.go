package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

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
