// Package event orders what happens in one simulation, in integer cycles.
package event

import "math"

// Never is later than any event.
const Never = math.MaxInt64

// A Queue fires timers in the order of their times and, at equal times, in the
// order in which they were set. The zero value is an empty queue at cycle 0.
//
// Each unit of the chip owns one timer, so the queue is short enough to be a sorted
// list. Most timers are set to fire before all the others, or after them all.
type Queue struct {
	Now int64
	// ends closes the list of set timers into a ring: it follows the last, and is never due.
	ends timer
}

// A Timer is a queue's handle for one callback.
type Timer = *timer

type timer struct {
	at             int64 // Never, unless it is set
	earlier, later *timer
	fire           func()
}

// NewTimer returns a timer that is not set. From then on the queue must not be copied.
func (q *Queue) NewTimer(fire func()) Timer {
	if q.ends.later == nil {
		q.ends = timer{at: Never, earlier: &q.ends, later: &q.ends}
	}
	return &timer{at: Never, fire: fire}
}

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

// Advance moves the clock to at, if no timer is due by then. It saves a unit
// from setting its timer when that would be the next to fire.
func (q *Queue) Advance(at int64) bool {
	if q.ends.later.at <= at {
		return false
	}
	q.Now = max(q.Now, at)
	return true
}

// Step fires the next timer, and reports whether there was one.
func (q *Queue) Step() bool {
	t := q.ends.later
	if t == nil || t == &q.ends {
		return false
	}
	t.unlink()
	q.Now = t.at
	t.at = Never
	t.fire()
	return true
}
