// Package mfc models a Memory Flow Controller (MFC), the DMA engine of one SPE. docs/glossary.md explains the Cell's
// terms, such as tag, fence, barrier, line and DMA list.
//
// A [Command] goes through these stages:
//
//  1. It is enqueued, and waits for any earlier commands that a fence or barrier puts before it (queue.go).
//  2. It is unrolled, which means split into bus requests of up to 128 bytes. The commands that are ready take turns to
//     send requests (unroll.go).
//  3. It is complete, in the cycle in which the last of its requests completes.
//
// The SPU's clock may be ahead of the event queue's, so a command can be enqueued with an issue cycle that the event
// queue has not reached. "The queue" alone always means the MFC's queue of commands.
//
// "Complete" describes the modelled hardware, and "settled" the simulator. A command is settled once the simulator has
// no more work to do for it: its bytes have been copied, and its [Owner] has been told its completion cycle. That cycle
// is known as soon as the last request is sent. A command for main memory is settled at that point, before it is
// complete, unless it has a barrier. That saves an event (settled.go). If software can inspect the MFC at any moment,
// call [MFC.Watch], after which no command is settled early.
//
// Long runs of short commands can bypass the queue, in a backlog (backlog.go).
//
// A tag is often reduced modulo [Tags] before use. That changes no legal tag, and spares the host a range check.
package mfc

