package asm

import (
	"cmp"
	"slices"
)

// A coalescer removes moves by merging their source and destination into one register. It keeps the groups of merged
// registers in a union-find forest. Its slices are indexed by Reg; conflicts and crossesCall are up to date only for a
// group's representative, which is the root of its tree.
type coalescer struct {
	*program
	parent      []Reg   // a register's parent in the forest; a root is its own parent
	conflicts   [][]Reg // the registers that interfere with the group, among those that some move reads or writes
	crossesCall []bool  // whether any register of the group is live across a call
}

// coalesce deletes each move whose source and destination can share a register. It tries the most often executed moves
// first, since one merge may rule out another.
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

// newCoalescer returns a coalescer in which each register is a group of its own. Only the registers that some move
// reads or writes can be merged. They are marked in moved, and only their conflicts are recorded.
func (p *program) newCoalescer(moved []bool) *coalescer {
	n := len(p.registers)
	c := &coalescer{program: p, parent: make([]Reg, n), conflicts: make([][]Reg, n), crossesCall: make([]bool, n)}
	for r := range c.parent {
		c.parent[r] = Reg(r)
	}
	l := p.liveness()
	l.walk(func(in *inst) {
		for r := range in.writes {
			if !moved[r] {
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

// find returns the representative of a register's group, and shortens the way to it by path halving.
func (c *coalescer) find(r Reg) Reg {
	for c.parent[r] != r {
		c.parent[r] = c.parent[c.parent[r]]
		r = c.parent[r]
	}
	return r
}

// tryMerge joins the groups of two representatives, if they can share a real register. A fixed register, one that must
// be given a particular real register, stays the representative.
func (c *coalescer) tryMerge(x, y Reg) {
	if c.isFixed(y) {
		x, y = y, x
	}
	// A call overwrites the fixed registers, so a value that must survive a call cannot move into one.
	lostInCall := c.isFixed(x) && c.crossesCall[y]
	bothFixed := c.isFixed(x) && c.isFixed(y)
	if x == y || bothFixed || lostInCall {
		return
	}
	few, many := x, y // conflicts are recorded both ways, so it is enough to search the shorter list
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
