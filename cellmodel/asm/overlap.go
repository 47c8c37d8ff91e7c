package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

// MaxOverlap is the most trips that [Function.PipelineUpTo] has in flight at once.
const MaxOverlap = 32

// A TripCount is how often a loop's body may run: the preferred word of a register, or nothing if that is negative.
type TripCount struct {
	Reg   Reg
	Known int // the register's value if that is a constant, and otherwise zero
}

// PipelineUpTo runs a straight-line body up to count times, with the trips overlapped. An ordinary loop of the same
// body must follow, to run the trips that are left; omitted is how many more instructions that loop has than this body.
// It emits nothing unless that saves time. Registers made in the body are private to a trip.
func (f *Function) PipelineUpTo(count TripCount, omitted int, body func()) {
	f.continueBlock()
	f.recording = true
	t := f.builder.record(body, f.at)
	f.recording = false
	overhead := 1 + omitted/2 // the branch, and the omitted instructions in pairs
	plainCycles := f.steadyCycles(f.listSchedule(t.body)) + overhead
	t.compiled = true
	first := len(f.blocks) - 1
	rest := new(Label)
	f.builder.emitPipelined(t, func(l *pipelinedLoop) bool {
		return f.overlapIfQuicker(l, count, plainCycles)
	})
	if len(f.blocks) == first+1 {
		return // nothing was emitted
	}
	if count.Known == 0 {
		// A loop of few trips should not pay for a branch round the overlapped code.
		f.Jump(rest, NearHint)
		f.outOfLine = append(f.outOfLine, f.blocks[first+1:]...)
		f.blocks = f.blocks[:first+1]
	}
	f.Begin(rest, f.blocks[first].frequency)
}

// overlapIfQuicker emits a scheduled loop, unless it is too long or gains too little on trips of plainCycles each. It
// reports whether it did.
func (f *Function) overlapIfQuicker(l *pipelinedLoop, count TripCount, plainCycles int) bool {
	const maxGrowth = 500 // instructions
	tooLong := func(trips int) bool { return trips > MaxOverlap || trips*len(l.body) > maxGrowth }
	isKnown := count.Known > 0
	l.unrollFor(count.Known)
	x := l.newExpansion()
	firstPassEnd := x.prologueCycles() + x.kernelCycles()
	x.trips = (firstPassEnd + x.interval - 1) / x.interval // those that have started by then
	fewest := x.breakEven(plainCycles, isKnown)
	if fewest == none || tooLong(x.trips) || (isKnown && count.Known < fewest) {
		return false
	}
	// The epilogue takes the trips that would not fill a pass through the kernel, if their number is known.
	leftOver := (count.Known - x.trips) % x.copies
	if isKnown && !tooLong(x.trips+leftOver) {
		x.trips += leftOver
	}
	f.emitOverlapped(x, count, fewest)
	return true
}

// breakEven returns the fewest trips at which overlapping pays, or none, if a trip takes plain cycles without it.
// Overlapped code that is not in line also costs the branches to it and back.
func (x *expansion) breakEven(plain int, inLine bool) int {
	var kernel []bundle
	for cycle := range x.kernelCycles() {
		b := x.issue(x.prologueCycles() + cycle)
		if b != (bundle{}) {
			kernel = append(kernel, b)
		}
	}
	overlapped := x.steadyCycles(kernel)/x.copies + 1 // with the counting
	saved := plain - overlapped
	const leastSaving = 1.0 / 8 // of a plain trip
	if float64(saved) < leastSaving*float64(plain) {
		return none
	}
	setUp := x.length + x.timing.BranchMiss // to fill the pipeline, and to leave the kernel
	if !inLine {
		setUp += 2 * x.timing.BranchMiss // to get there and back
	}
	return max(x.trips, setUp/saved+1)
}

// emitOverlapped emits a prologue, a kernel and an epilogue. They are skipped if the count is below fewest.
func (f *Function) emitOverlapped(x *expansion, count TripCount, fewest int) {
	const tripsPerLoop = 16 // a guess, for the cost of spills
	frequency := f.current().frequency
	start := new(Label)
	if count.Known == 0 {
		enough := f.NewReg()
		f.add(inst{op: isa.Cgti, rt: enough, ra: count.Reg, imm: min(fewest-1, immediateLimit-1)})
		f.add(inst{op: isa.Brnz, rt: enough, target: start})
		start.targeted = true
	}
	f.Begin(start, frequency)
	counting, again := f.countPasses(x, count)
	for _, c := range x.carries {
		f.Move(x.carriedInto(0, c.next), c.reg)
	}
	x.straight(0, x.prologueCycles())
	x.kernel(counting, again)
	kernel := f.blocks[len(f.blocks)-2] // the epilogue's block has been started
	kernel.frequency = frequency * tripsPerLoop
	f.current().frequency = frequency
	x.finishFrom(x.prologueCycles() + x.kernelCycles())
	for _, c := range x.carries {
		f.Move(c.reg, x.carriedInto(x.trips, c.next))
	}
}

// countPasses starts the count of passes through the kernel. It returns the instructions for each pass, and the
// register in which they say whether there is another.
func (f *Function) countPasses(x *expansion, count TripCount) (counting []inst, again Reg) {
	left := f.NewReg()
	if count.Known > 0 {
		passes := (count.Known-x.trips)/x.copies + 1
		for _, in := range WordInstructions(uint32(passes)) {
			in.RT = left
			f.Emit(in)
		}
		return []inst{{op: isa.Ai, rt: left, ra: left, imm: -1, site: f.at}}, left
	}
	again = f.NewReg()
	f.add(inst{op: isa.Ai, rt: left, ra: count.Reg, imm: -x.trips})
	return []inst{
		{op: isa.Cgti, rt: again, ra: left, imm: x.copies - 1, site: f.at},
		{op: isa.Ai, rt: left, ra: left, imm: -x.copies, site: f.at},
	}, again
}

// unrollFor puts more trips in a pass through the kernel while counting and advancing cost over a tenth of it, if the
// loop is known to have trips enough.
func (l *pipelinedLoop) unrollFor(trips int) {
	const (
		cyclesPerOverhead = 10 // of the kernel, for each of overhead
		fewestPasses      = 32 // through the kernel
		largeKernel       = 64 // cycles
		mostCopies        = MaxOverlap / 4
	)
	least := l.copies
	for cyclesPerOverhead*l.overheadCycles(l.copies) > l.copies*l.interval {
		more := l.copies + least
		if more*fewestPasses > trips || more*l.interval > largeKernel || more > mostCopies {
			return
		}
		l.copies = more
	}
}
