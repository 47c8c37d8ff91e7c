package asm

// The kernel is the steady state of a pipelined loop. One pass through it runs l.copies trips, and pays once for the
// loop's overhead. Unrolling raises l.copies to a multiple of itself, and so spreads that overhead. The limits in this
// file are choices, which trade the overhead against the size of the code.

// pipelineUnrolling returns how many trips to put in one pass through the kernel of a [Builder.Pipeline]. It is the
// least multiple of copies at which the kernel is not small, and the loop's overhead is at most 0.5% of its cycles.
// Unrolling stops sooner if the kernel or a pointer's step would grow too large.
func (l *pipelinedLoop) pipelineUnrolling() int {
	const (
		smallKernel       = 32  // cycles; a shorter kernel is always worth unrolling
		largeKernel       = 512 // cycles; a kernel this long is unrolled no further
		cyclesPerOverhead = 200 // cycles of kernel wanted for each cycle of overhead
	)
	// maxAdvance is the most bytes that a pointer may advance in one pass. Within a pass, its steps are folded into
	// the displacements of loads and stores. The rest of roomForSteps is for the steps between overlapping trips.
	const maxAdvance = roomForSteps / 2
	longestStep := 0
	for _, p := range l.pointers {
		longestStep = max(longestStep, p.step, -p.step)
	}
	for trips := l.copies; ; trips += l.copies {
		cycles := trips * l.interval
		wanted := max(smallKernel, cyclesPerOverhead*l.overheadCycles(trips))
		nextAdvance := longestStep * (trips + l.copies) // if the kernel were unrolled once more
		canGrow := cycles < largeKernel && nextAdvance <= maxAdvance
		if cycles >= wanted || !canGrow {
			return trips
		}
	}
}

// compiledUnrolling is like pipelineUnrolling, for [Function.PipelineUpTo]. It keeps the kernel smaller, and so accepts
// an overhead of 10%. count is the loop's trip count, or zero if that is unknown. A loop whose count is small or
// unknown is not unrolled.
func (l *pipelinedLoop) compiledUnrolling(count int) int {
	const (
		cyclesPerOverhead = 10             // cycles of kernel wanted for each cycle of overhead
		fewestPasses      = 32             // unrolling must leave at least this many passes through the kernel
		largeKernel       = 64             // cycles; unrolling does not make the kernel longer than this
		mostTrips         = MaxOverlap / 4 // in one pass
	)
	for trips := l.copies; ; trips += l.copies {
		cycles := trips * l.interval
		wanted := cyclesPerOverhead * l.overheadCycles(trips)
		next := trips + l.copies
		leavesEnoughPasses := count/next >= fewestPasses
		staysSmall := next <= mostTrips && next*l.interval <= largeKernel
		if cycles >= wanted || !leavesEnoughPasses || !staysSmall {
			return trips
		}
	}
}

// overheadCycles returns the cycles that the counter, the pointers' steps and the branch add to a kernel of a number of
// trips. It is zero or negative if they all fit in idle issue slots.
func (l *pipelinedLoop) overheadCycles(trips int) int {
	even := len(l.pointers) + 1 // the steps and the counter
	odd := 1                    // the branch
	if l.timing.SingleIssue {
		return even + odd
	}
	idleEven := trips * (l.interval - l.pipeLoad[evenPipe])
	idleOdd := trips * (l.interval - l.pipeLoad[oddPipe])
	return max(even-idleEven, odd-idleOdd)
}
