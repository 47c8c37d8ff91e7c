package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Pipeline applies the issue rules to the instructions that a core executes. It never sees data, only registers'
// names and where branches went.
type Pipeline struct {
	Cycle        int64           // the first cycle in which nothing has issued yet
	Cycles       trace.Breakdown // the cycles before Cycle, by cause
	Instructions int64
	// HintTarget is the address that the last hint predicted. It may come from data, so it is no part of a State.
	HintTarget uint32

	// Profile, if set, is told of every cycle but those in which a channel blocks.
	Profile *Profile

	interlocks

	// ready is the scoreboard: the first cycle in which each register can be read. Any byte can index it, which
	// spares a bounds check for each operand.
	ready   [256]int64
	written [4]uint64 // a bit for each element of ready; an element whose bit is clear is zero

	// While restored is set, the interlocks and the scoreboard are stale: the pipeline was in that state at cycle
	// restoredAt, and has issued nothing since. Transitions never need them, so they are rebuilt only by refresh.
	restored   *State
	restoredAt int64

	// Timing must not change once the core has run.
	Timing isa.Timing
}

// interlocks are all that can hold an instruction back, besides its operands.
type interlocks struct {
	dpFree  int64 // the first cycle after the stall of the last double-precision instruction
	fetched int64 // the cycle in which the last branch's target can issue
	pairs   bool  // the last instruction left the odd pipe free for the next, in the same cycle
	hint    hint
	last    uint32 // the address of the last instruction, to which a profile attributes these stalls
}

// A hint is the one live branch prediction.
type hint struct {
	live    bool   // if not, the other fields mean nothing
	branch  uint32 // the address of the branch that it predicts
	fetched int64  // the cycle in which its target can issue
	armed   int64  // it takes effect only if Instructions has reached this when the branch has issued
}

// Two extra registers stand in for absent operands.
const (
	noSource = isa.NumRegs + iota // is always ready
	noTarget                      // is never read
)

// issueRules are an instruction as the pipeline sees it.
type issueRules struct {
	sources     [3]uint8 // padded with noSource
	sourceCount uint8
	target      uint8  // the register that it writes, or noTarget
	odd         bool   // it can be the second of a pair
	leads       bool   // it can be the first
	latency     uint16 // cycles until its result can be read
	stall       uint16 // cycles after it in which nothing issues
	hinted      uint32 // in a hint, the address of its branch
}

func (p *Pipeline) rulesFor(in isa.Inst) issueRules {
	info := in.Op.Info()
	r := issueRules{
		sources: [3]uint8{noSource, noSource, noSource},
		target:  noTarget,
		odd:     info.Class.Odd(),
		leads:   !info.Class.Odd() && !p.Timing.IssuesAlone(info.Class),
		latency: uint16(p.Timing.Latency(info.Class)),
		stall:   uint16(p.Timing.Stall(info.Class)),
	}
	r.sourceCount = uint8(len(in.Sources(r.sources[:0])))
	if info.Form.WritesRT {
		r.target = in.RT
	}
	return r
}

// Reset empties the pipeline and sets its counts to zero.
func (p *Pipeline) Reset() {
	p.Cycle = 0
	p.Cycles = trace.Breakdown{}
	p.Instructions = 0
	p.restore(empty)
}

// LastPC returns the address of the last instruction that issued. It is valid only while there is a Profile.
func (p *Pipeline) LastPC() uint32 {
	if p.restored != nil {
		return p.restored.last
	}
	return p.last
}

// issue places the instruction at pc, and tells any profile. The pipeline must have been refreshed.
func (p *Pipeline) issue(r *issueRules, pc uint32) {
	if p.Profile == nil {
		p.place(r, pc)
		return
	}
	before, last := p.Cycles, p.last
	p.place(r, pc)
	added := p.since(&before)
	p.Profile.add(pc, last, &added)
}

// since returns what has been added to an earlier copy of Cycles.
func (p *Pipeline) since(before *trace.Breakdown) (added trace.Breakdown) {
	for cause := range added {
		added[cause] = p.Cycles[cause] - before[cause]
	}
	return added
}

