package jit

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A transition is one way through a block: from which state of the pipeline, to which, and at what cost.
type transition struct {
	from   uint32 // a state's tag, or zero in a vacant slot
	exit   blockExit
	to     uint32 // a state's tag
	cycles int32
	causes tally
}

// Tags and blockExits are multiples of slotSize, so that their sum is a transition's hash: the offset in bytes of the
// first slot to try. Translated code finds it with one addition.
const (
	slotSize  = 32
	tagStride = 157 * slotSize // spreads one exit's transitions over the table
)

// This fails to compile unless a transition fills a slot.
var _ [slotSize]byte = [unsafe.Sizeof(transition{})]byte{}

// A state is a state of the pipeline, with the tag by which translated code knows it.
type state struct {
	spu.State
	tag uint32
}

// emptyState is the first in every table.
var emptyState = &state{State: *spu.Empty, tag: tagStride}

// An outcome is the way in which a block ended.
type outcome uint32

const (
	fellThrough  outcome = iota
	stoppedShort         // before its last step, which is the interpreter's
	taken                // to anywhere but the hint's target
	takenToHint

	numOutcomes = 4
)

// A blockExit is an outcome of one translation.
type blockExit uint32

func exitOf(translation uint32, o outcome) blockExit {
	return blockExit(translation*numOutcomes+uint32(o)) * slotSize
}

// translation returns an index in arena.installed.
func (e blockExit) translation() uint32 { return uint32(e / slotSize / numOutcomes) }
func (e blockExit) outcome() outcome    { return outcome(e / slotSize % numOutcomes) }

// A tally counts cycles by cause, in the four lanes of a vector register. The other cycles are single issues. Those
// could not be tallied, as their count falls when a block's first instruction pairs with the last of the block before.
type tally struct{ dual, dependency, dpStall, branch uint32 }

func tallyOf(cycles *trace.Breakdown) tally {
	return tally{
		dual:       uint32(cycles[trace.DualIssue]),
		dependency: uint32(cycles[trace.Dependency]),
		dpStall:    uint32(cycles[trace.DPStall]),
		branch:     uint32(cycles[trace.Branch]),
	}
}

// charge adds to a pipeline's counts the cycles of some transitions, of which t is the tally.
func (t *tally) charge(p *spu.Pipeline, cycles int64) {
	single := cycles - int64(t.dual) - int64(t.dependency) - int64(t.dpStall) - int64(t.branch)
	p.Cycle += cycles
	p.Cycles[trace.SingleIssue] += single
	p.Cycles[trace.DualIssue] += int64(t.dual)
	p.Cycles[trace.Dependency] += int64(t.dependency)
	p.Cycles[trace.DPStall] += int64(t.dpStall)
	p.Cycles[trace.Branch] += int64(t.branch)
	p.Instructions += single + 2*int64(t.dual)
}

// A transitionTable holds the states and transitions that the cores have met.
type transitionTable struct {
	states []*state          // in order of tag
	byKey  map[string]*state // the same, by spu.State.AppendKey

	// slots is a hash table with linear probing. Its length is a power of two, and at most a quarter is used.
	slots []transition
	used  int

	// These are reused by each call of intern.
	scratch spu.State
	key     []byte
}

// maxTransitions is how many transitions, or states, a table may gather before the cache is flushed.
const maxTransitions = 1 << 17

func newTransitionTable() transitionTable {
	return transitionTable{
		states: []*state{emptyState},
		byKey:  map[string]*state{string(emptyState.AppendKey(nil)): emptyState},
		slots:  make([]transition, 256),
	}
}

func (t *transitionTable) full() bool { return max(t.used, len(t.states)) > maxTransitions }

func (t *transitionTable) state(tag uint32) *state { return t.states[tag/tagStride-1] }

// intern returns the one state that stands for all pipelines like p.
func (t *transitionTable) intern(p *spu.Pipeline) *state {
	p.Save(&t.scratch)
	t.key = t.scratch.AppendKey(t.key[:0])
	if s := t.byKey[string(t.key)]; s != nil {
		return s
	}
	s := &state{State: t.scratch.Clone(), tag: uint32(len(t.states)+1) * tagStride}
	t.states = append(t.states, s)
	t.byKey[string(t.key)] = s
	return s
}

// learn works out a transition through block b on a pipeline of its own, and records it.
func (t *transitionTable) learn(from uint32, exit blockExit, b *spu.Block, timing *isa.Timing) {
	const (
		start             = 1    // leaves a cycle in which the first instruction may pair with the last block's
		hinted, elsewhere = 0, 4 // only whether a branch goes to the hint's target matters
	)
	p := spu.Pipeline{Timing: *timing, Cycle: start, HintTarget: hinted}
	p.Restore(&t.state(from).State)

	steps := len(b.Steps)
	if exit.outcome() == stoppedShort {
		steps--
	}
	p.Replay(b, steps)

	branch := b.Address(len(b.Steps) - 1)
	switch exit.outcome() {
	case takenToHint:
		p.Resolve(branch, hinted, true)
	case taken:
		p.Resolve(branch, elsewhere, true)
	case fellThrough:
		if b.Last().Flow == isa.Conditional {
			p.Resolve(branch, elsewhere, false)
		}
	}
	t.add(transition{
		from:   from,
		exit:   exit,
		to:     t.intern(&p).tag,
		cycles: int32(p.Cycle - start),
		causes: tallyOf(&p.Cycles),
	})
}

func (t *transitionTable) add(tr transition) {
	t.used++
	if 4*t.used > len(t.slots) {
		t.grow()
	}
	t.place(tr)
}

func (t *transitionTable) grow() {
	old := t.slots
	t.slots = make([]transition, 2*len(old))
	for _, tr := range old {
		if tr.from != 0 {
			t.place(tr)
		}
	}
}

// place puts a transition in the first vacant slot that the search stub would try.
func (t *transitionTable) place(tr transition) {
	mask := uint32(len(t.slots) - 1)
	i := (tr.from + uint32(tr.exit)) / slotSize
	for t.slots[i&mask].from != 0 {
		i++
	}
	t.slots[i&mask] = tr
}
