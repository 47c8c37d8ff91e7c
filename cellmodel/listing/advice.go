package listing

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

func (a *analysis) advise(r *Routine, i int, format string, args ...any) {
	address := r.Lines[i].Address
	r.Advice = append(r.Advice, Advice{address, a.image.Locate(address), fmt.Sprintf(format, args...)})
}

// adviseLoop is given a steady trip. What a smaller loop has covered is left out.
func (a *analysis) adviseLoop(r *Routine, l *Loop, trip []step, steady []Issue) {
	a.advisePairs(r, trip, steady)
	// A steady trip starts with the last hint of the one before, or else that before the loop.
	live := r.lastHint(trip[0].index)
	for _, s := range trip {
		if isHint(r.insts[s.index]) {
			live = s.index
		}
	}
	worst := 0 // the step that waits longest for an operand
	for j, s := range trip {
		if isHint(r.insts[s.index]) {
			live = s.index
		}
		lost := steady[(j+1)%len(trip)].Branch
		if s.taken && lost > 0 && r.Lines[s.index].Steady == nil {
			a.adviseHint(r, s.index, live, lost, j == len(trip)-1)
		}
		if steady[j].Dependency > steady[worst].Dependency {
			worst = j
		}
	}
	switch head := trip[0].index; {
	case l.Partial:
	case l.Bottleneck == Recurrence:
		a.advise(r, head, "each trip waits %.4g cycles for the %s of the one before: "+
			"split it into independent chains, such as several accumulators",
			l.Recurrence, registerName(l.carrier))
	case l.Bottleneck == DoublePrecision:
		a.advise(r, head, "each double-precision instruction holds both pipes for %d more cycles: use fewer, or single precision",
			a.timing.DPStall)
	case l.Dependency > l.Cycles/5:
		a.advise(r, trip[worst].index, "this waits %d cycles for %s, the longest of the trip's stalls: "+
			"unroll the loop, and interleave the trips",
			steady[worst].Dependency, steady[worst].Awaited)
	}
}

func (a *analysis) adviseOutsideLoops(r *Routine) {
	issues := make([]Issue, len(r.Lines))
	live := noHint
	for i, in := range r.insts {
		issues[i] = r.Lines[i].Issue
		if isHint(in) {
			live = i
			named := r.Lines[i].Address + int(in.Hinted)
			if !a.image.IsCode(named) || !isBranch(a.image.Inst(named)) {
				a.advise(r, i, "this hint names an instruction that is not a branch: put its label on the branch")
			}
		}
		runsOnce := r.Lines[i].Steady == nil
		if flow(in) == isa.Jump && runsOnce && !r.hints(live, i) && a.hasRoomForHint(r, i) {
			a.adviseHint(r, i, live, int64(a.timing.BranchMiss), false)
		}
	}
	a.advisePairs(r, r.straight(0, len(r.insts)), issues)
}

// hints reports whether a hint, which may be noHint, names a branch.
func (r *Routine) hints(hint, branch int) bool { return hint != noHint && r.hinted(hint) == branch }

// hasRoomForHint reports whether enough straight-line code comes before a branch for a hint there to be heeded.
func (a *analysis) hasRoomForHint(r *Routine, branch int) bool {
	hint := branch - a.timing.HintGap - 1
	return hint >= 0 && !slices.ContainsFunc(r.insts[hint:branch], isBranch)
}

// hasReplacedHint reports whether a hint for a branch comes before the live one.
func (r *Routine) hasReplacedHint(branch, live int) bool {
	for h := live; h != noHint && branch-h < hintReach; h = r.lastHint(h) {
		if r.hinted(h) == branch {
			return true
		}
	}
	return false
}

