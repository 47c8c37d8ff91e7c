package asm

import (
	"cmp"
	"slices"
)

// A coalescer merges registers. Its slices are indexed by Reg, and describe the representative of each group.
type coalescer struct {
	*program
	parent      []Reg   // in a union-find forest, whose roots are the representatives
	conflicts   [][]Reg // the registers of moves that hold another value while it is live
	crossesCall []bool  // it is live during a call
}

// coalesce deletes each move whose two registers can be one, the most frequent first.
func (p *program) coalesce() {
	type move struct {
		dst, src  Reg
		frequency float64
	}
	var moves []move
	moved := make([]bool, len(p.registers))
	for _, block := range p.blocks {
		for _, in := range block.insts {
			if in.move {
				moves = append(moves, move{dst: in.rt, src: in.ra, frequency: block.frequency})
				moved[in.rt] = true
				moved[in.ra] = true
			}
		}
	}
	slices.SortStableFunc(moves, func(x, y move) int { return cmp.Compare(y.frequency, x.frequency) })

	c := p.newCoalescer(moved)
	for _, m := range moves {
		c.tryMerge(c.find(m.dst), c.find(m.src))
	}
	for in := range p.insts {
		in.rename(c.find)
	}
	p.link = c.find(p.link)
	for _, block := range p.blocks {
		block.insts = slices.DeleteFunc(block.insts, func(in inst) bool { return in.move && in.rt == in.ra })
	}
}

// newCoalescer finds the conflicts of the registers that a move reads or writes. Those are set in moved, by Reg.
func (p *program) newCoalescer(moved []bool) *coalescer {
	n := len(p.registers)
	c := &coalescer{program: p, parent: make([]Reg, n), conflicts: make([][]Reg, n), crossesCall: make([]bool, n)}
	for r := range c.parent {
		c.parent[r] = Reg(r)
	}
	l := p.liveness()
	l.walk(func(in *inst) {
		for r := range in.writes {
			if !moved[r] && !p.isFixed(r) {
				continue
			}
			for _, other := range l.live.members {
				sameValue := other == r || (in.move && other == in.ra)
				if moved[other] && !sameValue {
					c.conflicts[r] = append(c.conflicts[r], other)
					c.conflicts[other] = append(c.conflicts[other], r)
				}
			}
		}
		if in.calls() {
			for _, r := range l.live.members {
				c.crossesCall[r] = true
			}
		}
	})
	return c
}

// find returns the representative of a register's group.
func (c *coalescer) find(r Reg) Reg {
	for c.parent[r] != r {
		c.parent[r] = c.parent[c.parent[r]]
		r = c.parent[r]
	}
	return r
}

// tryMerge joins the groups of two representatives, unless they conflict. A fixed register stays the representative.
func (c *coalescer) tryMerge(x, y Reg) {
	if c.isFixed(y) {
		x, y = y, x
	}
	// A call destroys the registers in which values are passed.
	if x == y || c.isFixed(y) || (c.isFixed(x) && c.crossesCall[y]) {
		return
	}
	few, many := x, y
	if len(c.conflicts[few]) > len(c.conflicts[many]) {
		few, many = many, few
	}
	if slices.ContainsFunc(c.conflicts[few], func(r Reg) bool { return c.find(r) == many }) {
		return
	}
	c.parent[y] = x
	c.conflicts[x] = append(c.conflicts[many], c.conflicts[few]...)
	c.crossesCall[x] = c.crossesCall[x] || c.crossesCall[y]
}
