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

// A pointer is an address register that the loop advances by a constant in each trip (iteration). The schedule leaves
// that addition out, and folds it into the displacements of the loads and stores that use the register.
type pointer struct {
	reg      Reg
	step     int // bytes per trip
	advanced int // the bytes that the code emitted so far has added to the register
}

// foldPointers removes from the body each addition that isPointerStep accepts. It adds the addition's constant to the
// displacements that came after it.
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

// isPointerStep reports whether body[i] adds a constant, in place, to a register that lives from trip to trip, and is
// one of these:
//
//   - a step of whole quadwords, where the register is otherwise at most the base of loads and stores, whose
//     displacements are all within roomForOffsets;
//   - in a compiled loop, any step of a register that the body does not otherwise use.
func (l *pipelinedLoop) isPointerStep(i int) bool {
	step := &l.body[i]
	addsInPlace := step.op == isa.Ai && step.rt == step.ra
	if !addsInPlace || l.local[step.rt] {
		return false
	}
	// A displacement is whole quadwords, so a step of another size, such as a counter's, cannot be folded into one. It
	// can still be taken out if nothing else uses the register. Only a compiled loop does so: a loop that was built by
	// hand keeps the step, so that a trip costs what its author wrote.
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
