package asm

import (
	"cmp"
	"slices"
)

// Software pipelining is spread over seven files:
//
//	pipeline.go  records the loop's body, and takes it through the steps below
//	pointer.go   folds pointer steps into displacements
//	carry.go     renames the values that a compiled loop passes from one trip to the next
//	modulo.go    finds the initiation interval, and the cycle in which each instruction issues
//	unroll.go    chooses how many trips go in one pass through the steady-state loop (the kernel)
//	expand.go    emits the schedule as a prologue, a kernel and an epilogue
//	overlap.go   does the same for a Function, whose trip count may be known only at run time

// Pipeline runs body n times with the trips (iterations) overlapped, by modulo scheduling. A trip then takes about as
// many cycles as it has instructions on the busier of the SPU's two execution pipes. Latencies lengthen it only where
// a trip waits for a value from the trip before.
//
// The body is straight-line code. A trip must not load or store memory that another trip stores to.
// Registers made in the body are private to a trip, and do not outlive the loop. To carry a value from trip to trip,
// make its register before the loop and write it through [Builder.To]. A pointer that is only a base of lqd and stqd,
// and is advanced by one ai of a multiple of 16, is nearly free: its steps are folded into the displacements.
func (b *Builder) Pipeline(n int, body func()) {
	loop := b.record(body, here())
	if n <= 0 || len(loop.body) == 0 {
		return
	}
	b.emitPipelined(loop, func(l *pipelinedLoop) bool {
		l.copies = l.pipelineUnrolling()
		l.expand(n)
		return true
	})
}

// A recordedLoop is the body of a loop, taken out of the program.
type recordedLoop struct {
	site  *site
	body  []inst
	local map[Reg]bool // the registers that each trip has to itself
	// compiled is set if the body comes from a compiler, and so was not written with pipelining in mind. Such a body
	// may read its counters late in a trip, so its loop-carried registers are renamed; see [carry]. It may also mix
	// double precision with other work, so its schedule reserves cycles for the stalls.
	compiled bool
}

// record returns the instructions that body emits, and leaves them out of the program.
func (b *Builder) record(body func(), at *site) recordedLoop {
	block := b.current()
	start := len(block.insts)
	firstLocal := Reg(len(b.registers))
	body()
	if b.current() != block {
		b.fail(at, "the body of a Pipeline cannot branch, loop or call")
		return recordedLoop{}
	}
	loop := recordedLoop{site: at, body: slices.Clone(block.insts[start:]), local: map[Reg]bool{}}
	block.insts = block.insts[:start]
	for i := range loop.body {
		r := loop.body[i].result()
		if r >= firstLocal {
			loop.local[r] = true
			b.registers[r].private = true
		}
	}
	return loop
}

// emitPipelined modulo-schedules a loop and calls emit, which either emits it and returns true, or emits nothing and
// returns false. It reports whether the loop was emitted.
//
// The first attempt folds pointer steps into displacements. If a displacement then overflows its field, emitPipelined
// discards the code and tries again without folding.
func (b *Builder) emitPipelined(loop recordedLoop, emit func(*pipelinedLoop) bool) bool {
	const withFolding, withoutFolding = true, false
	attempt := func(fold bool) bool {
		l := &pipelinedLoop{Builder: b.To(noReg), recordedLoop: loop, renamed: map[localCopy]Reg{}}
		l.body = slices.Clone(loop.body)
		if fold {
			l.foldPointers()
		}
		if loop.compiled {
			l.findCarries()
		}
		l.moduloSchedule()
		return emit(l)
	}

	block := b.current()
	blockIndex := len(b.blocks) - 1
	start := len(block.insts)
	emitted := attempt(withFolding)
	if emitted && slices.ContainsFunc(b.blocks[blockIndex:], (*Label).hasFarDisplacement) {
		b.blocks = b.blocks[:blockIndex+1]
		block.insts = block.insts[:start]
		emitted = attempt(withoutFolding)
	}
	return emitted
}

// A pipelinedLoop is a loop being pipelined. Instruction i of trip t issues in cycle at[i] + t*interval.
type pipelinedLoop struct {
	*Builder // has no destination (see [Builder.To]), whatever the caller's builder has
	recordedLoop
	pointers []*pointer // the pointers whose steps foldPointers has taken out of the body
	carries  []carry    // set by findCarries, in a compiled loop

	at       []int  // at[i] is the cycle in which body[i] issues in the first trip
	interval int    // the initiation interval: cycles from the start of one trip to the start of the next
	pipeLoad [2]int // how many of a trip's instructions issue on each pipe
	// reservesStalls is set if the interval includes the cycles for which double-precision instructions stall the
	// pipes.
	reservesStalls bool
	// copies is how many registers each local register is split into, so that overlapping trips do not overwrite each
	// other's values (modulo variable expansion). It is also the number of trips in one pass through the kernel.
	// moduloSchedule sets it to the fewest that are safe, and unrolling then raises it to a multiple of that.
	copies  int
	renamed map[localCopy]Reg // the virtual register of each copy that has been used so far
}

// A localCopy identifies one of the copies of a local register.
type localCopy struct {
	reg  Reg
	copy int // from 0; trip t has number t % copies
}

// inTrip returns an instruction of the body, renamed to use a given trip's copies of the local registers.
func (l *pipelinedLoop) inTrip(in inst, trip int) inst {
	in.trip = trip
	in.rename(func(r Reg) Reg {
		local := l.carrier(r)
		if local != noReg {
			return l.carriedInto(trip, local)
		}
		if l.local[r] {
			return l.nameOf(localCopy{reg: r, copy: trip % l.copies})
		}
		return r
	})
	return in
}

// nameOf returns the virtual register that holds a copy, and makes it on first use.
func (l *pipelinedLoop) nameOf(c localCopy) Reg {
	if l.renamed[c] == noReg {
		l.renamed[c] = l.newReg(l.registers[c.reg].site, anyRegister)
	}
	return l.renamed[c]
}

// twoTrips returns the body followed by a second trip on its own copies of the local registers. The second trip reads
// each carry from the local register that the first wrote. The dependences between the two are the loop-carried ones.
func (l *pipelinedLoop) twoTrips() []inst {
	code := slices.Clone(l.body)
	for _, in := range l.body {
		in.trip = 1
		in.rename(func(r Reg) Reg {
			if l.local[r] {
				return l.nameOf(localCopy{reg: r, copy: 1})
			}
			return cmp.Or(l.carrier(r), r)
		})
		code = append(code, in)
	}
	return code
}
