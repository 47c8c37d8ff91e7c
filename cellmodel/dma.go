package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

const (
	// MaxDMA is the most bytes that one command or list element moves.
	MaxDMA = mfc.MaxTransfer
	// MaxList is the most elements that a DMA list can have.
	MaxList = mfc.MaxList
)

// A Tag names a group of DMA commands that can be waited for together. Tags are 0 to 31. Commands may complete in any
// order, unless they use [Tag.Fenced] or [Tag.Barrier].
type Tag int

// orderShift is the bit position at which a Tag holds a fence or barrier modifier, above the group's number.
const orderShift = 16

// Fenced returns t with a fence: a command with this tag starts only after the group's earlier commands are complete.
func (t Tag) Fenced() Tag { return t | (Tag(mfc.Fence) << orderShift) }

// Barrier is like Fenced, but the group's later commands also wait for the command with this tag.
func (t Tag) Barrier() Tag { return t | (Tag(mfc.Barrier) << orderShift) }

// split returns t's group number, and the modifier that Fenced or Barrier added. A negative tag is returned whole, for
// the caller to refuse.
func (t Tag) split() (group int, order mfc.Op) {
	if t < 0 {
		return int(t), 0
	}
	order = mfc.Op(t>>orderShift) & (mfc.Fence | mfc.Barrier)
	return int(t &^ (Tag(order) << orderShift)), order
}

// Get starts one DMA command that copies size bytes from an effective address, such as one in main memory, to the
// local store. It blocks only while the queue of the MFC, the SPE's DMA engine, is full.
//
// The size is 1, 2, 4, 8, or a multiple of 16 up to MaxDMA. For a multiple of 16, both addresses must be multiples of
// 16. For the smaller sizes, they must be multiples of the size, and have the same offset within a 16-byte quadword.
func (s *SPE) Get(ls LS, from EA, size int, tag Tag) { s.issue(mfc.Get, ls, from, size, tag, noWord) }

// Put is like Get, in the other direction.
func (s *SPE) Put(ls LS, to EA, size int, tag Tag) { s.issue(mfc.Put, ls, to, size, tag, noWord) }

// GetAll is like Get for any size, and uses as few commands as Get's rules allow. The two addresses must have the same
// offset within a quadword.
func (s *SPE) GetAll(ls LS, from EA, size int, tag Tag) { s.issueAll(mfc.Get, ls, from, size, tag) }

// PutAll is like GetAll, in the other direction.
func (s *SPE) PutAll(ls LS, to EA, size int, tag Tag) { s.issueAll(mfc.Put, ls, to, size, tag) }

// issueAll splits a transfer into legal commands, and issues them.
func (s *SPE) issueAll(op mfc.Op, ls LS, ea EA, size int, tag Tag) {
	for size != 0 {
		n := largestTransfer(ls, size)
		s.issue(op, ls, ea, n, tag, noWord)
		ls += n
		ea = ea.Add(n)
		size -= n
	}
}

// largestTransfer returns the most bytes, up to size, that one legal command can move starting at ls.
func largestTransfer(ls LS, size int) int {
	if size < 0 {
		return size // issue reports the illegal size
	}
	if size >= isa.Quadword && ls%isa.Quadword == 0 {
		inWholeQuadwords := round.AlignDown(size, isa.Quadword)
		return min(inWholeQuadwords, MaxDMA)
	}
	n := isa.Quadword / 2 // try the small sizes, 8, 4, 2 and 1, each of which needs an address that it divides
	for n > size || ls%n != 0 {
		n /= 2
	}
	return n
}

// noWord is the word to give to issue for any command but a signal.
const noWord = 0

// issue checks, charges and starts one DMA command. word is the value that a signal command sends.
// In a list command, ea and size are the local-store address and the size of the list itself.
func (s *SPE) issue(op mfc.Op, ls LS, ea EA, size int, tag Tag, word uint32) {
	group, order := tag.split()
	s.control(s.chip.Machine.Control.DMACycles)
	c := &s.command // filled in place, for the reason given at mfc.Command.Set
	c.Op = op | order
	c.Tag = group
	c.LS = ls
	c.EA = uint64(ea)
	c.Size = size
	c.Word = word
	s.unit.Check(c)
	switch {
	case op == mfc.Signal: // a signal has no buffer to guard against races
	case s.chip.Mode == Exact:
		s.unit.Claim(c) // until the command is waited for, a conflicting use of its buffer is a race
	case s.chip.isRegister(ea, size): // in fast mode
		s.chip.needData(reachesRegister)
	}
	s.dma.Issue(c)
}

// reachesRegister says why fast mode refuses a transfer to or from an SPE's register. In fast mode the local store's
// contents are not valid, and a word that is put in a register can change what the receiving SPE does.
const reachesRegister = "it transfers a word between the local store and a register"

// isRegister reports whether the size bytes at ea are a signal or mailbox register of an SPE.
func (c *Chip) isRegister(ea EA, size int) bool {
	return size == mfc.RegisterSize && c.hardware.IsRegisterEA(ea)
}

// Wait blocks until every command with any of the given tags is complete.
func (s *SPE) Wait(tags ...Tag) {
	var mask uint32
	for _, t := range tags {
		group, _ := t.split()
		if group < 0 || group >= mfc.Tags {
			s.Fail(fmt.Errorf("there is no DMA tag %d; tags are 0 to %d", group, mfc.Tags-1))
		}
		mask |= 1 << group
	}
	s.dma.Wait(mask)
	s.control(s.chip.Machine.Control.WaitCycles)
}
