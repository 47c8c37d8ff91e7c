package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An edge is a dependence between two instructions, as seen from one of them; other is the index of the instruction at
// the far end. The later instruction must issue at least delay cycles after the earlier one.
type edge struct{ other, delay int }

// A dependenceGraph holds the state for finding the dependences of straight-line code, one instruction after another.
type dependenceGraph struct {
	*program
	code []inst

	pending  []edge   // the edges found so far for the instruction that is being added
	accesses []access // the earlier loads and stores that a later load or store may have to follow
	barrier  int      // the index of the latest instruction that nothing may be moved across, or none
	check    int      // the index of the latest halt that reports a fault, or none
}

// A history records the latest write of a register, and the reads since that write.
type history struct {
	graph   *dependenceGraph // the graph that recorded the history; any other graph treats the history as empty
	writer  int              // the index of the latest instruction that wrote the register, or none
	readers []int            // the indexes of the instructions that have read the register since
}

// An access is a load or a store.
type access struct {
	index      int // the instruction's index in the graph's code
	baseWriter int // the index of the instruction that last wrote the base register, or none
}

// none is the index of no instruction.
const none = -1

// dependences returns, for each instruction, its edges to the earlier instructions that it must follow. The code is one
// or more trips of a loop, each of tripLength instructions. Loads and stores keep their order only within a trip,
// unless they belong to a StoreScalar or have an Access.
func (p *program) dependences(code []inst, tripLength int) [][]edge {
	g := &dependenceGraph{program: p, code: code, barrier: none, check: none}
	p.histories = append(p.histories, make([]history, len(p.registers)-len(p.histories))...)
	edges := make([][]edge, len(code))
	for i := range code {
		if i%tripLength == 0 {
			g.startTrip()
		}
		g.orderBarriers(i)
		g.orderChecks(i)
		g.orderMemory(i)
		g.orderRegisters(i)
		edges[i] = slices.Clone(g.pending)
		g.pending = g.pending[:0]
	}
	return edges
}

// startTrip forgets the accesses that are ordered only within their trip.
func (g *dependenceGraph) startTrip() {
	g.accesses = slices.DeleteFunc(g.accesses, func(a access) bool {
		in := &g.code[a.index]
		return !in.scalarStore && in.access == nil
	})
}

// keepOrder makes the later instruction follow the earlier one, whose result it does not need. When two instructions
// issue in one cycle, the even pipe's counts as the first. So the delay is 0 if the earlier instruction is on the even
// pipe and the later is on the odd pipe, and otherwise 1.
func (g *dependenceGraph) keepOrder(earlier, later int) {
	delay := 1
	if g.code[earlier].pipe() == evenPipe && g.code[later].pipe() == oddPipe {
		delay = 0
	}
	g.pending = append(g.pending, edge{other: earlier, delay: delay})
}

// orderBarriers lets nothing cross a branch, a system instruction or a pinned one.
func (g *dependenceGraph) orderBarriers(i int) {
	in := &g.code[i]
	if in.pinned || in.isSystem() || in.form().Branches() {
		for j := max(g.barrier, 0); j < i; j++ {
			g.keepOrder(j, i)
		}
		g.barrier = i
	} else if g.barrier != none {
		g.keepOrder(g.barrier, i)
	}
}

// orderChecks keeps the halts in order, so that the first fault is the one reported, and keeps stores after them.
func (g *dependenceGraph) orderChecks(i int) {
	in := &g.code[i]
	isCheck := in.fault != ""
	if g.check != none && (isCheck || in.form().Flow == isa.Store) {
		g.keepOrder(g.check, i)
	}
	if isCheck {
		g.check = i
	}
}

// orderMemory makes a load or a store follow each earlier access that may touch the same quadword.
func (g *dependenceGraph) orderMemory(i int) {
	in := &g.code[i]
	if in.form().Flow != isa.Store && !in.loadsVariable() {
		return
	}
	this := access{index: i, baseWriter: g.historyOf(in.ra).writer}
	for _, earlier := range g.accesses {
		if g.mayOverlap(earlier, this) {
			g.keepOrder(earlier.index, i)
		}
	}
	g.accesses = append(g.accesses, this)
}

// mayOverlap reports whether two accesses must keep their order: one of them is a store, and they may touch the same
// quadword.
func (g *dependenceGraph) mayOverlap(earlier, later access) bool {
	x, y := &g.code[earlier.index], &g.code[later.index]
	if x.form().Flow == isa.Load && y.form().Flow == isa.Load {
		return false
	}
	if x.access != nil && y.access != nil {
		return x.access.Conflicts(y.access, x.trip == y.trip)
	}
	if x.ra != y.ra {
		// Restrict promises that different bases do not overlap. But the scalars that one StoreScalar in the source
		// writes, as in an unrolled loop, may share a quadword whatever their bases.
		oneScalarStore := x.scalarStore && y.scalarStore && x.site.sameCall(y.site)
		return !g.restrict || oneScalarStore
	}
	baseChanged := earlier.baseWriter != later.baseWriter
	indexed := x.rb != 0 || y.rb != 0
	const inQuadword = isa.Quadword - 1 // the bits of an address that the SPU ignores
	sameQuadword := (x.imm &^ inQuadword) == (y.imm &^ inQuadword)
	return baseChanged || indexed || sameQuadword
}

// historyOf returns a register's history in this graph's code.
func (g *dependenceGraph) historyOf(r Reg) *history {
	h := &g.histories[r]
	if h.graph != g {
		*h = history{graph: g, writer: none, readers: h.readers[:0]}
	}
	return h
}

// orderRegisters adds an instruction's read-after-write, write-after-read and write-after-write dependences. Only the
// first kind waits for the earlier instruction's latency.
func (g *dependenceGraph) orderRegisters(i int) {
	in := &g.code[i]
	for r := range in.reads {
		h := g.historyOf(r)
		if h.writer != none {
			g.pending = append(g.pending, edge{other: h.writer, delay: g.latency(&g.code[h.writer])})
		}
		h.readers = append(h.readers, i)
	}
	for r := range in.writes {
		h := g.historyOf(r)
		for _, reader := range h.readers {
			if reader != i {
				g.keepOrder(reader, i)
			}
		}
		if h.writer != none {
			g.keepOrder(h.writer, i)
		}
		h.writer = i
		h.readers = h.readers[:0]
	}
}
