package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

// An expansion emits the cycles of a number of overlapped trips. Those before the pipeline is full (the prologue) and
// after it starts to empty (the epilogue) are ordinary code, and those between are a loop (the kernel).
type expansion struct {
	*pipelinedLoop
	trips  int      // how many are to start
	length int      // of one trip, in cycles
	slots  [][2]int // by cycle of the interval and pipe, the index of an instruction, or none
}

func (l *pipelinedLoop) newExpansion() *expansion {
	x := &expansion{pipelinedLoop: l, slots: make([][2]int, l.interval)}
	for cycle := range x.slots {
		x.slots[cycle] = [2]int{none, none}
	}
	for i, cycle := range l.at {
		x.slots[cycle%l.interval][l.body[i].pipe()] = i
		x.length = max(x.length, cycle+1)
	}
	return x
}

func (x *expansion) prologueCycles() int { return max(x.length-x.interval, 0) }
func (x *expansion) kernelCycles() int   { return x.copies * x.interval }

// expand emits a number of trips that is known now.
func (l *pipelinedLoop) expand(trips int) {
	x := l.newExpansion()
	x.trips = trips
	passes := (trips*x.interval - x.prologueCycles()) / x.kernelCycles()
	if passes < 2 {
		x.finishFrom(0)
		return
	}
	x.straight(0, x.prologueCycles())
	left := x.counter(passes)
	decrement := inst{op: isa.Ai, rt: left, ra: left, imm: -1, site: x.site}
	x.kernel([]inst{decrement}, left)
	// The kernel has counted the steps of one pass through it, and the others add theirs.
	for _, p := range x.pointers {
		p.advanced += (passes - 1) * x.copies * p.step
	}
	x.finishFrom(x.prologueCycles() + passes*x.kernelCycles())
}

// finishFrom emits the cycles that remain, and leaves each pointer where the last trip would.
func (x *expansion) finishFrom(cycle int) {
	lastStart := (x.trips - 1) * x.interval
	x.straight(cycle, lastStart+x.length)
	for _, p := range x.pointers {
		x.advance(p, x.trips*p.step-p.advanced)
	}
}

// issue returns what issues in a cycle, with displacements for the pointers as they now stand.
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

// straight emits a range of cycles as ordinary code.
func (x *expansion) straight(from, to int) {
	const maxLag = 3072 // bytes by which a pointer may trail its trip, so that displacements still fit
	block := x.current()
	for cycle := from; cycle < to; cycle++ {
		started := min(cycle/x.interval, x.trips)
		for _, p := range x.pointers {
			lag := started*p.step - p.advanced
			if max(lag, -lag) > maxLag {
				x.advance(p, lag)
			}
		}
		block.insts = x.issue(cycle).appendTo(block.insts)
	}
}

// advance emits a step of a pointer.
func (x *expansion) advance(p *pointer, bytes int) {
	p.advanced += bytes
	step := x.addition(p.reg, bytes)
	block := x.current()
	block.insts = append(block.insts, step)
}

// addition returns an instruction that adds n to r. If n needs a register, it emits the code that makes it, since a
// constant of the routine would hold its register throughout.
func (x *expansion) addition(r Reg, n int) inst {
	code := x.addConstant(r, r, n, x.site)
	last := len(code) - 1
	block := x.current()
	block.insts = append(block.insts, code[:last]...)
	return code[last]
}

// kernel emits the steady state, which repeats while the register again is not zero. Its overhead is the instructions
// that count, which set that register, and the pointers' steps. They go in idle slots of the even pipe, as far as there
// are any.
func (x *expansion) kernel(counting []inst, again Reg) {
	overhead := counting
	for _, p := range x.pointers {
		overhead = append(overhead, x.addition(p.reg, x.copies*p.step))
	}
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
	idle := x.copies * (x.interval - x.pipeLoad[evenPipe])
	for len(overhead) > idle {
		bundles = append(bundles, bundle{evenPipe: takeOverhead()})
	}
	start := x.prologueCycles()
	for cycle := start; cycle < start+x.kernelCycles(); cycle++ {
		b := x.issue(cycle)
		if b[evenPipe] == nil && len(overhead) > 0 {
			even := takeOverhead()
			b = x.issue(cycle) // with the displacement that the step implies
			oddNeedsIt := b[oddPipe] != nil && b[oddPipe].ra == even.rt
			if oddNeedsIt {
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
	if bundles[len(bundles)-1][oddPipe] != nil {
		bundles = append(bundles, bundle{})
	}
	bundles[len(bundles)-1][oddPipe] = &inst{op: isa.Brnz, rt: again, target: top, site: x.site}
	for _, b := range bundles {
		if b.full() {
			b[oddPipe].paired = true
		}
		top.insts = b.appendTo(top.insts)
	}
	x.Place(top)
	x.Fence()
}
