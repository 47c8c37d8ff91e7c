package hardware

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/coroutine"
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Thread is Go code with a modelled clock. It may run ahead of the event queue for as long as it only computes or
// issues commands; before it looks at anything shared, it lets the queue catch up.
type Thread struct {
	Chip  *Chip
	Name  string
	Kind  trace.Kind
	Now   int64 // in cycles from the start of the run; in an SPE's thread, call Resolve before reading it
	Stats trace.Stats

	// OnSpend, if set, is called for the cycles that the thread spends outside an SPU's pipeline. A profile uses it.
	OnSpend func(cause trace.Cause, cycles int64, activity string)
	// Observer, if set, is told when the thread synchronises with other threads.
	Observer Observer

	lane      *trace.Lane          // nil without a timeline
	timer     *event.Timer         // resumes the thread; armed only while the cycle of its next turn is known
	coroutine *coroutine.Coroutine // nil unless it has started and not ended

	inline    func() bool // the argument of RunInline, while the thread is in that call; otherwise nil
	deferring *SPE        // the thread's SPE while it has a backlog of DMA commands (backlog.go); otherwise nil

	waitsFor string        // what the thread is blocked on, for the message of a deadlock; empty if it is not blocked
	place    func() string // describes the current SPU instruction; nil while the thread is in Go code
	stuckAt  string        // the result of Where when stopThreads unwound the thread
}

// An Observer is told when one thread synchronises with others. Fast mode uses it to learn when it may skip work.
type Observer interface {
	// Interact is called before the thread waits for another, or notifies one.
	Interact()
	// SetRunning is called with false when the thread blocks on another thread, and with true when it resumes.
	SetRunning(running bool)
}

// aborted is the panic that unwinds a thread whose run has ended.
type aborted struct{}

// recoverAbort recovers from a panic with aborted, and lets any other panic continue. It must be deferred.
func recoverAbort() {
	r := recover()
	if r != nil && r != (aborted{}) {
		panic(r)
	}
}

// AtomicRank is the event-queue rank of the timers for atomic DMA commands (package channel). The threads' timers have
// higher ranks, in the order in which the threads were made, and so fire later within a cycle.
const AtomicRank = 0

// NewPPE returns a thread of the PowerPC core, which has yet to start.
func (c *Chip) NewPPE(name string) *Thread {
	t := new(Thread)
	t.init(c, name, trace.PPE)
	return t
}

func (t *Thread) init(c *Chip, name string, kind trace.Kind) {
	t.Chip = c
	t.Name = name
	t.Kind = kind
	t.lane = c.Timeline.NewLane(name, kind)
	c.threadsMade++
	t.timer = c.Events.NewTimer(AtomicRank+c.threadsMade, t.fire)
}

// fire is the callback of the thread's timer. It tells Chip.nextThread to resume the thread.
func (t *Thread) fire() {
	if t.IsAlive() {
		t.Chip.due = t
	}
}

// Start makes the thread run body, beginning at the given cycle. It returns at once.
func (t *Thread) Start(at int64, body func()) {
	c := t.Chip
	t.Now = at
	c.threads = append(c.threads, t)
	t.coroutine = c.coroutines.New(func() {
		defer recoverAbort()
		if c.stopping { // the run ended before the thread's first turn
			return
		}
		body()
		c.threads = slices.DeleteFunc(c.threads, func(other *Thread) bool { return other == t })
		t.coroutine = nil
	})
	c.Events.Set(t.timer, t.Now)
}

// IsAlive reports whether the thread has started and not ended.
func (t *Thread) IsAlive() bool { return t.coroutine != nil }

// IsBlocked reports whether the thread is waiting to be woken.
func (t *Thread) IsBlocked() bool { return t.waitsFor != "" }

// IsScheduled reports whether the thread will run again even if nothing wakes it.
func (t *Thread) IsScheduled() bool { return t.timer.IsSet() }

