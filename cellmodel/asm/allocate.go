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

// A liveSet is the registers whose values are still needed at some point.
type liveSet struct {
	members []Reg
	place   []int32 // in members, plus one
}

func (s *liveSet) add(r Reg) {
	if r != 0 && s.place[r] == 0 {
		s.members = append(s.members, r)
		s.place[r] = int32(len(s.members))
	}
}

func (s *liveSet) remove(r Reg) {
	if i := s.place[r]; i != 0 {
		last := s.members[len(s.members)-1]
		s.members[i-1], s.place[last] = last, i
		s.members, s.place[r] = s.members[:len(s.members)-1], 0
	}
}

// walkBack goes through a block from its end, and shows visit what is live
// after each instruction. It leaves the set as it is on entry to the block.
func (p *program) walkBack(i int, liveIn map[*Label][]Reg, live *liveSet, visit func(*inst)) {
	for len(live.members) > 0 {
		live.remove(live.members[0])
	}
	block := p.blocks[i]
	br := block.branch()
	var out []Reg
	if br != nil {
		out = liveIn[br.target]
	}
	if br == nil || br.callee != nil || br.form().Flow == isa.Conditional {
		out = slices.Concat(out, liveIn[p.blocks[i+1]])
	}
	for _, r := range out {
		live.add(r)
	}
	for _, b := range slices.Backward(block.bundles) {
		for _, in := range slices.Backward(b[:]) {
			if in == nil {
				continue
			}
			visit(in)
			live.remove(in.result())
			for _, r := range in.sources() {
				live.add(r)
			}
		}
	}
}

// allocate gives each virtual register a real one that no value alive at the
// same time has. Nothing is spilled.
func (p *program) allocate() ([]uint8, error) {
	live := &liveSet{place: make([]int32, len(p.registers))}
	liveIn := map[*Label][]Reg{}
	for changed := true; changed; {
		changed = false
		for i, block := range slices.Backward(p.blocks) {
			if p.walkBack(i, liveIn, live, func(*inst) {}); len(live.members) > len(liveIn[block]) {
				liveIn[block], changed = slices.Clone(live.members), true
			}
		}
	}
	for _, r := range liveIn[p.blocks[0]] {
		if p.registers[r].fixed < 0 {
			p.fail(p.registers[r].site, "the register made here may be read before it is written")
			return nil, p.err
		}
	}

	conflicts := make([][]Reg, len(p.registers))
	lowest := make([]int, len(p.registers)) // real register that no call destroys
	first := make([]int, len(p.registers))  // how late the first write is
	var busiest []Reg
	position := 0
	for i := range slices.Backward(p.blocks) {
		p.walkBack(i, liveIn, live, func(in *inst) {
			r := in.result()
			position--
			first[r] = position
			if len(live.members) > len(busiest) {
				busiest = slices.Clone(live.members)
			}
			for _, other := range live.members {
				if r != 0 && other != r && len(busiest) < isa.NumRegs {
					conflicts[r], conflicts[other] = append(conflicts[r], other), append(conflicts[other], r)
				}
				if in.callee != nil {
					lowest[other] = max(lowest[other], in.callee.registers)
				}
			}
		})
	}
	if len(busiest) >= isa.NumRegs {
		return nil, p.outOfRegisters(busiest)
	}

	// Values that cross blocks choose first. The rest are intervals, for
	// which the order of their starts is best.
	for _, regs := range liveIn {
		for _, r := range regs {
			first[r] = first[r]%(1<<30) - 1<<30
		}
	}
	assigned := make([]uint8, len(p.registers))
	done := make([]bool, len(p.registers))
	var order []Reg
	for r, reg := range p.registers {
		if reg.fixed >= 0 {
			assigned[r], done[r] = uint8(reg.fixed), true
		} else if first[r] != 0 {
			order = append(order, Reg(r))
		}
	}
	slices.SortStableFunc(order, func(x, y Reg) int { return cmp.Compare(first[x], first[y]) })
	for _, r := range order {
		var taken [isa.NumRegs]bool
		for _, other := range conflicts[r] {
			taken[assigned[other]] = taken[assigned[other]] || done[other]
		}
		from := max(firstFree, lowest[r])
		free := slices.Index(taken[from:], false)
		if free < 0 {
			return nil, p.outOfRegisters(busiest)
		}
		assigned[r], done[r] = uint8(from+free), true
	}
	return assigned, nil
}

// outOfRegisters says which lines made the values that are live at once.
func (p *program) outOfRegisters(live []Reg) error {
	counts := map[string]int{}
	for _, r := range live {
		counts[p.registers[r].site.position().String()]++
	}
	lines := slices.SortedFunc(maps.Keys(counts), func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y)) })
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%d from %s", counts[line], line)
	}
	return fmt.Errorf("routine %s: %w: %d values are live at once, %s", p.name, errRegisters, len(live), strings.Join(lines[:min(len(lines), 5)], ", "))
}
