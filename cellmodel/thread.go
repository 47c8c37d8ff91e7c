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

// Now returns the thread's time, in cycles from the start of the run.
func (t *thread) Now() int64 {
	t.clock.Resolve()
	return t.clock.Now
}

// Chip returns the chip that the thread runs on.
func (t *thread) Chip() *Chip { return t.chip }

// Sync waits until all other threads and the hardware have caught up with this thread's time. A Go variable that
// threads share has the right value for that time only straight after a Sync.
func (t *thread) Sync() { t.clock.Sync() }

// Fail ends the run with a Fault that names the caller's source line. It does not return.
func (t *thread) Fail(cause error) { t.clock.Fail(cause) }

// Work charges a named cost: code that is not simulated, whose time is a
// parameter of the machine or of the experiment. Its cycles count as [trace.SingleIssue].
func (t *thread) Work(name string, cycles int64) {
	t.clock.CheckTurn()
	if cycles < 0 {
		t.Fail(fmt.Errorf("%s takes %d cycles", name, cycles))
	}
	t.clock.Stats.AddCost(name, cycles)
	t.clock.Spend(trace.SingleIssue, cycles, name)
}

// A Cond lets threads wait for changes to Go variables that they share. It takes no modelled time, so the caller should
// separately charge for the mechanism that a real program would use.
type Cond struct{ waiters hardware.Cond }

// Await blocks until ready returns true. It calls ready again after each Notify of c. If the run deadlocks, its error
// message describes the awaited condition by the given string.
func (t *thread) Await(c *Cond, what string, ready func() bool) {
	t.clock.Await(&c.waiters, what, ready)
}

// Notify wakes the threads that await c. Call Sync before changing the variables that they wait on, so that no thread
// sees the change too early.
func (t *thread) Notify(c *Cond) {
	t.clock.Interact()
	t.Sync()
	c.waiters.Notify()
}

// Repeat counts from 0 to n-1, as a range over n does. It also promises that the steps are alike: apart from the first
// and last few, each round of period steps does the same work as the round before. It only speeds up the simulation,
// and a plain loop gives nearly the same time. A period below 1 counts as 1.
//
// Once fast mode has seen several identical rounds, it may skip rounds and add their time instead. So the body must
// compute everything from its index, and must not break or return.
//
// A broken promise may go unnoticed. Only the first round after a skip is checked: the run fails if its busy cycles or
// its number of DMA commands differ from those before. Even that round is not checked if it ends the loop, or if it
// issues DMA commands while fast mode has paused its sampling of this SPE's DMA.
func (t *thread) Repeat(n, period int) iter.Seq[int] {
	period = max(period, 1)
	return func(yield func(int) bool) {
		var loop *fast.Loop // stays nil if no round may be skipped
		if t.fast != nil {
			loop = t.fast.NewLoop()
		}
		rounds := n / period
		for i := 0; i < n; i++ {
			if loop != nil && i%period == 0 {
				roundsLeft := rounds - i/period
				skipped := loop.NextRound(roundsLeft) // never the last rounds, so i stays below n
				i += period * skipped
			}
			if !yield(i) {
				t.Fail(fmt.Errorf("it leaves a Repeat at step %d of %d; use a plain loop, or the true count", i, n))
			}
		}
	}
}
