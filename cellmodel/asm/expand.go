package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

// An expansion turns a modulo schedule into code for a number of overlapped trips (iterations), one of which starts
// every interval cycles. The cycles before the software pipeline is full are the prologue, and the cycles after it
// starts to drain are the epilogue; both are straight-line code. The steady state between them is a loop, called the
// kernel. Cycles count from the start of the first trip.
//
// A folded pointer is one whose step is not in the schedule; see [pointer]. The expansion advances it now and then, by
// several steps at once, and corrects the displacements of the loads and stores that use it.
type expansion struct {
	*pipelinedLoop
	// trips is how many trips the prologue, the kernel and the epilogue start between them. For Builder.Pipeline it
	// covers every pass through the kernel; for a Function, which may not know the number of passes, only the first.
	trips  int
	length int      // the cycles from a trip's start to just past the issue of its last instruction
	slots  [][2]int // slots[cycle%interval][pipe] is the index in body of the instruction that issues there, or none
}

// newExpansion returns an expansion of the loop's schedule. The caller must set its trips.
func (l *pipelinedLoop) newExpansion() *expansion {
	x := &expansion{pipelinedLoop: l, slots: make([][2]int, l.interval)}
	for cycle := range x.slots {
		x.slots[cycle] = [2]int{none, none}
	}
	for i, cycle := range l.at {
		pipe := l.body[i].pipe()
		x.slots[cycle%l.interval][pipe] = i
		x.length = max(x.length, cycle+1)
	}
	return x
}

// prologueCycles is the number of cycles before the steady state, in which every instruction of the body issues once in
// each interval.
func (x *expansion) prologueCycles() int { return max(x.length-x.interval, 0) }

// kernelCycles is the length of one pass through the kernel, without the loop's overhead.
func (x *expansion) kernelCycles() int { return x.copies * x.interval }

// expand emits the whole loop, for a trip count that is known while the routine is built.
func (l *pipelinedLoop) expand(trips int) {
	x := l.newExpansion()
	x.trips = trips
	steadyEnd := trips * x.interval // the cycle in which one more trip would start
	passes := (steadyEnd - x.prologueCycles()) / x.kernelCycles()
	if passes < 2 { // the kernel would not repeat, so emit all the trips as straight-line code
		x.finishFrom(0)
		return
	}
	x.straight(0, x.prologueCycles())
	left := x.counter(passes)
	decrement := inst{op: isa.Ai, rt: left, ra: left, imm: -1, site: x.site}
	x.kernel([]inst{decrement}, left)
	// kernel has recorded how far one pass through it advances each pointer. Add the remaining passes.
	for _, p := range x.pointers {
		p.advanced += (passes - 1) * x.copies * p.step
	}
	x.finishFrom(x.prologueCycles() + passes*x.kernelCycles())
}

// finishFrom emits the epilogue, from a cycle to the end of the last trip. It then advances each folded pointer to the
// value that the plain loop would have left.
func (x *expansion) finishFrom(cycle int) {
	lastStart := (x.trips - 1) * x.interval
	x.straight(cycle, lastStart+x.length)
	for _, p := range x.pointers {
		x.advance(p, x.trips*p.step-p.advanced)
	}
}

// issue returns the instructions that issue in a cycle, each on the registers of its own trip. A displacement from a
// folded pointer is corrected for the difference between where that trip expects the pointer (trip*step) and how far
// the emitted code has advanced it.
func (x *expansion) issue(cycle int) bundle {
	var b bundle
	for pipe, i := range x.slots[cycle%x.interval] {
		if i == none || cycle < x.at[i] {
			continue
		}
		trip := (cycle - x.at[i]) / x.interval
		if trip >= x.trips {
			continue
		}
		in := x.inTrip(x.body[i], trip)
		for _, p := range x.pointers {
			if in.ra == p.reg {
				in.imm += trip*p.step - p.advanced
			}
		}
		b[pipe] = &in
	}
	return b
}

