package mfc

import (
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// This file holds the architecture's rules for the sizes and alignments of commands.

// Check returns the reason why the MFC would refuse the command, or nil if it is legal. storeSize is the size of the
// local store in bytes. A list's elements are checked later, as they are fetched.
func (c *Command) Check(storeSize int) error {
	kind := c.Op.kind()
	switch {
	case kind == noSuchOp:
		return errors.New("the MFC has no such command")
	case c.Tag < 0 || c.Tag >= Tags:
		return fmt.Errorf("tags are 0 to %d", Tags-1)
	case kind == QueueBarrier:
		return nil
	case kind == Signal && c.Size != RegisterSize:
		return fmt.Errorf("a signal is %d bytes", RegisterSize)
	case c.Op.IsList():
		return c.checkList(storeSize)
	case c.isLegalQuadwords(storeSize):
		return nil
	}
	return c.Transfer.check(storeSize)
}

// checkList is Check for a list command: it tests the list's length and place, and where its data start.
func (c *Command) checkList(storeSize int) error {
	list := c.ListAddress()
	switch {
	case c.Size < 0 || c.Size%ElementSize != 0 || c.Size > MaxList*ElementSize:
		return fmt.Errorf("a list is up to %d elements of %d bytes", MaxList, ElementSize)
	case list%ElementSize != 0 || list+c.Size > storeSize:
		return fmt.Errorf("a list must lie in the local store at a multiple of %d", ElementSize)
	case c.LS < 0 || c.LS >= storeSize:
		return errors.New("it starts outside the local store")
	}
	return nil
}

// MovesQuadwords reports whether a command is a get or put of whole quadwords that passes Check, and has no modifier
// but perhaps Fence. It is a fast path that lets most commands skip Check.
func (c *Command) MovesQuadwords(storeSize int) bool {
	unfenced := c.Op &^ Fence
	// The tag is compared as unsigned, so that a negative one fails too.
	return (unfenced == Get || unfenced == Put) && uint(c.Tag) < Tags && c.isLegalQuadwords(storeSize)
}

// isLegalQuadwords reports whether t is legal and moves whole, aligned quadwords. It is a fast path that lets most
// transfers skip check.
func (t Transfer) isLegalQuadwords(storeSize int) bool {
	// The OR of the three numbers is a multiple of 16 only if each of them is.
	isAligned := (uint64(t.LS)|t.EA|uint64(t.Size))%isa.Quadword == 0
	// The comparisons are unsigned, so that a negative size or address fails too. The subtraction cannot go below
	// zero, because a local store is larger than MaxTransfer.
	return isAligned && uint(t.Size) <= MaxTransfer && uint(t.LS) <= uint(storeSize-t.Size)
}

// check returns the reason why the MFC would refuse the transfer, or nil if it is legal.
func (t Transfer) check(storeSize int) error {
	small := t.Size == 1 || t.Size == 2 || t.Size == 4 || t.Size == 8
	localOffset := uint64(t.LS) % isa.Quadword
	remoteOffset := t.EA % isa.Quadword
	switch {
	case t.Size < 0 || t.Size > MaxTransfer:
		return fmt.Errorf("one transfer moves 0 to %d bytes", MaxTransfer)
	case !small && t.Size%isa.Quadword != 0:
		return errors.New("a size is 1, 2, 4, 8 or a multiple of 16")
	case small && (t.LS%t.Size != 0 || localOffset != remoteOffset):
		return fmt.Errorf("both addresses must be multiples of %d, at the same place in a quadword", t.Size)
	case !small && t.Size > 0 && (localOffset != 0 || remoteOffset != 0):
		return errors.New("both addresses must be multiples of 16")
	case t.LS < 0 || t.LS+t.Size > storeSize:
		return errors.New("it runs past the end of the local store")
	}
	return nil
}
