package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Pipeline computes the cycle in which each of a core's instructions issues. The SPU issues in order, on an even and
// an odd pipe, and can issue an aligned pair of instructions in one cycle if the first is for the even pipe and the
// second for the odd. It predicts that no branch is taken, unless a hint instruction has named the branch and its
// target.
//
// A Pipeline never sees data, only register numbers and where branches went.
type Pipeline struct {
	Cycle        int64           // the first cycle in which nothing has issued yet
	Cycles       trace.Breakdown // the cycles before Cycle, by cause
	Instructions int64           // how many have issued
	// HintTarget is the address that the last hint predicted. It may be computed from data, so a State does not include
	// it.
	HintTarget uint32

	// Profile receives every cycle, if it is set, except those in which a channel blocks. It is up to date only after
	// [Profile.Settle].
	Profile *Profile

	interlocks

	// ready is the scoreboard: the first cycle in which each register can be read.
	ready [scoreboardSize]int64
	// written has a bit for each element of ready, so that saving and restoring a State need not visit them all. A
	// general register's element is zero if its bit is clear.
	written [scoreboardSize / regsPerSet]uint64

	// If restored is not nil, the pipeline was in that state at cycle restoredAt and has issued nothing since, and the
	// interlocks and the scoreboard are stale. Running by Transitions does not use them, so they are rebuilt only on
	// demand, by refresh.
	restored   *State
	restoredAt int64

	// Timing must not change once the core has run.
	Timing isa.Timing
}

// scoreboardSize exceeds the number of registers so that indexing the scoreboard by a byte needs no bounds check.
const scoreboardSize = 1 << 8

// regsPerSet is the number of bits in an element of Pipeline.written.
const regsPerSet = 64

// interlocks are the conditions other than its operands that can delay an instruction.
type interlocks struct {
	dpFree  int64 // the first cycle after the stall of the last double-precision instruction
	fetched int64 // the first cycle in which the code after the last branch, sync or interrupt can issue
	pairs   bool  // the last instruction left the odd pipe free for the next, in the same cycle
	hint    hint
	last    uint32 // the last instruction's address, to which a profile attributes the waits for dpFree and fetched
}

// A hint is the prediction of the latest hint instruction. The SPU keeps only one.
type hint struct {
	live    bool   // if not, the other fields mean nothing
	branch  uint32 // the address of the branch that it predicts
	fetched int64  // the cycle in which its target can issue
	armed   int64  // the least value of Instructions, counting the branch, at which the hint takes effect
}

// Two extra registers stand in for absent operands.
const (
	noSource = isa.NumRegs + iota // is always ready
	noTarget                      // is never read
)

// issueRules describe an instruction's timing.
type issueRules struct {
	sources     [isa.MaxSources]uint8 // padded with noSource
	sourceCount uint8
	target      uint8  // the register that it writes, or noTarget
	odd         bool   // it uses the odd pipe, and so can be the second of a pair
	leads       bool   // it can be the first of a pair
	latency     uint16 // cycles until its result can be read
	stall       uint16 // cycles after it in which nothing issues
	hinted      uint32 // in a hint, the address of its branch
}

// rulesFor returns an instruction's rules under the pipeline's Timing. It leaves hinted for the caller to set.
func (p *Pipeline) rulesFor(in isa.Inst) issueRules {
	info := in.Op.Info()
	r := issueRules{
		sources: [isa.MaxSources]uint8{noSource, noSource, noSource},
		target:  noTarget,
		odd:     info.Class.Odd(),
		leads:   !info.Class.Odd() && !p.Timing.IssuesAlone(info.Class),
		latency: uint16(p.Timing.Latency(info.Class)),
		stall:   uint16(p.Timing.Stall(info.Class)),
	}
	sources := in.Sources(r.sources[:0]) // fills r.sources in place
	r.sourceCount = uint8(len(sources))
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
	p.restore(emptyState)
}

// LastPC returns the address of the last instruction that issued. It is valid only while there is a Profile.
func (p *Pipeline) LastPC() uint32 {
	if p.restored != nil {
		return p.restored.last
	}
	return p.last
}

// issue advances the pipeline by the instruction at pc, and adds its cycles to any profile. Call refresh first.
func (p *Pipeline) issue(r *issueRules, pc uint32) {
	if p.Profile == nil {
		p.place(r, pc)
		return
	}
	before := p.Cycles
	last := p.last
	p.place(r, pc)
	added := p.since(&before)
	p.Profile.add(pc, last, &added)
}

// since returns the cycles that have been added since an earlier copy of Cycles.
func (p *Pipeline) since(before *trace.Breakdown) (added trace.Breakdown) {
	for cause := range added {
		added[cause] = p.Cycles[cause] - before[cause]
	}
	return added
}

