package hardware

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Deadlock is the cause of a Fault in which every thread is blocked, and nothing is left to wake one.
type Deadlock struct {
	// named holds, for each thing that is awaited, the first thread that waits for it. The Fault is that of named[0].
	named   []*Thread
	waiters map[string]int // the number of threads, by their waitsFor
}

// deadlock stops the threads, which must all be blocked, and returns a fault whose cause is a Deadlock.
func (c *Chip) deadlock() error {
	c.stopThreads() // this sets each thread's stuckAt
	d := &Deadlock{waiters: map[string]int{}}
	for _, kind := range []trace.Kind{trace.SPE, trace.PPE} { // SPEs first, as the cause usually lies in one
		for _, t := range c.threads {
			if t.Kind == kind {
				d.add(t)
			}
		}
	}
	first := d.named[0]
	return &Fault{Thread: first.Name, Place: first.stuckAt, Cause: d}
}

func (d *Deadlock) add(t *Thread) {
	if d.waiters[t.waitsFor] == 0 {
		d.named = append(d.named, t)
	}
	d.waiters[t.waitsFor]++
}

// Error lists what the threads wait for. It calls the first thread "it", because the Fault has already named that one.
func (d *Deadlock) Error() string {
	text := "deadlock: it"
	for i, t := range d.named {
		if i > 0 {
			text += fmt.Sprintf("; %s at %s", t.Name, t.stuckAt)
		}
		text += " waits for " + t.waitsFor
		others := d.waiters[t.waitsFor] - 1
		if others > 0 {
			text += fmt.Sprintf(", like %d more", others)
		}
	}
	return text
}

// WaitsForInbox reports whether any thread waits for an SPE's inbound mailbox.
func (d *Deadlock) WaitsForInbox() bool { return d.waiters[inboundName] > 0 }

// WaitsForSignal reports whether any thread waits for a signal register.
func (d *Deadlock) WaitsForSignal() bool {
	return d.waiters[signal1Name] > 0 || d.waiters[signal2Name] > 0
}
