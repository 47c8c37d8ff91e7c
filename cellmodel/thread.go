package cellmodel

import (
	"fmt"
	"iter"

	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A thread is what an SPE's control code and a PPE thread have in common: Go code with a modelled clock.
type thread struct {
	chip  *Chip
	clock *hardware.Thread
	fast  *fast.Thread // nil if all DMA is simulated
}

// Now is the thread's time, in cycles from the start of the run.
func (t *thread) Now() int64 {
	t.clock.Resolve()
	return t.clock.Now
}

// Chip returns the chip that the thread runs on.
func (t *thread) Chip() *Chip { return t.chip }

// Sync lets everything that is due before the thread's present time happen. Go
// variables that threads share are only meaningful right after it.
func (t *thread) Sync() { t.clock.Sync() }

// Fail ends the run with a Fault at the caller's place. It does not return.
func (t *thread) Fail(cause error) { t.clock.Fail(cause) }

// Work charges a named cost: code that is not simulated, whose time is a
// parameter of the machine or of the experiment.
func (t *thread) Work(name string, cycles int64) {
	t.clock.CheckTurn()
	if cycles < 0 {
		t.Fail(fmt.Errorf("%s takes %d cycles", name, cycles))
	}
	t.clock.Stats.AddCost(name, cycles)
	t.clock.Spend(trace.SingleIssue, cycles, name)
}

// A Cond lets threads wait for changes to Go variables that they share. It
// takes no modelled time: charge that of the real mechanism beside it.
type Cond struct{ waiters hardware.Cond }

// Await blocks until ready, which is tried again after each Notify of c. What
// names the thing awaited, for the message of a deadlock.
func (t *thread) Await(c *Cond, what string, ready func() bool) {
	t.clock.Await(&c.waiters, what, ready)
}

// Notify wakes the threads that await c. Call Sync before changing what they
// wait for, so that none sees it early.
func (t *thread) Notify(c *Cond) {
	t.clock.Interact()
	t.Sync()
	c.waiters.Notify()
}

// Repeat counts from 0 to n-1, as a range over n does, and promises that the
// steps are alike: each round of period steps does the same work as the one
// before, but for the first and last few. No loop needs it to be timed rightly.
//
// It lets fast mode leave out rounds, once it has seen several that are the
// same, and multiply those. So the body must work from its index, and must not
// break or return. If a later round turns out to be different, the run fails.
func (t *thread) Repeat(n, period int) iter.Seq[int] {
	period = max(period, 1)
	return func(yield func(int) bool) {
		loop := t.fast.NewLoop()
		rounds := n / period
		for i := 0; i < n; i++ {
			if t.fast != nil && i%period == 0 {
				roundsLeft := rounds - i/period
				skipped := loop.NextRound(roundsLeft)
				i += period * skipped
			}
			if !yield(i) {
				t.Fail(fmt.Errorf("it leaves a Repeat at step %d of %d; use a plain loop, or the true count", i, n))
			}
		}
	}
}
