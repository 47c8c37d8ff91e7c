package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A bundle is what issues in one cycle: an even instruction, an odd one, or both.
type bundle [2]*inst

func pipe(in *inst) int {
	if in.odd() {
		return 1
	}
	return 0
}

// An edge says that one instruction issues at least delay cycles after another.
type edge struct{ from, delay int }

func (p *program) latency(in *inst) int { return p.timing.Latency(in.op.Info().Class) }

// stall is the number of cycles after an instruction in which nothing issues.
func (p *program) stall(in *inst) int {
	if in == nil {
		return 0
	}
	return p.timing.Stall(in.op.Info().Class)
}

// alone reports whether an instruction, which may be nil, leaves no room for another in its cycle.
func (p *program) alone(in *inst) bool { return in != nil && p.timing.IssuesAlone(in.op.Info().Class) }

// dependences returns, for each instruction, the earlier ones that it must
// follow. Accesses to memory, but for merges, are ordered only within each run of
// span instructions.
func (p *program) dependences(insts []inst, span int) [][]edge {
	type access struct{ index, base int } // base is the instruction that wrote ra, plus one
	var (
		edges    = make([][]edge, len(insts))
		writer   = map[Reg]int{} // index plus one
		readers  = map[Reg][]int{}
		accesses []access
		barrier  = -1
	)
	for i := range insts {
		in := &insts[i]
		// In a pair the even instruction is first, so only an odd one can
		// share a cycle with one that it must follow.
		after := func(j int) { edges[i] = append(edges[i], edge{j, 1 - pipe(in)*(1-pipe(&insts[j]))}) }
		flow := in.form().Flow
		if in.pinned || flow == isa.System || in.form().Branches() {
			for j := max(barrier, 0); j < i; j++ {
				after(j)
			}
			barrier = i
		} else if barrier >= 0 {
			after(barrier)
		}
		if i%span == 0 {
			accesses = slices.DeleteFunc(accesses, func(a access) bool { return !insts[a.index].merges })
		}
		if flow == isa.Store || flow == isa.Load && in.op != isa.Lqr {
			for _, a := range accesses {
				if p.mayOverlap(&insts[a.index], in, a.base == writer[in.ra]) {
					after(a.index)
				}
			}
			accesses = append(accesses, access{i, writer[in.ra]})
		}
		for _, r := range in.sources() {
			if r == 0 {
				continue
			}
			if w := writer[r] - 1; w >= 0 {
				edges[i] = append(edges[i], edge{w, p.latency(&insts[w])})
			}
			readers[r] = append(readers[r], i)
		}
		if r := in.result(); r != 0 {
			for _, j := range readers[r] {
				if j != i {
					after(j)
				}
			}
			if w := writer[r] - 1; w >= 0 {
				after(w)
			}
			writer[r], readers[r] = i+1, nil
		}
	}
	return edges
}

// mayOverlap reports whether two accesses must keep their order.
func (p *program) mayOverlap(x, y *inst, baseUnchanged bool) bool {
	switch {
	case x.form().Flow == isa.Load && y.form().Flow == isa.Load:
		return false
	case x.ra != y.ra:
		return !p.restrict || x.merges && y.merges && slices.Equal(x.site[1:], y.site[1:]) // of one StoreScalar call
	}
	return !baseUnchanged || x.rb != 0 || y.rb != 0 || x.imm>>4 == y.imm>>4
}

// An effort says how hard the schedulers try. Less needs fewer registers.
type effort struct {
	lookahead int // instructions past the first that is not yet placed
	relax     int // percent added to a pipelined loop's shortest interval
}

var efforts = []effort{{256, 0}, {96, 0}, {32, 0}, {10, 0}, {10, 3}, {10, 8}, {6, 20}, {3, 50}, {1, 300}}

// schedule orders each block for the two pipes, longest chain first.
func (p *program) schedule() {
	for _, block := range p.blocks {
		if block.bundles == nil {
			block.bundles = p.listSchedule(block.insts)
		}
	}
}

func (p *program) listSchedule(insts []inst) (bundles []bundle) {
	n := len(insts)
	edges := p.dependences(insts, max(n, 1))
	type node struct {
		successors       []edge
		height           int // cycles from it to the end of the block
		waiting, readyAt int
		placed           bool
	}
	nodes := make([]node, n)
	for i := n - 1; i >= 0; i-- {
		nodes[i].height = max(nodes[i].height, p.latency(&insts[i]))
		if insts[i].urgent {
			nodes[i].height = 1 << 30
		}
		nodes[i].waiting = len(edges[i])
		for _, e := range edges[i] {
			from := &nodes[e.from]
			from.successors = append(from.successors, edge{i, e.delay})
			if !insts[i].urgent {
				from.height = max(from.height, nodes[i].height+e.delay)
			}
		}
	}
	pipes := make([]int, n)
	for i := range insts {
		pipes[i] = pipe(&insts[i])
	}
	best := func(first, side, cycle int) int {
		choice := -1
		for i := first; i < min(n, first+p.lookahead+side); i++ {
			if x := &nodes[i]; !x.placed && x.waiting == 0 && x.readyAt <= cycle && pipes[i] == side &&
				(choice < 0 || x.height > nodes[choice].height) {
				choice = i
			}
		}
		return choice
	}
	for first, cycle := 0, 0; first < n; cycle++ {
		var b bundle
		for side := range 2 {
			i := best(first, side, cycle)
			if i < 0 || p.alone(b[0]) {
				continue
			}
			// An instruction that issues alone waits for a more pressing odd one.
			if p.alone(&insts[i]) {
				if odd := best(first, 1, cycle); odd >= 0 && nodes[odd].height > nodes[i].height {
					continue
				}
			}
			b[side], nodes[i].placed = &insts[i], true
			for _, e := range nodes[i].successors {
				next := &nodes[e.from]
				next.waiting, next.readyAt = next.waiting-1, max(next.readyAt, cycle+e.delay)
			}
		}
		if b != (bundle{}) {
			bundles = append(bundles, b)
		}
		for cycle += p.stall(b[0]); first < n && nodes[first].placed; {
			first++
		}
	}
	return bundles
}
