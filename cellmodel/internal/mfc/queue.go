package mfc

import "github.com/cellbench/cellbench/cellmodel/internal/fabric"

// An entry is a command in the queue.
type entry struct {
	Command
	state state

	element   int         // the number of transfers begun, which in a list is the next element
	rest      Transfer    // what is still to be requested of the current transfer
	target    fabric.Port // who answers for the start of rest
	mustStall bool        // after the current transfer
	transfers []Transfer  // begun, and not yet moved
	bytes     int         // of all the transfers begun
	done      int64       // when its requests so far are complete

	number       int64  // of the commands that came before it
	older, newer *entry // its neighbours in the queue

	due            int64  // while it is on the agenda
	earlier, later *entry // its neighbours there
	next           *entry // while it is unrolling, the one whose turn follows
}

type state uint8

const (
	starting  state = iota // on its way to the bus interface, or behind a fence or barrier
	unrolling              // making requests
	draining               // all requests made
	stalled                // at a list element, until the SPU acknowledges
)

// A queue holds the commands that are not complete, in the order of their issue.
type queue struct {
	newest   *entry
	length   int
	ofTag    [Tags]int // how many have each tag
	barriers int       // how many hold later ones back
	added    int64     // ever
	spare    []*entry  // to be reused, so that a command allocates nothing
}

// add returns the new entry of a command.
func (q *queue) add(c *Command) *entry {
	var e *entry
	if last := len(q.spare) - 1; last >= 0 {
		e = q.spare[last]
		q.spare = q.spare[:last]
	} else {
		e = new(entry)
	}
	e.Command = *c
	e.state = starting
	e.element, e.bytes = 0, 0
	e.rest = Transfer{LS: c.LS}
	e.number = q.added
	q.added++

	e.older, e.newer = q.newest, nil
	if q.newest != nil {
		q.newest.newer = e
	}
	q.newest = e
	q.count(e, +1)
	return e
}

// remove takes a command out. Its entry is valid until the next add.
func (q *queue) remove(e *entry) {
	if e.older != nil {
		e.older.newer = e.newer
	}
	if e.newer != nil {
		e.newer.older = e.older
	} else {
		q.newest = e.older
	}
	q.count(e, -1)
	q.spare = append(q.spare, e)
}

func (q *queue) count(e *entry, change int) {
	q.length += change
	q.ofTag[e.Tag] += change
	if e.Op >= QueueBarrier || e.Op&Barrier != 0 {
		q.barriers += change
	}
}

// holds reports whether a command is behind a fence or barrier.
func (q *queue) holds(e *entry) bool {
	if q.barriers == 0 && e.Op&Fence == 0 {
		return false
	}
	for other := e.older; other != nil; other = other.older {
		if e.Op.Orders(e.Tag, &other.Command) {
			return true
		}
	}
	return false
}
