package mfc

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
)

// A backlog is the commands and waits of an SPU that has run on without learning how long it had to wait.
//
// Its commands are all short enough to need one turn, so they make their requests in the order of issue. When one has
// made its last, the ends of all before it are known, and so are the SPU's waits up to the next. The MFC can therefore
// play through a backlog alone, with no place in the queue for each command and no turn for the SPU's thread.
//
// Playing moves the event queue's clock on, and that must not overtake the SPU, which may next deal with another
// thread. So the MFC leaves a reserve of commands unplayed, one more than its queue holds. The SPU cannot issue the
// last of them until another of them is complete, so its time stays ahead of the clock.
type backlog struct {
	steps    []Step
	next     int    // the first of the steps that has not been played
	commands int    // among those from next on
	tags     uint32 // a bit for each tag with a command that has not been waited for
	delay    int64  // the cycles that the SPU has waited in the steps that were played

	playing entry // the command that is making its requests

	// The commands' bytes move in the order of issue, as they would from the queue. They move only when the SPU waits
	// for them or the backlog is played, which gives the host time to prefetch them.
	hasData  bool      // or else nothing is to move
	unmoved  int       // the first of the steps whose bytes have not moved
	endOfTag [Tags]int // the step after each tag's last command, if that has not moved; otherwise at most unmoved
	moving   Command   // the one that the owner is asked to move, with only its Op
}

// A Step is a command in a backlog, or a wait. It is kept small, since a thread records millions.
type Step struct {
	At     int64  // the SPU's cycle, less all its waits since the backlog was opened
	Awaits uint32 // the tags of a wait; zero in a command

	// The rest describe a command.
	op       Op
	tag      uint8
	target   fabric.Port
	ls, size int32
	ea       uint64
}

// IsWait reports whether the step is a wait, and so no command.
func (s *Step) IsWait() bool { return s.Awaits != 0 }

func (s *Step) transfer() Transfer { return Transfer{LS: int(s.ls), EA: s.ea, Size: int(s.size)} }

// Command returns the command of a step that is no wait. Its bytes are not for the MFC to move.
func (s *Step) Command() Command {
	return Command{Op: s.op, Target: s.target, Moved: true, Tag: int(s.tag), Transfer: s.transfer()}
}

// add returns a new step, to be filled in place: copying fields that were just written stalls the host.
func (b *backlog) add(at int64, awaits uint32) *Step {
	b.steps = append(b.steps, Step{})
	step := &b.steps[len(b.steps)-1]
	step.At = at
	step.Awaits = awaits
	return step
}

// reservesWhenFull is the size of a full backlog, as a multiple of its reserve.
const reservesWhenFull = 12

// reserve is the number of commands that the MFC leaves in a backlog.
func (m *MFC) reserve() int { return m.QueueDepth + 1 }

// CanDefer reports whether a command may go in a backlog.
func (m *MFC) CanDefer(c *Command) bool {
	isShort := uint(c.Size-1) < m.longestInOneTurn // and not empty, as 0 wraps round
	return (c.Op == Get || c.Op == Put) && isShort && c.Target.IsMemory()
}

// OpenBacklog starts a backlog if it can, and reports whether it has. Nothing may be enqueued until it is closed.
func (m *MFC) OpenBacklog(hasData bool) bool {
	if m.watched || m.queue.length > 0 {
		return false
	}
	m.backlog.hasData = hasData
	m.backlog.tags = AllTags // any may have commands that were settled early, and not yet waited for
	return true
}

// Defer adds a command to the backlog, and reports whether that is now full.
func (m *MFC) Defer(c *Command, issued int64) (full bool) {
	b := &m.backlog
	step := b.add(issued, 0)
	step.op = c.Op
	step.tag = uint8(c.Tag)
	step.target = c.Target
	step.ls = int32(c.LS)
	step.size = int32(c.Size)
	step.ea = c.EA
	tag := uint(c.Tag) % Tags
	b.tags |= 1 << tag
	b.endOfTag[tag] = len(b.steps)
	b.commands++
	return b.commands >= reservesWhenFull*m.reserve()
}

// DeferWait adds a wait for some tags to the backlog.
func (m *MFC) DeferWait(tags uint32, at int64) {
	b := &m.backlog
	tags &= b.tags
	if tags == 0 {
		return
	}
	b.add(at, tags)
	b.tags &^= tags
	for ; b.hasData && tags != 0; tags &= tags - 1 {
		m.moveUpTo(b.endOfTag[bits.TrailingZeros32(tags)%Tags])
	}
}

// MoveBacklog moves the bytes of all the commands in any backlog.
func (m *MFC) MoveBacklog() {
	if m.backlog.hasData {
		m.moveUpTo(len(m.backlog.steps))
	}
}

// moveUpTo moves the bytes of the steps before one.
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

// drop forgets the first few steps. The bytes of all must have moved.
func (b *backlog) drop(steps int) {
	b.steps = b.steps[:copy(b.steps, b.steps[steps:])]
	b.next = 0
	b.unmoved = len(b.steps)
	clear(b.endOfTag[:])
}

// PlayBacklog starts the MFC on all of the backlog but its reserve. It reports whether that is anything, in which case
// the owner is told when it has been Played, and must leave the MFC alone until then.
func (m *MFC) PlayBacklog() bool {
	b := &m.backlog
	m.MoveBacklog()
	if b.commands <= m.reserve() {
		return false
	}
	start := m.nextStep()
	m.unroller.turns.add(&b.playing, start)
	m.events.Schedule(m.rank, m.Due())
	return true
}

// nextStep plays the backlog up to its next command, and returns the cycle in which that starts.
func (m *MFC) nextStep() (start int64) {
	b := &m.backlog
	step := &b.steps[b.next]
	for step.IsWait() {
		b.delay = max(b.delay, m.DoneAt(step.Awaits)-step.At)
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
	m.begin(e, step.transfer(), step.target)
	return step.At + b.delay + int64(m.StartCycles)
}

// continueBacklog settles the command that has made its last request, and goes on to the next.
func (m *MFC) continueBacklog() {
	b := &m.backlog
	m.settled.add(b.playing.Tag, b.playing.done)
	if b.commands > m.reserve() {
		m.unroller.made = 0
		b.playing.due = m.nextStep() // no other command takes turns with it
		return
	}
	m.unroller.endTurn()
	b.drop(b.next)
	m.owner.Played()
}

// CloseBacklog ends a backlog that has been played. It returns the cycles that the SPU has waited in it, and the steps
// that are left for the SPU to take in the usual way. They are valid until another is opened.
func (m *MFC) CloseBacklog() (waited int64, rest []Step) {
	b := &m.backlog
	waited = b.delay
	rest = b.steps
	b.drop(len(b.steps))
	b.commands = 0
	b.delay = 0
	return waited, rest
}
