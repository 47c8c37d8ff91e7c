// Package event orders what happens in one simulation, in integer cycles.
package event

import "math"

// Never is later than any event.
const Never = math.MaxInt64

// A Queue runs units and fires timers in the order of their times. Within a cycle the units go first, by rank, and then
// the timers, by rank. So no turn depends on how far ahead it was arranged, unless timers share a rank. Those fire in
// the order in which they were set.
//
// Each thread owns one timer, so they are few enough for a sorted list. Most are set to fire before all the others, or
// after them all.
type Queue struct {
	Now int64
	// ends closes the list of set timers into a ring: it follows the last, and is never due.
	ends    Timer
	arbiter arbiter
}

// NewQueue returns an empty queue at cycle 0.
func NewQueue() *Queue {
	q := new(Queue)
	q.ends = Timer{at: Never, earlier: &q.ends, later: &q.ends}
	q.arbiter.widen(0)
	return q
}

// AddUnit adds an idle unit, with a rank below MaxUnits that no other has.
func (q *Queue) AddUnit(rank int, u Unit) {
	q.arbiter.units[rank] = u
	q.arbiter.widen(uint(rank))
}

// Schedule makes a unit act at a cycle that has not passed, unless it is due sooner.
func (q *Queue) Schedule(rank int, at int64) {
	a := &q.arbiter
	sooner := bidOf(at, uint(rank))
	if sooner < a.own(uint(rank)) {
		a.place(sooner)
	}
}

// A Timer is a queue's handle for one callback.
type Timer struct {
	at             int64  // Never, unless it is set
	rank           int    // the lower goes first within a cycle
	earlier, later *Timer // its neighbours in the list, while it is set
	fire           func()
}

// NewTimer returns a timer that is not set.
func (q *Queue) NewTimer(rank int, fire func()) *Timer {
	return &Timer{at: Never, rank: rank, fire: fire}
}

// IsSet reports whether the timer has yet to fire.
func (q *Queue) IsSet(t *Timer) bool { return t.at != Never }

// Set makes the timer fire at the given cycle, or now if that has passed. A
// timer that is already set to fire earlier stays as it is.
func (q *Queue) Set(t *Timer, at int64) {
	at = max(at, q.Now)
	if at >= t.at {
		return
	}
	if t.at != Never {
		t.unlink()
	}
	t.at = at
	earlier := &q.ends
	if !t.precedes(q.ends.later) { // it does not go first, so search from the back
		earlier = q.ends.earlier
		for t.precedes(earlier) {
			earlier = earlier.earlier
		}
	}
	later := earlier.later
	t.earlier, t.later = earlier, later
	earlier.later, later.earlier = t, t
}

func (t *Timer) precedes(other *Timer) bool {
	return t.at < other.at || (t.at == other.at && t.rank < other.rank)
}

func (t *Timer) unlink() { t.earlier.later, t.later.earlier = t.later, t.earlier }

// Advance moves the clock to at, if nothing is due by then. It saves a thread
// from setting its timer when that would be the next to fire.
func (q *Queue) Advance(at int64) bool {
	if min(q.ends.later.at, q.arbiter.winner().at()) <= at {
		return false
	}
	q.Now = max(q.Now, at)
	return true
}

// Step runs the units up to the next timer, and fires that. It reports whether there was one.
func (q *Queue) Step() bool {
	q.runUnits()
	if q.ends.later.at >= horizon {
		q.runLateUnits()
	}
	t := q.ends.later
	if t == &q.ends {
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
		winner := a.winner() // if place returned it, the compiler would play the tournament with branches
		last := min(q.ends.later.at, horizon-1)
		if winner.at() > last {
			return
		}
		q.Now = winner.at()
		next := a.units[winner.rank()].Act(q.Now)
		a.place(bidOf(next, winner.rank()))
	}
}

// runLateUnits is the plain twin of runUnits, for the cycles from the horizon on, which the arbiter cannot tell apart.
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
		if first == nil || due > q.ends.later.at {
			return
		}
		q.Now = due
		first.Act(due)
	}
}
