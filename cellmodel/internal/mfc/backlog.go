package mfc

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
)

// A backlog is a fast path for long runs of short DMA commands, and changes no cycle. The SPU's thread records its
// commands and tag waits as steps, and carries on as if it never had to wait. Later the MFC plays the steps in a batch:
// it simulates their requests, and works out how long the SPU would have waited.
//
// Commands take turns at the unroller, which splits them into bus requests. Each command in a backlog is short enough
// to send all its requests in one turn, so the commands run in issue order. Once a command has sent its last request,
// its completion cycle and those of all earlier commands are known. That fixes the length of every wait up to the next
// command. The MFC therefore needs neither a queue entry for each command nor a switch to the SPU's thread.
//
// Playing advances the event queue's clock, which must not pass the SPU's own, because the SPU may next synchronise
// with another thread. So the MFC leaves the last QueueDepth+1 commands unplayed. They are called the reserve. They do
// not all fit in the queue, so the SPU cannot issue the last until one of the others has completed, which keeps the
// SPU's clock ahead of the event queue's.
type backlog struct {
	steps    []Step
	next     int    // the index of the first step that has not been played
	commands int    // how many of the unplayed steps are commands
	tags     uint32 // a bit for each tag that may have a command that has not been waited for
	delay    int64  // the cycles that the SPU has waited in the played steps; a step really begins at At+delay

	playing entry // the command that is sending its requests

	// The commands' bytes are copied in issue order, as they would be from the queue. Copying is put off until the SPU
	// waits for the command or the backlog is played, so that the prefetch that the owner made at the command's issue
	// has time to bring the bytes into the host's cache.
	hasData  bool      // false if the run only keeps time, so that nothing is copied
	unmoved  int       // the index of the first step whose bytes have not been copied
	endOfTag [Tags]int // the index just past each tag's last command; at most unmoved if that has been copied
	moving   Command   // the argument for Owner.Move, reused to avoid an allocation; only its Op is set
}

// A Step is a command in a backlog, or a wait. It is kept small, since a thread records millions.
type Step struct {
	At     int64  // the SPU's cycle at this step, not counting any waits since the backlog was opened
	Awaits uint32 // the mask of tags that a wait is for; zero in a command

	// The remaining fields are those of a Command, in narrower types. They are zero in a wait.
	op       Op
	tag      uint8
	target   fabric.Port
	ls, size int32
	ea       uint64
}

// IsWait reports whether the step is a wait. If not, it is a command.
func (s *Step) IsWait() bool { return s.Awaits != 0 }

// transfer returns the transfer of a step that is not a wait.
func (s *Step) transfer() Transfer { return Transfer{LS: int(s.ls), EA: s.ea, Size: int(s.size)} }

// Command returns the command of a step that is not a wait. The command is marked Moved, because the backlog copies the
// bytes itself.
func (s *Step) Command() Command {
	return Command{Op: s.op, Target: s.target, Moved: true, Tag: int(s.tag), Transfer: s.transfer()}
}

// add appends a step and returns it for the caller to fill in. Building the step elsewhere and copying it would stall
// the host; see Command.Set.
func (b *backlog) add(at int64, awaits uint32) *Step {
	b.steps = append(b.steps, Step{})
	step := &b.steps[len(b.steps)-1]
	step.At = at
	step.Awaits = awaits
	return step
}

// reservesWhenFull is the size of a full backlog, as a multiple of its reserve. The value is a choice, and affects only
// the host's time: a longer backlog needs fewer switches between the thread and the MFC, but more of the host's cache.
const reservesWhenFull = 12

// reserve returns how many commands the MFC leaves unplayed at the end of a backlog.
func (m *MFC) reserve() int { return m.QueueDepth + 1 }

// CanDefer reports whether c may go in a backlog: it must be a short get or put of main memory, with no modifier.
func (m *MFC) CanDefer(c *Command) bool {
	isShort := uint(c.Size-1) < m.longestInOneTurn // a size of 0 wraps round, and so is excluded
	return (c.Op == Get || c.Op == Put) && isShort && c.Target.IsMemory()
}

// OpenBacklog starts a backlog and returns true, unless Watch has been called or the queue has commands in it. hasData
// says whether the commands' bytes are to be copied. Do not call Enqueue until after CloseBacklog.
func (m *MFC) OpenBacklog(hasData bool) bool {
	if m.watched || m.queue.length > 0 {
		return false
	}
	m.backlog.hasData = hasData
	m.backlog.tags = AllTags // any tag may have commands that were settled early, and not yet waited for
	return true
}

