package spu

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A state is all that a pipeline's past means for its future, with times
// counted from its Cycle and Instructions. It leaves out the hint's target,
// which may be data.
type state struct {
	front
	pending []pending
	tag     uint32 // its name in a passage
}

// A pending register is one that can still hold an instruction back.
type pending struct {
	reg   uint8
	ready int64
}

// empty is the state after a Reset, and the first in every memo.
var empty = &state{tag: tagStride}

// follow makes f like another front, with every time moved. Times that have
// passed are all alike. The hint's target stays as it is.
func (f *front) follow(other *front, cycles, instructions int64) {
	f.dpFree, f.fetched, f.pairs = max(other.dpFree+cycles, 0), max(other.fetched+cycles, 0), other.pairs
	f.hint.branch, f.hint.live = other.hint.branch, other.hint.live
	f.hint.fetched, f.hint.armed = max(other.hint.fetched+cycles, 0), max(other.hint.armed+instructions, 0)
}

// enter puts the pipeline in a state, as of its present counts.
func (p *Pipeline) enter(s *state) {
	p.follow(&s.front, p.Cycle, p.Instructions)
	p.packed, p.packedAt = s, p.Cycle
}

// unpack brings ready up to date, so that instructions can issue.
func (p *Pipeline) unpack() {
	if p.packed == nil {
		return
	}
	for reg := range p.targets {
		p.ready[reg] = 0
	}
	clear(p.written[:])
	for _, r := range p.packed.pending {
		p.setReady(r.reg, p.packedAt+r.ready)
	}
	p.packed = nil
}

// targets lists the registers that have a time in ready.
func (p *Pipeline) targets(yield func(uint8) bool) {
	for i, set := range p.written[:isa.NumRegs/64] {
		for ; set != 0; set &= set - 1 {
			if !yield(uint8(64*i + bits.TrailingZeros64(set))) {
				return
			}
		}
	}
}

// replay issues the first n steps of a block that ran as translated code, which
// has already set the hint's target.
func (p *Pipeline) replay(b *block, n int) {
	p.unpack()
	for i := range n {
		s := &b.steps[i]
		if p.issue(&s.slot, b.address(i)); s.flow == isa.Hint {
			p.announce(s.Inst, (b.address(i)+uint32(s.Hinted))&b.limit, p.hint.target)
		}
	}
}

// An outcome is the way in which a block ended.
type outcome uint32

const (
	fellThrough  outcome = iota
	stoppedShort         // before its last step, which is the interpreter's
	taken                // to anywhere but the hint's target
	takenToHint
)

// A site is a translated block's index and an outcome. Like a state's tag, it is a
// multiple of the size of a passage, and their sum is the offset at which the
// search for their passage starts.
type site uint32

const (
	passageSize = 32
	tagStride   = 157 * passageSize // spreads one site's passages over the table
)

func siteOf(b *block, o outcome) site { return site(b.index<<2|uint32(o)) * passageSize }
func (s site) index() uint32          { return uint32(s/passageSize) >> 2 }
func (s site) outcome() outcome       { return outcome(s / passageSize & 3) }

// A passage is one way through a block: from which state, to which, and at what
// cost. Translated code reads it.
type passage struct {
	from   uint32 // zero in a vacant slot
	site   site
	to     uint32
	cycles int32
	causes tally
}

// A tally counts the cycles of each of the tallied causes. The other cycles are
// single issues, whose count falls when a block's first instruction pairs with
// the last of the block before.
type tally [4]uint32

var tallied = [...]trace.Cause{trace.DualIssue, trace.Dependency, trace.DPStall, trace.Branch}

// charge adds the cost of some passages.
func (p *Pipeline) charge(cycles int64, causes *tally) {
	single := cycles
	for i, n := range causes {
		p.Cycles[tallied[i]] += int64(n)
		single -= int64(n)
	}
	p.Cycle += cycles
	p.Cycles[trace.SingleIssue] += single
	p.Instructions += single + 2*int64(causes[0])
}

// A memo holds the states and passages that one core has met.
type memo struct {
	states   []*state
	byKey    map[string]*state
	passages []passage // a hash table with linear probing, a power of two long
	used     int
	key      []byte
	pending  []pending
}

func newMemo() memo {
	m := memo{byKey: map[string]*state{}, passages: make([]passage, 256)}
	m.states = []*state{empty}
	m.byKey[string(empty.appendKey(nil))] = empty
	return m
}

func (m *memo) state(tag uint32) *state { return m.states[tag/tagStride-1] }

// stateOf returns the one state that stands for all pipelines like p.
func (m *memo) stateOf(p *Pipeline) *state {
	if p.packed != nil && p.packedAt == p.Cycle {
		return p.packed
	}
	p.unpack()
	horizon := p.Cycle
	if p.pairs {
		horizon-- // the next instruction may issue in the cycle before
	}
	found := m.pending[:0]
	for reg := range p.targets {
		if ready := p.ready[reg]; ready > horizon {
			found = append(found, pending{reg, ready - p.Cycle})
		}
	}
	probe := state{pending: found}
	probe.follow(&p.front, -p.Cycle, -p.Instructions)
	m.pending, m.key = found, probe.appendKey(m.key[:0])
	s := m.byKey[string(m.key)]
	if s == nil {
		s = &state{front: probe.front, pending: slices.Clone(found), tag: uint32(len(m.states)+1) * tagStride}
		m.states, m.byKey[string(m.key)] = append(m.states, s), s
	}
	return s
}

func (s *state) appendKey(key []byte) []byte {
	key = append(key, ones[uint8](s.pairs), ones[uint8](s.hint.live))
	for _, n := range [...]int64{s.dpFree, s.fetched, int64(s.hint.branch), s.hint.fetched, s.hint.armed} {
		key = binary.AppendUvarint(key, uint64(n))
	}
	for _, r := range s.pending {
		key = binary.AppendUvarint(append(key, r.reg), uint64(r.ready))
	}
	return key
}

// learn works out a passage on a pipeline of its own, and records it.
func (m *memo) learn(timing isa.Timing, from uint32, b *block, o outcome) {
	const start, hinted, elsewhere = 1, 0, 4
	p, n := Pipeline{timing: timing, Cycle: start}, len(b.steps)
	p.enter(m.state(from))
	if o == stoppedShort {
		n--
	}
	p.replay(b, n)
	switch last := b.last().flow; {
	case o == takenToHint:
		p.resolve(b.address(n-1), hinted, true)
	case o == taken || o == fellThrough && last == isa.Conditional:
		p.resolve(b.address(n-1), elsewhere, o == taken)
	}
	found := passage{from: from, site: siteOf(b, o), to: m.stateOf(&p).tag, cycles: int32(p.Cycle - start)}
	for i, cause := range tallied {
		found.causes[i] = uint32(p.Cycles[cause])
	}

	if m.used++; 4*m.used > len(m.passages) {
		old := m.passages
		m.passages = make([]passage, 2*len(old))
		for _, known := range old {
			if known.from != 0 {
				m.insert(known)
			}
		}
	}
	m.insert(found)
}

func (m *memo) insert(p passage) {
	mask := uint32(len(m.passages) - 1)
	i := (p.from + uint32(p.site)) / passageSize
	for m.passages[i&mask].from != 0 {
		i++
	}
	m.passages[i&mask] = p
}
