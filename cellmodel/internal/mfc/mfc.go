// Package mfc models an SPE's Memory Flow Controller: a queue of commands,
// ordered by their tags' fences and barriers, which it unrolls in turn into
// bus requests of up to 128 bytes.
//
// The SPU may run ahead of the event queue, so a command can be enqueued
// before the cycle in which it is issued.
package mfc

import (
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)


// An Owner is the SPE around an MFC. It knows what addresses mean.
type Owner interface {
	// Admit is asked before a transfer starts whether its address exists.
	Admit(t Transfer) error
	// Port says who answers for an address. All of a 4 KiB page is in one place.
	Port(ea uint64) fabric.Port
	// Move copies the bytes of a transfer whose requests are complete.
	Move(c *Command, t Transfer)
	// Notify says that a command is complete, or that a list has stalled.
	Notify(c *Command, bytes int)
	// Fail says that a command turned out to be illegal.
	Fail(c *Command, err error)
}

// PageSize is the unit in which memory is placed on one chip or the other.
const PageSize = 4 << 10

// An MFC is one SPE's controller.
type MFC struct {
	Traffic trace.Traffic
	// Busy has a bit for each tag with a command in the queue.
	Busy uint32
	// Stalled has a bit for each tag whose list has stalled since the owner
	// last cleared it.
	Stalled uint32

	machine.MFC
	owner  Owner
	store  []byte
	port   fabric.Port
	fabric *fabric.Fabric
	events *event.Queue
	timer  event.Timer

	// Every command is in the queue. Unless it is a stalled list, it is also in one of the other three.
	queue    queue
	agenda   agenda   // those that start or complete at a known time
	held     []*entry // those that are behind a fence or barrier
	unroller unroller // those that are making requests
}

// New returns an idle MFC at a port of the fabric.
func New(p machine.MFC, owner Owner, store []byte, port fabric.Port, f *fabric.Fabric, events *event.Queue) *MFC {
	m := &MFC{MFC: p, owner: owner, store: store, port: port, fabric: f, events: events}
	m.timer = events.NewTimer(m.run)
	m.agenda.init()
	m.unroller.returns = make([]int64, p.Outstanding)
	return m
}

// Room is the number of commands that the queue can still take.
func (m *MFC) Room() int { return m.QueueDepth - m.queue.length }

// Enqueue adds a command that has passed Check. There must be Room.
func (m *MFC) Enqueue(c *Command) {
	e := m.queue.add(c)
	m.Busy |= 1 << uint(c.Tag)
	m.start(e, c.Issued+int64(m.StartCycles))
}

// Resume lets the stalled lists of a tag go on at the given cycle.
func (m *MFC) Resume(tag int, at int64) {
	for e := m.queue.newest; e != nil; e = e.older {
		if e.Tag == tag && e.state == stalled {
			e.state = starting
			m.start(e, at)
		}
	}
}

// start puts a command on the agenda from outside run.
func (m *MFC) start(e *entry, at int64) {
	m.events.Set(m.timer, at)
	m.agenda.add(e, max(at, m.events.Now))
}

// run does all that is due, and goes on until another unit's turn comes.
func (m *MFC) run() {
	for {
		now := m.events.Now
		for m.agenda.due() <= now {
			m.advance(m.agenda.take(), now)
		}
		if m.unroller.due() <= now {
			m.request(now)
		}
		next := min(m.agenda.due(), m.unroller.due())
		if !m.events.Advance(next) {
			m.events.Set(m.timer, next)
			return
		}
	}
}

// advance takes a command that is due as far as it can go.
func (m *MFC) advance(e *entry, now int64) {
	if e.state == starting {
		if e.element == 0 && m.queue.holds(e) {
			m.held = append(m.held, e)
			return
		}
		e.done = now
		if m.nextTransfer(e) {
			e.state = unrolling
			m.unroller.add(e)
			return
		}
	}
	m.finish(e)
}

// finish moves the bytes of a command whose requests are complete. Then the
// command is complete too, unless it is a list that must stall.
func (m *MFC) finish(e *entry) {
	for _, t := range e.transfers {
		m.owner.Move(&e.Command, t)
	}
	e.transfers = e.transfers[:0]
	if e.mustStall {
		e.state, e.mustStall = stalled, false
		m.Stalled |= 1 << uint(e.Tag)
	}
	m.owner.Notify(&e.Command, e.bytes)
	if e.state != stalled {
		m.dequeue(e)
	}
}

// dequeue removes a command that is complete, and has those held look again.
func (m *MFC) dequeue(e *entry) {
	m.queue.remove(e)
	if m.queue.ofTag[e.Tag] == 0 {
		m.Busy &^= 1 << uint(e.Tag)
	}
	for _, other := range m.held {
		m.agenda.add(other, m.events.Now)
	}
	m.held = m.held[:0]
}

// Count adds a bus request to the Traffic.
func (m *MFC) Count(size int, put bool, target fabric.Port) {
	m.Traffic.Requests++
	if put {
		m.Traffic.BytesOut += int64(size)
	} else {
		m.Traffic.BytesIn += int64(size)
	}
	if target.IsMemory() {
		m.Traffic.MemoryBytes += int64(size)
	}
}
