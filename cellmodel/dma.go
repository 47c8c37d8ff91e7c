package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

const (
	// MaxDMA is the most bytes that one command or list element moves.
	MaxDMA = mfc.MaxTransfer
	// MaxList is the most elements that a list has.
	MaxList = mfc.MaxList
)

// A Tag names a group of DMA commands, from 0 to 31, to wait for together.
// Commands are otherwise unordered.
type Tag int

// orderShift is the place in a Tag, above its group, of a command's fence or barrier.
const orderShift = 16

// Fenced returns the tag for a command that follows the group's earlier ones.
func (t Tag) Fenced() Tag { return t | (Tag(mfc.Fence) << orderShift) }

// Barrier is like Fenced, and the group's later commands follow this one too.
func (t Tag) Barrier() Tag { return t | (Tag(mfc.Barrier) << orderShift) }

// split undoes Fenced and Barrier.
func (t Tag) split() (group int, order mfc.Op) {
	order = mfc.Op(t>>orderShift) & (mfc.Fence | mfc.Barrier)
	return int(t &^ (Tag(order) << orderShift)), order
}

// Get starts one DMA command that fills the local store from an effective
// address. It blocks only while the MFC's queue is full.
//
// The size is 1, 2, 4, 8 or a multiple of 16 up to MaxDMA. Both addresses are
// multiples of 16; for the small sizes, multiples of the size at the same
// place in a quadword.
func (s *SPE) Get(ls LS, from EA, size int, tag Tag) { s.issue(mfc.Get, ls, from, size, tag, 0) }

// Put is like Get, in the other direction.
func (s *SPE) Put(ls LS, to EA, size int, tag Tag) { s.issue(mfc.Put, ls, to, size, tag, 0) }

// GetAll is like Get for any size, in as few commands as the rules allow. The
// addresses must be at the same place in a quadword.
func (s *SPE) GetAll(ls LS, from EA, size int, tag Tag) { s.issueAll(mfc.Get, ls, from, size, tag) }

// PutAll is like GetAll, in the other direction.
func (s *SPE) PutAll(ls LS, to EA, size int, tag Tag) { s.issueAll(mfc.Put, ls, to, size, tag) }

func (s *SPE) issueAll(op mfc.Op, ls LS, ea EA, size int, tag Tag) {
	for size != 0 {
		n := largestTransfer(ls, size)
		s.issue(op, ls, ea, n, tag, 0)
		ls += n
		ea = ea.Add(n)
		size -= n
	}
}

// largestTransfer is how many of size bytes one command can move from a place in the local store.
func largestTransfer(ls LS, size int) int {
	if size < 0 {
		return size // to be refused
	}
	if size >= isa.Quadword && ls%isa.Quadword == 0 {
		return min(size&^(isa.Quadword-1), MaxDMA)
	}
	n := isa.Quadword / 2
	for n > size || ls%n != 0 {
		n /= 2
	}
	return n
}

// issue starts one command. The word is what a signal carries.
func (s *SPE) issue(op mfc.Op, ls LS, ea EA, size int, tag Tag, word uint32) {
	group, order := tag.split()
	s.control(s.chip.Machine.Control.DMACycles)
	c := &s.command // filled in place: copying fields just written stalls the host
	c.Op = op | order
	c.Tag = group
	c.LS = ls
	c.EA = uint64(ea)
	c.Size = size
	c.Word = word
	s.unit.Check(c)
	switch {
	case op == mfc.Signal: // it has no buffer
	case s.chip.Mode == Exact:
		s.unit.Claim(c)
	case size == mfc.RegisterSize && s.chip.hardware.IsRegisterEA(ea):
		s.chip.needData("it puts a word from the local store in a register")
	}
	s.dma.Issue(c)
}

// Wait blocks until every command of the tags is complete.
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
