package mfc

import "github.com/cellbench/cellbench/cellmodel/internal/event"

// An agenda lists commands by the time at which they are due.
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

// add lists an entry. Of those due together the oldest is first, so that it lets the others go in the same cycle.
// The search is from the back, where most belong.
func (a *agenda) add(e *entry, due int64) {
	earlier := a.ends.earlier
	for earlier != &a.ends && (earlier.due > due || (earlier.due == due && earlier.number > e.number)) {
		earlier = earlier.earlier
	}
	e.insertAfter(earlier, due)
}

// addLast lists an entry behind all others that are due by the same cycle.
func (a *agenda) addLast(e *entry, due int64) {
	earlier := a.ends.earlier
	for earlier != &a.ends && earlier.due > due {
		earlier = earlier.earlier
	}
	e.insertAfter(earlier, due)
}

func (e *entry) insertAfter(earlier *entry, due int64) {
	later := earlier.later
	e.due = due
	e.earlier, e.later = earlier, later
	earlier.later, later.earlier = e, e
}

// leaveAgenda takes an entry off the agenda that it is on.
func (e *entry) leaveAgenda() { e.earlier.later, e.later.earlier = e.later, e.earlier }
