package listing

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// This file gives the advice on dual issue. Two neighbouring instructions issue together only if the first is for the
// even pipe and at a multiple of 8 bytes, and the second is for the odd pipe. The fillers nop (even pipe) and lnop (odd
// pipe) keep pairs aligned.

// An edit replaces the instruction at an index of a routine.
type edit struct {
	index int
	inst  isa.Inst
}

// try returns the cycles that p would take with edits applied. It undoes the edits before it returns.
func (a *analysis) try(r *Routine, p timedPath, edits []edit) float64 {
	if len(edits) == 0 {
		return p.cycles
	}
	for _, e := range edits {
		a.tracer.replace(r, e.index, e.inst)
	}
	cycles := p.retime()
	for _, e := range edits {
		a.tracer.replace(r, e.index, r.insts[e.index])
	}
	return cycles
}

// isCandidate reports whether steps j and j+1 may get advice on pairing. They must be consecutive instructions, neither
// of which was dual-issued or has been covered by a smaller loop.
func (p timedPath) isCandidate(r *Routine, j int) bool {
	if j < 0 || j+1 >= len(p.steps) || p.steps[j].taken {
		return false
	}
	covered := r.covered(p.steps[j].index) || r.covered(p.steps[j+1].index)
	return !covered && !p.issues[j].Dual && !p.issues[j+1].Dual
}

// advisePairs adds advice about independent neighbours that use different pipes and yet issued in separate cycles. A
// run of misaligned pairs has a single remedy, so it gets a single piece of advice.
func (a *analysis) advisePairs(r *Routine, p timedPath) {
	a.adviseNops(r, p)
	var swaps []int
	for j := 0; j < len(p.steps); j++ {
		if !a.missedPair(r, p, j) {
			continue
		}
		i := p.steps[j].index
		in := r.insts[i]
		misaligned := !isOddPipe(in) && !r.startsPair(i)
		reversed := isOddPipe(in) && r.startsPair(i)
		// If the second could pair with its successor instead, the next iteration reports that pair as misaligned.
		secondHasPartner := a.missedPair(r, p, j+1)
		switch {
		case misaligned:
			pairs := a.misalignedRun(r, p, j)
			a.adviseAlignment(r, i, pairs)
			j += 2*pairs - 1 // to the last pair's second instruction
		case reversed && !secondHasPartner && a.canSwap(r, i):
			swaps = append(swaps, i)
			j++ // to the pair's second instruction
		}
	}
	a.adviseSwaps(r, p, swaps)
}

// missedPair reports whether steps j and j+1 issued back to back, and would have gained by issuing together.
func (a *analysis) missedPair(r *Routine, p timedPath, j int) bool {
	backToBack := p.isCandidate(r, j) && p.issues[j+1].Stall() == 0
	if !backToBack {
		return false
	}
	first := r.insts[p.steps[j].index]
	second := r.insts[p.steps[j+1].index]
	differentPipes := isOddPipe(first) != isOddPipe(second)
	hasFiller := first.Op.IsNop() || second.Op.IsNop()
	return differentPipes && !hasFiller && !a.issuesAlone(second)
}

// misalignedRun returns how many missed pairs follow one another from step j, each with the even pipe's instruction
// first. Step j must start such a pair.
func (a *analysis) misalignedRun(r *Routine, p timedPath, j int) (pairs int) {
	for a.missedPair(r, p, j) {
		first := r.insts[p.steps[j].index]
		if isOddPipe(first) {
			break
		}
		pairs++
		j += 2
	}
	return pairs
}

// issuesAlone reports whether an instruction never issues together with another.
func (a *analysis) issuesAlone(in isa.Inst) bool { return a.timing.IssuesAlone(in.Op.Info().Class) }

// startsPair reports whether instruction i is at an address where the first of a pair must be.
func (r *Routine) startsPair(i int) bool { return r.Lines[i].Address%isa.PairSize == 0 }

// adviseAlignment adds the advice for a run of misaligned pairs that starts at instruction i.
func (a *analysis) adviseAlignment(r *Routine, i, pairs int) {
	if pairs == 1 {
		a.advise(r, i, "this and the next are a misaligned pair: "+
			"they would issue together if this were at a multiple of 8")
	} else {
		a.advise(r, i, "%d pairs from here are misaligned, and lose a cycle each: put .align 3 before this", pairs)
	}
}

