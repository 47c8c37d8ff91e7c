package listing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Loop is a way round from a backward branch's target to that branch. It takes
// a forward branch only if it must or if that is hinted, and passes once
// through any loop inside it.
type Loop struct {
	Name  string `json:"name"`
	First int    `json:"first"` // the address of its first instruction
	Last  int    `json:"last"`  // and of its closing branch
	// Source is the lines that it came from, such as "blur.go:12 to 15", if they are known.
	Source string `json:"source,omitempty"`
	// Even and Odd count the instructions on each pipe, without nop and lnop.
	Even int `json:"even"`
	Odd  int `json:"odd"`
	// Cycles is the mean length of a steady trip. The next four add up to it.
	Cycles     float64 `json:"cycles_per_trip"`
	Issuing    float64 `json:"issuing"`
	Dependency float64 `json:"dependency"`
	DPStall    float64 `json:"dp_stall"`
	Branch     float64 `json:"branch"`
	// Recurrence is the least that a trip could take in any order of its
	// instructions, because of results that it passes to later trips, in
	// registers or through the local store.
	Recurrence float64 `json:"recurrence"`
	Bottleneck string  `json:"bottleneck"`
	// Partial says that a trip has calls or inner loops, whose time is not all counted.
	Partial bool `json:"partial,omitempty"`

	chain recurrence // that which gives Recurrence
}

// The bottlenecks.
const (
	EvenPipe        = "even pipe"
	OddPipe         = "odd pipe"
	BothPipes       = "both pipes"
	Pairing         = "pairing"
	SingleIssue     = "single issue"
	Latency         = "dependency latency"
	Recurrence      = "loop-carried dependency"
	DoublePrecision = "double-precision stall"
	BranchMiss      = "branch penalty"
)

// A span is a backward branch, which is a loop's latch, and its target, which is the head. Both are indexes of
// instructions.
type span struct{ head, latch int }

func (s span) length() int { return s.latch - s.head }

// findLoops times a routine's loops, the smallest first.
func (a *analysis) findLoops(r *Routine) {
	var spans []span
	hinted := make([]bool, len(r.insts)) // by index, whether some hint names it
	for i, in := range r.insts {
		head, ok := r.target(i)
		if ok && head <= i {
			spans = append(spans, span{head: head, latch: i})
		}
		to := r.hinted(i)
		if isHint(in) && to >= 0 && to < len(hinted) {
			hinted[to] = true
		}
	}
	slices.SortStableFunc(spans, func(x, y span) int { return cmp.Compare(x.length(), y.length()) })
	for _, s := range spans {
		if a.work > maxWork {
			r.Untimed++
			continue
		}
		a.work += s.length()
		trip := r.trip(s, hinted)
		if trip != nil {
			a.timeLoop(r, trip)
		}
	}
	slices.SortStableFunc(r.Loops, func(x, y Loop) int { return cmp.Compare(x.First, y.First) })
}

// neverFallsThrough reports whether an instruction is a jump that does not come back, or the stop of an exit.
func neverFallsThrough(in isa.Inst) bool {
	const exitCode, statusMask = 0x2000, 0xff // an exit's stop code has its status in the low byte
	leaves := flow(in) == isa.Jump && !isCall(in)
	exits := in.Op == isa.Stop && (in.Imm&^statusMask) == exitCode
	return leaves || exits
}

// trip returns a path from head to latch, or nil if none leads there.
func (r *Routine) trip(s span, hinted []bool) (path []step) {
	// leads says, of each instruction from the head on, whether a path goes forward from it to the latch.
	leads := make([]bool, s.length()+1)
	leads[s.length()] = true
	jumpLeads := func(i int) bool {
		to, ok := r.target(i)
		return ok && to > i && to <= s.latch && leads[to-s.head]
	}
	fallLeads := func(i int) bool { return !neverFallsThrough(r.insts[i]) && leads[i+1-s.head] }
	for i := s.latch - 1; i >= s.head; i-- {
		leads[i-s.head] = jumpLeads(i) || fallLeads(i)
	}
	if !leads[0] {
		return nil
	}

	for i := s.head; i < s.latch; {
		if jumpLeads(i) && (hinted[i] || !fallLeads(i)) {
			path = append(path, step{index: i, taken: true})
			i, _ = r.target(i)
		} else {
			path = append(path, step{index: i, taken: isCall(r.insts[i])})
			i++
		}
	}
	return append(path, step{index: s.latch, taken: true})
}

// hintReach is the number of instructions before its branch within which a hint must lie.
const hintReach = 256

// noHint stands for the index of a hint where there is none.
const noHint = -1

// lastHint returns the last hint before an instruction that can reach it, or noHint.
func (r *Routine) lastHint(before int) int {
	for i := before - 1; i >= max(before-hintReach, 0); i-- {
		if isHint(r.insts[i]) {
			return i
		}
	}
	return noHint
}

