package mfc

import "github.com/cellbench/cellbench/cellmodel/internal/event"

// An agenda lists commands by the time at which they are due. Of those due together
// the oldest is first, so that it lets the others go in the same cycle.
type agenda struct {
	// ends closes the list into a ring: it follows the last entry, and is never due.
	ends entry
}

func (a *agenda) init() {
	a.ends.due = event.Never
	a.ends.earlier, a.ends.later = &a.ends, &a.ends
}

// due is the time of the first entry, or event.Never.
func (a *agenda) due() int64 { return a.ends.later.due }

// add lists an entry. One that starts usually belongs at the front, and one that
// completes at the back, so the search tries both.
func (a *agenda) add(e *entry, due int64) {
	e.due = due
	earlier := &a.ends
	if a.ends.later.precedes(e) {
		earlier = a.ends.earlier
		for !earlier.precedes(e) {
			earlier = earlier.earlier
		}
	}
	e.earlier, e.later = earlier, earlier.later
	e.later.earlier = e
	earlier.later = e
}

func (e *entry) precedes(other *entry) bool {
	return e.due < other.due || e.due == other.due && e.number < other.number
}

// take removes the first entry, which must exist.
func (a *agenda) take() *entry {
	e := a.ends.later
	a.ends.later = e.later
	e.later.earlier = &a.ends
	return e
}
