package spu

import (
	"encoding/binary"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A State is everything in a pipeline that affects when later instructions issue, except its HintTarget. Times are
// relative to the pipeline's Cycle and Instructions, so a loop soon meets the same states again.
type State struct {
	interlocks
	pending []pending // in order of register

	table *Transitions // the table that holds the state; nil for emptyState, which every table holds
	index int          // the state's index in table.states

	// afterStall is the state to which the last long stall on a channel led from this one, or nil. It is valid only for
	// a channel instruction that writes the register stallResult. See Pipeline.hold.
	afterStall  *State
	stallResult uint8
}

// A pending is a register whose value is not ready yet, and so can delay an instruction.
type pending struct {
	reg uint8
	// ready is the cycles from the pipeline's Cycle until reg can be read. It can be 0 when pairs is set, because
	// the next instruction could otherwise issue in the cycle before Cycle, together with the last one.
	ready int64
}

// quietAfter returns the number of cycles after which nothing in s can delay an instruction.
func (s *State) quietAfter() int64 {
	cycles := max(s.dpFree, s.fetched, s.hint.fetched)
	for _, r := range s.pending {
		cycles = max(cycles, r.ready)
	}
	return cycles
}

// emptyState is the state after a Reset, and the first state in every table.
var emptyState = new(State)

// appendKey appends an encoding of s to key. Two states have the same encoding only if they are equal.
func (s *State) appendKey(key []byte) []byte {
	key = append(key, ones[uint8](s.pairs), ones[uint8](s.hint.live)) // a byte for each bool
	fields := [...]int64{s.dpFree, s.fetched, int64(s.hint.branch), s.hint.fetched, s.hint.armed, int64(s.last)}
	for _, n := range fields {
		key = binary.AppendUvarint(key, uint64(n))
	}
	for _, r := range s.pending {
		key = append(key, r.reg)
		key = binary.AppendUvarint(key, uint64(r.ready))
	}
	return key
}

// setShifted makes k a copy of other that is later by some cycles and instructions, or earlier if they are negative.
// A time that would be negative is in the past, where its value no longer matters, and becomes zero.
func (k *interlocks) setShifted(other *interlocks, cycles, instructions int64) {
	k.dpFree = max(other.dpFree+cycles, 0)
	k.fetched = max(other.fetched+cycles, 0)
	k.pairs = other.pairs
	k.last = other.last
	k.hint.live = other.hint.live
	k.hint.branch = other.hint.branch
	k.hint.fetched = max(other.hint.fetched+cycles, 0)
	k.hint.armed = max(other.hint.armed+instructions, 0)
}

// save sets s's interlocks and pending registers to the pipeline's. It reuses the memory of s.pending.
func (p *Pipeline) save(s *State) {
	p.refresh()
	earliestIssue := p.Cycle
	if p.pairs { // the next instruction may share the last one's cycle
		earliestIssue--
	}
	s.setShifted(&p.interlocks, -p.Cycle, -p.Instructions)
	s.pending = s.pending[:0]
	for reg := range p.writtenRegisters {
		if p.ready[reg] > earliestIssue {
			s.pending = append(s.pending, pending{reg: reg, ready: p.ready[reg] - p.Cycle})
		}
	}
}

// restore puts the pipeline in state s, relative to its current Cycle and Instructions. It only records s, and refresh
// does the work later. s must not change afterwards.
func (p *Pipeline) restore(s *State) {
	p.restored = s
	p.restoredAt = p.Cycle
}

// restoredState returns the state that was last restored, or nil if the pipeline has advanced or been refreshed
// since. It is far faster than save.
func (p *Pipeline) restoredState() *State {
	if p.restoredAt != p.Cycle {
		return nil
	}
	return p.restored
}

// refresh completes any pending restore. Call it before using the interlocks or the scoreboard.
func (p *Pipeline) refresh() {
	if p.restored != nil {
		p.rebuild()
	}
}

// rebuild fills in the interlocks and the scoreboard from the restored state.
func (p *Pipeline) rebuild() {
	p.setShifted(&p.restored.interlocks, p.restoredAt, p.Instructions)
	for reg := range p.writtenRegisters {
		p.ready[reg] = 0
	}
	clear(p.written[:])
	for _, r := range p.restored.pending {
		p.setReady(r.reg, p.restoredAt+r.ready)
	}
	p.restored = nil
}

// writtenRegisters iterates over the general registers whose bit is set in written.
func (p *Pipeline) writtenRegisters(yield func(uint8) bool) {
	for i, set := range p.written[:isa.NumRegs/regsPerSet] {
		for set != 0 {
			reg := regsPerSet*i + bits.TrailingZeros64(set)
			if !yield(uint8(reg)) {
				return
			}
			set &= set - 1 // clears the lowest bit
		}
	}
}
