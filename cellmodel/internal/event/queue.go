// Package event orders what happens in one simulation, in integer cycles.
package event

import "math"

// Never is later than any event.
const Never = math.MaxInt64

// A Queue runs units and fires timers in the order of their times. Within a cycle, the units go first, by rank. The
// timers follow, in the order in which they were set. So no unit's turn depends on how far ahead it was told of its work.
//
// Each thread owns one timer, so they are few enough for a sorted list. Most are set to fire before all the others, or
// after them all.
type Queue struct {
	Now int64
	// ends closes the list of set timers into a ring: it follows the last, and is never due.
	ends    timer
	arbiter arbiter
}

// NewQueue returns an empty queue at cycle 0.
func NewQueue() *Queue {
	q := new(Queue)
	q.ends = timer{at: Never, earlier: &q.ends, later: &q.ends}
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
type Timer = *timer

type timer struct {
	at             int64 // Never, unless it is set
	earlier, later *timer
	fire           func()
}

// NewTimer returns a timer that is not set.
func (q *Queue) NewTimer(fire func()) Timer { return &timer{at: Never, fire: fire} }

// IsSet reports whether the timer has yet to fire.
func (q *Queue) IsSet(t Timer) bool { return t.at != Never }

// Set makes the timer fire at the given cycle, or now if that has passed. A
// timer that is already set to fire earlier stays as it is.
func (q *Queue) Set(t Timer, at int64) {
	at = max(at, q.Now)
	if at >= t.at {
		return
	}
	if t.at != Never {
		t.unlink()
	}
	earlier := &q.ends
	if q.ends.later.at <= at {
		earlier = q.ends.earlier
		for earlier.at > at {
			earlier = earlier.earlier
		}
	}
	later := earlier.later
	t.at = at
	t.earlier, t.later = earlier, later
	earlier.later, later.earlier = t, t
}

func (t *timer) unlink() { t.earlier.later, t.later.earlier = t.later, t.earlier }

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
	for winner := a.winner(); winner.at() <= min(q.ends.later.at, idle-1); {
		q.Now = winner.at()
		next := a.units[winner.rank()].Act(q.Now)
		winner = a.place(bidOf(next, winner.rank()))
	}
}