// place issues the instruction at pc in the first cycle that the rules allow, and counts any stall by its cause.
func (p *Pipeline) place(r *issueRules, pc uint32) {
	operandsReady := max(p.ready[r.sources[0]], p.ready[r.sources[1]], p.ready[r.sources[2]])
	completesPair := p.pairs && r.odd
	if completesPair && operandsReady < p.Cycle {
		// Dual issue: the instruction shares the previous instruction's cycle. No interlock can forbid that: the
		// previous instruction has waited for them all, and one that stalls the pipes never leads a pair.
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
	startsPair := pc%isa.PairSize == 0 // instructions are fetched in aligned pairs
	p.pairs = r.leads && startsPair
	p.last = pc
}

// setReady updates the scoreboard, and keeps written in step with it.
func (p *Pipeline) setReady(reg uint8, cycle int64) {
	p.ready[reg] = cycle
	p.written[reg/regsPerSet] |= 1 << (reg % regsPerSet)
}

// lastReady returns the source that an instruction would wait longest for.
func (p *Pipeline) lastReady(r *issueRules) uint8 {
	awaited := r.sources[0]
	for _, reg := range r.sources[1:] {
		if p.ready[reg] > p.ready[awaited] {
			awaited = reg
		}
	}
	return awaited
}

// Drain advances to the first cycle in which an instruction with no operands could issue.
func (p *Pipeline) Drain() {
	if p.Profile == nil && p.restored != nil {
		// This is waitForPipes, with the interlocks read from the restored state to save a refresh.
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

// waitForPipes advances past any double-precision stall and any branch penalty, which delay every instruction.
func (p *Pipeline) waitForPipes() {
	p.waitFor(p.dpFree, trace.DPStall)
	p.waitFor(p.fetched, trace.Branch)
}

// waitFor advances to cycle, unless the pipeline is already there, and counts the wait under cause.
func (p *Pipeline) waitFor(cycle int64, cause trace.Cause) {
	if cycle > p.Cycle {
		p.Cycles[cause] += cycle - p.Cycle
		p.Cycle = cycle
	}
}

// hold stalls the pipeline for some cycles. The register numbered result, or noTarget, becomes ready that much later.
//
// If the stall outlasts every delay that was pending when it began, the state after it does not depend on its length.
// hold then caches that state in the State from which the stall began, if that one belongs to a [Transitions] table.
func (p *Pipeline) hold(result uint8, cycles int64, cause trace.Cause) {
	from := p.restoredState()
	inTable := from != nil && from.table != nil
	cacheable := inTable && cycles >= from.quietAfter()
	if cacheable && from.afterStall != nil && from.stallResult == result {
		p.waitFor(p.Cycle+cycles, cause)
		p.restore(from.afterStall)
		return
	}
	p.refresh()
	p.waitFor(p.Cycle+cycles, cause)
	p.setReady(result, p.ready[result]+cycles)
	if cacheable {
		from.afterStall = from.table.intern(p)
		from.stallResult = result
	}
}

// setHint records the prediction of s, the hint instruction that has just issued. It replaces any earlier hint.
func (p *Pipeline) setHint(s *Step, target uint32) {
	if s.IsHbrp() {
		return // this form of hint, hbrp, names no branch
	}
	issued := p.Cycle - 1
	p.HintTarget = target
	p.hint = hint{
		live:    true,
		branch:  s.rules.hinted,
		fetched: issued + int64(p.Timing.HintDelay),
		armed:   p.Instructions + int64(p.Timing.HintGap) + 1, // the 1 is the branch itself
	}
}

// resolve sets when the instruction after the branch at pc can issue. The branch has just issued, and target is where
// it went if it was taken. A correctly hinted branch waits only for the hint's fetch. An unhinted branch that is not
// taken costs nothing, and any other branch is a miss.
func (p *Pipeline) resolve(pc, target uint32, taken bool) {
	p.refresh()
	isArmed := p.hint.live && p.Instructions >= p.hint.armed
	hasHint := isArmed && p.hint.branch == pc
	takenToHint := taken && target == p.HintTarget
	switch {
	case hasHint && takenToHint:
		p.fetched = p.hint.fetched
	case hasHint || taken:
		p.refetch()
	}
}

// flush applies the cost of a sync instruction, which discards the fetched instructions and the hint.
func (p *Pipeline) flush() {
	p.refetch()
	p.hint.live = false
}

// refetch delays the next instruction by the penalty of a mispredicted branch.
func (p *Pipeline) refetch() {
	p.refresh()
	p.fetched = p.Cycle + int64(p.Timing.BranchMiss)
	p.pairs = false // an interrupt may follow an instruction that could have started a pair
}

// Replay issues the first n steps of a block without executing them. A hint among them keeps the current HintTarget,
// and a branch's penalty is left for the caller to apply.
func (p *Pipeline) Replay(b *Block, n int) {
	p.refresh()
	for i := range n {
		s := &b.Steps[i]
		p.issue(&s.rules, b.Address(i))
		if s.Flow == isa.Hint {
			p.setHint(s, p.HintTarget)
		}
	}
}
