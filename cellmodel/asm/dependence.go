package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// An edge is a dependence between two instructions, as seen from one of them; other is the index of the instruction at
// the far end. The later instruction must issue at least delay cycles after the earlier one.
type edge struct{ other, delay int }

// A dependenceFinder finds the dependences of straight-line code, one instruction after another. Each of its order
// methods adds one kind of dependence of code[i] to pending.
type dependenceFinder struct {
	*program
	code []inst

	pending     []edge     // the edges found so far for the instruction that is being added
	memoryOps   []memoryOp // the earlier loads and stores that a later load or store may have to follow
	lastBarrier int        // the index of the latest instruction that nothing may be moved across, or none
	lastCheck   int        // the index of the latest halt that checks for a fault, or none
}

// A history records the latest write of a register, and the reads since that write.
type history struct {
	finder  *dependenceFinder // the finder that recorded the history; any other treats the history as empty
	writer  int               // the index of the latest instruction that wrote the register, or none
	readers []int             // the indexes of the instructions that have read the register since
}

// A memoryOp is a load or a store.
type memoryOp struct {
	index      int // the instruction's index in the finder's code
	baseWriter int // the index of the instruction that last wrote the base register, or none
}

// none is the index of no instruction.
const none = -1

// dependences returns, for each instruction, its edges to the earlier instructions that it must follow. The code is one
// or more trips (iterations) of a loop, each of tripLength instructions. Loads and stores keep their order only within
// a trip, unless they belong to a StoreScalar or have an Access.
func (p *program) dependences(code []inst, tripLength int) [][]edge {
	d := &dependenceFinder{program: p, code: code, lastBarrier: none, lastCheck: none}
	newRegisters := len(p.registers) - len(p.histories)
	p.histories = append(p.histories, make([]history, newRegisters)...)
	edges := make([][]edge, len(code))
	for i := range code {
		if i%tripLength == 0 {
			d.startTrip()
		}
		d.orderBarriers(i)
		d.orderChecks(i)
		d.orderMemory(i)
		d.orderRegisters(i)
		edges[i] = slices.Clone(d.pending)
		d.pending = d.pending[:0]
	}
	return edges
}

// startTrip forgets the accesses that are ordered only within their trip.
func (d *dependenceFinder) startTrip() {
	d.memoryOps = slices.DeleteFunc(d.memoryOps, func(m memoryOp) bool {
		in := &d.code[m.index]
		return !in.scalarStore && in.access == nil
	})
}

// keepOrder makes the later instruction follow the earlier one, whose result it does not need. When two instructions
// issue in one cycle, the even pipe's counts as the first. So the delay is 0 if the earlier instruction is on the even
// pipe and the later is on the odd pipe, and otherwise 1.
func (d *dependenceFinder) keepOrder(earlier, later int) {
	delay := 1
	if d.code[earlier].pipe() == evenPipe && d.code[later].pipe() == oddPipe {
		delay = 0
	}
	d.pending = append(d.pending, edge{other: earlier, delay: delay})
}

// orderBarriers lets nothing cross a branch, a system instruction or a pinned one.
func (d *dependenceFinder) orderBarriers(i int) {
	in := &d.code[i]
	sinceBarrier := 0 // the index just past the last barrier, or the start if there is none
	if d.lastBarrier != none {
		d.keepOrder(d.lastBarrier, i)
		sinceBarrier = d.lastBarrier + 1
	}
	if in.pinned || in.isSystem() || in.form().Branches() {
		for j := sinceBarrier; j < i; j++ {
			d.keepOrder(j, i)
		}
		d.lastBarrier = i
	}
}

// orderChecks keeps the halts that check for faults in order, so that the first fault is the one reported. It also
// keeps a store after the checks that come before it, so that a store whose check fails never happens.
func (d *dependenceFinder) orderChecks(i int) {
	in := &d.code[i]
	isCheck := in.fault != ""
	if d.lastCheck != none && (isCheck || in.form().Flow == isa.Store) {
		d.keepOrder(d.lastCheck, i)
	}
	if isCheck {
		d.lastCheck = i
	}
}

// orderMemory makes a load or a store follow each earlier access that it must not overtake.
func (d *dependenceFinder) orderMemory(i int) {
	in := &d.code[i]
	if in.form().Flow != isa.Store && !in.loadsVariable() {
		return
	}
	this := memoryOp{index: i, baseWriter: d.historyOf(in.ra).writer}
	for _, earlier := range d.memoryOps {
		if d.mustKeepOrder(earlier, this) {
			d.keepOrder(earlier.index, i)
		}
	}
	d.memoryOps = append(d.memoryOps, this)
}

// mustKeepOrder reports whether at least one of two accesses is a store, and they may touch the same quadword.
func (d *dependenceFinder) mustKeepOrder(earlier, later memoryOp) bool {
	x, y := &d.code[earlier.index], &d.code[later.index]
	if x.form().Flow == isa.Load && y.form().Flow == isa.Load {
		return false
	}
	if x.access != nil && y.access != nil {
		return x.access.Conflicts(y.access, x.trip == y.trip)
	}
	if x.ra != y.ra {
		// Builder.Restrict promises that different bases do not overlap. But the scalars that one StoreScalar in the
		// source writes, as in an unrolled loop, may share a quadword whatever their bases.
		oneScalarStore := x.scalarStore && y.scalarStore && x.site.sameCall(y.site)
		return !d.restrict || oneScalarStore
	}
	baseChanged := earlier.baseWriter != later.baseWriter
	indexed := x.rb != noReg || y.rb != noReg // an address is ra+rb, not ra+imm
	sameQuadword := round.AlignDown(x.imm, isa.Quadword) == round.AlignDown(y.imm, isa.Quadword)
	return baseChanged || indexed || sameQuadword
}

// historyOf returns a register's history in this finder's code.
func (d *dependenceFinder) historyOf(r Reg) *history {
	h := &d.histories[r]
	if h.finder != d {
		*h = history{finder: d, writer: none, readers: h.readers[:0]}
	}
	return h
}

// orderRegisters adds an instruction's read-after-write, write-after-read and write-after-write dependences. Only the
// first kind waits for the earlier instruction's latency.
func (d *dependenceFinder) orderRegisters(i int) {
	in := &d.code[i]
	for r := range in.reads {
		h := d.historyOf(r)
		if h.writer != none {
			d.pending = append(d.pending, edge{other: h.writer, delay: d.latency(&d.code[h.writer])})
		}
		h.readers = append(h.readers, i)
	}
	for r := range in.writes {
		h := d.historyOf(r)
		for _, reader := range h.readers {
			if reader != i {
				d.keepOrder(reader, i)
			}
		}
		if h.writer != none {
			d.keepOrder(h.writer, i)
		}
		h.writer = i
		h.readers = h.readers[:0]
	}
}
