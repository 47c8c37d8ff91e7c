// Package event orders what happens in one simulation, in integer cycles.
//
// A [Queue] schedules two kinds of things: a [Timer] calls a function once, and a [Unit] is a piece of hardware that
// acts again and again. A [Grid] and a [Calendar] divide time into slots, which requests reserve on a shared resource
// such as a bus.
package event

import "math"

// Never is later than any event.
const Never = math.MaxInt64

// A Queue runs units and fires timers in time order. A rank is a number that breaks ties: within a cycle the units go
// first, lowest rank first, and then the timers, lowest rank first. The order therefore does not depend on when an
// event was scheduled, except that timers of equal rank fire in the order in which they were set.
//
// Each simulated thread owns one timer, and an SPE that issues atomic commands has another, so there are few enough
// timers for a sorted list. Most insertions are at the front or the back of that list.
type Queue struct {
	Now int64 // the current cycle
	// sentinel closes the sorted list of set timers into a ring, between the last timer and the first. It is never due.
	sentinel Timer
	arbiter  arbiter // finds the unit that is due first, from a key for each: its cycle and rank in one integer
}

// NewQueue returns an empty queue at cycle 0.
func NewQueue() *Queue {
	q := new(Queue)
	q.sentinel = Timer{at: Never, earlier: &q.sentinel, later: &q.sentinel}
	q.arbiter.widen(0) // the smallest tree, in which no unit is due
	return q
}

// AddUnit adds an idle unit. The rank must be below MaxUnits, and unique among the units.
func (q *Queue) AddUnit(rank int, u Unit) {
	q.arbiter.units[rank] = u
	q.arbiter.widen(uint(rank))
}

// Schedule makes the unit with the given rank act at the given cycle, which must not be in the past. A unit that is
// already due sooner is left as it is.
func (q *Queue) Schedule(rank int, at int64) {
	a := &q.arbiter
	proposed := keyOf(at, uint(rank))
	if proposed < a.own(uint(rank)) {
		a.place(proposed)
	}
}

// A Timer is a queue's handle for one callback.
type Timer struct {
	at             int64  // the cycle in which it fires, or Never if it is not set
	rank           int    // within a cycle, the timer of lower rank fires first
	earlier, later *Timer // its neighbours in the list, while it is set
	fire           func()
}

// IsSet reports whether the timer is set and has not fired yet.
func (t *Timer) IsSet() bool { return t.at != Never }

// NewTimer returns a timer that is not set. Once it is Set, Step calls fire at the timer's cycle.
func (q *Queue) NewTimer(rank int, fire func()) *Timer {
	return &Timer{at: Never, rank: rank, fire: fire}
}

// firstTimer returns the timer that fires next, or the sentinel if no timer is set.
func (q *Queue) firstTimer() *Timer { return q.sentinel.later }

// Set makes the timer fire at the given cycle, or now if that has passed. A timer that is already set to fire no later
// stays as it is.
func (q *Queue) Set(t *Timer, at int64) {
	at = max(at, q.Now)
	if at >= t.at {
		return
	}
	if t.IsSet() {
		t.unlink()
	}
	t.at = at
	earlier := &q.sentinel
	if !t.precedes(q.firstTimer()) { // it does not go first, so search from the back
		earlier = q.sentinel.earlier
		for t.precedes(earlier) {
			earlier = earlier.earlier
		}
	}
	later := earlier.later
	t.earlier, t.later = earlier, later
	earlier.later = t
	later.earlier = t
}

func (t *Timer) precedes(other *Timer) bool {
	return t.at < other.at || (t.at == other.at && t.rank < other.rank)
}

func (t *Timer) unlink() {
	earlier, later := t.earlier, t.later
	earlier.later = later
	later.earlier = earlier
}

// Advance moves the clock forward to the given cycle and returns true, if no timer or unit is due at or before that
// cycle. Otherwise it does nothing and returns false. A thread calls it to avoid setting a timer that would be the next
// to fire. It always returns false if the cycle is horizon or later, since the arbiter does not tell such cycles apart.
func (q *Queue) Advance(at int64) bool {
	next := min(q.firstTimer().at, q.arbiter.winner().at())
	if next <= at {
		return false
	}
	q.Now = max(q.Now, at)
	return true
}

// Step runs every unit action that is due up to the next timer's cycle, and then fires that timer. It returns false if
// the units are all idle and no timer is set.
func (q *Queue) Step() bool {
	q.runUnits()
	if q.firstTimer().at >= horizon { // also true if no timer is set
		q.runLateUnits()
	}
	t := q.firstTimer()
	if t == &q.sentinel {
		return false
	}
	t.unlink()
	q.Now = t.at
	t.at = Never
	t.fire()
	return true
}

// runUnits lets the units act until they are all idle, or a timer comes first.
func (q *Queue) runUnits() {
	a := &q.arbiter
	for {
		winner := a.winner()
		last := min(q.firstTimer().at, horizon-1) // a key at horizon is idle, or is left to runLateUnits
		if winner.at() > last {
			return
		}
		q.Now = winner.at()
		next := a.units[winner.rank()].Act(q.Now)
		a.place(keyOf(next, winner.rank()))
	}
}

// runLateUnits does the job of runUnits by a linear search. It is for cycles from horizon on, which keys do not tell
// apart.
func (q *Queue) runLateUnits() {
	for {
		var first Unit
		due := int64(Never)
		for _, u := range q.arbiter.units {
			if u != nil && u.Due() < due {
				first = u
				due = u.Due()
			}
		}
		if first == nil || due > q.firstTimer().at {
			return
		}
		q.Now = due
		first.Act(due) // the next search gets the unit's next cycle from Due
	}
}
