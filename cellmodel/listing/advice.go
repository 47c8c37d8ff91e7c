package listing

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// advise adds a piece of advice about instruction i of r.
func (a *analysis) advise(r *Routine, i int, format string, args ...any) {
	address := r.Lines[i].Address
	r.Advice = append(r.Advice, Advice{
		Address: address,
		Place:   a.image.Locate(address),
		Text:    fmt.Sprintf(format, args...),
	})
}

// adviseLoop adds the advice for l, given the issues of a steady trip. It skips instructions that a smaller loop has
// already covered.
func (a *analysis) adviseLoop(r *Routine, l *Loop, trip []step, steady []Issue) {
	retime := func() float64 {
		var edited Loop
		a.measure(r, &edited, trip)
		return edited.Cycles
	}
	a.advisePairs(r, timedPath{steps: trip, issues: steady, cycles: l.Cycles, unit: "per trip", retime: retime})
	a.adviseLoopHints(r, trip, steady)
	a.adviseStalls(r, l, trip, steady)
}

// adviseLoopHints explains each taken branch of a trip that loses cycles.
func (a *analysis) adviseLoopHints(r *Routine, trip []step, steady []Issue) {
	// Only the most recent hint is live, that is, in effect. At the start of a steady trip, that is the last hint of
	// the previous trip or, if the loop has none, the last hint before the loop.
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
		// A branch's stall is counted at the step after it, which for the latch is the trip's first.
		lost := steady[(j+1)%len(trip)].Branch
		if s.taken && lost > 0 && r.Lines[s.index].Steady == nil {
			a.adviseHint(r, slowBranch{index: s.index, liveHint: live, lost: lost, isLatch: j == len(trip)-1})
		}
	}
}

// adviseStalls explains a trip's stalls for double precision or for operands, if they cost a large share of the trip.
func (a *analysis) adviseStalls(r *Routine, l *Loop, trip []step, steady []Issue) {
	if l.Partial { // calls or inner loops may fill the stalls
		return
	}
	worst := 0 // the step that waits longest for an operand
	for j := range trip {
		if steady[j].Dependency > steady[worst].Dependency {
			worst = j
		}
	}
	waitsMuch := l.Dependency > l.Cycles/5 // for over a fifth of the trip
	// chainBound is true if the chain between trips explains most of the cycles that are not lost to branches.
	chainBound := l.Recurrence >= bottleneckShare*(l.Cycles-l.Branch)
	switch {
	case l.Bottleneck == DoublePrecision:
		a.advise(r, trip[0].index, "each double-precision instruction holds both pipes for %d more cycles: "+
			"give each two numbers to work on, so that there are fewer", a.timing.DPStall)
	case l.Bottleneck == Recurrence || (waitsMuch && chainBound):
		a.adviseRecurrence(r, l, trip)
	case waitsMuch && r.Lines[trip[worst].index].Steady == nil:
		a.advise(r, trip[worst].index, "this waits %d cycles for %s, the longest of the trip's stalls: %s",
			steady[worst].Dependency, steady[worst].Awaited, r.overlapAdvice(l, trip))
	}
}

// overlapAdvice returns the advice on how to fill a trip's stalls. Overlapping the trips moves loads above earlier
// stores, so the advice depends on the loop's memory accesses.
func (r *Routine) overlapAdvice(l *Loop, trip []step) string {
	const unroll = "unroll the loop, and interleave the trips"
	switch {
	case l.chain.reloads:
		return "move independent work here, but keep the loads and stores in order: " +
			"a trip loads what an earlier one stored"
	case r.has(trip, isa.Store) && r.has(trip, isa.System):
		return unroll + ", keeping the loads, stores and channel instructions in order"
	case r.has(trip, isa.Store) && r.has(trip, isa.Load):
		return "if no trip loads what an earlier one stored, " + unroll
	}
	return unroll
}

// adviseRecurrence names the register or the load that carries l's longest dependency chain from one trip to the next,
// and suggests how to shorten the chain.
func (a *analysis) adviseRecurrence(r *Routine, l *Loop, trip []step) {
	if l.chain.inMemory {
		cure := "if nothing else writes there, pass the value on in a register too"
		if l.chain.partly {
			cure = "let each trip work on a whole quadword"
		}
		a.advise(r, l.chain.load, "this loads what an earlier trip stored, "+
			"a dependency through the local store of %.4g cycles per trip: %s", l.Recurrence, cure)
		return
	}
	cure := "only work that does not depend on it can fill that time"
	op := r.accumulator(trip, l.chain.register)
	switch {
	case slices.Contains(associative, op):
		cure = "use several accumulators, and combine them after the loop"
	case slices.Contains(floatingSums, op):
		cure += ", since splitting the sum would change its rounding"
	}
	a.advise(r, trip[0].index, "each trip waits %.4g cycles for the %s of the one before: %s",
		l.Recurrence, registerName(l.chain.register), cure)
}

