package mfc

import (
	"github.com/cellbench/cellbench/cellmodel/internal/eib"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
)

// An unroller is the part of an MFC at which commands take turns to make bus requests.
type unroller struct {
	// turns lists commands by when they are ready, which may lie ahead. It is the first one's turn once it is ready.
	turns agenda
	made  int   // requests, in this turn
	free  int64 // when the next request may go

	// A request holds a buffer until it is complete. The buffers are used in rotation.
	returns []int64 // when each is free again
	buffer  int     // the next request's
}

// due is the time of the next request, or event.Never.
func (u *unroller) due() int64 { return max(u.turns.first().due, u.free) }

// endTurn takes the first command off the list of turns.
func (u *unroller) endTurn() {
	u.turns.first().leaveAgenda()
	u.made = 0
}

// sent records a request that went at one cycle and is complete at another.
func (u *unroller) sent(at, done int64) {
	u.made++
	u.returns[u.buffer] = done
	next := u.buffer + 1
	u.buffer = next * oneIf(next < len(u.returns)) // back to 0 after the last
	u.free = max(at+eib.BusCycle, u.returns[u.buffer])
}

// oneIf turns a condition into a number, so that the host need not predict it.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// begin makes a transfer the one that a command is to request.
func (m *MFC) begin(e *entry, t Transfer, target fabric.Port) {
	e.rest = t
	e.path = m.paths.To(target, e.Op.Direction())
}

// request sends one bus request for the command whose turn it is. A request
// stays within a line on both sides, so addresses that differ in their offset
// take two requests per line. It returns when the MFC is next due.
func (m *MFC) request(now int64) (next int64) {
	u := &m.unroller
	e := u.turns.first()
	rest := &e.rest
	offset := max(rest.EA%fabric.Line, uint64(rest.LS)%fabric.Line)
	size := min(rest.Size, fabric.Line-int(offset))
	done := e.path.Request(now, rest.EA, size)
	e.done = max(e.done, done)
	u.sent(now, done)

	rest.LS += size
	rest.EA += uint64(size)
	rest.Size -= size
	switch {
	case rest.Size > 0:
		if rest.EA%PageSize == 0 { // the next page may be on the other chip
			e.path = m.paths.To(m.owner.Port(rest.EA), e.Op.Direction())
		}
	case e == &m.backlog.playing:
		m.continueBacklog()
		return m.Due()
	default:
		goesOn := e.Op.IsList() && m.nextElement(e)
		if !goesOn {
			u.endTurn()
			m.awaitEnd(e)
			return m.Due()
		}
	}
	if u.made == m.TurnRequests {
		u.endTurn()
		u.turns.addLast(e, now)
	}
	return m.Due()
}
