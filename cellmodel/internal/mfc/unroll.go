package mfc

import (
	"github.com/cellbench/cellbench/cellmodel/internal/eib"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/internal/boolean"
)

// An unroller is the part of an MFC that splits commands into bus requests. The commands that are ready take turns,
// round robin, and each sends up to TurnRequests requests in a turn.
type unroller struct {
	// turns lists the commands by the cycle in which they are ready, which may be in the future. The first has the
	// turn.
	turns      agenda
	sentInTurn int   // the requests sent in the current turn
	free       int64 // the first cycle in which the next request may be sent

	// Each request occupies a buffer until it completes, which limits the requests in flight. The buffers are used in
	// rotation.
	bufferFree []int64 // for each buffer, the cycle in which it is free again
	buffer     int     // the index of the buffer that the next request will use
}

// due returns the cycle of the next request, or event.Never if no command has one to send.
func (u *unroller) due() int64 { return max(u.turns.first().due, u.free) }

// endTurn takes the first command off the list of turns.
func (u *unroller) endTurn() {
	u.turns.first().leaveAgenda()
	u.sentInTurn = 0
}

// recordRequest accounts for a request, given the cycles in which it was sent and in which it completes.
func (u *unroller) recordRequest(at, done int64) {
	u.sentInTurn++
	u.bufferFree[u.buffer] = done
	next := u.buffer + 1
	inRange := next < len(u.bufferFree)
	u.buffer = next * boolean.OneIf(inRange) // back to 0 after the last, without a branch
	u.free = max(at+eib.BusCycle, u.bufferFree[u.buffer])
}

// setTransfer makes t the current transfer of e. target serves t's effective address.
func (m *MFC) setTransfer(e *entry, t Transfer, target fabric.Port) {
	e.rest = t
	e.path = m.paths.To(target, e.Op.Direction())
}

// request sends one bus request for the command whose turn it is, and returns the cycle in which the MFC must next act.
//
// A request cannot cross the boundary of a 128-byte line, in either the local store or the effective address. If the
// two addresses have different offsets within their lines, each line takes two requests.
func (m *MFC) request(now int64) (next int64) {
	u := &m.unroller
	e := u.turns.first()
	rest := &e.rest
	remoteOffset, localOffset := rest.lineOffsets()
	toBoundary := fabric.Line - int(max(remoteOffset, localOffset))
	size := min(rest.Size, toBoundary)
	done := e.path.Request(now, rest.EA, size)
	e.done = max(e.done, done)
	u.recordRequest(now, done)

	rest.LS += size
	rest.EA += uint64(size)
	rest.Size -= size
	switch {
	case rest.Size > 0:
		if rest.EA%PageSize == 0 { // the next page may be on the other chip
			e.path = m.paths.To(m.owner.Port(rest.EA), e.Op.Direction())
		}
	case e == &m.backlog.playing: // a command of the backlog has sent its last request
		m.continueBacklog()
		return m.Due()
	default: // a command of the queue has sent the last request of a transfer
		hasMore := false
		if e.Op.IsList() {
			hasMore = m.nextElement(e)
		}
		if !hasMore {
			u.endTurn()
			m.awaitEnd(e)
			return m.Due()
		}
	}
	// The command has more to send. If it has used up its turn, it goes behind the others that are ready.
	if u.sentInTurn == m.TurnRequests {
		u.endTurn()
		u.turns.addLast(e, now)
	}
	return m.Due()
}
