package mfc

import (
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// This file steps through DMA lists. A list command's elements are fetched from the local store one at a time, and each
// becomes the command's current transfer. An element with the stall-and-notify bit pauses the list after its transfer,
// until the SPU acknowledges the stall (see MFC.Resume).

// ListAddress is where a list command's list lies in the local store.
func (c *Command) ListAddress() int { return int(uint32(c.EA)) }

// A listCursor is a position in a DMA list. The zero value is the start.
//
// The elements' data lie one after another in the local store, from the quadword that holds the command's LS. Each
// element's data start in a new quadword, at the same offset within it as the element's effective address. An empty
// element takes no room.
type listCursor struct {
	index int // the number of elements before the position
	used  int // the bytes of local store that those elements take, in whole quadwords
}

// atEnd reports whether a cursor has passed the last element of c's list.
func (c *Command) atEnd(at listCursor) bool { return at.index >= c.Size/ElementSize }

// advance moves the cursor past t, which must be the transfer that [Command.element] gives for it.
func (at *listCursor) advance(t Transfer) {
	at.index++
	if t.Size > 0 {
		offset := int(t.EA % isa.Quadword)
		at.used += round.Up(offset+t.Size, isa.Quadword)
	}
}

// Elements yields the transfers of c's list, which is in store. It goes on past any stall, and checks nothing.
func (c *Command) Elements(store []byte) iter.Seq[Transfer] {
	return func(yield func(Transfer) bool) {
		var at listCursor
		for !c.atEnd(at) {
			t, _ := c.element(store, at)
			if !yield(t) {
				return
			}
			at.advance(t)
		}
	}
}

// element decodes the element at a cursor in c's list, which is in store. stall is the element's stall-and-notify bit.
func (c *Command) element(store []byte, at listCursor) (t Transfer, stall bool) {
	// An element is a big-endian doubleword. Its upper word has the stall bit on top, and the size in its low 15 bits.
	const (
		stallBit  = 1 << 63
		sizeShift = 32
		sizeMask  = 0x7fff
		lowWord   = 1<<32 - 1 // the element gives this part of the effective address, and the command the rest
	)
	element := binary.BigEndian.Uint64(store[c.ListAddress()+at.index*ElementSize:])
	t.EA = (c.EA &^ lowWord) | (element & lowWord)
	t.Size = int((element >> sizeShift) & sizeMask)
	firstQuadword := round.AlignDown(c.LS, isa.Quadword)
	t.LS = firstQuadword + at.used + int(t.EA%isa.Quadword)
	return t, element&stallBit != 0
}

// StopCountingQueued keeps the lists that have already been enqueued from adding to [MFC.Elements].
func (m *MFC) StopCountingQueued() { m.firstCounted = m.queue.added }

// startList starts a list command, or restarts it after a stall.
func (m *MFC) startList(e *entry) {
	if e.cursor.index == 0 {
		e.listBytes = 0
	}
	hasBytes := m.nextElement(e)
	if hasBytes {
		m.unroller.turns.add(e, m.events.Now)
	} else {
		m.finish(e, e.done)
	}
}

// nextElement fetches list elements until one has bytes to move, makes that element e's current transfer, and returns
// true. It returns false if the list ends, must stall, or has an illegal element. If it fetches any, it blocks the
// requests of all commands for ListCycles. Empty elements add nothing to that.
func (m *MFC) nextElement(e *entry) bool {
	for !e.mustStall && !e.atEnd(e.cursor) {
		t, stall := e.element(m.store, e.cursor)
		var err error
		if !t.isLegalQuadwords(len(m.store)) {
			err = t.check(len(m.store))
		}
		if err == nil {
			err = m.owner.Admit(t)
		}
		if err != nil {
			err = fmt.Errorf("element %d (%d bytes at %#x): %w", e.cursor.index, t.Size, t.EA, err)
			m.owner.Fail(&e.Command, err)
			break
		}
		m.unroller.free = max(m.unroller.free, m.events.Now+int64(m.ListCycles))
		e.cursor.advance(t)
		e.mustStall = stall && !e.atEnd(e.cursor) // a stall bit on the list's last element is ignored
		if t.Size > 0 {
			target := m.owner.Port(t.EA)
			m.setTransfer(e, t, target)
			if e.number >= m.firstCounted {
				AddTraffic(m.Elements, e.Op, t, target)
			}
			e.settlesEarly = e.settlesEarly && target.IsMemory()
			e.transfers = append(e.transfers, t)
			e.listBytes += t.Size
			return true
		}
	}
	return false
}

// finishElements copies the bytes of the elements that e has fetched since it last started. It then stalls the list, if
// the last of them asked for that.
func (m *MFC) finishElements(e *entry) {
	for _, t := range e.transfers {
		m.owner.Move(&e.Command, t)
	}
	e.transfers = e.transfers[:0]
	if e.mustStall {
		e.stalled = true
		e.mustStall = false
		m.Stalled |= 1 << uint(e.Tag)
	}
}
