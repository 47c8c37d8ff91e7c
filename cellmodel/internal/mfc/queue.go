package mfc

import "github.com/cellbench/cellbench/cellmodel/internal/fabric"

// An entry is a place in the queue, and the command that is in it.
type entry struct {
	due            int64  // while it is on an agenda
	number         int64  // how many commands came before it
	earlier, later *entry // its neighbours on the agenda
	next           *entry // the next vacant one, while it is vacant

	Command

	rest Transfer     // what is still to be requested of the current transfer
	path *fabric.Path // to whoever answers for the start of rest
	done int64        // when its requests so far are complete

	queued       bool  // or else the place is vacant
	ending       bool  // it is on the MFC's agenda for its end, and not for its start
	settlesEarly bool  // as soon as its last request is made
	notBefore    int64 // the earliest that it may start
	awaits       int   // how many commands in the queue it must follow
	isAwaited    bool  // a later one must follow it

	// The rest are for a list.
	mustStall bool       // after the current transfer
	stalled   bool       // until the SPU acknowledges
	element   int        // the next to be fetched
	transfers []Transfer // begun, and not yet moved
	bytes     int        // of all the transfers begun
}

// A queue holds the commands that are not settled.
type queue struct {
	entries   []*entry  // in no order
	vacant    *entry    // the first of those that are to be reused, so that a command allocates nothing
	length    int       // how many entries are queued
	barriers  int       // how many hold later ones back
	notSimple int       // how many are not simple gets or puts of main memory
	added     int64     // how many there have ever been
	ofTag     [Tags]int // how many have each tag
}

// grow makes a vacant entry, for a queue that has none.
func (q *queue) grow() {
	q.vacant = new(entry)
	q.entries = append(q.entries, q.vacant)
}

// add puts a command in a vacant entry, which must exist.
func (q *queue) add(c *Command) *entry {
	e := q.vacant
	q.vacant = e.next
	e.Set(c)
	e.queued = true
	e.element = 0
	e.isAwaited = false
	e.number = q.added
	q.added++
	return e
}

// remove takes a command out. Its entry is valid until the next add.
func (q *queue) remove(e *entry) {
	e.queued = false
	e.next = q.vacant
	q.vacant = e
}

// count notes that a command has come (+1) or gone (-1).
func (q *queue) count(c *Command, change int) {
	q.length += change
	q.ofTag[uint(c.Tag)%Tags] += change
	if c.isSimple() {
		return
	}
	q.notSimple += change
	if c.Op.OrdersQueue() || c.Op&Barrier != 0 {
		q.barriers += change
	}
}

// hold makes a new command await those that a fence or barrier puts before it.
func (q *queue) hold(e *entry) {
	aloneInItsTag := q.ofTag[uint(e.Tag)%Tags] == 1
	if q.barriers == 0 && aloneInItsTag {
		return
	}
	for _, earlier := range q.entries {
		if earlier.queued && e.follows(earlier) {
			earlier.isAwaited = true
			e.awaits++
		}
	}
}

// follows reports whether a command must wait for another.
func (e *entry) follows(other *entry) bool {
	return other.number < e.number && e.Op.Orders(e.Tag, &other.Command)
}

// mayHold is a quick test that is true whenever a command follows any other.
func (q *queue) mayHold(e *entry) bool { return q.barriers > 0 || e.Op&Fence != 0 }
