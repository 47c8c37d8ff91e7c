package listing

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// This file gives the advice on branch hints. A hint instruction names a branch and its target, so that the SPU can
// fetch the target early. Only the most recent hint is live, that is, in effect.

// noHint stands for the index of a hint where there is none.
const noHint = -1

// lastHint returns the index of the last hint among the isa.HintReach instructions that precede the given index, or
// noHint.
func (r *Routine) lastHint(before int) int {
	for i := before - 1; i >= max(before-isa.HintReach, 0); i-- {
		if isHint(r.insts[i]) {
			return i
		}
	}
	return noHint
}

// hinted returns the index of the branch that the hint at index i announces. The index may lie outside the routine.
func (r *Routine) hinted(i int) int { return i + int(r.insts[i].Hinted)/isa.InstSize }

// hints reports whether the instruction at the index hint, which may be noHint, announces the branch at the index
// branch.
func (r *Routine) hints(hint, branch int) bool { return hint != noHint && r.hinted(hint) == branch }

// announced reports, for the instruction at each index, whether some hint of r names it.
func (r *Routine) announced() []bool {
	named := make([]bool, len(r.insts))
	for i, in := range r.insts {
		branch := r.hinted(i)
		if isHint(in) && branch >= 0 && branch < len(named) {
			named[branch] = true
		}
	}
	return named
}

// adviseLoopHints explains each taken branch of a trip that loses cycles.
func (a *analysis) adviseLoopHints(r *Routine, trip []step, steady []Issue) {
	// The live hint at the start of a steady trip is the last hint of the previous trip or, if the loop has none, the
	// last hint before the loop.
	live := r.lastHint(trip[0].index)
	for _, s := range trip {
		if isHint(r.insts[s.index]) {
			live = s.index
		}
	}
	for j, s := range trip {
		if isHint(r.insts[s.index]) {
			live = s.index
		}
		// A branch's stall is counted at the step after it, which for the closing branch is the trip's first.
		lost := steady[(j+1)%len(trip)].Branch
		if s.taken && lost > 0 && !r.covered(s.index) {
			a.adviseHint(r, slowBranch{index: s.index, liveHint: live, lost: lost, isLatch: j == len(trip)-1})
		}
	}
}

// adviseStraightHints explains each hint that names no branch, and each unhinted jump outside the loops.
func (a *analysis) adviseStraightHints(r *Routine) {
	live := noHint
	for i, in := range r.insts {
		if isHint(in) {
			live = i
			named := r.Lines[i].Address + int(in.Hinted)
			namesBranch := a.image.IsCode(named) && isBranch(a.image.Inst(named))
			if !namesBranch {
				a.advise(r, i, "this hint names an instruction that is not a branch: put its label on the branch")
			}
		}
		unhintedJump := flow(in) == isa.Jump && !r.hints(live, i)
		if unhintedJump && !r.covered(i) && a.hasRoomForHint(r, i) {
			a.adviseHint(r, slowBranch{index: i, liveHint: live, lost: int64(a.timing.BranchMiss)})
		}
	}
}

// hasRoomForHint reports whether enough straight-line code precedes branch for a hint at its start to be heeded.
func (a *analysis) hasRoomForHint(r *Routine, branch int) bool {
	hint := branch - a.leastHintDistance()
	return hint >= 0 && !slices.ContainsFunc(r.insts[hint:branch], isBranch)
}

// hasReplacedHint reports whether branch has a hint within reach that the later hint at the index live has replaced.
func (r *Routine) hasReplacedHint(branch, live int) bool {
	hint := live
	for hint != noHint && branch-hint <= isa.HintReach {
		if r.hinted(hint) == branch {
			return true
		}
		hint = r.lastHint(hint)
	}
	return false
}

// A slowBranch is a taken branch that loses cycles.
type slowBranch struct {
	index    int   // the branch's index in its routine
	liveHint int   // the index of the hint that is in effect when the branch issues, or noHint
	lost     int64 // the number of cycles lost
	isLatch  bool  // true if the branch closes the loop that is being timed
}

// adviseHint says what is wrong with a slow branch's hint, or that it has none.
func (a *analysis) adviseHint(r *Routine, slow slowBranch) {
	switch {
	case r.hints(slow.liveHint, slow.index):
		a.adviseFaultyHint(r, slow)
	case r.hasReplacedHint(slow.index, slow.liveHint):
		replacement := a.image.Locate(r.Lines[slow.liveHint].Address)
		a.advise(r, slow.index,
			"the hint at %s replaces this branch's, which costs %d cycles: only one is live at a time",
			replacement, slow.lost)
	default:
		a.adviseMissingHint(r, slow)
	}
}

// adviseMissingHint says which hint a slow branch needs, and where to put it.
func (a *analysis) adviseMissingHint(r *Routine, slow slowBranch) {
	place := a.timelyPlace()
	if r.endsShortLoop(slow) {
		head, _ := r.target(slow.index) // a latch always has one
		loopHasHint := r.lastHint(slow.index) >= head
		if !loopHasHint { // a hint within the loop would replace the new one
			place = "before the loop"
		}
	}
	hint := isa.Hbr // takes the target from a register
	_, direct := r.namedAddress(slow.index)
	if direct {
		hint = isa.Hbrr
	}
	a.advise(r, slow.index, "this branch has no hint, and loses %d cycles when taken: put an %s %s",
		slow.lost, hint, place)
}

// adviseFaultyHint says why a branch is slow although its hint is live: the hint has the wrong target, or comes late.
func (a *analysis) adviseFaultyHint(r *Routine, slow slowBranch) {
	hint := slow.liveHint
	place := a.timelyPlace()
	if r.endsShortLoop(slow) {
		place = "before the loop, where it runs once"
	}
	target, direct := r.namedAddress(slow.index)
	predicted, known := r.namedAddress(hint)
	namesTarget := known && predicted == target
	distance := slow.index - hint // in instructions; negative if the hint is left from the previous trip
	switch {
	case direct && !namesTarget:
		a.advise(r, hint, "this hint does not name its branch's target, which costs %d cycles: hint %#x",
			slow.lost, target)
	case distance > 0 && distance < a.leastHintDistance():
		a.advise(r, hint, "this hint is too late to be heeded, %d instructions before its branch, "+
			"which costs %d cycles: put it %s", distance, slow.lost, place)
	default:
		a.advise(r, hint, "this hint is %d cycles late: put it %s", slow.lost, place)
	}
}

// timelyPlace says how far ahead of its branch a hint must be for the branch to lose no cycles.
func (a *analysis) timelyPlace() string {
	lead := a.timing.HintDelay - 1 // HintDelay runs to the target's issue, which is one cycle after the branch's
	return fmt.Sprintf("at least %d instructions and %d cycles before it", a.leastHintDistance(), lead)
}

// leastHintDistance returns how many instructions before its branch a hint must be, for the SPU to heed it. HintGap
// counts only the instructions between the two.
func (a *analysis) leastHintDistance() int { return a.timing.HintGap + 1 }

// endsShortLoop reports whether a slow branch closes a loop so short that a hint before the loop can reach the branch.
func (r *Routine) endsShortLoop(slow slowBranch) bool {
	const margin = 5 // instructions; a choice, which allows for a hint that does not fit right at the loop's head
	if !slow.isLatch {
		return false
	}
	head, _ := r.target(slow.index) // a latch always has one
	return slow.index-head < isa.HintReach-margin
}
