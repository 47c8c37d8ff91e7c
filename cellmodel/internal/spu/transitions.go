package spu

import (
	"slices"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Transition caches the timing of one pass through a block. The pipeline's state before the block (From) and the
// block with its outcome (Way) determine the state after it (To) and the cycles, so each is computed only once.
type Transition struct {
	From   Tag // Vacant if the slot holds no transition
	Way    Way
	To     Tag
	Cycles int32 // the total
	Causes Tally // the same cycles, by cause
}

// A Tag identifies a State in a table of transitions. It has nothing to do with DMA tags.
type Tag uint32

// Vacant is the From of an empty slot. It is zero, so that a new table is empty.
const Vacant Tag = 0

// A transition's hash is the sum of its From and its Way. Both are multiples of SlotSize, so the hash modulo the size
// of the table in bytes is the offset of the first slot to try, and translated code need not scale it.
const (
	SlotSize = 32 // bytes
	// tagStride is the difference between consecutive tags. It is an odd number of slots, so that the transitions of
	// one way spread over the whole table. Which odd number is a choice. A small one would make neighbouring states
	// collide, because ways are only one slot apart.
	tagStride = 157 * SlotSize
)

// This fails to compile unless a transition fills a slot.
var _ [SlotSize]byte = [unsafe.Sizeof(Transition{})]byte{}

// An Outcome is how a block ended.
type Outcome uint32

const (
	FellThrough Outcome = iota // no branch was taken
	Unfinished                 // the block's last step has issued, and is left for Core.Finish
	Taken                      // a branch was taken to anywhere but the hint's target
	TakenToHint                // a branch was taken to the hint's target

	numOutcomes = 4
)

// A Way identifies a way through a block: it encodes the block's index in a table, and an Outcome.
type Way uint32

// WayOf returns the Way for outcome o of a block. block is the index that [Transitions.Add] returned.
func WayOf(block uint32, o Outcome) Way { return Way(block*numOutcomes+uint32(o)) * SlotSize }

// block returns the index of the way's block.
func (w Way) block() uint32 { return uint32(w / SlotSize / numOutcomes) }

// Outcome returns how the way's block ended.
func (w Way) Outcome() Outcome { return Outcome((w / SlotSize) % numOutcomes) }

// A Tally counts cycles by cause. It has four fields so that translated code can keep it in one vector register. The
// cycles that it does not count are single issues. They are derived from the total, because a block can add a negative
// number of them: its first instruction may pair with the last of the previous block.
type Tally struct {
	dual       uint32 // cycles in which two instructions issued
	dependency uint32 // cycles of waiting for an operand
	dpStall    uint32 // cycles of stall after a double-precision instruction
	branch     uint32 // cycles of waiting for instructions to be fetched
}

func tallyOf(cycles *trace.Breakdown) Tally {
	return Tally{
		dual:       uint32(cycles[trace.DualIssue]),
		dependency: uint32(cycles[trace.Dependency]),
		dpStall:    uint32(cycles[trace.DPStall]),
		branch:     uint32(cycles[trace.Branch]),
	}
}

func (t *Tally) add(other *Tally) {
	t.dual += other.dual
	t.dependency += other.dependency
	t.dpStall += other.dpStall
	t.branch += other.branch
}

// Budget returns how many cycles a caller may run by transitions before it must call [Transitions.Leave], when running
// up to cycle limit. The result is capped so that it fits in a Tally, and so that Go's scheduler, which cannot preempt
// translated code, does not wait long.
func (p *Pipeline) Budget(limit int64) int32 {
	const most = 1 << 18 // cycles; a choice: a smaller cap only makes the caller leave and enter the table more often
	remaining := max(limit, p.Cycle) - p.Cycle
	return int32(min(remaining, most))
}

// Transitions is a table of the pipeline states and the transitions that a core has encountered. Several cores with the
// same timing may share one. It must be Reset before use.
type Transitions struct {
	// Slots is a hash table with linear probing. Its length is a power of two, and at most a quarter is used.
	Slots []Transition
	// Counts holds how often each slot's transition has been taken since [Transitions.settle] last added the counts to
	// the profile. It is nil without a profile.
	Counts []int64

	used    int               // the number of slots that are not vacant
	usable  bool              // set by Reset; cleared when the table outgrows MaxTransitions, and by Core.dropBlocks
	blocks  []*Block          // by the index that Add gave
	states  []*State          // in order of tag
	byKey   map[string]*State // the same, by State.appendKey
	timing  isa.Timing        // that of the pipeline given to Reset
	profile *Profile          // likewise; it may be nil

	// These are reused by each call of intern.
	scratch State
	key     []byte
}

// MaxTransitions is how many transitions, or states, a table may hold before it needs a Reset. The value is a
// choice: that many transitions take 16 MiB of Slots. A program that needs more has to compute its transitions again.
const MaxTransitions = 1 << 17

// Reset empties the table, and readies it for pipelines with p's timing and profile.
func (t *Transitions) Reset(p *Pipeline) {
	t.settle()
	*t = Transitions{
		states:  []*State{emptyState},
		byKey:   map[string]*State{string(emptyState.appendKey(nil)): emptyState},
		usable:  true,
		timing:  p.Timing,
		profile: p.Profile,
	}
	const firstSlots = 256
	t.resize(firstSlots)
	if p.Profile != nil && !slices.Contains(p.Profile.tables, t) {
		p.Profile.tables = append(p.Profile.tables, t)
	}
}

// Serves reports whether a pipeline can use the table without a Reset. It does not compare timings: pipelines that
// share a table must have the same one.
func (t *Transitions) Serves(p *Pipeline) bool {
	return t.usable && t.profile == p.Profile
}

// checkSize makes Serves return false once the table is too large.
func (t *Transitions) checkSize() {
	if max(t.used, len(t.states)) > MaxTransitions {
		t.usable = false
	}
}

// Add makes a block known to the table, and returns its index.
func (t *Transitions) Add(b *Block) uint32 {
	t.blocks = append(t.blocks, b)
	return uint32(len(t.blocks) - 1)
}

// Block returns the block through which a way leads. It may be another core's.
func (t *Transitions) Block(w Way) *Block { return t.blocks[w.block()] }

// Enter returns the tag of the state that a pipeline is in.
func (t *Transitions) Enter(p *Pipeline) Tag {
	s := p.restoredState()
	if s == nil || !t.holds(s) {
		s = t.intern(p)
	}
	return s.tag()
}

// holds reports whether s is in the table. A state from another table, or from this one before a Reset, is not.
func (t *Transitions) holds(s *State) bool { return s.index < len(t.states) && t.states[s.index] == s }

// Leave updates p after a run of transitions. cycles and causes are their totals, and the tag is the last transition's
// To.
func (t *Transitions) Leave(p *Pipeline, cycles int64, causes *Tally, to Tag) {
	stalls := int64(causes.dependency) + int64(causes.dpStall) + int64(causes.branch)
	single := cycles - int64(causes.dual) - stalls
	p.Cycle += cycles
	p.Cycles[trace.SingleIssue] += single
	p.Cycles[trace.DualIssue] += int64(causes.dual)
	p.Cycles[trace.Dependency] += int64(causes.dependency)
	p.Cycles[trace.DPStall] += int64(causes.dpStall)
	p.Cycles[trace.Branch] += int64(causes.branch)
	p.Instructions += single + 2*int64(causes.dual)
	p.restore(t.state(to))
}

// tag returns the state's Tag. The index is counted from 1, so that no state's tag is Vacant.
func (s *State) tag() Tag { return Tag(s.index+1) * tagStride }

// state is the inverse of State.tag.
func (t *Transitions) state(tag Tag) *State { return t.states[tag/tagStride-1] }

// intern returns the table's State that equals p's current state, and adds it if it is new.
func (t *Transitions) intern(p *Pipeline) *State {
	p.save(&t.scratch)
	if t.profile == nil {
		t.scratch.last = 0 // only a profile needs it, and it would multiply the states
	}
	t.key = t.scratch.appendKey(t.key[:0])
	if known := t.byKey[string(t.key)]; known != nil {
		return known
	}
	s := &State{
		interlocks: t.scratch.interlocks,
		pending:    slices.Clone(t.scratch.pending),
		table:      t,
		index:      len(t.states),
	}
	t.states = append(t.states, s)
	t.byKey[string(t.key)] = s
	t.checkSize()
	return s
}

// slotOf returns the index of the slot that holds the transition for a starting state and w. If there is none, it
// returns the vacant slot in which that transition belongs.
func (t *Transitions) slotOf(from Tag, w Way) uint32 {
	mask := uint32(len(t.Slots) - 1)
	first := (uint32(from) + uint32(w)) / SlotSize
	for i := first; ; i++ {
		slot := &t.Slots[i&mask]
		found := slot.From == from && slot.Way == w
		if found || slot.From == Vacant {
			return i & mask
		}
	}
}

// Learn computes and adds a transition that the table lacks, and returns the index of its slot. It may resize the
// table, which moves all the slots.
func (t *Transitions) Learn(from Tag, w Way) uint32 {
	var p Pipeline
	t.replay(&p, from, w)
	t.used++
	t.checkSize()
	const slotsPerTransition = 4 // at least, so that most searches end at the first slot
	if t.used > len(t.Slots)/slotsPerTransition {
		t.resize(2 * len(t.Slots))
	}
	i := t.slotOf(from, w)
	t.Slots[i] = Transition{
		From:   from,
		Way:    w,
		To:     t.intern(&p).tag(),
		Cycles: int32(p.Cycles.Total()),
		Causes: tallyOf(&p.Cycles),
	}
	return i
}

// replay puts p, a new pipeline, in the given state, and issues the block of w with w's outcome.
func (t *Transitions) replay(p *Pipeline, from Tag, w Way) {
	// Only whether a branch goes to the hint's target matters, so any two addresses will do.
	const hinted, elsewhere = 0, isa.InstSize
	const taken, notTaken = true, false
	p.Timing = t.timing
	p.HintTarget = hinted
	p.Cycle = 1 // leaves a cycle in which the first instruction may pair with the last block's
	p.restore(t.state(from))

	b := t.Block(w)
	p.Replay(b, len(b.Steps))
	branch := b.lastPC
	switch w.Outcome() {
	case TakenToHint:
		p.resolve(branch, hinted, taken)
	case Taken:
		p.resolve(branch, elsewhere, taken)
	case FellThrough:
		if b.Last().Flow == isa.Conditional {
			p.resolve(branch, elsewhere, notTaken)
		}
	case Unfinished: // Core.Finish applies any penalty
	}
}

// resize moves the transitions to a new hash table, whose size is a power of two.
func (t *Transitions) resize(slots int) {
	t.settle()
	old := t.Slots
	t.Slots = make([]Transition, slots)
	if t.profile != nil {
		t.Counts = make([]int64, slots)
	}
	for _, tr := range old {
		if tr.From != Vacant {
			t.Slots[t.slotOf(tr.From, tr.Way)] = tr
		}
	}
}

// settle adds the cycles of the counted transitions to the profile, and clears Counts.
func (t *Transitions) settle() {
	for i, count := range t.Counts {
		if count == 0 {
			continue
		}
		scaled := *t.profile // the copy shares the profile's samples
		scaled.times = count
		t.replay(&Pipeline{Profile: &scaled}, t.Slots[i].From, t.Slots[i].Way)
		t.Counts[i] = 0
	}
}
