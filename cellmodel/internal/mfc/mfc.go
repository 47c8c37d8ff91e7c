// Package mfc models an SPE's Memory Flow Controller: a queue of commands,
// ordered by their tags' fences and barriers, which it unrolls in turn into
// bus requests of up to 128 bytes.
//
// The SPU may run ahead of the event queue, so a command can be enqueued
// before the cycle in which it is issued.
package mfc

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/machine"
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

const requestCycles = 2 // one bus cycle

// Traffic counts bus requests.
type Traffic struct {
	Requests    int64
	BytesIn     int64 // to the local store
	BytesOut    int64
	MemoryBytes int64 // those of either that main memory served
}

// An entry is a command in the queue.
type entry struct {
	Command
	state     state
	rest      Transfer   // what is still to be requested of the current transfer
	transfers []Transfer // begun, and not yet moved
	element   int        // the next of a list
	stall     bool       // after the current transfer
	target    fabric.Port
	bytes     int
	at        int64 // when its requests so far are complete
	due       int64 // when it leaves its present state, if it is on the agenda

	number         int64 // counts the commands that came before it
	earlier, later *entry
}

type state uint8

const (
	starting  state = iota // on its way to the bus interface
	unrolling              // making requests
	draining               // all requests made
	stalled                // at a list element, until the SPU acknowledges
)

// An MFC is one SPE's controller.
type MFC struct {
	Traffic Traffic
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

	newest   *entry // of the queue
	length   int
	ofTag    [Tags]int // commands in the queue
	barriers int       // likewise, those that hold later ones back
	enqueued int64

	spare   []*entry
	agenda  []*entry // those whose due time is known; the next is last
	held    []*entry // those that are behind a fence or barrier
	turns   []*entry // those that are unrolling
	turn    int
	made    int     // requests in this turn
	review  int64   // when the agenda's next is due
	free    int64   // when the next request may go
	returns []int64 // when each request buffer is free again, used in rotation
	buffer  int
}

// New returns an idle MFC at a port of the fabric.
func New(p machine.MFC, owner Owner, store []byte, port fabric.Port, f *fabric.Fabric, events *event.Queue) *MFC {
	m := &MFC{MFC: p, owner: owner, store: store, port: port, fabric: f, events: events, review: event.Never}
	m.returns, m.timer = make([]int64, p.Outstanding), events.NewTimer(m.run)
	return m
}

// Room is the number of commands that the queue can still take.
func (m *MFC) Room() int { return m.QueueDepth - m.length }

// Enqueue adds a command that has passed Check. There must be Room.
func (m *MFC) Enqueue(c *Command) {
	var e *entry
	if n := len(m.spare) - 1; n >= 0 {
		e, m.spare = m.spare[n], m.spare[:n]
	} else {
		e = new(entry)
	}
	e.Command, e.state = *c, starting
	e.rest, e.element, e.stall, e.bytes = Transfer{LS: c.LS}, 0, false, 0
	e.number, e.earlier, e.later = m.enqueued, m.newest, nil
	if m.newest != nil {
		m.newest.later = e
	}
	m.newest, m.enqueued = e, m.enqueued+1
	m.tally(e, 1)
	m.start(e, c.Issued+int64(m.StartCycles))
}

// dequeue removes a command that is complete, and has those held look again.
func (m *MFC) dequeue(e *entry) {
	if e.earlier != nil {
		e.earlier.later = e.later
	}
	if e.later != nil {
		e.later.earlier = e.earlier
	} else {
		m.newest = e.earlier
	}
	m.tally(e, -1)
	for _, other := range m.held {
		m.schedule(other, m.events.Now)
	}
	m.held, m.spare = m.held[:0], append(m.spare, e)
}

// tally counts a command in or out of the queue.
func (m *MFC) tally(e *entry, n int) {
	tag := uint(e.Tag) % Tags
	m.length += n
	m.ofTag[tag] += n
	m.Busy = m.Busy&^(1<<tag) | uint32(min(m.ofTag[tag], 1))<<tag
	if e.Op >= QueueBarrier || e.Op&Barrier != 0 {
		m.barriers += n
	}
}

// Resume lets the stalled lists of a tag go on at the given cycle.
func (m *MFC) Resume(tag int, at int64) {
	for e := m.newest; e != nil; e = e.earlier {
		if e.Tag == tag && e.state == stalled {
			e.state = starting
			m.start(e, at)
		}
	}
}

// start schedules a command from outside run.
func (m *MFC) start(e *entry, at int64) {
	if at < m.review {
		m.events.Set(m.timer, at)
	}
	m.schedule(e, max(at, m.events.Now))
}

// schedule puts a command on the agenda. Of those due together the oldest goes
// first, so that it lets the others go in the same cycle.
func (m *MFC) schedule(e *entry, due int64) {
	i, agenda := len(m.agenda), append(m.agenda, nil)
	for ; i > 0; i-- {
		other := agenda[i-1]
		if other.due > due || other.due == due && other.number > e.number {
			break
		}
		agenda[i] = other
	}
	e.due, agenda[i], m.agenda, m.review = due, e, agenda, min(m.review, due)
}

