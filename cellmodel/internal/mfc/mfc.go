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
	// Fail says that a command turned out to be illegal.
	Fail(c *Command, err error)
}

// PageSize is the unit in which memory is placed on one chip or the other.
const PageSize = 4 << 10

// An MFC is one SPE's controller.
type MFC struct {
	Traffic trace.Traffic
	// Busy has a bit for each tag with a command that is not settled.
	Busy uint32
	// Stalled has a bit for each tag whose list has stalled since the owner
	// last cleared it.
	Stalled uint32
	// OnComplete, if set, is called each time that a tag's last command is settled.
	OnComplete func()

	machine.MFC
	owner  Owner
	store  []byte
	port   fabric.Port
	fabric *fabric.Fabric
	events *event.Queue
	timer  event.Timer

	// Every command that is not settled is in the queue. Unless it is a stalled list, or behind a fence or barrier, it
	// is also in one of the other three. Starts come nearly in order, and so do ends, which makes two agendas quicker
	// than one.
	queue    queue
	starts   agenda   // those on their way to the unroller
	unroller unroller // those that are making requests
	ends     agenda   // those whose requests have all been made

	watched bool    // Watch has been called
	settled settled // those that were settled before their time
}

// New returns an idle MFC at a port of the fabric.
func New(p machine.MFC, owner Owner, store []byte, port fabric.Port, f *fabric.Fabric, events *event.Queue) *MFC {
	m := &MFC{MFC: p, owner: owner, store: store, port: port, fabric: f, events: events}
	m.timer = events.NewTimer(m.run)
	m.starts.init()
	m.ends.init()
	m.unroller.returns = make([]int64, p.Outstanding)
	return m
}

// Room is the number of commands that the queue can still take. A command that was settled early
// keeps its place until [MFC.NextRoom] finds it complete, so unless the MFC is watched there may be more.
func (m *MFC) Room() int { return m.QueueDepth - m.queue.length - m.settled.count() }

// Enqueue adds a command that has passed Check. There must be Room.
func (m *MFC) Enqueue(c *Command) {
	e := m.admit(c)
	e.notBefore = max(c.Issued+int64(m.StartCycles), m.events.Now)
	if m.queue.mayHold(e) {
		e.notBefore = max(e.notBefore, m.settled.earliestStart(c))
		m.queue.hold(e)
	}
	if e.awaits == 0 {
		m.starts.add(e, e.notBefore)
		m.events.Set(m.timer, e.notBefore)
	}
}

// admit gives a command a place in the queue.
func (m *MFC) admit(c *Command) *entry {
	if m.queue.vacant == nil {
		m.queue.grow()
	}
	e := m.queue.add(c)
	e.settlesEarly = !m.watched && c.maySettleEarly()
	m.queue.count(c, +1)
	m.Busy |= 1 << (uint(c.Tag) % Tags)
	return e
}

// Resume lets the stalled lists of a tag go on at the given cycle.
func (m *MFC) Resume(tag int, at int64) {
	at = max(at, m.events.Now)
	for _, e := range m.queue.entries {
		if e.stalled && e.Tag == tag {
			e.stalled = false
			m.starts.add(e, at)
			m.events.Set(m.timer, at)
		}
	}
}

// run does all that is due, and goes on until another unit's turn comes.
func (m *MFC) run() {
	for {
		now := m.events.Now
		for m.agendasDue() <= now {
			starting, ending := m.starts.first(), m.ends.first()
			if starting.precedes(ending) {
				m.start(starting)
			} else {
				ending.leaveAgenda()
				m.finish(ending, now)
			}
		}
		if m.unroller.due() <= now {
			m.request(now)
		}
		next := min(m.agendasDue(), m.unroller.due())
		if !m.events.Advance(next) {
			m.events.Set(m.timer, next)
			return
		}
	}
}

// agendasDue is when the next command starts or ends, or event.Never.
func (m *MFC) agendasDue() int64 { return min(m.starts.first().due, m.ends.first().due) }

// start takes a command that is due to start as far as it can go.
func (m *MFC) start(e *entry) {
	e.leaveAgenda()
	e.done = m.events.Now
	switch {
	case e.Op.IsList():
		m.startList(e)
	case e.movesBytes():
		e.rest = e.Transfer
		e.target = e.Target
		m.unroller.add(e)
	default:
		m.finish(e, e.done)
	}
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
		m.owner.Move(&e.Command, e.Transfer)
	}
	if !e.stalled {
		tag := uint(e.Tag) % Tags
		m.queue.remove(e)
		m.queue.count(&e.Command, -1)
		if m.queue.ofTag[tag] == 0 {
			m.Busy &^= 1 << tag
			if m.OnComplete != nil {
				m.OnComplete()
			}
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
			m.starts.add(e, e.notBefore)
		}
	}
}

// Count adds a bus request to the Traffic.
func (m *MFC) Count(size int, put bool, target fabric.Port) {
	AddTraffic(&m.Traffic, 1, int64(size), put, target)
}

// AddTraffic counts some bus requests that have one direction and one target.
func AddTraffic(t *trace.Traffic, requests, bytes int64, put bool, target fabric.Port) {
	t.Requests += requests
	if put {
		t.BytesOut += bytes
	} else {
		t.BytesIn += bytes
	}
	if target.IsMemory() {
		t.MemoryBytes += bytes
	}
}
