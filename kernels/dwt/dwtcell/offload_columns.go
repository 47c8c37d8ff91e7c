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

// A groupRing is a ring whose buffers each hold a few rows of a group.
type groupRing struct {
	kit.Ring
	rows  []kit.Buffer // of all the buffers, in order
	table int          // of the rows' addresses, in the local store
}

// row returns the place for row i of a stream, where i is at least -len(r.rows).
func (r *groupRing) row(i int) *kit.Buffer { return &r.rows[(i+len(r.rows))%len(r.rows)] }

func (p *columnPass) newGroupRing(buffers, rowsEach int, firstTag cellmodel.Tag) *groupRing {
	rowBytes := p.groupBuffer()
	ring := kit.NewRing(p.SPE, kit.Buffers{Count: buffers, Bytes: rowsEach * rowBytes, FirstTag: firstTag})
	r := &groupRing{Ring: ring, rows: make([]kit.Buffer, buffers*rowsEach)}
	addresses := make([]int32, len(r.rows))
	for i := range r.rows {
		r.rows[i] = r.At(i / rowsEach).Add(i % rowsEach * rowBytes)
		addresses[i] = int32(r.rows[i].LS)
	}
	r.table = p.Alloc(len(addresses) * word)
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
	buffers, rowsIn, rowsOut := t.liftingBuffers()
	p.in = p.newGroupRing(buffers, rowsIn, firstGetTag)
	p.out = p.newGroupRing(buffers, rowsOut, firstPutTag)
	p.transit = p.newGroupRing(1, t.batch, copyGetTag)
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
	groupBytes := t.group * word
	rowBytes := lines(l.columns.hi) * line
	period := 1
	if rowBytes%groupBytes != 0 { // each plane's last group is narrower
		period = groups
	}
	for step := range spe.Repeat(count, period) {
		i := first + step
		plane, group := i/groups, i%groups
		offset := group * groupBytes
		p.top = l.samples.row(plane, 0).Add(offset)
		p.width = min(groupBytes, rowBytes-offset)
		filterGroup()
	}
}

// get fetches the current group's part of row y, as row i of a ring.
func (p *columnPass) get(r *groupRing, i int, a arrangement, y int) {
	row, ea := p.locate(r, i, a, y)
	p.Get(row.LS, ea, p.width, row.Tag)
}

// put is the inverse of get.
func (p *columnPass) put(r *groupRing, i int, a arrangement, y int) {
	row, ea := p.locate(r, i, a, y)
	p.Put(row.LS, ea, p.width, row.Tag)
}

// locate returns the two ends of a command.
func (p *columnPass) locate(r *groupRing, i int, a arrangement, y int) (*kit.Buffer, cellmodel.EA) {
	ea := p.address(a, y)
	if p.check != nil {
		p.Call(p.check, r.table, i%(2*len(r.rows)), len(r.rows), int(ea))
	}
	return r.row(i), ea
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
