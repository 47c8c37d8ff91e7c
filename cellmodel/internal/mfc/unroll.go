package mfc

import (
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
	rest := &e.rest
	put := !e.Op.IsGet()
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
	case !e.Op.IsList() || !m.nextElement(e):
		u.endTurn()
		m.awaitEnd(e)
		return
	}
	if u.made == m.TurnRequests {
		u.endTurn()
		u.add(e)
	}
}
