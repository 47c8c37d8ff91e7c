package mfc

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/event"
)

// settled records the commands that were settled early, that is, before their completion cycle (see the package
// comment). Such a command has left the simulator's queue, but until it completes it still takes a place in the
// modelled queue, and a wait for its tag must still last that long.
type settled struct {
	// places is a ring buffer, sorted by completion cycle. The places in use are numbered first to end-1, and place n
	// is at index n modulo maxDepth. A place stays here until a new command needs it.
	places     [maxDepth]place
	first, end uint

	doneAt [Tags]int64 // for each tag, the latest completion cycle of a command that was settled early
}

// maxDepth is the most commands that any machine's queue holds: the top of the range of machine.MFC.QueueDepth.
const maxDepth = 256

// A place is the room in the modelled queue that one settled command takes.
type place struct {
	freeAt int64 // the command's completion cycle
	tag    int
}

// count returns how many places are in use.
func (s *settled) count() int { return int(s.end - s.first) }

// place returns the place with a number from first to end.
func (s *settled) place(number uint) *place { return &s.places[number%maxDepth] }

// add records a command with the given tag that completes at the given cycle, and keeps the places sorted.
func (s *settled) add(tag int, done int64) {
	group := uint(tag) % Tags
	s.doneAt[group] = max(s.doneAt[group], done)
	i := s.end
	for i > s.first && s.place(i-1).freeAt > done {
		*s.place(i) = *s.place(i - 1)
		i--
	}
	*s.place(i) = place{freeAt: done, tag: tag}
	s.end++
}

// firstFree returns the earliest cycle in which a place comes free. There must be at least one place.
func (s *settled) firstFree() int64 { return s.place(s.first).freeAt }

// takeFirst removes the place that comes free first, and returns the cycle in which it does.
func (s *settled) takeFirst() (freeAt int64) {
	freeAt = s.firstFree()
	s.first++
	return freeAt
}

// earliestStart returns the cycle by which the settled commands that c must follow have all completed, or 0 if c
// follows none. A barrier is never settled early, so only c's own opcode can make it wait.
func (s *settled) earliestStart(c *Command) int64 {
	switch {
	case c.Op.OrdersQueue():
		return slices.Max(s.doneAt[:])
	case c.Op&(Barrier|Fence) != 0:
		return s.doneAt[uint(c.Tag)%Tags]
	}
	return 0
}

// awaitEnd is called once e has sent its last request, or its last before a stall. It settles e at once if that is
// allowed, and otherwise puts e on the agenda for its completion cycle.
func (m *MFC) awaitEnd(e *entry) {
	if !e.settlesEarly || e.mustStall {
		e.ending = true
		m.agenda.add(e, e.done)
		return
	}
	m.settled.add(e.Tag, e.done)
	m.finish(e, e.done)
}

// DoneAt returns the latest completion cycle among the commands that were settled early and whose tag is in the mask
// tags, or 0 if there were none. A wait for those tags ends once none of them is Busy and that cycle has been reached.
func (m *MFC) DoneAt(tags uint32) (at int64) {
	for ; tags != 0; tags &= tags - 1 { // each pass clears the lowest bit
		tag := bits.TrailingZeros32(tags) % Tags
		at = max(at, m.settled.doneAt[tag])
	}
	return at
}

// MakeRoom finds a place in the queue for a command that the SPU wants to issue at cycle now. If ok is true, the place
// is free from the returned cycle, which is now or later.
//
// If ok is false, the simulation has not gone far enough to know which place comes free first. The caller must try
// again when any command is settled, or at the returned cycle if that is sooner.
func (m *MFC) MakeRoom(now int64) (at int64, ok bool) {
	if m.Room() > 0 {
		return now, true
	}
	if m.settled.count() == 0 {
		return event.Never, false
	}
	at = m.settled.firstFree()
	if at > now && !m.noneCompletesBefore(at) {
		return at, false
	}
	m.settled.takeFirst()
	return max(at, now), true
}

// noneCompletesBefore reports whether it is certain that no command in the queue completes before cycle. It can tell
// only if all the commands satisfy [Command.isSimple]: each then still has a request to send, no sooner than Due, and
// that request takes at least the fabric's MinLatency.
func (m *MFC) noneCompletesBefore(cycle int64) bool {
	// The latency is subtracted from cycle because adding it to Due, which may be event.Never, could overflow.
	return m.queue.notSimple == 0 && cycle-m.fabric.MinLatency() <= m.Due()
}

// Watch turns off early settling for good: each command then stays in the queue until its completion cycle. Busy and
// Room are exact from then on, as of the event queue's current cycle.
func (m *MFC) Watch() {
	if m.watched {
		return
	}
	m.watched = true
	for _, e := range m.queue.entries {
		e.settlesEarly = false
	}
	// Each command that was settled early and is not yet complete is replaced by an empty command with the same tag and
	// completion cycle.
	s := &m.settled
	for s.count() > 0 {
		tag := s.place(s.first).tag
		done := s.takeFirst()
		if done <= m.events.Now {
			continue
		}
		empty := Command{Op: Get, Tag: tag, Issued: done} // it takes no time, so a timeline omits it
		standIn := m.insert(&empty)
		m.start(standIn, done)
		m.events.Schedule(m.rank, done)
	}
}
