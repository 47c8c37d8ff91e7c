package mfc

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/event"
)

// settled is what is left of the commands that were settled before they were complete.
type settled struct {
	// Each keeps its place in the queue until another command needs that. These places are a ring buffer, sorted by
	// when they come free. They are numbered from first up to end, and each is at its number modulo maxDepth.
	places     [maxDepth]place
	first, end uint

	doneAt [Tags]int64 // when the last of each tag's is complete
}

// maxDepth is the most commands that any machine's queue holds.
const maxDepth = 256

// A place in the queue is taken until its command is complete.
type place struct {
	freeAt int64
	tag    int
}

func (s *settled) count() int               { return int(s.end - s.first) }
func (s *settled) place(number uint) *place { return &s.places[number%maxDepth] }

// add notes a command that is complete at a cycle, and keeps the places in order.
func (s *settled) add(tag int, done int64) {
	s.doneAt[uint(tag)%Tags] = max(s.doneAt[uint(tag)%Tags], done)
	i := s.end
	for ; i > s.first && s.place(i-1).freeAt > done; i-- {
		*s.place(i) = *s.place(i - 1)
	}
	*s.place(i) = place{freeAt: done, tag: tag}
	s.end++
}

// firstFree is when the first of the places comes free. There must be one.
func (s *settled) firstFree() int64 { return s.place(s.first).freeAt }

// takeFirst gives up that place, and returns when it comes free.
func (s *settled) takeFirst() (freeAt int64) {
	freeAt = s.firstFree()
	s.first++
	return freeAt
}

// earliestStart returns when the last of those that a command must follow is complete. None of them is a barrier.
func (s *settled) earliestStart(c *Command) int64 {
	switch {
	case c.Op.OrdersQueue():
		return slices.Max(s.doneAt[:])
	case c.Op&(Barrier|Fence) != 0:
		return s.doneAt[uint(c.Tag)%Tags]
	}
	return 0
}

// awaitEnd deals with a command whose last request has been made.
func (m *MFC) awaitEnd(e *entry) {
	if !e.settlesEarly || e.mustStall {
		e.ending = true
		m.agenda.add(e, e.done)
		return
	}
	m.settled.add(e.Tag, e.done)
	m.finish(e, e.done)
}

// DoneAt returns when the last is complete of some tags' commands that were settled early. A wait
// for those tags ends once none of them is Busy and that cycle has come.
func (m *MFC) DoneAt(tags uint32) (at int64) {
	for ; tags != 0; tags &= tags - 1 {
		at = max(at, m.settled.doneAt[bits.TrailingZeros32(tags)%Tags])
	}
	return at
}

// MakeRoom gives a command that is ready at a cycle a place in the queue, and returns the cycle from which it has that.
// If it is not yet known which place comes free first, ok is false, and at is when to ask again at the latest.
func (m *MFC) MakeRoom(now int64) (at int64, ok bool) {
	if m.Room() > 0 {
		return now, true
	}
	if m.settled.count() == 0 {
		return event.Never, false
	}
	at = m.settled.firstFree()
	if at > now && !m.settlesNoneBefore(at) {
		return at, false
	}
	m.settled.takeFirst()
	return max(at, now), true
}

// settlesNoneBefore reports whether no command in the queue can be complete before a cycle. A simple one has a request
// still to make, which takes at least the shortest trip.
func (m *MFC) settlesNoneBefore(cycle int64) bool {
	return m.queue.notSimple == 0 && cycle-m.fabric.ShortestTrip() <= m.Due()
}

// Watch makes every command, from now on, wait until it is complete to be settled. Then Busy and Room
// are always those of the event queue's present cycle.
func (m *MFC) Watch() {
	if m.watched {
		return
	}
	m.watched = true
	for _, e := range m.queue.entries {
		e.settlesEarly = false
	}
	// An empty command stands in for each that is settled and not complete.
	s := &m.settled
	for s.count() > 0 {
		tag := s.place(s.first).tag
		end := s.takeFirst()
		if end <= m.events.Now {
			continue
		}
		standIn := m.admit(&Command{Op: Get, Tag: tag, Issued: end}) // so it has no span in a timeline
		m.start(standIn, end)
		m.events.Schedule(m.rank, end)
	}
}
