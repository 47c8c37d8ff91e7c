package hardware

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Cond is a condition variable for simulated threads: a list of the threads that wait for the same change.
type Cond struct{ waiters []*Thread }

// Add makes the next Notify wake t.
func (c *Cond) Add(t *Thread) {
	if !slices.Contains(c.waiters, t) {
		c.waiters = append(c.waiters, t)
	}
}

// Notify wakes the threads, and empties the list.
func (c *Cond) Notify() {
	for _, t := range c.waiters {
		t.Wake()
	}
	c.waiters = c.waiters[:0]
}

// Await blocks the thread until ready returns true. It calls ready at once, and again after each Notify of c. The time
// counts as [trace.ChannelWait]. The parameter what describes the wait, for the message of a deadlock.
func (t *Thread) Await(c *Cond, what string, ready func() bool) {
	t.Interact()
	t.Sync()
	for !ready() {
		c.Add(t)
		t.setRunning(false)
		t.Block(trace.ChannelWait, what)
		t.setRunning(true)
	}
}
