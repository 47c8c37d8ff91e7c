package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The range of a displacement is shared equally between the offsets that a loop's body has of its own, and the pointer
// steps that are folded into them. Both are in bytes, either way from zero.
const (
	roomForOffsets = isa.DisplacementLimit / 2
	roomForSteps   = isa.DisplacementLimit - roomForOffsets
)

// A pointer is an address register that the loop advances by a constant in each trip. The schedule leaves that addition
// out, and folds it into the displacements of the loads and stores that use the register.
type pointer struct {
	reg      Reg
	step     int // bytes per trip
	advanced int // the bytes that the code emitted so far has added to the register
}

// foldPointers removes from the body each addition of a constant to a register that is otherwise used only as the base
// of loads and stores, or not at all. It adds the constant to the displacements that came after the addition.
func (l *pipelinedLoop) foldPointers() {
	for i := 0; i < len(l.body); {
		if !l.isPointerStep(i) {
			i++
			continue
		}
		p := &pointer{reg: l.body[i].rt, step: l.body[i].imm}
		l.pointers = append(l.pointers, p)
		l.body = slices.Delete(l.body, i, i+1)
		for j := i; j < len(l.body); j++ {
			if l.body[j].ra == p.reg {
				l.body[j].imm += p.step
			}
		}
	}
}

// isPointerStep reports whether body[i] is an instruction that foldPointers can take out.
func (l *pipelinedLoop) isPointerStep(i int) bool {
	step := &l.body[i]
	addsInPlace := step.op == isa.Ai && step.rt == step.ra
	if !addsInPlace || l.local[step.rt] {
		return false
	}
	// A displacement is whole quadwords, so any other step can be taken out only if nothing else uses the register.
	// Such a step, as of a counter, is taken out only from a compiled loop.
	wholeQuadwords := step.imm%isa.Quadword == 0
	if !wholeQuadwords && !l.compiled {
		return false
	}
	for j := range l.body {
		in := &l.body[j]
		if j == i || !in.mentions(step.rt) {
			continue
		}
		onlyAsBase := in.hasDisplacement() && in.rt != step.rt
		hasRoom := max(in.imm, -in.imm) < roomForOffsets
		if !wholeQuadwords || !onlyAsBase || !hasRoom {
			return false
		}
	}
	return true
}

// hasFarDisplacement reports whether a displacement in the block is too large for its instruction.
func (l *Label) hasFarDisplacement() bool {
	return slices.ContainsFunc(l.insts, func(in inst) bool { return in.hasDisplacement() && !fitsDisplacement(in.imm) })
}