import (
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/boolean"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// An Owner is the SPE that an MFC belongs to. It resolves effective addresses and copies the data, so the MFC deals
// only in time.
type Owner interface {
	// Admit returns an error if nothing exists at t's effective address. It is called before each list element starts.
	Admit(t Transfer) error
	// Port returns the memory controller or SPE that serves address ea. It is the same throughout a 4 KiB page.
	Port(ea uint64) fabric.Port
	// Move copies the bytes of t, a transfer of command c. It is called after t's last request has been sent. For a
	// command in a backlog it is called before the first, and only c.Op is set.
	Move(c *Command, t Transfer)
	// Notify reports that c is complete at the given cycle, which may be in the future, or that c is a list and stalls
	// at that cycle. bytes is how much c has moved in all.
	Notify(c *Command, bytes int, at int64)
	// Played reports that the MFC has finished the work that [MFC.PlayBacklog] started.
	Played()
	// Fail reports that c, a list command, has an illegal element.
	Fail(c *Command, err error)
}

// PageSize is the size in bytes of a page. On a machine with two chips, each page lies wholly in one chip's memory.
const PageSize = 4 * bytesize.KiB

// An MFC is one SPE's controller.
type MFC struct {
	// Elements accumulates the traffic of DMA lists. Each element is added when the MFC fetches it.
	Elements *trace.Traffic
	// Busy has a bit for each tag with a command that is not settled.
	Busy uint32
	// Stalled has a bit for each tag whose list has stalled since the owner last cleared it.
	Stalled uint32
	// OnComplete, if set, is called each time that a tag's last command is settled.
	OnComplete func()

	machine.MFC // the parameters, such as QueueDepth and StartCycles

	owner  Owner
	store  []byte        // the local store, where lists are read
	paths  *fabric.Paths // from this SPE
	fabric *fabric.Fabric
	events *event.Queue
	rank   int // identifies the MFC to events, and orders the units that are due in the same cycle

	// Outside a backlog, every command that is not settled is in queue. It is also in either unroller or agenda, unless
	// it is a stalled list or is waiting behind a fence or barrier.
	queue    queue
	unroller unroller // the commands that have requests to send
	agenda   agenda   // the commands that are waiting to complete, and the lists that are waiting to start

	watched bool    // Watch has been called
	settled settled // the commands that were settled early

	firstCounted int64 // only lists whose entry.number is at least this add to Elements

	backlog backlog
	// longestInOneTurn is a size in bytes. A transfer up to this size sends all its requests in one turn at the
	// unroller, however its addresses are aligned.
	longestInOneTurn uint
}

// New returns an idle MFC for SPE number spe, whose local store is store, and adds it to events as a unit.
func New(params machine.MFC, owner Owner, store []byte, spe int, f *fabric.Fabric, events *event.Queue) *MFC {
	m := &MFC{
		Elements: new(trace.Traffic),
		MFC:      params,
		owner:    owner,
		store:    store,
		paths:    f.From(spe),
		fabric:   f,
		events:   events,
		rank:     spe,
		unroller: unroller{bufferFree: make([]int64, params.Outstanding)},
	}
	// Within a cycle the MFCs act before the SPUs, so a command cannot start until the cycle after its issue.
	m.StartCycles = max(m.StartCycles, 1)
	// A request ends at each line boundary of either address. A transfer as long as n lines crosses at most n
	// boundaries on each side, and so takes at most 2n+1 requests.
	linesInOneTurn := (params.TurnRequests - 1) / 2
	m.longestInOneTurn = uint(linesInOneTurn * fabric.Line)
	m.agenda.init()
	m.unroller.turns.init()
	events.AddUnit(m.rank, m)
	return m
}

// Room returns how many more commands the queue can take. A command that was settled early is counted until
// [MFC.MakeRoom] reclaims its place, even if it has completed. So before [MFC.Watch] the result is only a lower bound.
func (m *MFC) Room() int { return m.QueueDepth - m.queue.length - m.settled.count() }

// Enqueue adds a command that has passed Check. There must be Room.
func (m *MFC) Enqueue(c *Command) {
	e := m.insert(c)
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

// insert puts a copy of c in the queue and marks its tag Busy, but does not start it.
func (m *MFC) insert(c *Command) *entry {
	if m.queue.vacant == nil {
		m.queue.grow()
	}
	e := m.queue.add(c)
	m.queue.adjustCounts(c, +1)
	// A command for main memory may be settled early, because only a wait for its tag can observe when it completes. A
	// list is assumed to be for main memory until nextElement finds an element that is not.
	isListWithoutBarrier := c.Op.IsList() && c.Op&Barrier == 0
	e.settlesEarly = !m.watched && (c.isSimple() || isListWithoutBarrier)
	m.Busy |= 1 << (uint(c.Tag) % Tags)
	return e
}

// start schedules e, which no fence or barrier holds back, to start at the given cycle. A single transfer goes straight
// to the unroller. A list goes on the agenda to fetch its next element, and a command that moves nothing goes there to
// complete.
func (m *MFC) start(e *entry, at int64) {
	e.done = at
	if e.Op.IsList() || !e.movesBytes() {
		e.ending = !e.Op.IsList()
		m.agenda.add(e, at)
		return
	}
	m.setTransfer(e, e.Transfer, e.Target)
	m.unroller.turns.add(e, at)
}

// Resume restarts the stalled lists of tag, at the given cycle.
func (m *MFC) Resume(tag int, at int64) {
	for _, e := range m.queue.entries {
		if e.stalled && e.Tag == tag {
			e.stalled = false
			m.start(e, max(at, m.events.Now))
		}
	}
	m.events.Schedule(m.rank, m.Due())
}

// Due returns the cycle in which the MFC must next act, or event.Never if it has nothing to do.
func (m *MFC) Due() int64 { return min(m.agenda.first().due, m.unroller.due()) }

// Act implements [event.Unit]. It handles the first command on the agenda if that is due, and otherwise sends one bus
// request.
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

// finish copies the bytes of e, whose requests complete at the given cycle, and notifies the owner. That settles the
// command, unless it is a list that must stall.
func (m *MFC) finish(e *entry, at int64) {
	bytes := 0 // moved by the whole command
	switch {
	case e.Op.IsList():
		bytes = e.listBytes
		m.finishElements(e)
	case e.movesBytes():
		bytes = e.Size
		if !e.Moved {
			m.owner.Move(&e.Command, e.Transfer)
		}
	}
	if !e.stalled {
		m.queue.remove(e)
		m.queue.adjustCounts(&e.Command, -1)
		tag := uint(e.Tag) % Tags
		isLastOfTag := m.queue.ofTag[tag] == 0
		m.Busy &^= uint32(boolean.OneIf(isLastOfTag)) << tag // clears the tag's bit if so, without a branch
		if m.OnComplete != nil && isLastOfTag {
			m.OnComplete()
		}
		if e.isAwaited {
			m.release(e, at)
		}
	}
	m.owner.Notify(&e.Command, bytes, at)
}

// release tells the followers of the awaited command that it completes at the given cycle, and starts those that have
// nothing else to wait for.
func (m *MFC) release(awaited *entry, at int64) {
	for _, e := range m.queue.entries {
		if !e.queued || !e.follows(awaited) {
			continue
		}
		e.notBefore = max(e.notBefore, at)
		e.awaits--
		if e.awaits == 0 {
			m.start(e, e.notBefore)
		}
	}
}
