package asm

import "github.com/cellbench/cellbench/internal/round"

// Modulo scheduling gives every trip (iteration) of a loop the same schedule, and starts a new trip after a fixed
// number of cycles, the initiation interval. Two instructions whose cycles are equal modulo the interval therefore
// issue together. The SPU has two pipes (pipelines), called even and odd, and each issues one instruction per cycle,
// so those two instructions must be on different pipes. With an interval of 2:
//
//	cycle   0     1     2     3     4     5
//	trip 0  load  .     .     store
//	trip 1              load  .     .     store

// moduloSchedule searches upwards for an initiation interval at which the trips can overlap without breaking a
// dependence or sharing an issue slot. It sets the fields pipeLoad, reservesStalls, interval, at and copies.
func (l *pipelinedLoop) moduloSchedule() {
	for _, in := range l.body {
		l.pipeLoad[in.pipe()]++
	}
	edges := l.dependences(l.twoTrips(), len(l.body))

	// On the first Cell, a double-precision instruction stalls both pipes. A loop from the compiler reserves cycles
	// for those stalls, but then a recurrence through several such instructions may never fit. So once the interval has
	// grown by mostExtra, the search starts again without the reservations. That margin is a choice: a wider one keeps
	// the reservations in more loops, at longer intervals.
	const mostExtra = 24 // cycles
	l.reservesStalls = l.compiled
	l.interval = l.shortestInterval()
	giveUp := l.interval + mostExtra
	for !l.tryInterval(edges) {
		l.interval += 1 + l.interval/100 // a long interval grows by about 1% at a time
		if l.reservesStalls && l.interval > giveUp {
			l.reservesStalls = false
			l.interval = l.shortestInterval()
		}
	}
	// A value must not be overwritten by a later trip while it is live, and a new trip starts every interval cycles.
	l.copies = l.longestLifetime()/l.interval + 1
}

// shortestInterval is the lower bound that the two pipes put on the initiation interval (the resource-constrained
// minimum, ResMII), increased by l.relax percent.
func (l *pipelinedLoop) shortestInterval() int {
	slots := l.pipeLoad // the issue slots that a trip needs on each pipe
	blocked := 0        // cycles
	for i := range l.body {
		cycles := l.blockedCycles(&l.body[i])
		if cycles > 0 {
			blocked += cycles
			slots[oddPipe]++ // the instruction issues alone, so it takes the odd pipe's slot too
		}
	}
	interval := max(slots[evenPipe], slots[oddPipe], 1) + blocked
	if l.timing.SingleIssue {
		interval = max(len(l.body), 1) + blocked
	}
	return interval + round.Pieces(interval*l.relax, 100)
}

// tryInterval tries to schedule the body at the current interval, and reports whether it could. The edges are the
// dependences of two consecutive trips, as twoTrips lays them out. Each attempt places one trip, and then checks the
// dependences that cross to the next. An instruction that is too early for one is held back in the next attempt.
func (l *pipelinedLoop) tryInterval(edges [][]edge) bool {
	const attempts = 24 // a choice: more might find a shorter interval, but every interval that fails would take longer
	n := len(l.body)
	firstTrip, secondTrip := edges[:n], edges[n:]
	earliest := make([]int, n)
	for i := range earliest {
		earliest[i] = i * l.interval / n // spreading the body evenly keeps lifetimes short, as in the body's own order
	}
	l.at = make([]int, n)
	table := make([]reservation, l.interval)
	for range attempts {
		l.reserveStalls(table)
		l.placeInOrder(table, firstTrip, earliest)
		fits := true
		for i, predecessors := range secondTrip {
			needed := l.carriedBound(predecessors)
			if l.at[i] < needed {
				earliest[i] = max(earliest[i], needed)
				fits = false
			}
		}
		if fits {
			return true
		}
	}
	return false
}

// carriedBound returns the earliest cycle that the loop-carried dependences allow for an instruction of the second
// trip, given its edges. The cycle counts from the start of that trip.
func (l *pipelinedLoop) carriedBound(predecessors []edge) int {
	cycle := 0
	for _, e := range predecessors {
		inFirstTrip := e.other < len(l.body)
		if inFirstTrip {
			ready := l.at[e.other] + e.delay
			cycle = max(cycle, ready-l.interval)
		}
	}
	return cycle
}

// blockedCycles is the number of cycles after an instruction's issue that are reserved on both pipes for its stall.
func (l *pipelinedLoop) blockedCycles(in *inst) int {
	if !l.reservesStalls {
		return 0
	}
	return l.stall(in)
}

// A reservation is a row of the modulo reservation table: one cycle of the interval, in every trip.
type reservation struct {
	taken [2]bool // taken[pipe] is set if that pipe's issue slot is in use
	// forStall is set while the cycle is reserved for the issue of a stalling instruction, until placeInOrder puts one
	// there.
	forStall bool
}

// bothPipes is a reservation's taken when neither pipe is free.
var bothPipes = [2]bool{true, true}

// reserveStalls empties the table, and then reserves an issue cycle and the stall cycles for each instruction that
// stalls the pipes. The reservations are at the start of the interval, so that the free cycles stay contiguous.
func (l *pipelinedLoop) reserveStalls(table []reservation) {
	clear(table)
	next := 0
	for i := range l.body {
		blocked := l.blockedCycles(&l.body[i])
		if blocked == 0 {
			continue
		}
		table[next].forStall = true
		for range 1 + blocked {
			table[next].taken = bothPipes
			next++
		}
	}
}

// placeInOrder sets l.at. It gives each instruction, in the body's order, the first cycle that is no sooner than
// earliest[i], satisfies the instruction's dependences, and has a free slot in the reservation table. There always is
// such a slot, since the interval is at least shortestInterval.
func (l *pipelinedLoop) placeInOrder(table []reservation, edges [][]edge, earliest []int) {
	row := func(cycle int) *reservation { return &table[cycle%len(table)] }
	for i := range l.body {
		in := &l.body[i]
		cycle := earliest[i]
		for _, e := range edges[i] {
			cycle = max(cycle, l.at[e.other]+e.delay)
		}
		if l.blockedCycles(in) > 0 {
			for !row(cycle).forStall {
				cycle++
			}
			row(cycle).forStall = false
		} else {
			pipe := in.pipe()
			for row(cycle).taken[pipe] {
				cycle++
			}
			row(cycle).taken[pipe] = true
		}
		if l.timing.SingleIssue {
			row(cycle).taken = bothPipes
		}
		l.at[i] = cycle
	}
}

// longestLifetime is the most cycles from the first write of a local register to a use, in its own trip or the next.
func (l *pipelinedLoop) longestLifetime() int {
	longest := 0
	written := map[Reg]int{} // the cycle of each register's first write
	for i, in := range l.body {
		result := in.result()
		if _, seen := written[result]; !seen {
			written[result] = l.at[i]
		}
		for _, r := range []Reg{in.rt, in.ra, in.rb, in.rc} {
			if l.local[r] {
				longest = max(longest, l.at[i]-written[r])
			}
		}
	}
	// A carried value is read in the trip after the one that wrote it, and so one interval later.
	for i, in := range l.body {
		for r := range in.reads {
			local := l.carrier(r)
			if local == noReg {
				continue
			}
			// An instruction that updates the carried value in place, as a counter's increment does, can read and write
			// the same copy. Its read does not lengthen the lifetime.
			inPlace := in.result() == local && l.writes(local, 0) == 1
			if !inPlace {
				readAt := l.at[i] + l.interval
				longest = max(longest, readAt-written[local])
			}
		}
	}
	return longest
}