// Defer adds c, which the SPU issues at cycle issued, to the open backlog. c must have passed Check and CanDefer. Defer
// reports whether the backlog is now full and should be played.
func (m *MFC) Defer(c *Command, issued int64) (full bool) {
	b := &m.backlog
	step := b.add(issued, 0)
	step.op = c.Op
	step.tag = uint8(c.Tag)
	step.target = c.Target
	step.ls = int32(c.LS)
	step.size = int32(c.Size)
	step.ea = c.EA
	tag := uint(c.Tag) % Tags // changes no legal tag, but saves a range check
	b.tags |= 1 << tag
	b.endOfTag[tag] = len(b.steps)
	b.commands++
	return b.commands >= reservesWhenFull*m.reserve()
}

// DeferWait adds a wait that the SPU begins at the given cycle, for the tags in a mask. It copies the bytes of those
// tags' commands, since the SPU may use them next.
func (m *MFC) DeferWait(tags uint32, at int64) {
	b := &m.backlog
	tags &= b.tags
	if tags == 0 {
		return
	}
	b.add(at, tags)
	b.tags &^= tags
	if !b.hasData {
		return
	}
	for ; tags != 0; tags &= tags - 1 { // each pass clears the lowest bit
		tag := bits.TrailingZeros32(tags) % Tags
		m.moveUpTo(b.endOfTag[tag])
	}
}

// MoveBacklog copies the bytes of all the backlog's commands that have not been copied yet. With no backlog, it does
// nothing.
func (m *MFC) MoveBacklog() {
	if m.backlog.hasData {
		m.moveUpTo(len(m.backlog.steps))
	}
}

// moveUpTo copies the bytes of the commands in steps[:end] that have not been copied yet.
func (m *MFC) moveUpTo(end int) {
	b := &m.backlog
	for ; b.unmoved < end; b.unmoved++ {
		step := &b.steps[b.unmoved]
		if !step.IsWait() {
			b.moving.Op = step.op
			m.owner.Move(&b.moving, step.transfer())
		}
	}
}

// drop removes the given number of steps from the front. The bytes of every step, kept or removed, must have been
// copied.
func (b *backlog) drop(count int) {
	kept := copy(b.steps, b.steps[count:])
	b.steps = b.steps[:kept]
	b.next = 0
	b.unmoved = len(b.steps)
	clear(b.endOfTag[:])
}

// PlayBacklog starts the MFC playing the backlog up to its reserve, and reports whether there is any command to play.
// If there is, the owner must not use the MFC until the MFC calls Owner.Played.
func (m *MFC) PlayBacklog() bool {
	b := &m.backlog
	m.MoveBacklog()
	if b.commands <= m.reserve() {
		return false
	}
	start := m.nextCommand()
	m.unroller.turns.add(&b.playing, start)
	m.events.Schedule(m.rank, m.Due())
	return true
}

// nextCommand plays the waits that precede the next command, and loads that command into playing. It returns the cycle
// in which the command starts.
func (m *MFC) nextCommand() (start int64) {
	b := &m.backlog
	step := &b.steps[b.next]
	for step.IsWait() {
		doneAt := m.DoneAt(step.Awaits)
		b.delay = max(b.delay, doneAt-step.At)
		b.next++
		step = &b.steps[b.next]
	}
	b.next++
	b.commands--
	if m.settled.count() == m.QueueDepth { // the SPU waits for room
		freeAt := m.settled.takeFirst()
		b.delay = max(b.delay, freeAt-step.At)
	}
	e := &b.playing
	e.Op = step.op
	e.Tag = int(step.tag)
	e.done = 0
	m.setTransfer(e, step.transfer(), step.target)
	return step.At + b.delay + int64(m.StartCycles)
}

// continueBacklog settles the command that has sent its last request, and goes on to the next.
func (m *MFC) continueBacklog() {
	b := &m.backlog
	m.settled.add(b.playing.Tag, b.playing.done)
	if b.commands > m.reserve() {
		m.unroller.sentInTurn = 0       // the next command starts a new turn
		b.playing.due = m.nextCommand() // no other command takes turns with it
		return
	}
	m.unroller.endTurn()
	b.drop(b.next)
	m.owner.Played()
}

// CloseBacklog ends a backlog that has been played. It returns the cycles that the SPU waited in the played steps, and
// the unplayed steps, which the caller must issue or wait for in the ordinary way. rest is valid until the next
// OpenBacklog.
func (m *MFC) CloseBacklog() (waited int64, rest []Step) {
	b := &m.backlog
	waited = b.delay
	rest = b.steps // drop leaves their contents in place
	b.drop(len(b.steps))
	b.commands = 0
	b.delay = 0
	return waited, rest
}
