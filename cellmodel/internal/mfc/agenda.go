package mfc

import "github.com/cellbench/cellbench/cellmodel/internal/event"

// An agenda is a doubly linked list of commands, sorted by the cycle in which they are due. An entry is on at most one
// agenda at a time.
type agenda struct {
	// sentinel closes the list into a ring. It comes before the first entry and after the last, and is never due.
	sentinel entry
}

// init makes the agenda empty. The zero agenda is not ready to use.
func (a *agenda) init() {
	a.sentinel.due = event.Never
	a.sentinel.earlier, a.sentinel.later = &a.sentinel, &a.sentinel
}

// first returns the entry that is due soonest. If the agenda is empty it returns the sentinel, which is due at
// event.Never.
func (a *agenda) first() *entry { return a.sentinel.later }

// add inserts e, to be due at the given cycle. Among entries that are due in the same cycle the oldest command comes
// first, so that, if it completes, the commands that wait for it can still start in that cycle. The search runs from
// the back, where most new entries belong.
func (a *agenda) add(e *entry, due int64) {
	earlier := a.sentinel.earlier
	for earlier != &a.sentinel && earlier.goesAfter(e, due) {
		earlier = earlier.earlier
	}
	e.insertAfter(earlier, due)
}

// goesAfter reports whether e, which is on an agenda, belongs after other, which is to be due at the given cycle.
func (e *entry) goesAfter(other *entry, due int64) bool {
	return e.due > due || (e.due == due && e.number > other.number)
}

// addLast is like add, but puts e after all the entries that are due in the same cycle, whatever their age.
func (a *agenda) addLast(e *entry, due int64) {
	earlier := a.sentinel.earlier
	for earlier != &a.sentinel && earlier.due > due {
		earlier = earlier.earlier
	}
	e.insertAfter(earlier, due)
}

// insertAfter links e into the agenda that earlier is on, to be due at the given cycle.
func (e *entry) insertAfter(earlier *entry, due int64) {
	later := earlier.later
	e.due = due
	e.earlier, e.later = earlier, later
	earlier.later, later.earlier = e, e
}

// leaveAgenda takes an entry off the agenda that it is on.
func (e *entry) leaveAgenda() {
	e.earlier.later = e.later
	e.later.earlier = e.earlier
}
