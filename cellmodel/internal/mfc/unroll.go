package mfc

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/eib"
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
)

// An unroller is the part of an MFC at which commands take turns to make bus requests.
type unroller struct {
	first, last *entry // of the line of commands; it is the first one's turn
	made        int    // requests, in this turn
	free        int64  // when the next request may go

	// A request holds a buffer until it is complete. The buffers are used in rotation.
	returns []int64 // when each is free again
	buffer  int     // the next request's
}

// due is the time of the next request, or event.Never.
func (u *unroller) due() int64 {
	if u.first == nil {
		return event.Never
	}
	return u.free
}

// add puts a command at the back of the line.
func (u *unroller) add(e *entry) {
	e.next = nil
	if u.first == nil {
		u.first = e
	} else {
		u.last.next = e
	}
	u.last = e
}

// endTurn takes the first command out of the line.
func (u *unroller) endTurn() {
	u.first = u.first.next
	u.made = 0
}

// sent records a request that went at one cycle and is complete at another.
func (u *unroller) sent(at, done int64) {
	u.made++
	u.returns[u.buffer] = done
	u.buffer++
	if u.buffer == len(u.returns) {
		u.buffer = 0
	}
	u.free = max(at+eib.BusCycle, u.returns[u.buffer])
}

// request sends one bus request for the command whose turn it is. A request
// stays within a line on both sides, so addresses that differ in their offset
// take two requests per line.
func (m *MFC) request(now int64) {
	u := &m.unroller
	e := u.first
	rest, put := &e.rest, !e.Op.IsGet()
	offset := max(rest.EA%fabric.Line, uint64(rest.LS)%fabric.Line)
	size := min(rest.Size, fabric.Line-int(offset))
	done := m.fabric.Request(now, m.port, e.target, rest.EA, size, put)
	e.done = max(e.done, done)
	m.Count(size, put, e.target)
	u.sent(now, done)

	rest.LS += size
	rest.EA += uint64(size)
	rest.Size -= size
	switch {
	case rest.Size > 0:
		if rest.EA%PageSize == 0 {
			e.target = m.owner.Port(rest.EA)
		}
	case !m.nextTransfer(e):
		u.endTurn()
		m.agenda.add(e, e.done)
		return
	}
	if u.made == m.TurnRequests {
		u.endTurn()
		u.add(e)
	}
}

// nextTransfer makes the command's next bytes the current transfer. If there
// are none, or a list must stall first, it leaves the command draining and returns false.
func (m *MFC) nextTransfer(e *entry) bool {
	if e.Op.IsList() {
		return m.nextElement(e)
	}
	if e.element == 0 && e.Op < QueueBarrier && e.Size > 0 {
		e.element++
		m.begin(e, e.Transfer)
		return true
	}
	e.state = draining
	return false
}

// nextElement is nextTransfer for a list. Nothing else is requested while an element is fetched.
func (m *MFC) nextElement(e *entry) bool {
	for !e.mustStall && e.element < e.Size/ElementSize {
		t, stall := e.Element(m.store, e.element, e.rest.LS)
		var err error
		if !t.isPlain(len(m.store)) {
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
		e.mustStall = stall
		if t.Size > 0 {
			m.begin(e, t)
			return true
		}
	}
	e.state = draining
	return false
}

// begin makes a transfer the command's current one.
func (m *MFC) begin(e *entry, t Transfer) {
	e.rest = t
	e.target = m.owner.Port(t.EA)
	e.transfers = append(e.transfers, t)
	e.bytes += t.Size
}
