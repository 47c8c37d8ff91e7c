package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Pipeline applies the issue rules to the instructions that a core executes.
// It never sees data, only registers' names and where branches went.
type Pipeline struct {
	Cycle        int64           // the first cycle in which nothing has issued yet
	Cycles       trace.Breakdown // the cycles before Cycle, by cause
	Instructions int64

	timing isa.Timing
	front
	// While packed is set, ready is stale: the pipeline was in that state at
	// cycle packedAt, and has issued nothing since.
	packed   *state
	packedAt int64
	ready    [isa.NumRegs + 2]int64 // when each register can be read
	written  [4]uint64              // a bit for each of those that may not be zero
}

// A front is all that holds an instruction back besides its operands.
type front struct {
	dpFree  int64 // when double precision lets go of the pipes
	fetched int64 // when the last branch's target can issue
	pairs   bool  // the last instruction left the odd pipe free for the next
	hint    hint
}

// A hint is the one live branch prediction.
type hint struct {
	branch, target uint32
	live           bool
	fetched        int64 // when its target can issue
	armed          int64 // the count of instructions from which it is heeded
}

// Two registers stand in for absent operands: one is always ready, and the
// other is never read.
const (
	noSource = isa.NumRegs + iota
	noTarget
)

// A slot is an instruction as the pipeline sees it.
type slot struct {
	sources [3]uint8
	target  uint8
	odd     bool
	leads   bool // it can be the first of a pair
	latency int32
	stall   int32 // cycles after it in which nothing issues
}

func (p *Pipeline) slot(in isa.Inst) slot {
	info := in.Op.Info()
	s := slot{
		sources: [3]uint8{noSource, noSource, noSource}, target: noTarget,
		odd: info.Class.Odd(), latency: int32(p.timing.Latency(info.Class)),
	}
	in.Sources(s.sources[:0])
	if info.Form.WritesRT {
		s.target = in.RT
	}
	s.stall = int32(p.timing.Stall(info.Class))
	s.leads = !s.odd && !p.timing.IssuesAlone(info.Class)
	return s
}

// Reset empties the pipeline and sets its counts to zero.
func (p *Pipeline) Reset() {
	p.Cycle, p.Cycles, p.Instructions = 0, trace.Breakdown{}, 0
	p.front, p.packed, p.packedAt = front{}, empty, 0
}

// issue places the instruction at pc in the first cycle that the rules allow.
func (p *Pipeline) issue(s *slot, pc uint32) {
	at := max(p.ready[s.sources[0]], p.ready[s.sources[1]], p.ready[s.sources[2]])
	if p.pairs && s.odd && at < p.Cycle {
		at = p.Cycle - 1
		p.Cycles[trace.SingleIssue]--
		p.Cycles[trace.DualIssue]++
	} else {
		if max(at, p.dpFree, p.fetched) > p.Cycle {
			p.Drain()
			p.waitFor(at, trace.Dependency)
		}
		at = p.Cycle
		p.Cycle++
		p.Cycles[trace.SingleIssue]++
	}
	p.Instructions++
	p.setReady(s.target, at+int64(s.latency))
	p.dpFree = p.Cycle + int64(s.stall)
	p.pairs = pc&4 == 0 && s.leads
}

func (p *Pipeline) setReady(reg uint8, cycle int64) {
	p.ready[reg] = cycle
	p.written[reg/64] |= 1 << (reg % 64)
}

// Drain advances to the first cycle in which an instruction with no operands
// could issue.
func (p *Pipeline) Drain() {
	p.waitFor(p.dpFree, trace.DPStall)
	p.waitFor(p.fetched, trace.Branch)
}

func (p *Pipeline) waitFor(cycle int64, cause trace.Cause) {
	if cycle > p.Cycle {
		p.Cycles[cause] += cycle - p.Cycle
		p.Cycle = cycle
	}
}

// announce makes the hint that just issued the live one.
func (p *Pipeline) announce(in isa.Inst, branch, target uint32) {
	if in.Flags == isa.Prefetch {
		return
	}
	p.hint = hint{
		branch: branch, target: target, live: true,
		fetched: p.Cycle - 1 + int64(p.timing.HintDelay),
		armed:   p.Instructions + int64(p.timing.HintGap) + 1,
	}
}

// resolve charges for the branch at pc, which just issued and went to target.
func (p *Pipeline) resolve(pc, target uint32, taken bool) {
	hinted := p.hint.live && p.hint.branch == pc && p.Instructions >= p.hint.armed
	switch {
	case hinted && taken && target == p.hint.target:
		p.fetched = p.hint.fetched
	case hinted || taken:
		p.refetch()
	}
}

func (p *Pipeline) refetch() { p.fetched = p.Cycle + int64(p.timing.BranchMiss) }
