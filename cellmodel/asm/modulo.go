package asm

// moduloSchedule finds the shortest initiation interval at which the trips fit together, and the fewest copies of the
// local registers that it needs.
func (l *pipelinedLoop) moduloSchedule() {
	for _, in := range l.body {
		l.pipeLoad[in.pipe()]++
	}
	edges := l.dependences(l.twoTrips(), len(l.body))

	// With cycles set aside for stalls, a recurrence through several double-precision instructions may never fit.
	const patience = 24 // cycles
	l.reservesStalls = l.compiled
	l.interval = l.shortestInterval()
	giveUp := l.interval + patience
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

// fit tries to schedule the body at the present interval. The edges are those of two trips. An instruction that comes
// too early for the previous trip is held back in the next attempt.
func (l *pipelinedLoop) fit(edges [][]edge) bool {
	const attempts = 24
	n := len(l.body)
	earliest := make([]int, n)
	for i := range earliest {
		earliest[i] = i * l.interval / n // keeps lifetimes near those of the author's order
	}
	for range attempts {
		l.placeInOrder(edges[:n], earliest)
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

// placeInOrder gives each instruction, in the author's order, the first cycle that suits it and that
// no other trip uses.
// Those that block the pipes take turns at the start of the interval, so that the rest of it stays in one piece.
func (l *pipelinedLoop) placeInOrder(edges [][]edge, earliest []int) {
	reserved := make([][2]bool, l.interval) // the modulo reservation table, by cycle and pipe
	turns := make([]bool, l.interval)       // the cycles that are kept for such an instruction
	kept := 0
	for i := range l.body {
		if blocked := l.blockedCycles(&l.body[i]); blocked > 0 {
			turns[kept] = true
			for range 1 + blocked {
				reserved[kept] = [2]bool{true, true}
				kept++
			}
		}
	}
	l.at = make([]int, len(l.body))
	for i := range l.body {
		in := &l.body[i]
		cycle := earliest[i]
		for _, e := range edges[i] {
			cycle = max(cycle, l.at[e.other]+e.delay)
		}
		if l.blockedCycles(in) > 0 {
			for !turns[cycle%l.interval] {
				cycle++
			}
			turns[cycle%l.interval] = false
		} else {
			for reserved[cycle%l.interval][in.pipe()] {
				cycle++
			}
			reserved[cycle%l.interval][in.pipe()] = true
		}
		if l.timing.SingleIssue {
			reserved[cycle%l.interval] = [2]bool{true, true}
		}
		l.at[i] = cycle
	}
}

// longestLifetime is the most cycles from the first write of a local register to a use, in its own trip or the next.
func (l *pipelinedLoop) longestLifetime() int {
	longest := 0
	written := map[Reg]int{}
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

// unrolling returns the multiple of copies at which counting and advancing cost under half a percent, if that is
// within reason.
func (l *pipelinedLoop) unrolling() int {
	const (
		smallKernel, largeKernel = 32, 512 // cycles
		cyclesPerOverhead        = 200
		maxAdvance               = 2048 // bytes per pass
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
