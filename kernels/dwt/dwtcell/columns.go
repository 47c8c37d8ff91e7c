package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A columnPass is one SPE's part in the slides' vertical pass over a level. It
// takes one group of columns at a time, and filters it in place in main memory.
// One DMA command moves one row of a group.
type columnPass struct {
	*cellmodel.SPE
	*transform
	*level
	down code
	// parkedParity is that of the band that waits in the level's half-height
	// buffer. Splitting or joining in place would overwrite it before it is read.
	parkedParity int

	in, out *groupRing   // for lifting
	transit *groupRing   // for a copier
	check   *asm.Routine // nil unless transfers are checked

	top   cellmodel.EA // the current group's part of the first row of its plane
	width int          // of the current group, in bytes
}

// A groupRing is a ring of buffers for rows of a group.
type groupRing struct {
	ring
	table int // of the buffers' addresses, in the local store
}

func (p *columnPass) newGroupRing(count int) *groupRing {
	r := &groupRing{ring: newRing(p.SPE, count, p.groupBuffer()), table: p.Alloc(count * word)}
	addresses := make([]int32, count)
	for i := range addresses {
		addresses[i] = int32(r.at(i))
	}
	cellmodel.Store(p.SPE, r.table, addresses)
	return r
}

// An arrangement says where the rows of a group lie in main memory.
type arrangement uint8

const (
	natural arrangement = iota // in the order of their coordinates
	split                      // the even ones ahead of the odd
	parked                     // as split, but with one band in the half-height buffer
)

func (t *transform) columnPass(spe *cellmodel.SPE, l *level) {
	p := &columnPass{SPE: spe, transform: t, level: l, down: t.along(l.rows)}
	p.parkedParity = p.down.parity(0)
	inputs, outputs := t.liftingRows()
	p.in = p.newGroupRing(inputs)
	p.out = p.newGroupRing(outputs)
	p.transit = p.newGroupRing(t.batch)
	if t.checked {
		p.check = checkTransfer()
	}

	var filterGroup func()
	if t.interleaved {
		filterGroup = p.newSweep().run
	} else {
		filterGroup = p.newStepwise().run
	}
	groups := kit.Pieces(l.columns.hi, t.group)
	first, count := spe.Share(t.planes * groups)
	period := 1
	if lines(l.columns.hi)*line%(t.group*word) != 0 { // each plane's last group is narrower
		period = groups
	}
	for step := range spe.Repeat(count, period) {
		i := first + step
		plane, offset := i/groups, i%groups*t.group*word
		p.top = l.samples.row(plane, 0).Add(offset)
		p.width = min(t.group*word, lines(l.columns.hi)*line-offset)
		filterGroup()
	}
}

// get fetches the current group's part of row y, as item i of a ring.
func (p *columnPass) get(r *groupRing, i int, a arrangement, y int, tag cellmodel.Tag) {
	ls, ea := p.locate(r, i, a, y)
	p.Get(ls, ea, p.width, tag)
}

// put is the inverse of get.
func (p *columnPass) put(r *groupRing, i int, a arrangement, y int, tag cellmodel.Tag) {
	ls, ea := p.locate(r, i, a, y)
	p.Put(ls, ea, p.width, tag)
}

// locate returns the two addresses of a command.
func (p *columnPass) locate(r *groupRing, i int, a arrangement, y int) (ls int, ea cellmodel.EA) {
	ea = p.address(a, y)
	if p.check != nil {
		p.Call(p.check, r.table, i%(2*r.count), r.count, int(ea))
	}
	return r.at(i), ea
}

func (p *columnPass) address(a arrangement, y int) cellmodel.EA {
	var row int
	switch {
	case a == natural:
		row = y - p.rows.lo
	case a == parked && y&1 == p.parkedParity:
		row = p.bufferRow(y)
	default:
		row = p.rows.split(y)
	}
	return p.top.Add(row * p.samples.stride)
}

// copyBand moves all the rows of one parity.
func (p *columnPass) copyBand(parity int, from, to arrangement) {
	c := p.newCopier(parity, from, to)
	c.complete(c.count)
}