// park suspends the thread until its timer fires, and steps the event queue meanwhile. It switches coroutines, which is
// slow, only if another thread must run first. If the run ends instead, park panics with aborted.
func (t *Thread) park() {
	c := t.Chip
	next := c.nextThread()
	switch {
	case next == t:
		return
	case next != nil:
		c.coroutines.Switch(t.coroutine, next.coroutine)
	case !c.stopping: // no thread can run, so Chip.Run must end the run
		c.coroutines.Switch(t.coroutine, &c.coroutines.Main)
	}
	if c.stopping { // stopThreads has resumed the thread in order to unwind it
		t.stuckAt = t.Where()
		panic(aborted{})
	}
}

// Wake resumes a blocked thread in the queue's current cycle, so that it rechecks what it waits for. It does nothing to
// a thread that is not blocked.
func (t *Thread) Wake() {
	if t.IsBlocked() {
		t.WakeAt(t.Chip.Events.Now)
	}
}

// WakeAt resumes the thread at a cycle, unless it is woken sooner. The thread must be suspended, or about to block.
func (t *Thread) WakeAt(cycle int64) { t.Chip.Events.Set(t.timer, cycle) }

// Sync suspends the thread until the event queue has caught up with its clock, so that it sees the effects of all
// earlier events.
func (t *Thread) Sync() {
	t.CheckTurn()
	t.Resolve()
	for !t.TrySync() {
		t.park()
	}
}

// Block suspends the thread until it is woken, and counts that time under cause. The parameter what names the thing
// awaited, for the message of a deadlock.
func (t *Thread) Block(cause trace.Cause, what string) {
	t.CheckTurn()
	t.waitsFor = what
	t.park()
	t.waitsFor = ""
	t.spendUntilWoken(cause)
}

// spendUntilWoken advances the clock of a thread that has just been woken to the queue's current cycle, and counts the
// difference under cause.
func (t *Thread) spendUntilWoken(cause trace.Cause) {
	cycles := max(t.Chip.Events.Now-t.Now, 0) // the thread's clock may still be ahead of the queue
	t.Spend(cause, cycles, cause.String())
}

// Spend advances the thread's clock by cycles, and counts them under cause. activity names the time in a timeline or a
// profile.
func (t *Thread) Spend(cause trace.Cause, cycles int64, activity string) {
	t.Stats.Cycles[cause] += cycles
	t.Now += cycles
	if t.OnSpend != nil {
		t.OnSpend(cause, cycles, activity)
	}
	if t.lane != nil {
		t.record(cycles, activity)
	}
}

// Control charges cycles for control code that is modelled in Go, and counts them as cycles that issue one instruction.
// It is equivalent to CheckTurn and Spend, with a fast path for a thread that has no timeline or profile.
func (t *Thread) Control(cycles int) {
	if t.Chip.running != t || t.isRecorded() {
		t.CheckTurn()
		t.Spend(trace.SingleIssue, int64(cycles), "control")
		return
	}
	t.Stats.Cycles[trace.SingleIssue] += int64(cycles)
	t.Now += int64(cycles)
}

// isRecorded reports whether a timeline or a profile records how the thread spends its time.
func (t *Thread) isRecorded() bool { return t.lane != nil || t.OnSpend != nil }

// record adds a span to the thread's lane of the timeline. The span lasts the given cycles, and ends now.
func (t *Thread) record(cycles int64, activity string) {
	t.lane.Record(trace.Span{Name: activity, Begin: t.Now - cycles, End: t.Now})
}

// Interact closes any backlog, and tells the Observer. It must be called before the thread waits for another thread or
// notifies one. The exception is the end of an SPE's program: neither the SPE nor the thread that joins it calls
// Interact for that.
func (t *Thread) Interact() {
	t.Resolve()
	if t.Observer != nil {
		t.Observer.Interact()
	}
}

// setRunning tells the Observer that the thread blocks on another thread, or resumes.
func (t *Thread) setRunning(running bool) {
	if t.Observer != nil {
		t.Observer.SetRunning(running)
	}
}
