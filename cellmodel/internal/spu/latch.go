package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// A DMA command takes six channel writes, and waiting for it takes two more and a read. Leaving Run for each would be
// slow, so the writes that can only leave a value for later go to latches:
//
//   - The parameters of the next command, from isa.LSA to isa.TagID, are always latched.
//   - The tag mask is latched unless a request for the tags' status may be waiting, which the new mask would change.
//   - Such a request is latched if it is for AllTags, since its answer is the same whenever it is asked.
//
// The last two kinds of write are conditional: they latch only while the latch of isa.WrTagUpdate is zero. If that
// holds AllTags, Run's caller has yet to take a request. Any other value is put there by the caller, to make each such
// write leave Run.

const (
	// NumLatches counts the channels from isa.LSA to isa.WrTagUpdate. The latch of isa.Cmd is not used.
	NumLatches = isa.WrTagUpdate - isa.LSA + 1
	// AllTags is the request that is answered when all the tag groups in the mask are complete.
	AllTags = 2
	// TagRequest is the latch of isa.WrTagUpdate.
	TagRequest = firstLatch + isa.WrTagUpdate - isa.LSA
)

// Latch returns the place of the value that a channel holds.
func (c *Core) Latch(channel int) *uint32 { return &c.Latches[channel-isa.LSA][Preferred] }

// Latches reports whether the step is a write to a latch, which has become a copy whose operand T is that latch. Its
// Flow is Compute, or System if it is conditional.
func (s *Step) Latches() bool { return latches(s.Inst) }

func latches(in isa.Inst) bool {
	return in.Op == isa.Wrch && isa.LSA <= in.Imm && in.Imm <= isa.WrTagUpdate && in.Imm != isa.Cmd
}

// tryLatch carries out a conditional write to a latch, and reports whether it could.
func (c *Core) tryLatch(latch, value *Quad) bool {
	request := &c.Latches[TagRequest-firstLatch]
	if request[Preferred] != 0 {
		return false
	}
	if latch == request && value[Preferred] != AllTags {
		return false
	}
	*latch = *value
	return true
}
