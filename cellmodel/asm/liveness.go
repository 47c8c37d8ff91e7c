package asm

import "slices"

// A liveSet is the set of registers whose values are still needed at one point of a program. It is a sparse set, so
// adding, removing and testing a register take constant time.
type liveSet struct {
	members []Reg
	place   []int32 // place[r] is one more than the index of r in members, or 0 if r is not in the set
}

func (s *liveSet) has(r Reg) bool { return s.place[r] != 0 }

func (s *liveSet) add(r Reg) {
	if !s.has(r) {
		s.members = append(s.members, r)
		s.place[r] = int32(len(s.members))
	}
}

func (s *liveSet) addAll(regs []Reg) {
	for _, r := range regs {
		s.add(r)
	}
}

func (s *liveSet) remove(r Reg) {
	if !s.has(r) {
		return
	}
	last := s.members[len(s.members)-1] // it takes r's place; this also works if it is r
	s.members[s.place[r]-1] = last
	s.place[last] = s.place[r]
	s.members = s.members[:len(s.members)-1]
	s.place[r] = 0
}

func (s *liveSet) clear() {
	for _, r := range s.members {
		s.place[r] = 0
	}
	s.members = s.members[:0]
}

// A liveness knows which registers are live at each point of a program.
type liveness struct {
	*program
	liveIn map[*Label][]Reg // the registers that are live on entry to each block
	live   liveSet          // the registers that are live at the point that a walk has reached
}

// liveness finds the live registers by backward data-flow analysis, repeated until no block's liveIn grows.
func (p *program) liveness() *liveness {
	l := &liveness{program: p, liveIn: make(map[*Label][]Reg, len(p.blocks))}
	l.live.place = make([]int32, len(p.registers))
	// walkedWith[i] is how many registers were live on exit from block i when it was last walked. The sets only grow,
	// so a block needs another walk only if that number has changed.
	const notWalked = -1
	walkedWith := slices.Repeat([]int{notWalked}, len(p.blocks))
	for changed := true; changed; {
		changed = false
		for i, block := range slices.Backward(p.blocks) {
			l.startAtEnd(i)
			if len(l.live.members) == walkedWith[i] {
				continue
			}
			walkedWith[i] = len(l.live.members)
			for in := range block.backward {
				l.stepBack(in)
			}
			if len(l.live.members) > len(l.liveIn[block]) {
				l.liveIn[block] = slices.Clone(l.live.members)
				changed = true
			}
		}
	}
	return l
}

// walk visits the program's instructions from last to first. During a visit, l.live holds the registers that are live
// just after the instruction.
func (l *liveness) walk(visit func(*inst)) {
	for i := range slices.Backward(l.blocks) {
		l.walkBlock(i, visit)
	}
}

// walkBlock is like walk, for block i alone. Afterwards l.live holds the registers that are live on entry to the block.
func (l *liveness) walkBlock(i int, visit func(*inst)) {
	l.startAtEnd(i)
	for in := range l.blocks[i].backward {
		visit(in)
		l.stepBack(in)
	}
}

// stepBack moves l.live from just after an instruction to just before it: live = (live - writes) + reads.
func (l *liveness) stepBack(in *inst) {
	for r := range in.writes {
		l.live.remove(r)
	}
	for r := range in.reads {
		l.live.add(r)
	}
}

// startAtEnd sets l.live to the registers that are live on exit from block i: the union of its successors' liveIn.
func (l *liveness) startAtEnd(i int) {
	l.live.clear()
	block := l.blocks[i]
	br := block.branch()
	if br != nil && br.target != nil { // a call and a return have no target in this program
		l.live.addAll(l.liveIn[br.target])
	}
	if block.fallsThrough() && i+1 < len(l.blocks) {
		next := l.blocks[i+1]
		l.live.addAll(l.liveIn[next])
	}
}

// backward yields a block's instructions, from the last to issue to the first.
func (l *Label) backward(yield func(*inst) bool) {
	if l.bundles == nil { // it is not yet scheduled
		for i := len(l.insts) - 1; i >= 0; i-- {
			if !yield(&l.insts[i]) {
				return
			}
		}
		return
	}
	for i := len(l.bundles) - 1; i >= 0; i-- {
		for _, pipe := range [...]int{oddPipe, evenPipe} {
			in := l.bundles[i][pipe]
			if in != nil && !yield(in) {
				return
			}
		}
	}
}