// canSwap reports whether instruction i and the next can change places without changing the program's results.
func (a *analysis) canSwap(r *Routine, i int) bool {
	return commute(r.insts[i], r.insts[i+1]) && !a.isEntered(r, i+1)
}

// commute reports whether two instructions are known to give the same results in either order. It is conservative:
// second must be a plain computation, and first must be neither a branch nor a system instruction.
func commute(first, second isa.Inst) bool {
	firstMayMove := !isBranch(first) && flow(first) != isa.System
	secondOnlyComputes := flow(second) == isa.Compute && second.Op != invalidOp
	if !firstMayMove || !secondOnlyComputes {
		return false
	}
	writeAfterRead := slices.Contains(first.Sources(nil), second.RT)
	writeAfterWrite := writes(first, second.RT)
	readAfterWrite := slices.ContainsFunc(second.Sources(nil), func(reg uint8) bool { return writes(first, reg) })
	return !writeAfterRead && !writeAfterWrite && !readAfterWrite
}

// isEntered reports whether control may reach instruction i other than by falling through. That is so if the
// instruction has a label, or if its address is among the [possibleAddresses], as an entry of a jump table is.
func (a *analysis) isEntered(r *Routine, i int) bool {
	if a.addresses == nil {
		a.addresses = possibleAddresses(a.image)
	}
	return r.Lines[i].Label != "" || a.addresses[r.Lines[i].Address]
}

// possibleAddresses returns the numbers in an image that could be addresses of code: its words of data, and the
// immediates that are absolute addresses.
func possibleAddresses(m *object.Image) map[int]bool {
	addresses := map[int]bool{}
	for pc := 0; pc < len(m.Bytes); pc += isa.InstSize {
		in := m.Inst(pc)
		switch {
		case !m.IsCode(pc) || in.Op == isa.Stop: // an address among the code decodes as a stop, whose opcode is 0
			addresses[int(m.Word(pc))] = true
		case in.Op == isa.Ila || in.Op == isa.Bra || in.Op == isa.Brasl: // the immediate is an absolute address
			addresses[int(in.Imm)] = true
		}
	}
	return addresses
}

// adviseSwaps advises swapping each pair that is in the wrong order; swaps has the index of each pair's first
// instruction. It gives no advice if the swaps would not shorten the path, as when the cycles gained are lost again in
// waiting for an operand.
func (a *analysis) adviseSwaps(r *Routine, p timedPath, swaps []int) {
	var edits []edit
	for _, i := range swaps {
		moved := r.insts[i] // goes one word later, so a branch hint's relative offsets shrink
		if moved.Op == isa.Hbrr {
			moved.Imm -= isa.InstSize // the offset of the branch's target
		}
		if isHint(moved) {
			moved.Hinted -= isa.InstSize // the offset of the branch itself
		}
		edits = append(edits, edit{index: i, inst: r.insts[i+1]}, edit{index: i + 1, inst: moved})
	}
	cycles := a.try(r, p, edits)
	if cycles >= p.cycles {
		return
	}
	for _, i := range swaps {
		a.advise(r, i, "this and the next would issue together if swapped: the even pipe's comes first")
	}
}

// adviseNops finds each nop or lnop that uses the same pipe as the other instruction of its pair, and so costs a cycle.
// It advises using the other filler, if that shortens the path.
func (a *analysis) adviseNops(r *Routine, p timedPath) {
	var edits []edit
	for j, s := range p.steps {
		if !p.isCandidate(r, j) || !r.startsPair(s.index) {
			continue
		}
		first, second := r.insts[s.index], r.insts[s.index+1]
		switch {
		case second.Op == isa.Nop && !isOddPipe(first) && !a.issuesAlone(first):
			edits = append(edits, edit{index: s.index + 1, inst: isa.Inst{Op: isa.Lnop}})
		case first.Op == isa.Lnop && isOddPipe(second):
			edits = append(edits, edit{index: s.index, inst: isa.Inst{Op: isa.Nop}})
		}
	}
	cycles := a.try(r, p, edits)
	if cycles >= p.cycles { // as it is if there are no edits
		return
	}
	firstEdit := edits[0]
	others := ""
	if len(edits) > 1 {
		others = fmt.Sprintf(", and change %d more like it", len(edits)-1)
	}
	a.advise(r, firstEdit.index, "this %v is in the wrong pipe to pair: write %v%s, which gives %.6g cycles %s",
		r.insts[firstEdit.index].Op, firstEdit.inst.Op, others, cycles, p.unit)
}
