package hardware

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Cond is a list of threads that wait for the same change.
type Cond struct{ waiters []*Thread }

// Add has a thread woken by the next Notify.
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

// Await blocks until ready, which is tried again after each Notify of c.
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
