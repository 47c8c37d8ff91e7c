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
	First int    `json:"first"` // address
	Last  int    `json:"last"`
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
	// instructions, because of results that it passes to the next.
	Recurrence float64 `json:"recurrence"`
	Bottleneck string  `json:"bottleneck"`
	// Partial says that a trip has calls or inner loops, whose time is not all counted.
	Partial bool `json:"partial,omitempty"`

	carrier uint8 // a register of the recurrence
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

func (a *analysis) findLoops(r *Routine) {
	var spans [][2]int
	hinted := make([]bool, len(r.insts))
	for i, in := range r.insts {
		if head, ok := r.target(i); ok && head <= i {
			spans = append(spans, [2]int{head, i})
		} else if to := r.hinted(i); isHint(in) && to >= 0 && to < len(hinted) {
			hinted[to] = true
		}
	}
	slices.SortStableFunc(spans, func(x, y [2]int) int { return cmp.Compare(x[1]-x[0], y[1]-y[0]) })
	for _, span := range spans {
		if a.work > maxWork {
			r.Untimed++
			continue
		}
		a.work += span[1] - span[0]
		if trip := r.trip(span[0], span[1], hinted); trip != nil {
			a.timeLoop(r, trip)
		}
	}
	slices.SortStableFunc(r.Loops, func(x, y Loop) int { return cmp.Compare(x.First, y.First) })
}

// trip returns a path from head to latch, or nil if none leads there.
func (r *Routine) trip(head, latch int, hinted []bool) (path []step) {
	leads := make([]bool, latch-head+1)
	leads[latch-head] = true
	ways := func(i int) (to int, jumps, falls bool) {
		in := r.insts[i]
		to, ok := r.target(i)
		ends := flow(in) == isa.Jump && !isCall(in) || in.Op == isa.Stop && in.Imm>>8 == 0x20
		return to, ok && to > i && to <= latch && leads[to-head], !ends && leads[i+1-head]
	}
	for i := latch - 1; i >= head; i-- {
		_, jumps, falls := ways(i)
		leads[i-head] = jumps || falls
	}
	if !leads[0] {
		return nil
	}
	for i := head; i < latch; i++ {
		to, jumps, falls := ways(i)
		jumps = jumps && (!falls || hinted[i])
		if path = append(path, step{i, jumps || isCall(r.insts[i])}); jumps {
			i = to - 1
		}
	}
	return append(path, step{latch, true})
}

// lastHint returns the last hint before an instruction that can reach it, or -1.
func (r *Routine) lastHint(before int) int {
	for i := before - 1; i >= max(before-256, 0); i-- {
		if isHint(r.insts[i]) {
			return i
		}
	}
	return -1
}

func (a *analysis) timeLoop(r *Routine, trip []step) {
	head, latch := trip[0].index, trip[len(trip)-1].index
	first := &r.Lines[head]
	l := Loop{Name: cmp.Or(first.Label, fmt.Sprintf("%#x", first.Address)), First: first.Address, Last: r.Lines[latch].Address}
	for _, s := range trip {
		in := r.insts[s.index]
		if to, ok := r.target(s.index); isCall(in) || ok && to <= s.index && to >= head && s.index != latch {
			l.Partial = true
		}
		if odd(in) && !isNop(in) {
			l.Odd++
		} else if !isNop(in) {
			l.Even++
		}
	}

	// A short loop can take many trips to settle, and may then alternate.
	trips, entry := 12, trip
	if len(trip) > 50 {
		trips = 2
	}
	if hint := r.lastHint(head); hint >= 0 && r.hinted(hint) >= head {
		entry = append(r.straight(hint, head), trip...)
	}
	a.work += len(entry) + 3*trips*len(trip)
	a.tracer.reset()
	issues := a.tracer.follow(r, entry)
	for i := 1; i < 2*trips; i++ {
		if issues = a.tracer.follow(r, trip); i < trips {
			continue
		}
		for j := range issues {
			l.Dependency += float64(issues[j].Dependency)
			l.DPStall += float64(issues[j].DPStall)
			l.Branch += float64(issues[j].Branch)
			if j == 0 || issues[j].Cycle != issues[j-1].Cycle {
				l.Issuing++
			}
		}
	}
	l.Cycles = l.Issuing + l.Dependency + l.DPStall + l.Branch
	for _, total := range []*float64{&l.Cycles, &l.Issuing, &l.Dependency, &l.DPStall, &l.Branch} {
		*total /= float64(trips)
	}
	l.Recurrence, l.carrier = a.recurrence(r, trip, trips)
	l.Bottleneck = l.bottleneck(a.timing.SingleIssue)

	steady, start := slices.Clone(issues), issues[0].Cycle
	for j := range steady {
		steady[j].Cycle -= start
	}
	a.adviseLoop(r, &l, trip, steady)
	for j, s := range trip {
		if line := &r.Lines[s.index]; line.Steady == nil {
			line.Steady = &steady[j]
		}
	}
	r.Loops = append(r.Loops, l)
}

// recurrence runs a loop on a chip that is limited only by latencies. It returns
// the cycles a trip, and the first register of a longest chain.
func (a *analysis) recurrence(r *Routine, trip []step, trips int) (cycles float64, carrier uint8) {
	var ready, halfway [isa.NumRegs]int
	var sources [4]uint8
	var carried []uint8 // read in a trip before it writes them
	var written [isa.NumRegs]bool
	for n := range 2 * trips {
		if n == trips {
			halfway = ready
		}
		for _, s := range trip {
			in, start := r.insts[s.index], 0
			for _, source := range in.Sources(sources[:0]) {
				if start = max(start, ready[source]); n == 0 && !written[source] {
					carried = append(carried, source)
				}
			}
			if info := in.Op.Info(); info.Form.WritesRT {
				ready[in.RT], written[in.RT] = start+a.timing.Latency(info.Class), true
			}
		}
	}
	for _, reg := range carried {
		if growth := float64(ready[reg]-halfway[reg]) / float64(trips); growth > cycles {
			cycles, carrier = growth, reg
		}
	}
	return cycles, carrier
}

// bottleneck names the busier pipe if that fills most of a trip, and otherwise
// the largest loss.
func (l *Loop) bottleneck(singleIssue bool) string {
	const most = 0.8
	busier := float64(max(l.Even, l.Odd))
	unpaired := l.Issuing - busier
	switch worst := max(unpaired, l.Dependency, l.DPStall, l.Branch); {
	case busier >= most*l.Cycles && l.Even == l.Odd:
		return BothPipes
	case busier >= most*l.Cycles && l.Even > l.Odd:
		return EvenPipe
	case busier >= most*l.Cycles:
		return OddPipe
	case singleIssue && l.Issuing >= most*l.Cycles:
		return SingleIssue
	case worst == l.Branch:
		return BranchMiss
	case l.Recurrence >= most*l.Cycles && l.Dependency > 0:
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
