package listing

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// This file chooses the paths to time: the straight pass through a routine, and one trip (iteration) of each loop.

// A step is an instruction of a routine, on a path through it.
type step struct {
	index int  // the instruction's index in its routine
	taken bool // true if the instruction is a branch that the path takes
}

// straight returns the path through the instructions with indexes in [from, to), in order, that takes no conditional
// branch.
func (r *Routine) straight(from, to int) []step {
	path := make([]step, to-from)
	for i := range path {
		path[i] = step{index: from + i, taken: flow(r.insts[from+i]) == isa.Jump}
	}
	return path
}

// has reports whether path contains an instruction of the given kind.
func (r *Routine) has(path []step, kind isa.Flow) bool {
	return slices.ContainsFunc(path, func(s step) bool { return flow(r.insts[s.index]) == kind })
}

// namedAddress returns the address that instruction i names, such as the target of a direct branch or of a hint. The
// second result is false if it names none.
func (r *Routine) namedAddress(i int) (int, bool) {
	return object.Target(r.insts[i], r.Lines[i].Address)
}

// target returns the index of the instruction that instruction i branches to. The second result is false unless
// instruction i is a direct branch, other than a call, to a target in the routine.
func (r *Routine) target(i int) (int, bool) {
	in := r.insts[i]
	if !isBranch(in) || isCall(in) {
		return 0, false
	}
	address, direct := r.namedAddress(i)
	offset := address - r.Lines[0].Address
	index := offset / isa.InstSize
	inRoutine := offset >= 0 && index < len(r.insts)
	return index, direct && inRoutine
}

// A span gives the instruction indexes of a loop's two ends. The latch is the backward branch, and the head is its
// target.
type span struct{ head, latch int }

// length returns the number of instructions before the latch.
func (s span) length() int { return s.latch - s.head }

// backwardBranches returns the span of each direct branch to itself or to an earlier instruction of r.
func (r *Routine) backwardBranches() []span {
	var spans []span
	for i := range r.insts {
		head, ok := r.target(i)
		if ok && head <= i {
			spans = append(spans, span{head: head, latch: i})
		}
	}
	return spans
}

// trip returns the path of one trip from s.head to s.latch, or nil if there is none. It first works backwards to find
// the instructions from which the latch can be reached, and then follows them forwards. Where both ways from a branch
// lead to the latch, it takes the branch only if a branch hint names it. announced[i] says whether a hint names
// instruction i; see [Routine.announced].
func (r *Routine) trip(s span, announced []bool) (path []step) {
	// leads[i-s.head] is true if a forward path leads from instruction i to the latch.
	leads := make([]bool, s.length()+1)
	leads[s.length()] = true
	jumpLeads := func(i int) bool {
		to, ok := r.target(i)
		forwardInLoop := ok && i < to && to <= s.latch
		return forwardInLoop && leads[to-s.head]
	}
	fallLeads := func(i int) bool { return !neverFallsThrough(r.insts[i]) && leads[i+1-s.head] }
	for i := s.latch - 1; i >= s.head; i-- {
		leads[i-s.head] = jumpLeads(i) || fallLeads(i)
	}
	if !leads[0] {
		return nil
	}

	for i := s.head; i < s.latch; {
		prefersJump := announced[i] || !fallLeads(i)
		if prefersJump && jumpLeads(i) {
			path = append(path, step{index: i, taken: true})
			i, _ = r.target(i) // jumpLeads has found that there is one
		} else {
			path = append(path, step{index: i, taken: isCall(r.insts[i])}) // a call returns to i+1
			i++
		}
	}
	return append(path, step{index: s.latch, taken: true})
}
