package asm

// moduloSchedule finds the shortest initiation interval at which the trips fit together, and the fewest copies of the
// local registers that it needs.
func (l *pipelinedLoop) moduloSchedule() {
	for _, in := range l.body {
		l.pipeLoad[in.pipe()]++
	}
	edges := l.dependences(l.twoTrips(), len(l.body))

	// With cycles set aside for stalls, a recurrence through several double-precision instructions may never fit.
	const mostExtra = 24 // cycles over the shortest interval, before it stops setting them aside
	l.reservesStalls = l.compiled
	l.interval = l.shortestInterval()
	giveUp := l.interval + mostExtra
	for !l.fit(edges) {
		l.interval += 1 + l.interval/100 // a long one grows by 1% at a time
		if l.reservesStalls && l.interval > giveUp {
			l.reservesStalls = false
			l.interval = l.shortestInterval()
		}
	}
	l.copies = l.longestLifetime()/l.interval + 1
}

// shortestInterval is what the pipes allow, relaxed as the effort says.
func (l *pipelinedLoop) shortestInterval() int {
	load := l.pipeLoad
	blocked := 0 // cycles
	for i := range l.body {
		if cycles := l.blockedCycles(&l.body[i]); cycles > 0 {
			blocked += cycles
			load[oddPipe]++ // nothing issues beside it
		}
	}
	interval := max(load[evenPipe], load[oddPipe], 1) + blocked
	if l.timing.SingleIssue {
		interval = max(len(l.body), 1) + blocked
	}
	extra := (interval*l.relax + 99) / 100 // a percentage, rounded up
	return interval + extra
}

// fit tries to schedule the body at the present interval, and reports whether it could. The edges are those of two
// trips. An instruction that comes too early for the previous trip is held back in the next attempt.
func (l *pipelinedLoop) fit(edges [][]edge) bool {
	const attempts = 24
	n := len(l.body)
	earliest := make([]int, n)
	for i := range earliest {
		earliest[i] = i * l.interval / n // keeps lifetimes near those of the author's order
	}
	l.at = make([]int, n)
	table := make([]reservation, l.interval)
	for range attempts {
		l.reserveStalls(table)
		l.placeInOrder(table, edges[:n], earliest)
		fits := true
		for i, predecessors := range edges[n:] {
			for _, e := range predecessors {
				if e.other >= n {
					continue // within the second trip
				}
				needed := l.at[e.other] + e.delay - l.interval
				if l.at[i] < needed {
					earliest[i] = max(earliest[i], needed)
					fits = false
				}
			}
		}
		if fits {
			return true
		}
	}
	return false
}

// blockedCycles is how many after an instruction's own are reserved on both pipes.
func (l *pipelinedLoop) blockedCycles(in *inst) int {
	if !l.reservesStalls {
		return 0
	}
	return l.stall(in)
}

// A reservation is a row of the modulo reservation table: one cycle of the interval, in every trip.
type reservation struct {
	taken [2]bool // by pipe
	// forStall is set while the cycle is kept for an instruction that blocks both pipes, and none has been given it.
	forStall bool
}

var bothPipes = [2]bool{true, true}

// reserveStalls empties the table, and then keeps cycles for each instruction that blocks the pipes. They are at the
// start of the interval, so that the rest of it stays in one piece.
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

// placeInOrder gives each instruction, in the author's order, the first cycle that suits it and that no other trip
// uses.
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
		if _, again := written[in.result()]; !again {
			written[in.result()] = l.at[i]
		}
		for _, r := range []Reg{in.rt, in.ra, in.rb, in.rc} {
			if l.local[r] {
				longest = max(longest, l.at[i]-written[r])
			}
		}
	}
	for i, in := range l.body {
		for r := range in.reads {
			local := l.carrier(r)
			if local == 0 {
				continue
			}
			// A write may take the register that it reads, which spares a plain counter a second copy.
			inPlace := in.result() == local && l.writes(local, 0) == 1
			if !inPlace {
				longest = max(longest, l.interval+l.at[i]-written[local])
			}
		}
	}
	return longest
}

// unrolling returns how many trips to put in a pass through the kernel. That is the least multiple of copies at which
// counting and advancing cost under half a percent, unless the kernel or its pointers' steps get too large first.
func (l *pipelinedLoop) unrolling() int {
	const (
		smallKernel       = 32   // cycles
		largeKernel       = 512  // likewise
		cyclesPerOverhead = 200  // of the kernel, for each of overhead
		maxAdvance        = 2048 // bytes per pass
	)
	longestStep := 0
	for _, p := range l.pointers {
		longestStep = max(longestStep, p.step, -p.step)
	}
	for trips := l.copies; ; trips += l.copies {
		cycles := trips * l.interval
		cheap := cycles >= max(smallKernel, cyclesPerOverhead*l.overheadCycles(trips))
		if cheap || cycles >= largeKernel || longestStep*(trips+l.copies) > maxAdvance {
			return trips
		}
	}
}

// overheadCycles is what the count, the pointers' steps and the branch add to a kernel of a number of trips. It is not
// positive if they fit in idle slots.
func (l *pipelinedLoop) overheadCycles(trips int) int {
	even := len(l.pointers) + 1 // the steps and the count
	odd := 1                    // the branch
	if l.timing.SingleIssue {
		return even + odd
	}
	idleEven := trips * (l.interval - l.pipeLoad[evenPipe])
	idleOdd := trips * (l.interval - l.pipeLoad[oddPipe])
	return max(even-idleEven, odd-idleOdd)
}
