package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// A program issues a DMA command with six channel writes: five parameters, and then the command's opcode. One parameter
// is a tag, which puts the command in a tag group. To wait for commands, the program writes a mask of tag groups,
// writes a request for their status, and reads the status, which says which of them are complete.
//
// Returning from [Core.Run] for each of the nine instructions would be slow. So a write that only leaves a value for
// later use is stored in a latch, a hidden register of the core, where Run's caller finds the value when it needs it:
//
//   - The parameters of the next command, the channels from isa.LSA to isa.TagID, are always latched.
//   - The tag mask (isa.WrTagMask) is latched unless the cycle of the write matters. It does while events are enabled,
//     and while a request for the tag status may be pending, since a new mask changes what the request waits for.
//   - A request for the tag status (isa.WrTagUpdate) is latched on the same condition, and only if the request is
//     TagUpdateAll. The answer to that request is always the mask itself, so the cycle of the request does not matter.
//
// The last two kinds of write are called conditional. They depend on the request latch, the latch of isa.WrTagUpdate,
// which is in one of the three states below. A conditional write that cannot be latched makes Run return UsesChannel.

// TagUpdateAll is the value written to isa.WrTagUpdate to ask for the tag status once all the tag groups in the mask
// are complete. The Cell SDK calls it MFC_TAG_UPDATE_ALL.
const TagUpdateAll = 2

// The states of the request latch.
const (
	// LatchOpen means that no request is pending, and that a conditional write may be latched. Translated code
	// relies on this state being zero.
	LatchOpen = 0
	// LatchClosed is set by Run's caller when the caller must see each conditional write in the cycle that it issues.
	LatchClosed = 1
	// LatchHoldsRequest means that the core has latched a request, which Run's caller has yet to take. It is the value
	// that the program wrote.
	LatchHoldsRequest = TagUpdateAll
)

const (
	// NumLatches counts the channels from isa.LSA to isa.WrTagUpdate. The latch of isa.Cmd is not used, because
	// a write to that channel starts the command.
	NumLatches = isa.WrTagUpdate - isa.LSA + 1
	// RequestLatch is the Operand that names the request latch.
	RequestLatch = firstLatch + isa.WrTagUpdate - isa.LSA
)

// Latch returns a pointer to the word that is latched for a channel between isa.LSA and isa.WrTagUpdate.
func (c *Core) Latch(channel int) *uint32 { return &c.Latches[channel-isa.LSA][Preferred] }

// WritesLatch reports whether the step writes to a channel that has a latch. The decoder turns such a write into a
// register copy, from operand A to the latch, which is operand T. The step's Flow is isa.System if the write is
// conditional, and isa.Compute otherwise.
func (s *Step) WritesLatch() bool { return writesLatch(s.Inst) }

func writesLatch(in isa.Inst) bool {
	channel := in.Imm
	inRange := isa.LSA <= channel && channel <= isa.WrTagUpdate
	return in.Op == isa.Wrch && inRange && channel != isa.Cmd
}

// tryLatch carries out a conditional write of value to latch, and reports whether the write could be latched.
func (c *Core) tryLatch(latch, value *Quad) bool {
	request := &c.Latches[RequestLatch-firstLatch]
	if request[Preferred] != LatchOpen {
		return false
	}
	if latch == request && value[Preferred] != TagUpdateAll {
		return false
	}
	*latch = *value
	return true
}
