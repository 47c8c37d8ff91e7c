package channel

import (
	"encoding/binary"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// These are the architecture's opcodes for hints about the caching of a range of main memory. In the model a hint takes
// a place in the MFC's queue, and does nothing else.
const (
	sdcrt   mfc.Op = 0x80 // prefetch for reading
	sdcrtst mfc.Op = 0x81 // prefetch for writing
	sdcrst  mfc.Op = 0x8d // write back
	sdcrf   mfc.Op = 0x8f // write back and evict
)

// latchedCommand returns a command with opcode op and the parameters in the core's latches, which hold the words last
// written to the parameter channels. The result is u.command, which the next call overwrites.
//
// The latches keep their values for the next command, except that the optional high word of the effective (main
// memory) address goes back to zero.
func (u *Unit) latchedCommand(op mfc.Op) *mfc.Command {
	core := u.spe.Core
	c := &u.command
	addressMask := uint32(len(core.LS) - 1) // the local store's size is a power of two
	high := *core.Latch(isa.EAH)
	low := *core.Latch(isa.EAL)
	if op.IsList() {
		low &= addressMask // in a list command, EAL is the list's address in the local store
	}
	c.Op = op
	c.Tag = int(uint16(*core.Latch(isa.TagID))) // only the lower half of the word is the tag
	c.LS = int(*core.Latch(isa.LSA) & addressMask)
	c.EA = (uint64(high) << 32) | uint64(low)
	c.Size = int(*core.Latch(isa.Size))
	if !op.IsTransfer() { // it may be a signal, which sends the word that the local store holds now
		wordAddress := round.AlignDown(c.LS, mfc.RegisterSize)
		c.Word = binary.BigEndian.Uint32(core.LS[wordAddress:])
	}
	*core.Latch(isa.EAH) = 0
	return c
}

// issue starts the command that a write of op to isa.Cmd asks for.
func (u *Unit) issue(op mfc.Op) {
	c := u.latchedCommand(op)
	// An atomic command ignores the size, and the low bits of both addresses.
	line := mfc.Transfer{LS: round.AlignDown(c.LS, lineSize), EA: round.AlignDown(c.EA, lineSize), Size: lineSize}
	switch op {
	case getllar, putllc, putlluc:
		u.startAtomic(mfc.Command{Op: op, Transfer: line})
		return
	case putqlluc: // a put of the line, after the earlier commands of its tag
		*c = mfc.Command{Op: mfc.Put | mfc.Fence, Tag: c.Tag, Transfer: line}
	case sdcrt, sdcrtst, sdcrst, sdcrf:
		*c = mfc.Command{Op: mfc.Get, Tag: c.Tag} // a get of no bytes
	}
	u.enqueue(c)
}

// enqueue checks a command, claims its buffer so that races on it are reported, and puts it in the MFC's queue.
func (u *Unit) enqueue(c *mfc.Command) {
	s := u.spe
	u.syncIfAsked()
	s.Check(c)
	s.Claim(c)
	s.Issue(c)
}
