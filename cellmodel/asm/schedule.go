package asm

import (
	"math"
	"slices"
)

// latency is the number of cycles from an instruction's issue until its result can be read.
func (p *program) latency(in *inst) int { return p.timing.Latency(in.class()) }

// stall is the number of cycles after an instruction in which nothing issues. It is zero for a nil instruction.
func (p *program) stall(in *inst) int {
	if in == nil {
		return 0
	}
	return p.timing.Stall(in.class())
}

// bundleCycles is the number of cycles from a bundle's issue until the next can issue, operands aside. Only
// double-precision instructions stall, and they are on the even pipe.
func (p *program) bundleCycles(b bundle) int { return 1 + p.stall(b[evenPipe]) }

// issuesAlone reports whether an instruction keeps any other from issuing in its cycle. It is false for nil.
func (p *program) issuesAlone(in *inst) bool { return in != nil && p.timing.IssuesAlone(in.class()) }

// schedule orders each block for the two pipes.
func (p *program) schedule() {
	for _, block := range p.blocks {
		if block.scheduled {
			block.bundles = bundlesOf(block.insts)
		} else {
			block.bundles = p.listSchedule(block.insts)
		}
	}
}

// bundlesOf groups instructions that are already in the order of issue. Only odd instructions are marked as paired.
// The mark counts only after an even instruction, because register allocation may have removed the partner (a coalesced
// move) or put spill code between the two.
func bundlesOf(code []inst) []bundle {
	var bundles []bundle
	for i := range code {
		in := &code[i]
		followsEven := i > 0 && code[i-1].pipe() == evenPipe
		if !in.paired || !followsEven {
			bundles = append(bundles, bundle{})
		}
		bundles[len(bundles)-1][in.pipe()] = in
	}
	return bundles
}

// A listScheduler does list scheduling: it fills one cycle after another with instructions whose operands are ready,
// and prefers those on the critical path.
type listScheduler struct {
	*program
	code  []inst
	nodes []node
	first int // the index of the first instruction that is not yet placed
	cycle int // the cycle that is being filled
}

// A node is what the list scheduler knows of an instruction.
type node struct {
	successors []edge
	pipe       int
	height     int // the priority: the length in cycles of the longest dependence chain that starts here
	waiting    int // how many predecessors are not yet placed
	readyAt    int // the earliest cycle that the already placed predecessors allow
	placed     bool
}

// listSchedule schedules straight-line code, and returns its bundles in the order of issue. The bundles point into
// code.
func (p *program) listSchedule(code []inst) []bundle {
	s := listScheduler{program: p, code: code, nodes: p.nodesOf(code)}
	var bundles []bundle
	for s.first < len(code) {
		b := s.fillCycle()
		if b != (bundle{}) {
			bundles = append(bundles, b)
		}
		s.cycle += p.bundleCycles(b)
		for s.first < len(code) && s.nodes[s.first].placed {
			s.first++
		}
	}
	return bundles
}

// urgentHeight is the priority of an urgent instruction. It exceeds the length of any dependence chain.
const urgentHeight = math.MaxInt32

// nodesOf returns the node of each instruction. An urgent instruction does not raise the priority of its predecessors.
func (p *program) nodesOf(code []inst) []node {
	nodes := make([]node, len(code))
	tripLength := len(code) // the code is a single trip, so no dependence is carried
	// Going backwards, an instruction's successors have all raised its height by the time that it is reached.
	for i, predecessors := range slices.Backward(p.dependences(code, tripLength)) {
		in := &code[i]
		n := &nodes[i]
		n.pipe = in.pipe()
		n.waiting = len(predecessors)
		n.height = max(n.height, p.latency(in))
		for _, e := range predecessors {
			before := &nodes[e.other]
			before.successors = append(before.successors, edge{other: i, delay: e.delay})
			if !in.urgent {
				before.height = max(before.height, n.height+e.delay)
			}
		}
		if in.urgent {
			n.height = urgentHeight
		}
	}
	return nodes
}

// fillCycle places the instructions that issue in the present cycle, if any.
func (s *listScheduler) fillCycle() bundle {
	var b bundle
	for pipe := range b {
		i := s.best(pipe)
		blockedByEven := s.issuesAlone(b[evenPipe]) // the even pipe is filled first
		if i == none || blockedByEven || s.shouldDefer(i) {
			continue
		}
		b[pipe] = &s.code[i]
		s.place(i)
	}
	return b
}

// best returns the index of the highest-priority instruction that can issue on a pipe in this cycle, or none.
func (s *listScheduler) best(pipe int) int {
	window := s.lookahead
	if pipe == oddPipe {
		window++ // the even pipe may just have taken the window's first instruction
	}
	end := min(len(s.nodes), s.first+window)
	choice := none
	for i := s.first; i < end; i++ {
		n := &s.nodes[i]
		ready := !n.placed && n.waiting == 0 && n.readyAt <= s.cycle
		if !ready || n.pipe != pipe {
			continue
		}
		if choice == none || n.height > s.nodes[choice].height {
			choice = i
		}
	}
	return choice
}

// shouldDefer reports whether instruction i would issue alone and should wait, because an instruction of higher
// priority is ready for the odd pipe.
func (s *listScheduler) shouldDefer(i int) bool {
	if !s.issuesAlone(&s.code[i]) {
		return false
	}
	odd := s.best(oddPipe)
	return odd != none && s.nodes[odd].height > s.nodes[i].height
}

// place issues an instruction in the present cycle.
func (s *listScheduler) place(i int) {
	s.nodes[i].placed = true
	for _, e := range s.nodes[i].successors {
		next := &s.nodes[e.other]
		next.waiting--
		next.readyAt = max(next.readyAt, s.cycle+e.delay)
	}
}
