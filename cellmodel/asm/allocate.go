package asm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// errRegisters marks the one failure that another attempt, with a lower [effort], may cure.
var errRegisters = errors.New("out of registers")

// neverWritten is the allocator's firstWrite of a register that no instruction writes.
const neverWritten = 0

// An allocator assigns real registers by greedy colouring of a scheduled program's interference graph. The slices
// conflicts, lowest and firstWrite are indexed by virtual register.
type allocator struct {
	*liveness
	// conflicts[r] lists the registers that are live just after a write of r. The lists are not symmetric: two virtual
	// registers cannot share a real one if either appears in the other's list.
	conflicts [][]Reg
	// lowest[r] is the lowest real register that r may have. The calls during which r is live may overwrite all the
	// real registers below that number.
	lowest []int
	// firstWrite[r] is the position of the first instruction that writes r, counted backwards from 1 at the end of the
	// program. It is neverWritten if no instruction writes r.
	firstWrite []int

	busiest []Reg // the largest set of registers that are live at once
}

// allocate gives each virtual register a real register, so that no two values that are live at once share one. It
// spills nothing: if the real registers run out, the program fails with errRegisters.
func (p *program) allocate() {
	a := allocator{liveness: p.liveness()}
	a.checkInitialised()
	if p.err != nil {
		return
	}
	a.findConflicts()
	if a.overfull() {
		p.err = p.outOfRegisters(a.busiest)
		return
	}
	ok := a.colour(a.order())
	if !ok {
		p.err = p.outOfRegisters(a.busiest)
	}
}

// checkInitialised fails the program if a register may be read before it is written. Only the fixed registers, such as
// the arguments, may be live on entry.
func (a *allocator) checkInitialised() {
	for _, r := range a.liveIn[a.blocks[0]] {
		if !a.isFixed(r) {
			a.fail(a.registers[r].site, "the register made here may be read before it is written")
			return
		}
	}
}

// overfull reports whether findConflicts has met as many live values as there are real registers. That is too many to
// colour, because the registers below firstFree are never given out.
func (a *allocator) overfull() bool { return len(a.busiest) >= isa.NumRegs }

// findConflicts builds the interference graph. A register that an instruction writes conflicts with every register that
// is live after that instruction. The same walk fills in lowest, firstWrite and busiest.
func (a *allocator) findConflicts() {
	a.conflicts = make([][]Reg, len(a.registers))
	a.lowest = make([]int, len(a.registers))
	a.firstWrite = make([]int, len(a.registers))
	fromEnd := 0
	a.walk(func(in *inst) {
		live := a.live.members
		fromEnd++
		if len(live) > len(a.busiest) {
			a.busiest = slices.Clone(live)
		}
		if a.overfull() {
			return // the graph would be huge, and of no use
		}
		for r := range in.writes {
			a.firstWrite[r] = fromEnd
			a.conflicts[r] = append(a.conflicts[r], live...)
		}
		clobbers := in.clobbers
		if in.callee != nil {
			// This is a call of a routine, or the branch hint that announces the call some instructions earlier. A hint
			// overwrites nothing, so treating it as a call is only cautious: it limits the choice of registers.
			clobbers = in.callee.registers
		}
		if clobbers > 0 {
			for _, r := range live {
				a.lowest[r] = max(a.lowest[r], clobbers)
			}
		}
	})
}

// order lists the registers in the order in which to colour them. Registers that are live across blocks come first.
// Each remaining register is live for one interval of one block, and greedy colouring of intervals needs the fewest
// colours when it takes them in the order of their starts, as a linear-scan allocator does.
func (a *allocator) order() []Reg {
	crossesBlocks := make([]bool, len(a.registers))
	for _, regs := range a.liveIn {
		for _, r := range regs {
			crossesBlocks[r] = true
		}
	}
	var global, local []Reg
	for r := range Reg(len(a.registers)) {
		switch {
		case a.isFixed(r): // it has its real register already
		case a.firstWrite[r] == neverWritten: // the code does not use it
		case crossesBlocks[r]:
			global = append(global, r)
		default:
			local = append(local, r)
		}
	}
	byStart := func(x, y Reg) int { return cmp.Compare(a.firstWrite[y], a.firstWrite[x]) }
	slices.SortStableFunc(global, byStart)
	slices.SortStableFunc(local, byStart)
	return append(global, local...)
}

// colour gives each virtual register r, in order, the first real register from lowest[r] up that none of its neighbours
// in the interference graph has. It never gives out one below firstFree. It reports false if it finds none free.
func (a *allocator) colour(order []Reg) bool {
	a.assigned = make([]uint8, len(a.registers))
	coloured := make([]bool, len(a.registers))
	// taken[r][n] says that a neighbour of r has real register n. Only one of two neighbours need list the other in
	// conflicts, so taken[r] is filled from both sides: as each neighbour is assigned, and when r's own turn comes.
	taken := make([][isa.NumRegs]bool, len(a.registers))
	assign := func(r Reg, number int) {
		a.assigned[r] = uint8(number)
		coloured[r] = true
		for _, other := range a.conflicts[r] {
			taken[other][number] = true
		}
	}
	for r, reg := range a.registers {
		if reg.fixed != anyRegister {
			assign(Reg(r), reg.fixed)
		}
	}
	for _, r := range order {
		for _, other := range a.conflicts[r] {
			if coloured[other] {
				taken[r][a.assigned[other]] = true
			}
		}
		lowest := max(firstFree, a.lowest[r])
		free := slices.Index(taken[r][lowest:], false)
		if free < 0 {
			return false
		}
		assign(r, lowest+free)
	}
	return true
}

// outOfRegisters returns an error that names the source lines that made most of the live values.
func (p *program) outOfRegisters(live []Reg) error {
	const shown = 5 // lines
	counts := map[string]int{}
	for _, r := range live {
		counts[p.registers[r].site.position().String()]++
	}
	mostFirst := func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y)) }
	lines := slices.SortedFunc(maps.Keys(counts), mostFirst)
	lines = lines[:min(len(lines), shown)]
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%d from %s", counts[line], line)
	}
	return fmt.Errorf("routine %s: %w: %d values are live at once, %s",
		p.name, errRegisters, len(live), strings.Join(lines, ", "))
}