// run does all that is due, and goes on until another unit's turn comes.
func (m *MFC) run() {
	for {
		now := m.events.Now
		if m.review <= now {
			m.advanceStates(now)
		}
		if len(m.turns) > 0 && m.free <= now {
			m.request(now)
		}
		next := m.review
		if len(m.turns) > 0 {
			next = min(next, m.free)
		}
		if !m.events.Advance(next) {
			m.events.Set(m.timer, next)
			return
		}
	}
}

// advanceStates finishes and starts the commands that are due.
func (m *MFC) advanceStates(now int64) {
	for n := len(m.agenda); n > 0; n = len(m.agenda) {
		e := m.agenda[n-1]
		if e.due > now {
			m.review = e.due
			return
		}
		m.agenda = m.agenda[:n-1]
		m.advance(e, now)
	}
	m.review = event.Never
}

// advance takes a command as far as it can go.
func (m *MFC) advance(e *entry, now int64) {
	if e.state == starting {
		if e.element == 0 && m.waits(e) {
			m.held = append(m.held, e)
			return
		}
		if e.at = now; m.nextTransfer(e) {
			e.state, m.turns = unrolling, append(m.turns, e)
			return
		}
	}
	if m.finish(e) {
		m.dequeue(e)
	}
}

// waits reports whether a command is behind a fence or barrier.
func (m *MFC) waits(e *entry) bool {
	if m.barriers == 0 && e.Op&Fence == 0 {
		return false
	}
	for other := e.earlier; other != nil; other = other.earlier {
		if e.Op.Orders(e.Tag, &other.Command) {
			return true
		}
	}
	return false
}

// finish moves a drained command's bytes, and reports whether it is complete.
func (m *MFC) finish(e *entry) bool {
	for _, t := range e.transfers {
		m.owner.Move(&e.Command, t)
	}
	e.transfers = e.transfers[:0]
	if e.stall {
		e.state, e.stall = stalled, false
		m.Stalled |= 1 << e.Tag
	}
	m.owner.Notify(&e.Command, e.bytes)
	return e.state != stalled
}

// nextTransfer makes the command's next bytes the current transfer. If there
// are none, or a list must stall first, it leaves the command draining.
func (m *MFC) nextTransfer(e *entry) bool {
	elements := 1
	if e.Op.IsList() {
		elements = e.Size / ElementSize
	}
	for !e.stall && e.element < elements && e.Op < QueueBarrier {
		t := e.Transfer
		if e.Op.IsList() {
			t, e.stall = e.Element(m.store, e.element, e.rest.LS)
			if err := m.admit(t); err != nil {
				m.owner.Fail(&e.Command, fmt.Errorf("element %d (%d bytes at %#x): %w", e.element, t.Size, t.EA, err))
				break
			}
			m.free = max(m.free, m.events.Now+int64(m.ListCycles))
		}
		if e.element++; t.Size > 0 {
			e.rest, e.target = t, m.owner.Port(t.EA)
			e.transfers, e.bytes = append(e.transfers, t), e.bytes+t.Size
			return true
		}
	}
	e.state = draining
	return false
}

func (m *MFC) admit(t Transfer) error {
	if err := t.check(len(m.store)); err != nil {
		return err
	}
	return m.owner.Admit(t)
}

// request sends one bus request for the command whose turn it is. A request
// stays within a line on both sides, so addresses that differ in their offset
// take two requests a line.
func (m *MFC) request(now int64) {
	if m.turn >= len(m.turns) {
		m.turn = 0
	}
	e := m.turns[m.turn]
	t, put := &e.rest, !e.Op.IsGet()
	size := min(t.Size, fabric.Line-max(int(t.EA%fabric.Line), t.LS%fabric.Line))
	done := m.fabric.Request(now, m.port, e.target, t.EA, size, put)
	e.at = max(e.at, done)
	m.Count(size, put, e.target)

	m.returns[m.buffer] = done
	if m.buffer++; m.buffer == len(m.returns) {
		m.buffer = 0
	}
	m.free = max(now+requestCycles, m.returns[m.buffer])

	t.LS, t.EA, t.Size = t.LS+size, t.EA+uint64(size), t.Size-size
	if t.Size == 0 && !m.nextTransfer(e) {
		for i := m.turn + 1; i < len(m.turns); i++ { // too few to repay a call of copy
			m.turns[i-1] = m.turns[i]
		}
		m.turns = m.turns[:len(m.turns)-1]
		m.made = 0
		m.schedule(e, e.at)
		return
	}
	if t.EA%PageSize == 0 {
		e.target = m.owner.Port(t.EA)
	}
	m.made++
	if m.made == m.TurnRequests {
		m.made = 0
		m.turn++
	}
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
