// Package mfc models an SPE's Memory Flow Controller: a queue of commands,
// ordered by their tags' fences and barriers, which it unrolls in turn into
// bus requests of up to 128 bytes.
//
// The SPU may run ahead of the event queue, so a command can be enqueued
// before the cycle in which it is issued.
//
// A command is complete when its last bus request is. It is settled when the
// model has done with it: its bytes have moved, and its owner has been told the
// cycle at which it is complete. That cycle is known once the last request is
// booked, so a command for main memory is settled then, ahead of its time, which
// spares it an event of its own. Software that can look at the MFC at any moment
// must call [MFC.Watch], after which no command is settled early.
package mfc

import (
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// An Owner is the SPE around an MFC. It knows what addresses mean.
type Owner interface {
	// Admit is asked before a list's element starts whether its address exists.
	Admit(t Transfer) error
	// Port says who answers for an address. All of a 4 KiB page is in one place.
	Port(ea uint64) fabric.Port
	// Move copies the bytes of a transfer whose requests have all been made.
	Move(c *Command, t Transfer)
	// Notify says that a command is complete at a cycle, which may lie ahead, or that a list has stalled.
	Notify(c *Command, bytes int, at int64)
	// Played says that the MFC has done what [MFC.PlayBacklog] began.
	Played()
	// Fail says that a command turned out to be illegal.
	Fail(c *Command, err error)
}

// PageSize is the unit in which memory is placed on one chip or the other.
const PageSize = 4 << 10

// An MFC is one SPE's controller.
type MFC struct {
	// Elements is where the elements of lists are counted, as they are fetched.
	Elements *trace.Traffic
	// Busy has a bit for each tag with a command that is not settled.
	Busy uint32
	// Stalled has a bit for each tag whose list has stalled since the owner
	// last cleared it.
	Stalled uint32
	// OnComplete, if set, is called each time that a tag's last command is settled.
	OnComplete func()

	machine.MFC
	owner  Owner
	store  []byte        // the local store, where lists are read
	paths  *fabric.Paths // from this SPE
	fabric *fabric.Fabric
	events *event.Queue
	rank   int // among the queue's units

	// Every command that is not settled is in the queue. Unless it is a stalled list, or behind a fence or barrier, it
	// is also in the unroller or on the agenda.
	queue    queue
	unroller unroller // those that have requests to make
	agenda   agenda   // those that wait for their ends, and lists and empty commands that wait to start

	watched bool    // Watch has been called
	settled settled // those that were settled before their time

	firstCounted int64 // the number of the first command whose elements go in Elements

	backlog backlog
	// longestInOneTurn is a size up to which a transfer needs no second turn, whatever its addresses.
	longestInOneTurn uint
}

// New returns the idle MFC of the SPE with a number.
func New(p machine.MFC, owner Owner, store []byte, spe int, f *fabric.Fabric, events *event.Queue) *MFC {
	m := &MFC{
		Elements: new(trace.Traffic),
		MFC:      p,
		owner:    owner,
		store:    store,
		paths:    f.From(spe),
		fabric:   f,
		events:   events,
		rank:     spe,
		unroller: unroller{returns: make([]int64, p.Outstanding)},
	}
	// An SPU acts after all the MFCs in each cycle, so none can start its command before the next.
	m.StartCycles = max(m.StartCycles, 1)
	linesInOneTurn := (p.TurnRequests - 1) / 2 // at worst a transfer takes two requests per line, and one more
	m.longestInOneTurn = uint(linesInOneTurn * fabric.Line)
	m.agenda.init()
	m.unroller.turns.init()
	events.AddUnit(m.rank, m)
	return m
}

// Room is the number of commands that the queue can still take. A command that was settled early
// keeps its place until [MFC.MakeRoom] needs it, so unless the MFC is watched there may be more.
func (m *MFC) Room() int { return m.QueueDepth - m.queue.length - m.settled.count() }

// Enqueue adds a command that has passed Check. There must be Room.
func (m *MFC) Enqueue(c *Command) {
	e := m.admit(c)
	e.notBefore = max(c.Issued+int64(m.StartCycles), m.events.Now)
	if m.queue.mayHold(e) {
		e.notBefore = max(e.notBefore, m.settled.earliestStart(c))
		m.queue.hold(e)
		if e.awaits > 0 {
			return
		}
	}
	m.start(e, e.notBefore)
	m.events.Schedule(m.rank, m.Due())
}

// admit gives a command a place in the queue.
func (m *MFC) admit(c *Command) *entry {
	if m.queue.vacant == nil {
		m.queue.grow()
	}
	e := m.queue.add(c)
	m.queue.count(c, +1)
	// Only a wait for its tag can tell when a command for main memory is complete. A list is taken to be one, until
	// nextElement finds an element that is not.
	isListWithoutBarrier := c.Op.IsList() && c.Op&Barrier == 0
	e.settlesEarly = !m.watched && (c.isSimple() || isListWithoutBarrier)
	m.Busy |= 1 << (uint(c.Tag) % Tags)
	return e
}

// start lets a command that nothing holds back start at a cycle. A single transfer only has to wait for its turn.
func (m *MFC) start(e *entry, at int64) {
	e.done = at
	if e.Op.IsList() || !e.movesBytes() {
		e.ending = !e.Op.IsList()
		m.agenda.add(e, at)
		return
	}
	m.begin(e, e.Transfer, e.Target)
	m.unroller.turns.add(e, at)
}

// Resume lets the stalled lists of a tag go on at the given cycle.
func (m *MFC) Resume(tag int, at int64) {
	for _, e := range m.queue.entries {
		if e.stalled && e.Tag == tag {
			e.stalled = false
			m.start(e, max(at, m.events.Now))
		}
	}
	m.events.Schedule(m.rank, m.Due())
}

// Due is when the MFC must next act, or event.Never.
func (m *MFC) Due() int64 { return min(m.agenda.first().due, m.unroller.due()) }

// Act does the first thing that is due, as an [event.Unit].
func (m *MFC) Act(now int64) (next int64) {
	if m.agenda.first().due > now {
		return m.request(now)
	}
	e := m.agenda.first()
	e.leaveAgenda()
	if e.ending {
		m.finish(e, now)
	} else {
		m.startList(e)
	}
	return m.Due()
}

// finish moves the bytes of a command whose requests are complete at a cycle. That
// settles the command, unless it is a list that must stall.
func (m *MFC) finish(e *entry, at int64) {
	bytes := 0
	switch {
	case e.Op.IsList():
		bytes = e.bytes
		m.finishElements(e)
	case e.movesBytes():
		bytes = e.Size
		if !e.Moved {
			m.owner.Move(&e.Command, e.Transfer)
		}
	}
	if !e.stalled {
		m.queue.remove(e)
		m.queue.count(&e.Command, -1)
		tag := uint(e.Tag) % Tags
		isLastOfTag := m.queue.ofTag[tag] == 0
		m.Busy &^= uint32(oneIf(isLastOfTag)) << tag
		if m.OnComplete != nil && isLastOfTag {
			m.OnComplete()
		}
		if e.isAwaited {
			m.release(e, at)
		}
	}
	m.owner.Notify(&e.Command, bytes, at)
}

// release starts the commands that were held by nothing but one that is complete at a cycle.
func (m *MFC) release(done *entry, at int64) {
	for _, e := range m.queue.entries {
		if !e.queued || !e.follows(done) {
			continue
		}
		e.notBefore = max(e.notBefore, at)
		e.awaits--
		if e.awaits == 0 {
			m.start(e, e.notBefore)
		}
	}
}