// adviseHint explains a taken branch that lost cycles while a hint was live, which may be noHint.
func (a *analysis) adviseHint(r *Routine, branch, live int, lost int64, latch bool) {
	const shortLoop = 1000 // bytes: a hint just before it reaches its latch
	in := r.insts[branch]
	target, direct := object.Target(in, r.Lines[branch].Address)
	endsShortLoop := latch && -in.Imm < shortLoop
	place := fmt.Sprintf("at least %d instructions and %d cycles before it", a.timing.HintGap, a.timing.HintDelay-1)

	if !r.hints(live, branch) {
		if r.hasReplacedHint(branch, live) {
			a.advise(r, branch, "the hint at %s replaces this branch's, which costs %d cycles: only one is live at a time",
				a.image.Locate(r.Lines[live].Address), lost)
			return
		}
		head := (target - r.Lines[0].Address) / 4
		if endsShortLoop && r.lastHint(branch) < head {
			place = "before the loop"
		}
		hint := isa.Hbr
		if direct {
			hint = isa.Hbrr
		}
		a.advise(r, branch, "this branch has no hint, and loses %d cycles when taken: put an %s %s", lost, hint, place)
		return
	}

	if endsShortLoop {
		place = "before the loop, where it runs once"
	}
	promised, known := object.Target(r.insts[live], r.Lines[live].Address)
	switch distance := branch - live; {
	case direct && (!known || promised != target):
		a.advise(r, live, "this hint does not name its branch's target, which costs %d cycles: hint %#x", lost, target)
	case distance > 0 && distance <= a.timing.HintGap:
		a.advise(r, live, "this hint is too late to be heeded, %d instructions before its branch, which costs %d cycles: "+
			"put it %s", distance, lost, place)
	default:
		a.advise(r, live, "this hint is %d cycles late: put it %s", lost, place)
	}
}

// advisePairs finds independent neighbours on different pipes that issued one after the other. A run of misaligned
// pairs has one cure, and gets one note.
func (a *analysis) advisePairs(r *Routine, path []step, issues []Issue) {
	// missed reports whether steps j and j+1 are such neighbours, and no smaller loop has covered them.
	missed := func(j int) bool {
		if j+1 >= len(path) || path[j].taken {
			return false
		}
		first, second := path[j].index, path[j+1].index
		covered := r.Lines[first].Steady != nil || r.Lines[second].Steady != nil
		backToBack := !issues[j].Dual && !issues[j+1].Dual && issues[j+1].Stall() == 0
		return !covered && backToBack && a.couldPair(r.insts[first], r.insts[second])
	}
	for j := 0; j < len(path); j++ {
		if !missed(j) {
			continue
		}
		i := path[j].index
		in := r.insts[i]
		switch aligned := r.Lines[i].Address%8 == 0; {
		case !odd(in) && !aligned:
			pairs := 1
			for missed(j+2) && !odd(r.insts[path[j+2].index]) {
				pairs++
				j += 2
			}
			a.adviseAlignment(r, i, pairs)
			j++
		case odd(in) && aligned && swappable(in, r.insts[i+1]) && r.Lines[i+1].Label == "" && !missed(j+1):
			a.advise(r, i, "this and the next would issue together if swapped: the even pipe's comes first")
			j++
		}
	}
}

// couldPair reports whether two instructions that issued back to back would gain by issuing together.
func (a *analysis) couldPair(x, y isa.Inst) bool {
	return odd(x) != odd(y) && !isNop(x) && !isNop(y) && !a.timing.IssuesAlone(y.Op.Info().Class)
}

func (a *analysis) adviseAlignment(r *Routine, i, pairs int) {
	if pairs == 1 {
		a.advise(r, i, "this and the next are a misaligned pair: they would issue together if this were at a multiple of 8")
	} else {
		a.advise(r, i, "%d pairs from here are misaligned, and lose a cycle each: put .align 3 before this", pairs)
	}
}

// swappable reports whether two instructions, the second of which does not read the first's result, may change places.
func swappable(first, second isa.Inst) bool {
	if isBranch(first) || flow(first) == isa.System || flow(second) != isa.Compute {
		return false
	}
	overwritesSource := slices.Contains(first.Sources(nil), second.RT)
	sameTarget := first.Op.Info().Form.WritesRT && first.RT == second.RT
	return !overwritesSource && !sameTarget
}