// newLoop describes a loop, without its cycles.
func (r *Routine) newLoop(trip []step) Loop {
	head, latch := trip[0].index, trip[len(trip)-1].index
	first := &r.Lines[head]
	l := Loop{
		Name:  cmp.Or(first.Label, fmt.Sprintf("%#x", first.Address)),
		First: first.Address,
		Last:  r.Lines[latch].Address,
	}
	for _, s := range trip {
		in := r.insts[s.index]
		to, direct := r.target(s.index)
		innerLatch := direct && head <= to && to <= s.index && s.index != latch
		if isCall(in) || innerLatch {
			l.Partial = true
		}
		switch {
		case isNop(in):
		case odd(in):
			l.Odd++
		default:
			l.Even++
		}
	}
	return l
}

// sourceLines returns the range of a trip's lines in the file of its closing branch, or "".
func (a *analysis) sourceLines(r *Routine, trip []step) string {
	first := a.image.Line(r.Lines[trip[len(trip)-1].index].Address)
	if first.Line == 0 {
		return ""
	}
	last := first.Line
	for _, s := range trip {
		at := a.image.Line(r.Lines[s.index].Address)
		if at.File == first.File && at.Line > 0 {
			first.Line = min(first.Line, at.Line)
			last = max(last, at.Line)
		}
	}
	if last == first.Line {
		return first.String()
	}
	return fmt.Sprint(first, " to ", last)
}

// tripsToSettle returns how many trips to warm up with, and then to measure. A short loop can take many to settle, and
// may then alternate.
func tripsToSettle(trip []step) int {
	const (
		short        = 50 // instructions
		tripsIfShort = 12
		tripsIfLong  = 2
	)
	if len(trip) > short {
		return tripsIfLong
	}
	return tripsIfShort
}

// timeLoop adds a loop to the routine, with its cycles and its advice.
func (a *analysis) timeLoop(r *Routine, trip []step) {
	l := r.newLoop(trip)
	l.Source = a.sourceLines(r, trip)
	steady := a.measure(r, &l, trip)
	l.chain = a.findRecurrence(r, trip)
	l.Recurrence = l.chain.cycles
	l.Bottleneck = l.bottleneck(a.timing.SingleIssue)
	a.adviseLoop(r, &l, trip, steady)
	for j, s := range trip {
		line := &r.Lines[s.index]
		if line.Steady == nil {
			line.Steady = &steady[j]
		}
	}
	r.Loops = append(r.Loops, l)
}

// measure goes round a loop for some trips to warm up, and sets its cycles to the mean of as many more. It returns the
// issues of the last, counted from its first.
func (a *analysis) measure(r *Routine, l *Loop, trip []step) []Issue {
	trips := tripsToSettle(trip)
	// The first trip starts at any hint for the loop that comes before it.
	entry := trip
	head := trip[0].index
	hint := r.lastHint(head)
	if hint != noHint && r.hinted(hint) >= head {
		entry = append(r.straight(hint, head), trip...)
	}
	a.work += len(entry) + 2*trips*len(trip)
	a.tracer.reset()
	a.tracer.follow(r, entry)
	for range trips - 1 {
		a.tracer.follow(r, trip)
	}

	var issues []Issue
	for range trips {
		issues = a.tracer.follow(r, trip)
		for j, issue := range issues {
			l.Dependency += float64(issue.Dependency)
			l.DPStall += float64(issue.DPStall)
			l.Branch += float64(issue.Branch)
			if j == 0 || issue.Cycle != issues[j-1].Cycle {
				l.Issuing++
			}
		}
	}
	l.Cycles = l.Issuing + l.Dependency + l.DPStall + l.Branch
	for _, total := range []*float64{&l.Cycles, &l.Issuing, &l.Dependency, &l.DPStall, &l.Branch} {
		*total /= float64(trips)
	}

	steady := slices.Clone(issues)
	for j := range steady {
		steady[j].Cycle -= issues[0].Cycle
	}
	return steady
}

// bottleneckShare is the least part of a trip's cycles that one cause must fill, to be its bottleneck.
const bottleneckShare = 0.8

// bottleneck names the busier pipe if that fills most of a trip, and otherwise
// the largest loss.
func (l *Loop) bottleneck(singleIssue bool) string {
	most := bottleneckShare * l.Cycles
	busier := float64(max(l.Even, l.Odd))
	unpaired := l.Issuing - busier
	worst := max(unpaired, l.Dependency, l.DPStall, l.Branch)
	switch {
	case busier >= most && l.Even == l.Odd:
		return BothPipes
	case busier >= most && l.Even > l.Odd:
		return EvenPipe
	case busier >= most:
		return OddPipe
	case singleIssue && l.Issuing >= most:
		return SingleIssue
	case worst == l.Branch:
		return BranchMiss
	case l.Recurrence >= most && l.Dependency > 0:
		return Recurrence
	case worst == l.DPStall:
		return DoublePrecision
	case worst == l.Dependency:
		return Latency
	case singleIssue:
		return SingleIssue
	}
	return Pairing
}
