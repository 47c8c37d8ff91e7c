package mfc

import (
	"encoding/binary"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// This file steps through DMA lists. A list command's elements are fetched from the local store one at a time, and each
// becomes the command's current transfer. An element with the stall-and-notify bit pauses the list after its transfer,
// until the SPU acknowledges the stall (see MFC.Resume).

// ListAddress is where a list command's list lies in the local store.
func (c *Command) ListAddress() int { return int(uint32(c.EA)) }

// Element decodes element i of c's list, which is in store. stall is the element's stall-and-notify bit, which pauses
// the list after this element until the SPU acknowledges it.
//
// ls is the local-store address at which the previous element's data end, or c.LS for element 0. Each element's data
// start in a new quadword, at the same offset within it as the element's effective address.
func (c *Command) Element(store []byte, i, ls int) (t Transfer, stall bool) {
	// An element is a big-endian doubleword. Its upper word has the stall bit on top, and the size in its low 15 bits.
	const (
		stallBit  = 1 << 63
		sizeShift = 32
		sizeMask  = 0x7fff
		lowWord   = 1<<32 - 1 // the element gives this part of the effective address, and the command the rest
	)
	element := binary.BigEndian.Uint64(store[c.ListAddress()+i*ElementSize:])
	t.EA = (c.EA &^ lowWord) | (element & lowWord)
	t.Size = int((element >> sizeShift) & sizeMask)
	if i > 0 {
		ls += isa.Quadword - 1 // so as to round up
	}
	t.LS = (ls &^ (isa.Quadword - 1)) + int(t.EA%isa.Quadword)
	return t, element&stallBit != 0
}

// StopCountingQueued keeps the lists that have already been enqueued from adding to Elements.
func (m *MFC) StopCountingQueued() { m.firstCounted = m.queue.added }

// startList starts a list command, or restarts it after a stall.
func (m *MFC) startList(e *entry) {
	if e.fetched == 0 {
		e.rest = Transfer{LS: e.LS} // as if an earlier element had ended there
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
	elements := e.Size / ElementSize
	for !e.mustStall && e.fetched < elements {
		t, stall := e.Element(m.store, e.fetched, e.rest.LS)
		var err error
		if !t.isLegalQuadwords(len(m.store)) {
			err = t.check(len(m.store))
		}
		if err == nil {
			err = m.owner.Admit(t)
		}
		if err != nil {
			m.owner.Fail(&e.Command, fmt.Errorf("element %d (%d bytes at %#x): %w", e.fetched, t.Size, t.EA, err))
			break
		}
		m.unroller.free = max(m.unroller.free, m.events.Now+int64(m.ListCycles))
		e.fetched++
		e.mustStall = stall && e.fetched < elements // a stall bit on the list's last element is ignored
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
