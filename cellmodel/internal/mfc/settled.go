package mfc

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/event"
)

// settled is what is left of the commands that were settled before they were complete.
type settled struct {
	// The places that they still take in the queue are those numbered from first up to end, in the order in which they
	// come free. Each is at its number modulo maxDepth.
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

// free gives up the places that are free by a cycle.
func (s *settled) free(now int64) {
	for s.count() > 0 && s.place(s.first).freeAt <= now {
		s.first++
	}
}

// earliestStart returns when the last of those that a command must follow is complete. None of them is a barrier.
func (s *settled) earliestStart(c *Command) int64 {
	switch {
	case c.Op >= QueueBarrier:
		return slices.Max(s.doneAt[:])
	case c.Op&(Barrier|Fence) != 0:
		return s.doneAt[uint(c.Tag)%Tags]
	}
	return 0
}

// awaitEnd deals with a command whose last request has been made.
func (m *MFC) awaitEnd(e *entry) {
	if !e.settlesEarly || e.mustStall {
		m.ends.add(e, e.done)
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

// NextRoom returns the first cycle from now on in which the queue is known to have room, or event.Never.
// It is sure if no other command can be complete any sooner.
func (m *MFC) NextRoom(now int64) (at int64, sure bool) {
	m.settled.free(now)
	switch {
	case m.Room() > 0:
		return now, true
	case m.settled.count() == 0:
		return event.Never, false
	}
	at = m.settled.place(m.settled.first).freeAt
	// A usual command that is not settled has a request still to make, which takes at least the shortest trip.
	return at, m.queue.unusual == 0 && at <= m.events.Now+m.fabric.ShortestTrip()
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
	s.free(m.events.Now)
	for s.count() > 0 {
		p := s.place(s.first)
		s.first++
		standIn := m.admit(&Command{Op: Get, Tag: p.tag, Issued: p.freeAt}) // so it has no span in a timeline
		m.ends.add(standIn, p.freeAt)
		m.events.Set(m.timer, p.freeAt)
	}
}