// adviseOutsideLoops adds the advice on hints and dual issue that follows from the straight pass, for the instructions
// that no loop has covered.
func (a *analysis) adviseOutsideLoops(r *Routine) {
	a.adviseStraightHints(r)
	a.advisePairs(r, a.straightPass(r))
}

// adviseStraightHints explains each hint that names no branch, and each unhinted jump outside the loops.
func (a *analysis) adviseStraightHints(r *Routine) {
	live := noHint
	for i, in := range r.insts {
		if isHint(in) {
			live = i
			named := r.Lines[i].Address + int(in.Hinted)
			if !a.image.IsCode(named) || !isBranch(a.image.Inst(named)) {
				a.advise(r, i, "this hint names an instruction that is not a branch: put its label on the branch")
			}
		}
		runsOnce := r.Lines[i].Steady == nil
		if flow(in) == isa.Jump && runsOnce && !r.hints(live, i) && a.hasRoomForHint(r, i) {
			a.adviseHint(r, slowBranch{index: i, liveHint: live, lost: int64(a.timing.BranchMiss)})
		}
	}
}

// straightPass returns the straight pass through r, with the timing that r already holds.
func (a *analysis) straightPass(r *Routine) timedPath {
	issues := make([]Issue, len(r.Lines))
	for i := range r.Lines {
		issues[i] = r.Lines[i].Issue
	}
	pass := r.straight(0, len(r.insts))
	retime := func() float64 {
		a.work += len(pass)
		a.tracer.reset()
		last := a.tracer.follow(r, pass)[len(pass)-1]
		return float64(last.Cycle + 1)
	}
	return timedPath{steps: pass, issues: issues, cycles: float64(r.Cycles), unit: "straight through", retime: retime}
}

// hints reports whether the instruction at the index hint, which may be noHint, announces the branch at the index
// branch.
func (r *Routine) hints(hint, branch int) bool { return hint != noHint && r.hinted(hint) == branch }

// hasRoomForHint reports whether enough straight-line code precedes branch for a hint at its start to take effect in
// time.
func (a *analysis) hasRoomForHint(r *Routine, branch int) bool {
	hint := branch - a.timing.HintGap - 1
	return hint >= 0 && !slices.ContainsFunc(r.insts[hint:branch], isBranch)
}

// hasReplacedHint reports whether branch has a hint within reach that the later hint at the index live has replaced.
func (r *Routine) hasReplacedHint(branch, live int) bool {
	for h := live; h != noHint && branch-h < hintReach; h = r.lastHint(h) {
		if r.hinted(h) == branch {
			return true
		}
	}
	return false
}

// A slowBranch is a taken branch that loses cycles.
type slowBranch struct {
	index    int   // the branch's index in its routine
	liveHint int   // the index of the hint that is in effect when the branch issues, or noHint
	lost     int64 // the number of cycles lost
	isLatch  bool  // true if the branch closes the loop
}

// adviseHint says what is wrong with a slow branch's hint, or that it has none.
func (a *analysis) adviseHint(r *Routine, slow slowBranch) {
	branch := slow.index
	live := slow.liveHint
	lost := slow.lost
	// A hint just before a loop of under shortLoop bytes can reach the latch. The limit is a little below hintReach
	// instructions, since the hint may not fit right at the loop's head.
	const shortLoop = 1000
	in := r.insts[branch]
	target, direct := object.Target(in, r.Lines[branch].Address)
	bytesBack := r.Lines[branch].Address - target // for a latch, the distance to the loop's head
	endsShortLoop := slow.isLatch && bytesBack < shortLoop
	lead := a.timing.HintDelay - 1 // HintDelay runs to the target's issue, which is one cycle after the branch's
	place := fmt.Sprintf("at least %d instructions and %d cycles before it", a.timing.HintGap, lead)

	if !r.hints(live, branch) {
		if r.hasReplacedHint(branch, live) {
			a.advise(r, branch,
				"the hint at %s replaces this branch's, which costs %d cycles: only one is live at a time",
				a.image.Locate(r.Lines[live].Address), lost)
			return
		}
		head := (target - r.Lines[0].Address) / isa.InstSize
		if endsShortLoop && r.lastHint(branch) < head { // no hint within the loop would replace the new one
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
	distance := branch - live // negative if the hint is left from the previous trip
	switch {
	case direct && (!known || promised != target):
		a.advise(r, live, "this hint does not name its branch's target, which costs %d cycles: hint %#x", lost, target)
	case distance > 0 && distance <= a.timing.HintGap:
		a.advise(r, live, "this hint is too late to be heeded, %d instructions before its branch, "+
			"which costs %d cycles: put it %s", distance, lost, place)
	default:
		a.advise(r, live, "this hint is %d cycles late: put it %s", lost, place)
	}
}
