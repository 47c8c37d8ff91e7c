// Package event orders what happens in one simulation, in integer cycles.
package event

import "math"

// Never is later than any event.
const Never = math.MaxInt64

// A Queue fires timers in the order of their times and, at equal times, in the
// order in which they were set. Each unit of the chip owns one timer, so the
// queue is short enough to be kept sorted.
type Queue struct {
	Now     int64
	pending []entry // the next is last
	timers  []timer
}

// A Timer is a queue's handle for one callback.
type Timer int32

type timer struct {
	at   int64
	fire func()
}

type entry struct {
	at    int64
	timer Timer
}

// NewTimer returns a timer that is not set.
func (q *Queue) NewTimer(fire func()) Timer {
	q.timers = append(q.timers, timer{Never, fire})
	return Timer(len(q.timers) - 1)
}

// IsSet reports whether the timer has yet to fire.
func (q *Queue) IsSet(t Timer) bool { return q.timers[t].at != Never }

// Set makes the timer fire at the given cycle, or now if that has passed. A
// timer that is already set to fire earlier stays as it is.
func (q *Queue) Set(t Timer, at int64) {
	at = max(at, q.Now)
	was := q.timers[t].at
	if at >= was {
		return
	}
	q.timers[t].at = at
	pending := q.pending
	if was != Never {
		i := 0
		for pending[i].timer != t {
			i++
		}
		pending = append(pending[:i], pending[i+1:]...)
	}
	i := len(pending)
	pending = append(pending, entry{})
	for ; i > 0 && pending[i-1].at <= at; i-- {
		pending[i] = pending[i-1]
	}
	pending[i] = entry{at, t}
	q.pending = pending
}

// Advance moves the clock to at, if no timer is due by then. It saves a unit
// from setting a timer that would be the next to fire.
func (q *Queue) Advance(at int64) bool {
	if n := len(q.pending); at == Never || n > 0 && q.pending[n-1].at <= at {
		return false
	}
	q.Now = max(q.Now, at)
	return true
}

// Step fires the next timer, and reports whether there was one.
func (q *Queue) Step() bool {
	n := len(q.pending) - 1
	if n < 0 {
		return false
	}
	e := q.pending[n]
	q.pending, q.Now = q.pending[:n], e.at
	t := &q.timers[e.timer]
	t.at = Never
	t.fire()
	return true
}