// straight emits the cycles in [from, to) as straight-line code.
func (x *expansion) straight(from, to int) {
	// A folded pointer is advanced once it lags by more than maxLag bytes, so that displacements still fit. The lag may
	// take three quarters of roomForSteps, which is a choice: the rest is for the steps between the trips in flight. If
	// a displacement overflows all the same, emitPipelined tries again without folding.
	const maxLag = roomForSteps * 3 / 4
	block := x.current()
	for cycle := from; cycle < to; cycle++ {
		stepsDue := min(cycle/x.interval, x.trips) // one for each trip that is past its first interval
		for _, p := range x.pointers {
			lag := stepsDue*p.step - p.advanced
			if max(lag, -lag) > maxLag {
				x.advance(p, lag)
			}
		}
		block.insts = x.issue(cycle).appendTo(block.insts)
	}
}

// advance emits an instruction that adds a number of bytes to a folded pointer.
func (x *expansion) advance(p *pointer, bytes int) {
	p.advanced += bytes
	step := x.addition(p.reg, bytes)
	block := x.current()
	block.insts = append(block.insts, step)
}

// addition returns an instruction that adds n to r, for the caller to place. If n is too large for an immediate,
// addition first emits code that loads n into a new register. It does not use Builder.Word, whose constant would occupy
// a register all the way from the routine's entry.
func (x *expansion) addition(r Reg, n int) inst {
	code := x.addConstant(r, r, n, x.site)
	last := len(code) - 1
	block := x.current()
	block.insts = append(block.insts, code[:last]...)
	return code[last]
}

// kernel emits the loop's steady state, which repeats while the register again is not zero. The instructions in
// counting must set that register. Together with one step for each folded pointer they are the loop's overhead, which
// goes in idle slots of the even pipe. Overhead that finds no idle slot takes extra cycles at the top of the kernel.
func (x *expansion) kernel(counting []inst, again Reg) {
	overhead := counting
	for _, p := range x.pointers {
		overhead = append(overhead, x.addition(p.reg, x.copies*p.step))
	}
	// takeOverhead removes the next instruction from overhead. If that is a pointer's step, the instructions that are
	// issued from then on see the pointer as advanced.
	takeOverhead := func() *inst {
		in := &overhead[0]
		overhead = overhead[1:]
		for _, p := range x.pointers {
			if p.reg == in.rt {
				p.advanced += x.copies * p.step
			}
		}
		return in
	}

	var bundles []bundle
	idle := x.copies * (x.interval - x.pipeLoad[evenPipe]) // the kernel's idle slots on the even pipe
	for len(overhead) > idle {
		bundles = append(bundles, bundle{evenPipe: takeOverhead()})
	}
	start := x.prologueCycles()
	for cycle := start; cycle < start+x.kernelCycles(); cycle++ {
		b := x.issue(cycle)
		if b[evenPipe] == nil && len(overhead) > 0 {
			even := takeOverhead()
			b = x.issue(cycle) // again, since takeOverhead may have advanced a pointer and so changed a displacement
			// The body never reads the loop's counter, and reads a folded pointer only as a base, which is ra.
			oddReadsResult := b[oddPipe] != nil && b[oddPipe].ra == even.rt
			if oddReadsResult { // the two cannot issue together
				bundles = append(bundles, bundle{evenPipe: even})
			} else {
				b[evenPipe] = even
			}
		}
		if b != (bundle{}) {
			bundles = append(bundles, b)
		}
	}
	x.closeKernel(bundles, again)
}

// closeKernel adds the branch to the kernel's bundles, and makes a block of them.
func (x *expansion) closeKernel(bundles []bundle, again Reg) {
	top := &Label{scheduled: true, likely: true}
	branch := &inst{op: isa.Brnz, rt: again, target: top, site: x.site}
	last := &bundles[len(bundles)-1]
	if last[oddPipe] == nil {
		last[oddPipe] = branch
	} else {
		bundles = append(bundles, bundle{oddPipe: branch})
	}
	for _, b := range bundles {
		if b.full() {
			b[oddPipe].paired = true
		}
		top.insts = b.appendTo(top.insts)
	}
	x.Place(top)
	x.Fence()
}
