package listing

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// Two neighbouring instructions issue together only if the first is for the even pipe and at a multiple of 8 bytes, and
// the second is for the odd pipe.

// A timedPath is a steady trip of a loop, or the one pass through a routine.
type timedPath struct {
	steps  []step
	issues []Issue // one for each step
	cycles float64
	unit   string         // of the cycles, for a message
	retime func() float64 // returns the cycles of the code that the tracer has now
}

// An edit puts another instruction at an index of a routine.
type edit struct {
	index int
	inst  isa.Inst
}

// try returns the cycles that a path would take after some edits.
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

// adjacent reports whether steps j and j+1 are neighbours that issued apart, and that no smaller loop has covered.
func (p timedPath) adjacent(r *Routine, j int) bool {
	if j < 0 || j+1 >= len(p.steps) || p.steps[j].taken {
		return false
	}
	covered := r.Lines[p.steps[j].index].Steady != nil || r.Lines[p.steps[j+1].index].Steady != nil
	return !covered && !p.issues[j].Dual && !p.issues[j+1].Dual
}

// advisePairs finds independent neighbours on different pipes that issued one after the other. A run of misaligned
// pairs has one cure, and gets one note.
func (a *analysis) advisePairs(r *Routine, p timedPath) {
	a.adviseNops(r, p)
	// missed reports whether steps j and j+1 would have gained by issuing together.
	missed := func(j int) bool {
		backToBack := p.adjacent(r, j) && p.issues[j+1].Stall() == 0
		return backToBack && a.couldPair(r.insts[p.steps[j].index], r.insts[p.steps[j+1].index])
	}
	var swaps []int
	for j := 0; j < len(p.steps); j++ {
		if !missed(j) {
			continue
		}
		i := p.steps[j].index
		in := r.insts[i]
		aligned := r.Lines[i].Address%isa.PairSize == 0
		switch {
		case !odd(in) && !aligned:
			pairs := 1
			for missed(j+2) && !odd(r.insts[p.steps[j+2].index]) {
				pairs++
				j += 2
			}
			a.adviseAlignment(r, i, pairs)
			j++
		case odd(in) && aligned && swappable(in, r.insts[i+1]) && !a.isEntered(r, i+1) && !missed(j+1):
			swaps = append(swaps, i)
			j++
		}
	}
	a.adviseSwaps(r, p, swaps)
}

// couldPair reports whether two instructions that issued back to back would gain by issuing together.
func (a *analysis) couldPair(x, y isa.Inst) bool {
	return odd(x) != odd(y) && !isNop(x) && !isNop(y) && !a.timing.IssuesAlone(y.Op.Info().Class)
}

// adviseAlignment notes a run of misaligned pairs that starts at an index.
func (a *analysis) adviseAlignment(r *Routine, i, pairs int) {
	if pairs == 1 {
		a.advise(r, i, "this and the next are a misaligned pair: "+
			"they would issue together if this were at a multiple of 8")
	} else {
		a.advise(r, i, "%d pairs from here are misaligned, and lose a cycle each: put .align 3 before this", pairs)
	}
}

// swappable reports whether two instructions give the same results in either order.
func swappable(first, second isa.Inst) bool {
	if isBranch(first) || flow(first) == isa.System || flow(second) != isa.Compute || second.Op == 0 {
		return false
	}
	overwritesSource := slices.Contains(first.Sources(nil), second.RT)
	usesTarget := second.RT == first.RT || slices.Contains(second.Sources(nil), first.RT)
	return !overwritesSource && !(first.Op.Info().Form.WritesRT && usesTarget)
}

// isEntered reports whether anything but the instruction before may lead to an index. Besides a label, any number in
// the image that could be its address counts, since it may be in a jump table.
func (a *analysis) isEntered(r *Routine, i int) bool {
	if a.addresses == nil {
		a.addresses = possibleAddresses(a.image)
	}
	return r.Lines[i].Label != "" || a.addresses[r.Lines[i].Address]
}

// possibleAddresses returns the numbers in an image's data and immediates that could be addresses of code.
func possibleAddresses(m *object.Image) map[int]bool {
	addresses := map[int]bool{}
	for pc := 0; pc < len(m.Bytes); pc += isa.InstSize {
		in := m.Inst(pc)
		switch {
		case !m.IsCode(pc) || in.Op == isa.Stop: // a table among the code reads as stops
			addresses[int(m.Word(pc))] = true
		case in.Op == isa.Ila || in.Op == isa.Bra || in.Op == isa.Brasl:
			addresses[int(in.Imm)] = true
		}
	}
	return addresses
}

// adviseSwaps notes the pairs that are in the wrong order, each given by its first index. It is silent if the cycles
// that swapping gains are only lost again, waiting for an operand.
func (a *analysis) adviseSwaps(r *Routine, p timedPath, swaps []int) {
	var edits []edit
	for _, i := range swaps {
		moved := r.insts[i] // a word on, so its distances shrink
		if moved.Op == isa.Hbrr {
			moved.Imm -= isa.InstSize
		}
		if isHint(moved) {
			moved.Hinted -= isa.InstSize
		}
		edits = append(edits, edit{index: i, inst: r.insts[i+1]}, edit{index: i + 1, inst: moved})
	}
	if a.try(r, p, edits) >= p.cycles {
		return
	}
	for _, i := range swaps {
		a.advise(r, i, "this and the next would issue together if swapped: the even pipe's comes first")
	}
}

// adviseNops finds each nop or lnop that shares a pipe with the other instruction of its pair, and so takes a cycle.
func (a *analysis) adviseNops(r *Routine, p timedPath) {
	var edits []edit
	for j, s := range p.steps {
		if !p.adjacent(r, j) || r.Lines[s.index].Address%isa.PairSize != 0 {
			continue
		}
		first, second := r.insts[s.index], r.insts[s.index+1]
		switch {
		case second.Op == isa.Nop && !odd(first) && !a.timing.IssuesAlone(first.Op.Info().Class):
			edits = append(edits, edit{index: s.index + 1, inst: isa.Inst{Op: isa.Lnop}})
		case first.Op == isa.Lnop && odd(second):
			edits = append(edits, edit{index: s.index, inst: isa.Inst{Op: isa.Nop}})
		}
	}
	cycles := a.try(r, p, edits)
	if cycles >= p.cycles {
		return
	}
	first := edits[0]
	others := ""
	if len(edits) > 1 {
		others = fmt.Sprintf(", and change the %d more fillers like it", len(edits)-1)
	}
	a.advise(r, first.index, "this %v is in the wrong pipe to pair: write %v%s, which gives %.6g cycles %s",
		r.insts[first.index].Op, first.inst.Op, others, cycles, p.unit)
}