// place puts the instruction at pc in the first cycle that the rules allow.
func (p *Pipeline) place(r *issueRules, pc uint32) {
	operandsReady := max(p.ready[r.sources[0]], p.ready[r.sources[1]], p.ready[r.sources[2]])
	if p.pairs && r.odd && operandsReady < p.Cycle {
		// It joins the last instruction, in the cycle before.
		p.Cycles[trace.SingleIssue]--
		p.Cycles[trace.DualIssue]++
	} else {
		if max(operandsReady, p.dpFree, p.fetched) > p.Cycle {
			p.waitForPipes()
			p.waitFor(operandsReady, trace.Dependency)
		}
		p.Cycle++
		p.Cycles[trace.SingleIssue]++
	}
	issued := p.Cycle - 1
	p.Instructions++
	p.setReady(r.target, issued+int64(r.latency))
	p.dpFree = p.Cycle + int64(r.stall)
	startsPair := pc%(2*isa.InstSize) == 0 // instructions are fetched in aligned pairs
	p.pairs = r.leads && startsPair
	p.last = pc
}

func (p *Pipeline) setReady(reg uint8, cycle int64) {
	p.ready[reg] = cycle
	p.written[reg/64] |= 1 << (reg % 64)
}

// lastReady returns the source that an instruction would wait longest for.
func (p *Pipeline) lastReady(r *issueRules) uint8 {
	last := r.sources[0]
	for _, reg := range r.sources[1:] {
		if p.ready[reg] > p.ready[last] {
			last = reg
		}
	}
	return last
}

// Drain advances to the first cycle in which an instruction with no operands could issue.
func (p *Pipeline) Drain() {
	if p.Profile == nil && p.restored != nil { // the usual case after a call, which needs no refresh
		p.waitFor(p.restoredAt+p.restored.dpFree, trace.DPStall)
		p.waitFor(p.restoredAt+p.restored.fetched, trace.Branch)
		return
	}
	p.refresh()
	before := p.Cycles
	p.waitForPipes()
	if p.Profile != nil {
		added := p.since(&before)
		p.Profile.At(p.last).Cycles.Add(&added)
	}
}

// waitForPipes waits out the stalls that hold back any instruction.
func (p *Pipeline) waitForPipes() {
	p.waitFor(p.dpFree, trace.DPStall)
	p.waitFor(p.fetched, trace.Branch)
}

func (p *Pipeline) waitFor(cycle int64, cause trace.Cause) {
	if cycle > p.Cycle {
		p.Cycles[cause] += cycle - p.Cycle
		p.Cycle = cycle
	}
}

// hold stalls the pipeline, and delays the result in a register by as much. A stall is long if it outlasts everything
// in flight. All long stalls from one state lead to the same state, which is remembered.
func (p *Pipeline) hold(result uint8, cycles int64, cause trace.Cause) {
	from := p.stillIn()
	isLong := from != nil && from.table != nil && cycles >= from.quietAfter()
	if isLong && from.afterStall != nil && from.stallResult == result {
		p.waitFor(p.Cycle+cycles, cause)
		p.restore(from.afterStall)
		return
	}
	p.refresh()
	p.waitFor(p.Cycle+cycles, cause)
	p.ready[result] += cycles
	if isLong {
		from.afterStall = from.table.intern(p)
		from.stallResult = result
	}
}

// announce makes the hint that just issued the live one.
func (p *Pipeline) announce(s *Step, target uint32) {
	if s.Flags == isa.Prefetch {
		return // hbrp predicts nothing
	}
	issued := p.Cycle - 1
	p.HintTarget = target
	p.hint = hint{
		live:    true,
		branch:  s.rules.hinted,
		fetched: issued + int64(p.Timing.HintDelay),
		armed:   p.Instructions + int64(p.Timing.HintGap) + 1,
	}
}

// resolve charges for the branch at pc, which just issued and went to target if it was taken.
func (p *Pipeline) resolve(pc, target uint32, taken bool) {
	p.refresh()
	hinted := p.hint.live && p.hint.branch == pc && p.Instructions >= p.hint.armed
	switch {
	case hinted && taken && target == p.HintTarget:
		p.fetched = p.hint.fetched
	case hinted || taken:
		p.refetch()
	}
}

// flush charges for a sync, which throws away all that was fetched.
func (p *Pipeline) flush() {
	p.refetch()
	p.hint.live = false
}

// refetch charges for a branch miss.
func (p *Pipeline) refetch() {
	p.refresh()
	p.fetched = p.Cycle + int64(p.Timing.BranchMiss)
}

// Replay issues the first n steps of a block without executing them. It leaves HintTarget as it is, and a branch
// unresolved.
func (p *Pipeline) Replay(b *Block, n int) {
	p.refresh()
	for i := range n {
		s := &b.Steps[i]
		p.issue(&s.rules, b.Address(i))
		if s.Flow == isa.Hint {
			p.announce(s, p.HintTarget)
		}
	}
}
