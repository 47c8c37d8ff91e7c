package mfc

import "fmt"

// StopCountingQueued keeps the lists that have already been enqueued from adding to Elements.
func (m *MFC) StopCountingQueued() { m.firstCounted = m.queue.added }

// startList lets a list begin, or go on from a stall.
func (m *MFC) startList(e *entry) {
	if e.element == 0 {
		e.rest = Transfer{LS: e.LS}
		e.bytes = 0
	}
	hasBytes := m.nextElement(e)
	if hasBytes {
		m.unroller.turns.add(e, m.events.Now)
	} else {
		m.finish(e, e.done)
	}
}

// nextElement makes a list's next bytes its current transfer. It returns false if there
// are none, or the list must stall first. Nothing else is requested while an element is fetched.
func (m *MFC) nextElement(e *entry) bool {
	elements := e.Size / ElementSize
	for !e.mustStall && e.element < elements {
		t, stall := e.Element(m.store, e.element, e.rest.LS)
		var err error
		if !t.isLegalQuadwords(len(m.store)) {
			err = t.check(len(m.store))
		}
		if err == nil {
			err = m.owner.Admit(t)
		}
		if err != nil {
			m.owner.Fail(&e.Command, fmt.Errorf("element %d (%d bytes at %#x): %w", e.element, t.Size, t.EA, err))
			break
		}
		m.unroller.free = max(m.unroller.free, m.events.Now+int64(m.ListCycles))
		e.element++
		e.mustStall = stall && e.element < elements // the last element's bit is ignored
		if t.Size > 0 {
			target := m.owner.Port(t.EA)
			m.begin(e, t, target)
			if e.number >= m.firstCounted {
				AddTraffic(m.Elements, e.Op, t, target)
			}
			e.settlesEarly = e.settlesEarly && target.IsMemory()
			e.transfers = append(e.transfers, t)
			e.bytes += t.Size
			return true
		}
	}
	return false
}

// finishElements moves the bytes of a list's elements so far, and stalls it if the last one says so.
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
