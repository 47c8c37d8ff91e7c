package cellmodel

import (
	"fmt"
	"iter"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A thread is Go code with a modelled clock. It may run ahead of the event
// queue for as long as it only computes or issues commands; before it looks at
// anything shared, it lets the queue catch up.
type thread struct {
	chip  *Chip
	name  string
	kind  trace.Kind
	now   int64
	stats Stats
	lane  *trace.Lane
	timer event.Timer
	spent func(cause trace.Cause, cycles int64, activity string) // for a profile

	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool

	waitsFor string        // while it is blocked
	inFlight func() bool   // if set, whether the DMA that it waits for has yet to end
	place    func() string // where it is, if not in Go code
	stuckAt  string        // where it was when it was stopped

	spe *SPE // whose thread it is; nil on the PPE
	// interactions counts the times that it has dealt with another thread.
	interactions int64
	tallies      func() []*Stats
}

// aborted unwinds a thread whose run has ended.
type aborted struct{}

func (t *thread) init(c *Chip, name string, kind trace.Kind) {
	t.chip, t.name, t.kind, t.lane = c, name, kind, c.Timeline.NewLane(name, kind)
	t.timer = c.events.NewTimer(t.fire)
}

func (t *thread) fire() {
	if t.resume == nil {
		return
	}
	if t.inFlight != nil && t.inFlight() {
		t.waited(trace.DMAWait)
	} else {
		t.chip.due = t
	}
}

// start runs body as the thread, from the parent's present time.
func (t *thread) start(parent *thread, body func()) {
	c := t.chip
	if parent != nil {
		t.now = parent.now
	}
	c.threads = append(c.threads, t)
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if r := recover(); r != nil && r != (aborted{}) {
				panic(r)
			}
		}()
		t.yield = yield
		body()
		c.threads = slices.DeleteFunc(c.threads, func(other *thread) bool { return other == t })
		t.resume = nil
	})
	c.events.Set(t.timer, t.now)
}

func (c *Chip) stopThreads() {
	for _, t := range slices.Clone(c.threads) {
		t.stop()
	}
}

// park runs the queue until the thread's timer fires. It switches coroutines,
// which is slow, only if another thread's turn comes first.
func (t *thread) park() {
	if t.chip.nextThread() == t {
		t.chip.due = nil
	} else if !t.yield(struct{}{}) {
		t.stuckAt = t.where()
		panic(aborted{})
	}
}

// wake makes a blocked thread look again at what it waits for.
func (t *thread) wake() {
	if t.waitsFor != "" {
		t.chip.events.Set(t.timer, t.chip.events.Now)
	}
}

// Sync lets everything that is due before the thread's present time happen. Go
// variables that threads share are only meaningful right after it.
func (t *thread) Sync() {
	t.checkTurn()
	for q := &t.chip.events; q.Now < t.now && !q.Advance(t.now); {
		q.Set(t.timer, t.now)
		t.park()
	}
}

// block waits to be woken, and puts the time down to a cause.
func (t *thread) block(cause trace.Cause, what string) {
	t.checkTurn()
	t.waitsFor = what
	t.park()
	t.waitsFor = ""
	t.waited(cause)
}

func (t *thread) waited(cause trace.Cause) {
	t.spend(cause, max(t.chip.events.Now-t.now, 0), cause.String())
}

// spend advances the thread's clock.
func (t *thread) spend(cause trace.Cause, cycles int64, activity string) {
	if t.stats.Cycles[cause] += cycles; t.spent != nil {
		t.spent(cause, cycles, activity)
	}
	t.pass(cycles, activity)
}

func (t *thread) pass(cycles int64, activity string) {
	if t.lane != nil {
		t.lane.Record(trace.Span{Name: activity, Begin: t.now, End: t.now + cycles})
	}
	t.now += cycles
}

// Now is the thread's time, in cycles from the start of the run.
func (t *thread) Now() int64 { return t.now }

// Chip returns the chip that the thread runs on.
func (t *thread) Chip() *Chip { return t.chip }

// Work charges a named cost: code that is not simulated, whose time is a
// parameter of the machine or of the experiment.
func (t *thread) Work(name string, cycles int64) {
	if t.checkTurn(); cycles < 0 {
		t.Fail(fmt.Errorf("%s takes %d cycles", name, cycles))
	}
	t.stats.addCost(name, cycles)
	t.spend(trace.SingleIssue, cycles, name)
}

// A Cond lets threads wait for changes to Go variables that they share. It
// takes no modelled time: charge that of the real mechanism beside it.
type Cond struct{ waiters []*thread }

// Await blocks until ready, which is tried again after each Notify of c. What
// names the thing awaited, for the message of a deadlock.
func (t *thread) Await(c *Cond, what string, ready func() bool) {
	t.await(c, trace.ChannelWait, what, ready)
}

func (t *thread) await(c *Cond, cause trace.Cause, what string, ready func() bool) {
	t.interact()
	t.Sync()
	for !ready() {
		c.waiters = append(c.waiters, t)
		t.setRunning(false)
		t.block(cause, what)
		t.setRunning(true)
	}
}

// Notify wakes the threads that await c. Call Sync before changing what they
// wait for, so that none sees it early.
func (t *thread) Notify(c *Cond) {
	t.interact()
	t.Sync()
	c.notify()
}

func (c *Cond) notify() {
	for _, t := range c.waiters {
		t.wake()
	}
	c.waiters = c.waiters[:0]
}
