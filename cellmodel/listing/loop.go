package listing

import (
	"cmp"
	"fmt"
	"slices"
)

// A Loop describes one path from the target of a backward branch to that branch. The path takes a forward branch only
// if the branch is hinted or there is no other way, and it passes once through any inner loop.
type Loop struct {
	Name  string `json:"name"`  // the label of the loop's first instruction, or else its address
	First int    `json:"first"` // the address of the loop's first instruction
	Last  int    `json:"last"`  // the address of the loop's closing branch
	// Source is the loop's range of source lines, such as "blur.go:12 to 15", if known.
	Source string `json:"source,omitempty"`
	// Even and Odd count the instructions on each pipe, without nop and lnop.
	Even int `json:"even"`
	Odd  int `json:"odd"`
	// Cycles is the mean length of a steady trip. It is the sum of the next four fields: the cycles in which something
	// issued, and the stall cycles of each cause that Issue distinguishes.
	Cycles     float64 `json:"cycles_per_trip"`
	Issuing    float64 `json:"issuing"`
	Dependency float64 `json:"dependency"`
	DPStall    float64 `json:"dp_stall"`
	Branch     float64 `json:"branch"`
	// Recurrence is the fewest cycles that a trip could take under any schedule. The bound comes from the results that
	// a trip passes to later trips, in registers or through the local store.
	Recurrence float64 `json:"recurrence"`
	Bottleneck string  `json:"bottleneck"` // what limits the loop's speed: one of the constants below
	// Partial says that a trip has calls or inner loops, whose time is not all counted.
	Partial bool `json:"partial,omitempty"`

	chain recurrence // the dependency chain whose length is Recurrence
}

// These are the values of Loop.Bottleneck.
const (
	EvenPipe        = "even pipe"               // the even pipe is busy for most of a trip
	OddPipe         = "odd pipe"                // the odd pipe is busy for most of a trip
	BothPipes       = "both pipes"              // both are, equally
	Pairing         = "pairing"                 // instructions for different pipes do not issue together
	SingleIssue     = "single issue"            // the machine issues only one instruction per cycle
	Latency         = "dependency latency"      // instructions wait for operands
	Recurrence      = "loop-carried dependency" // a trip waits for the results of earlier trips
	DoublePrecision = "double-precision stall"  // double-precision instructions block issue
	BranchMiss      = "branch penalty"          // branches stall for want of a timely hint
)

// findLoops finds and times the loops of r. It times the smallest first, so that an instruction's Steady comes from its
// innermost loop.
func (a *analysis) findLoops(r *Routine) {
	spans := r.backwardBranches()
	announced := r.announced()
	slices.SortStableFunc(spans, func(x, y span) int { return cmp.Compare(x.length(), y.length()) })
	for _, s := range spans {
		if a.work > maxWork {
			r.Untimed++
			continue
		}
		a.work += s.length()
		trip := r.trip(s, announced)
		if trip != nil {
			a.timeLoop(r, trip)
		}
	}
	slices.SortStableFunc(r.Loops, func(x, y Loop) int { return cmp.Compare(x.First, y.First) })
}

// newLoop returns the Loop for trip, without its timing.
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
		backwardInLoop := direct && head <= to && to <= s.index
		innerLatch := backwardInLoop && s.index != latch
		if isCall(in) || innerLatch {
			l.Partial = true
		}
		switch {
		case in.Op.IsNop(): // a filler counts for neither pipe
		case isOddPipe(in):
			l.Odd++
		default:
			l.Even++
		}
	}
	return l
}

// sourceLines returns the range of source lines of trip's instructions, or "" if that is unknown. Only lines in the
// same file as the closing branch count.
func (a *analysis) sourceLines(r *Routine, trip []step) string {
	latch := trip[len(trip)-1].index
	closing := a.image.Line(r.Lines[latch].Address)
	if closing.Line == 0 {
		return ""
	}
	first, last := closing, closing
	for _, s := range trip {
		at := a.image.Line(r.Lines[s.index].Address)
		if at.File == closing.File && at.Line > 0 {
			first.Line = min(first.Line, at.Line)
			last.Line = max(last.Line, at.Line)
		}
	}
	if first == last {
		return first.String()
	}
	return fmt.Sprint(first, " to ", last.Line)
}

// tripsToSettle returns the number of trips to run as a warm-up, which is also the number to measure afterwards. A
// short loop can take many trips to settle, so it gets more. Trips may then alternate between two lengths, so both
// counts are even. Beyond that, the numbers are choices that trade accuracy for the time of the analysis.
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

// timeLoop times the loop whose path is trip, and adds the loop and its advice to r.
func (a *analysis) timeLoop(r *Routine, trip []step) {
	l := r.newLoop(trip)
	l.Source = a.sourceLines(r, trip)
	steady := a.measure(r, &l, trip)
	l.chain = a.findRecurrence(r, trip)
	l.Recurrence = l.chain.cycles
	l.Bottleneck = l.bottleneck(a.timing.SingleIssue)
	a.adviseLoop(r, &l, trip, steady) // before Steady is set, since the advice skips covered instructions
	for j, s := range trip {
		if !r.covered(s.index) {
			r.Lines[s.index].Steady = &steady[j]
		}
	}
	r.Loops = append(r.Loops, l)
}

// covered reports whether instruction i is on the trip of a loop that has already been timed and advised on.
func (r *Routine) covered(i int) bool { return r.Lines[i].Steady != nil }

// warmUp empties the pipeline, and runs the given number of trips. If a hint before the loop announces a branch in or
// after it, the first trip starts at that hint.
func (a *analysis) warmUp(r *Routine, trip []step, trips int) {
	entry := trip
	head := trip[0].index
	hint := r.lastHint(head)
	if hint != noHint && r.hinted(hint) >= head {
		entry = append(r.straight(hint, head), trip...)
	}
	a.work += len(entry) + trips*len(trip)
	a.tracer.reset()
	a.tracer.follow(r, entry)
	for range trips - 1 {
		a.tracer.follow(r, trip)
	}
}

// measure runs some trips to warm up, and sets l's cycle counts, which must be zero, to their means over as many trips
// again. It returns the issues of the last trip, with cycles counted from that trip's first instruction.
func (a *analysis) measure(r *Routine, l *Loop, trip []step) []Issue {
	trips := tripsToSettle(trip)
	a.warmUp(r, trip, trips)

	a.work += trips * len(trip)
	var issues []Issue
	for range trips {
		issues = a.tracer.follow(r, trip)
		for j, issue := range issues {
			l.Dependency += float64(issue.Dependency)
			l.DPStall += float64(issue.DPStall)
			l.Branch += float64(issue.Branch)
			secondOfPair := j > 0 && issue.Cycle == issues[j-1].Cycle
			if !secondOfPair {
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

// bottleneckShare is the fraction of a trip's cycles that one cause must account for to be the bottleneck. It is a
// choice, which affects the diagnosis and the advice but no cycle count.
const bottleneckShare = 0.8

// bottleneck returns the value for l.Bottleneck, which is the first of these that applies:
//
//  1. The busier pipe, if its instructions fill most of a trip.
//  2. Single issue, if the machine has that limit and issuing fills most of a trip.
//  3. Branches, if they are the largest cause of lost cycles.
//  4. The recurrence, if it spans most of a trip and instructions wait for operands.
//  5. The largest cause of lost cycles.
func (l *Loop) bottleneck(singleIssue bool) string {
	most := bottleneckShare * l.Cycles // the cycles that count as most of a trip
	busier := float64(max(l.Even, l.Odd))
	unpaired := l.Issuing - busier // the cycles of issue that perfect pairing would save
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
