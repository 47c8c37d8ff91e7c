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
	live := r.lastHint(trip[0].index)
	for _, s := range trip {
		if isHint(r.insts[s.index]) {
			live = s.index
		}
	}
	worst := 0
	for j, s := range trip {
		if isHint(r.insts[s.index]) {
			live = s.index
		}
		if lost := steady[(j+1)%len(trip)].Branch; s.taken && lost > 0 && r.Lines[s.index].Steady == nil {
			a.adviseHint(r, s.index, live, lost, j == len(trip)-1)
		}
		if steady[j].Dependency > steady[worst].Dependency {
			worst = j
		}
	}
	switch head := trip[0].index; {
	case l.Partial:
	case l.Bottleneck == Recurrence:
		a.advise(r, head, "each trip waits %.4g cycles for the %s of the one before: split it into independent chains, such as several accumulators",
			l.Recurrence, registerName(l.carrier))
	case l.Bottleneck == DoublePrecision:
		a.advise(r, head, "each double-precision instruction holds both pipes for %d more cycles: use fewer, or single precision", a.timing.DPStall)
	case l.Dependency > l.Cycles/5:
		a.advise(r, trip[worst].index, "this waits %d cycles for %s, the longest of the trip's stalls: unroll the loop, and interleave the trips",
			steady[worst].Dependency, steady[worst].Awaited)
	}
}

func (a *analysis) adviseOutsideLoops(r *Routine) {
	issues := make([]Issue, len(r.Lines))
	live := -1
	for i, in := range r.insts {
		issues[i] = r.Lines[i].Issue
		if isHint(in) {
			if live = i; !a.isBranch(r.Lines[i].Address + int(in.Hinted)) {
				a.advise(r, i, "this hint names an instruction that is not a branch: put its label on the branch")
			}
		}
		// A hint needs this much room before a branch that runs once.
		if flow(in) == isa.Jump && r.Lines[i].Steady == nil && i > a.timing.HintGap && (live < 0 || r.hinted(live) != i) &&
			!slices.ContainsFunc(r.insts[i-a.timing.HintGap-1:i], func(in isa.Inst) bool { return in.Op.Info().Form.Branches() }) {
			a.adviseHint(r, i, live, int64(a.timing.BranchMiss), false)
		}
	}
	a.advisePairs(r, r.straight(0, len(r.insts)), issues)
}

func (a *analysis) isBranch(address int) bool {
	return a.image.IsCode(address) && a.image.Inst(address).Op.Info().Form.Branches()
}

// adviseHint explains a taken branch that lost cycles while a hint was live, or
// none was (-1).
func (a *analysis) adviseHint(r *Routine, branch, live int, lost int64, latch bool) {
	in, gap := r.insts[branch], a.timing.HintGap
	target, direct := object.Target(in, r.Lines[branch].Address)
	place := fmt.Sprintf("at least %d instructions and %d cycles before it", gap, a.timing.HintDelay-1)
	if latch && r.lastHint(branch) < (target-r.Lines[0].Address)/4 && -in.Imm < 1000 {
		place = "before the loop"
	}
	if live < 0 || r.hinted(live) != branch {
		for h := live; h >= 0 && branch-h < 256; h = r.lastHint(h) {
			if r.hinted(h) == branch {
				a.advise(r, branch, "the hint at %s replaces this branch's, which costs %d cycles: only one is live at a time", a.image.Locate(r.Lines[live].Address), lost)
				return
			}
		}
		hint := map[bool]string{true: "hbrr", false: "hbr"}[direct]
		a.advise(r, branch, "this branch has no hint, and loses %d cycles when taken: put an %s %s", lost, hint, place)
		return
	}
	if latch && -in.Imm < 1000 {
		place = "before the loop, where it runs once"
	}
	switch promised, known := object.Target(r.insts[live], r.Lines[live].Address); {
	case direct && (!known || promised != target):
		a.advise(r, live, "this hint does not name its branch's target, which costs %d cycles: hint %#x", lost, target)
	case live < branch && branch-live <= gap:
		a.advise(r, live, "this hint is too late to be heeded, %d instructions before its branch, which costs %d cycles: put it %s", branch-live, lost, place)
	default:
		a.advise(r, live, "this hint is %d cycles late: put it %s", lost, place)
	}
}

// advisePairs finds independent neighbours on different pipes that issued one
// after the other. A run of misaligned pairs has one cure, and gets one note.
func (a *analysis) advisePairs(r *Routine, path []step, issues []Issue) {
	missed := func(j int) bool {
		if j+1 >= len(path) || path[j].taken || r.Lines[path[j].index].Steady != nil || r.Lines[path[j+1].index].Steady != nil {
			return false
		}
		x, y := r.insts[path[j].index], r.insts[path[j+1].index]
		return odd(x) != odd(y) && !isNop(x) && !isNop(y) && !issues[j].Dual && !issues[j+1].Dual && issues[j+1].Stall() == 0 &&
			!a.timing.IssuesAlone(y.Op.Info().Class)
	}
	for j := 0; j < len(path); j++ {
		i := path[j].index
		switch in, aligned := r.insts[i], r.Lines[i].Address%8 == 0; {
		case !missed(j):
		case !odd(in) && !aligned:
			pairs := 1
			for ; missed(j+2) && !odd(r.insts[path[j+2].index]); j += 2 {
				pairs++
			}
			if j++; pairs == 1 {
				a.advise(r, i, "this and the next are a misaligned pair: they would issue together if this were at a multiple of 8")
			} else {
				a.advise(r, i, "%d pairs from here are misaligned, and lose a cycle each: put .align 3 before this", pairs)
			}
		case aligned && odd(in) && swappable(in, r.insts[i+1]) && r.Lines[i+1].Label == "" && !missed(j+1):
			a.advise(r, i, "this and the next would issue together if swapped: the even pipe's comes first")
			j++
		}
	}
}

func swappable(first, second isa.Inst) bool {
	form := first.Op.Info().Form
	return !form.Branches() && form.Flow != isa.System && flow(second) == isa.Compute &&
		!slices.Contains(first.Sources(nil), second.RT) && !(form.WritesRT && first.RT == second.RT)
}
