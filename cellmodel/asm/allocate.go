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

var errRegisters = errors.New("out of registers")

// An allocator colours the interference graph of a scheduled program. Its first three slices are indexed by Reg.
type allocator struct {
	*liveness
	// conflicts are the registers that are live where it is written. Two registers cannot share a real one if either
	// is among the other's conflicts.
	conflicts  [][]Reg
	lowest     []int // the first real register that no call destroys while it is live
	firstWrite []int // in instructions before the end of the program, or 0 if it is never written

	busiest []Reg // the largest set that is live at once
}

// allocate gives each virtual register a real one that no value live at the same time has.
func (p *program) allocate() {
	a := allocator{liveness: p.liveness()}
	if !a.checkInitialised() {
		return
	}
	a.findConflicts()
	if len(a.busiest) >= isa.NumRegs {
		p.err = p.outOfRegisters(a.busiest)
		return
	}
	coloured := a.colour(a.order())
	if !coloured {
		p.err = p.outOfRegisters(a.busiest)
	}
}

// checkInitialised fails the program if anything but its incoming registers is live on entry.
func (a *allocator) checkInitialised() bool {
	for _, r := range a.liveIn[a.blocks[0]] {
		if !a.isFixed(r) {
			a.fail(a.registers[r].site, "the register made here may be read before it is written")
			return false
		}
	}
	return true
}

// findConflicts builds the interference graph: a register that is written conflicts with all that are live then.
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
		if len(a.busiest) >= isa.NumRegs {
			return // no colouring exists, and the graph would be huge
		}
		for r := range in.writes {
			a.firstWrite[r] = fromEnd
			a.conflicts[r] = append(a.conflicts[r], live...)
		}
		clobbers := in.clobbers
		if in.callee != nil {
			clobbers = in.callee.registers // a routine's registers are also avoided at the hint for its call
		}
		if clobbers > 0 {
			for _, r := range live {
				a.lowest[r] = max(a.lowest[r], clobbers)
			}
		}
	})
}

// order lists the registers that need a colour. Those that live across blocks come first. Each of the rest lives for
// one stretch of one block, and such stretches take the fewest colours in the order of their starts.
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
		case a.isFixed(r) || a.firstWrite[r] == 0:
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

// colour gives each register in turn the lowest real one that is free, and reports whether there always was one.
func (a *allocator) colour(order []Reg) bool {
	a.assigned = make([]uint8, len(a.registers))
	coloured := make([]bool, len(a.registers))
	taken := make([][isa.NumRegs]bool, len(a.registers)) // by Reg, the real registers that its neighbours have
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

// outOfRegisters says which lines made the values that are live at once.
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
