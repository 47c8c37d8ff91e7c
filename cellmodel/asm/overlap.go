package asm

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// MaxOverlap is the most trips (iterations) that [Function.PipelineUpTo] has in flight at once. An [Access] therefore
// need not look further ahead than this for a conflict. The value is a choice: a larger one would let more loops
// overlap deeply, but would make more accesses conflict.
const MaxOverlap = 32

// A TripCount is the most trips that a loop may run. The number is the preferred word of Reg, and a negative number
// means no trips.
type TripCount struct {
	Reg   Reg
	Known int // the register's value if that is a positive constant, and otherwise zero
}

func (c TripCount) isKnown() bool { return c.Known > 0 }

// PipelineUpTo emits a software-pipelined loop that runs a straight-line body up to count times. The caller must follow
// it with an ordinary loop of the same body, which runs the trips that are left over.
//
// PipelineUpTo emits nothing unless it expects to be quicker than that ordinary loop. For this estimate, omitted is how
// many more instructions the ordinary loop has than body, such as those of its exit test. Registers made in the body
// are private to a trip.
func (f *Function) PipelineUpTo(count TripCount, omitted int, body func()) {
	f.continueBlock()
	f.recording = true
	loop := f.builder.record(body, f.at)
	f.recording = false
	loop.compiled = true

	overhead := 1 + omitted/2 // cycles: one for the branch, and one for each pair of omitted instructions
	plainCycles := f.steadyCycles(f.listSchedule(loop.body)) + overhead
	frequency := f.current().frequency
	firstNew := len(f.blocks) // the index of the first block of the overlapped code
	emitted := f.builder.emitPipelined(loop, func(l *pipelinedLoop) bool {
		return f.overlapIfQuicker(l, count, plainCycles)
	})
	if !emitted {
		return
	}
	rest := new(Label) // where the ordinary loop will start
	if !count.isKnown() {
		// Move the overlapped code out of line, so that a loop of few trips does not pay for a taken branch round it.
		f.Jump(rest, NearHint)
		f.outOfLine = append(f.outOfLine, f.blocks[firstNew:]...)
		f.blocks = f.blocks[:firstNew]
	}
	f.Begin(rest, frequency)
}

// overlapIfQuicker emits a modulo-scheduled loop, and reports whether it did. It declines if the code would be too
// long, or would gain too little over the ordinary loop, whose trips take plainCycles each.
func (f *Function) overlapIfQuicker(l *pipelinedLoop, count TripCount, plainCycles int) bool {
	const maxGrowth = 500 // instructions; a choice, which trades speed for room in the local store
	tooLong := func(trips int) bool { return trips > MaxOverlap || trips*len(l.body) > maxGrowth }
	l.copies = l.compiledUnrolling(count.Known)
	x := l.newExpansion()
	firstPassEnd := x.prologueCycles() + x.kernelCycles()
	x.trips = round.Pieces(firstPassEnd, x.interval) // the trips that have started by the end of the first pass
	fewest, ok := x.breakEven(plainCycles, count)
	if !ok || tooLong(x.trips) {
		return false
	}
	if count.isKnown() {
		if count.Known < fewest {
			return false
		}
		// The trips that would not fill a whole pass through the kernel go in the epilogue, if there is room.
		leftOver := (count.Known - x.trips) % x.copies
		if !tooLong(x.trips + leftOver) {
			x.trips += leftOver
		}
	}
	f.emitOverlapped(x, count, fewest)
	return true
}

// breakEven returns the fewest trips at which the overlapped loop can run, and is quicker than an ordinary loop whose
// trips take plainCycles each. It reports false if a trip saves too little.
func (x *expansion) breakEven(plainCycles int, count TripCount) (fewest int, ok bool) {
	var kernel []bundle
	for cycle := range x.kernelCycles() {
		b := x.issue(x.prologueCycles() + cycle)
		if b != (bundle{}) {
			kernel = append(kernel, b)
		}
	}
	overlapped := x.steadyCycles(kernel)/x.copies + 1 // cycles per trip, with one added for the loop's overhead
	saved := plainCycles - overlapped
	const leastSaving = 1.0 / 8 // of a plain trip; a choice of the gain that is worth the longer code
	if float64(saved) < leastSaving*float64(plainCycles) {
		return 0, false
	}
	setUp := x.length + x.timing.BranchMiss // cycles to fill the pipeline, and to leave the kernel
	if !count.isKnown() {
		setUp += 2 * x.timing.BranchMiss // the code will be out of line: one branch leads there, and one back
	}
	repaidAfter := setUp/saved + 1 // trips
	return max(x.trips, repaidAfter), true
}

// emitOverlapped emits a prologue, a kernel and an epilogue; see [expansion]. If the count is not a constant, they run
// only when it is at least fewest.
func (f *Function) emitOverlapped(x *expansion, count TripCount, fewest int) {
	const guessedPasses = 16 // sets the kernel's frequency, by which the spiller weighs its registers
	frequency := f.current().frequency
	start := new(Label)
	if !count.isKnown() {
		// The overlapped code will be moved out of line, so too few trips fall through to the ordinary loop. Capping
		// the immediate costs only speed: the code is correct for any count from x.trips up, far below the cap.
		tooFew := min(fewest, isa.ImmediateLimit) - 1
		enough := f.NewReg()
		f.add(inst{op: isa.Cgti, rt: enough, ra: count.Reg, imm: tooFew})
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
	kernel := f.blocks[len(f.blocks)-2] // x.kernel has added the kernel's block, and then the epilogue's
	kernel.frequency = frequency * guessedPasses
	f.current().frequency = frequency
	x.finishFrom(x.prologueCycles() + x.kernelCycles())
	for _, c := range x.carries {
		f.Move(c.reg, x.carriedInto(x.trips, c.next))
	}
}

// countPasses emits the code that initialises the kernel's loop counter. It returns the instructions that update the
// counter in each pass, and the register that they set to nonzero if another pass is due.
func (f *Function) countPasses(x *expansion, count TripCount) (counting []inst, again Reg) {
	left := f.NewReg()
	if count.isKnown() { // left counts passes
		passes := (count.Known-x.trips)/x.copies + 1 // x.trips already includes the first pass
		for _, in := range loadWord(left, uint32(passes), f.at) {
			f.add(in)
		}
		return []inst{{op: isa.Ai, rt: left, ra: left, imm: -1, site: f.at}}, left
	}
	// left counts the trips that remain after the current pass. Another pass needs x.copies of them.
	again = f.NewReg()
	f.add(inst{op: isa.Ai, rt: left, ra: count.Reg, imm: -x.trips})
	return []inst{
		{op: isa.Cgti, rt: again, ra: left, imm: x.copies - 1, site: f.at},
		{op: isa.Ai, rt: left, ra: left, imm: -x.copies, site: f.at},
	}, again
}
