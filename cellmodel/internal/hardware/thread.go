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

	// OnSpend, if set, is told of the cycles that the thread spends outside an SPU's pipeline.
	OnSpend func(cause trace.Cause, cycles int64, activity string)
	// Observer, if set, is told of the thread's dealings with others.
	Observer Observer

	lane      *trace.Lane          // nil without a timeline
	timer     *event.Timer         // set while its next turn is known
	coroutine *coroutine.Coroutine // nil unless it has started and not ended

	inline    func() bool // takes its turns, while it is in RunInline
	deferring *SPE        // the thread's SPE while that has a backlog, and otherwise nil

	waitsFor string        // empty unless it is blocked
	place    func() string // where it is; nil in Go code
	stuckAt  string        // where it was when it was stopped
}

// An Observer follows one thread's dealings with the others.
type Observer interface {
	// Interact is called before the thread waits for another, or notifies one.
	Interact()
	// SetRunning is called with false as it blocks on another thread, and with true as it goes on.
	SetRunning(running bool)
}

// aborted is the panic that unwinds a thread whose run has ended.
type aborted struct{}

// recoverAbort, if it is deferred, ends such a panic and no other.
func recoverAbort() {
	r := recover()
	if r != nil && r != (aborted{}) {
		panic(r)
	}
}

// AtomicRank is the rank of the atomic units' timers. The threads follow, in the order in which they were made.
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

// fire makes the thread due.
func (t *Thread) fire() {
	if t.IsAlive() {
		t.Chip.due = t
	}
}

// Start runs body as the thread, from a given cycle.
func (t *Thread) Start(at int64, body func()) {
	c := t.Chip
	t.Now = at
	c.threads = append(c.threads, t)
	t.coroutine = c.coroutines.New(func() {
		defer recoverAbort()
		if c.stopping {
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
func (t *Thread) IsScheduled() bool { return t.Chip.Events.IsSet(t.timer) }

// park runs the queue until the thread's timer fires. It switches coroutines, which is slow, only if another thread's
// turn comes first.
func (t *Thread) park() {
	c := t.Chip
	next := c.nextThread()
	switch {
	case next == t:
		return
	case next != nil:
		c.coroutines.Switch(t.coroutine, next.coroutine)
	case !c.stopping:
		c.coroutines.Switch(t.coroutine, &c.coroutines.Main)
	}
	if c.stopping {
		t.stuckAt = t.Where()
		panic(aborted{})
	}
}

// Wake makes a blocked thread look again at what it waits for.
func (t *Thread) Wake() {
	if t.IsBlocked() {
		t.WakeAt(t.Chip.Events.Now)
	}
}

// WakeAt ends the thread's next Block at a cycle, unless it is woken sooner.
func (t *Thread) WakeAt(cycle int64) { t.Chip.Events.Set(t.timer, cycle) }

// Sync lets everything that is due before the thread's present time happen.
func (t *Thread) Sync() {
	t.CheckTurn()
	t.Resolve()
	for !t.TrySync() {
		t.park()
	}
}

// Block waits to be woken, and puts the time down to a cause. What names the thing awaited, for the message of a
// deadlock.
func (t *Thread) Block(cause trace.Cause, what string) {
	t.CheckTurn()
	t.waitsFor = what
	t.park()
	t.waitsFor = ""
	t.spendUntilWoken(cause)
}

// spendUntilWoken brings the clock of a thread that has been woken up to the queue's.
func (t *Thread) spendUntilWoken(cause trace.Cause) {
	t.Spend(cause, max(t.Chip.Events.Now-t.Now, 0), cause.String())
}

// Spend advances the thread's clock. The activity names the time in a timeline or a profile.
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

// Control spends cycles on control code. It is CheckTurn and Spend, made quick for a thread that nothing records.
func (t *Thread) Control(cycles int) {
	if t.Chip.running != t || t.OnSpend != nil || t.lane != nil {
		t.CheckTurn()
		t.Spend(trace.SingleIssue, int64(cycles), "control")
		return
	}
	t.Stats.Cycles[trace.SingleIssue] += int64(cycles)
	t.Now += int64(cycles)
}

// record puts the cycles that have just passed in the thread's lane.
func (t *Thread) record(cycles int64, activity string) {
	t.lane.Record(trace.Span{Name: activity, Begin: t.Now - cycles, End: t.Now})
}

// Interact tells any observer that the thread is about to deal with another.
func (t *Thread) Interact() {
	t.Resolve()
	if t.Observer != nil {
		t.Observer.Interact()
	}
}

func (t *Thread) setRunning(running bool) {
	if t.Observer != nil {
		t.Observer.SetRunning(running)
	}
}
