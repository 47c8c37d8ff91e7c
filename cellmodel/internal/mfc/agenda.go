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

// first returns the entry that is due soonest. In an empty agenda, it is never due.
func (a *agenda) first() *entry { return a.ends.later }

// add lists an entry. The search is from the back, where most belong.
func (a *agenda) add(e *entry, due int64) {
	e.due = due
	earlier := a.ends.earlier
	for earlier != &a.ends && e.precedes(earlier) {
		earlier = earlier.earlier
	}
	e.earlier, e.later = earlier, earlier.later
	e.later.earlier = e
	earlier.later = e
}

func (e *entry) precedes(other *entry) bool {
	return e.due < other.due || (e.due == other.due && e.number < other.number)
}

// leaveAgenda takes an entry off the agenda that it is on.
func (e *entry) leaveAgenda() { e.earlier.later, e.later.earlier = e.later, e.earlier }
