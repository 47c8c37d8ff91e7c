package mfc

import "github.com/cellbench/cellbench/cellmodel/internal/fabric"

// An entry holds a command in the queue, and its progress. The package comment says when a command is "settled".
type entry struct {
	due            int64  // the cycle in which it is due, while it is on an [agenda]
	number         int64  // how many commands were added to the queue before it
	earlier, later *entry // its neighbours on the agenda
	next           *entry // the next entry of the free list, while this one is vacant

	Command

	rest Transfer     // the part of the current transfer that has not been requested yet
	path *fabric.Path // the path to the unit that serves rest.EA
	done int64        // the cycle by which all its requests so far complete

	queued       bool  // false while the entry is vacant
	ending       bool  // it is on MFC.agenda in order to complete, not in order to start
	settlesEarly bool  // it may be settled as soon as its last request is sent
	notBefore    int64 // the earliest cycle in which it may start
	awaits       int   // how many commands in the queue must complete before it starts
	isAwaited    bool  // a later command is waiting for this one

	// The remaining fields are used only by list commands.
	mustStall bool       // the list stalls after the current transfer
	stalled   bool       // the list is paused until the SPU acknowledges the stall
	cursor    listCursor // at the next element to fetch
	transfers []Transfer // the elements that have been fetched, but whose bytes have not been copied
	listBytes int        // the total size of the elements fetched so far
}

// A queue holds the commands that are not settled.
type queue struct {
	entries   []*entry // both queued and vacant, in no order
	vacant    *entry   // the head of the free list; entries are reused so that a command allocates nothing
	length    int      // how many entries are queued
	barriers  int      // how many queued commands are barriers, for a tag or for the whole queue
	notSimple int      // how many queued commands fail Command.isSimple
	added     int64    // how many commands have ever been added
	// ofTag is how many queued commands have each tag. It is indexed modulo Tags, which changes no legal tag but saves
	// a range check.
	ofTag [Tags]int
}

// grow makes a vacant entry, for a queue that has none.
func (q *queue) grow() {
	q.vacant = new(entry)
	q.entries = append(q.entries, q.vacant)
}

// add puts a command in a vacant entry, which must exist. The caller must then call adjustCounts.
//
// The entry's awaits, mustStall, stalled and transfers need no reset, because a command is settled only once they are
// clear.
func (q *queue) add(c *Command) *entry {
	e := q.vacant
	q.vacant = e.next
	e.Set(c)
	e.queued = true
	e.cursor = listCursor{}
	e.isAwaited = false
	e.number = q.added
	q.added++
	return e
}

// remove puts e on the free list. The caller must then call adjustCounts. The fields of e stay valid until the next
// add.
func (q *queue) remove(e *entry) {
	e.queued = false
	e.next = q.vacant
	q.vacant = e
}

// adjustCounts updates the queue's counters when c is added (change is +1) or removed (change is -1).
func (q *queue) adjustCounts(c *Command, change int) {
	q.length += change
	q.ofTag[uint(c.Tag)%Tags] += change
	if c.isSimple() { // and so no barrier
		return
	}
	q.notSimple += change
	if c.Op.OrdersQueue() || c.Op&Barrier != 0 {
		q.barriers += change
	}
}

// hold counts in e.awaits the queued commands that a fence or barrier orders before e, and marks them as awaited.
// The counts must include e.
func (q *queue) hold(e *entry) {
	aloneInItsTag := q.ofTag[uint(e.Tag)%Tags] == 1
	if q.barriers == 0 && aloneInItsTag {
		return
	}
	for _, other := range q.entries {
		if other.queued && e.follows(other) {
			other.isAwaited = true
			e.awaits++
		}
	}
}

// follows reports whether e must wait for other to complete.
func (e *entry) follows(other *entry) bool {
	return other.number < e.number && e.Op.MustFollow(e.Tag, &other.Command)
}

// mayHold is a quick test before hold. If it returns false, e need not wait for any command. The counts must include
// e, in case it is a barrier itself.
func (q *queue) mayHold(e *entry) bool { return q.barriers > 0 || e.Op&Fence != 0 }
