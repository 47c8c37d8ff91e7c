package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A columnPass is one SPE's part in the slides' vertical pass over a level. It takes one group of columns at a time,
// and filters it in place in main memory. One DMA command moves one row of a group.
type columnPass struct {
	*cellmodel.SPE
	*transform
	*level
	down code // filters a column
	// parkedParity is the parity of the band that is parked: held for a while in the level's half-height buffer.
	// Splitting or joining in place would overwrite that band before it is read.
	parkedParity int

	in, out *groupRing   // the buffers for lifting
	transit *groupRing   // the buffers through which a copier moves rows
	check   *asm.Routine // nil unless transfers are checked

	top   cellmodel.EA // the address of the current group's part of its plane's first row
	width int          // the current group's width, in bytes
}

// A groupRing is a ring whose buffers each hold a few rows of a group.
type groupRing struct {
	kit.Ring
	rows  []kit.Buffer // the rows of all the buffers, in order
	table cellmodel.LS // the address of a table of the rows' addresses, which checkTransfer reads
}

// row returns the buffer for the ith row that passes through the ring. i must be at least -len(r.rows).
func (r *groupRing) row(i int) *kit.Buffer {
	n := len(r.rows)
	return &r.rows[(i+n)%n]
}

// newGroupRing allocates a ring and its table, and fills the table.
func (p *columnPass) newGroupRing(buffers, rowsEach int, firstTag cellmodel.Tag) *groupRing {
	rowBytes := p.groupBufferBytes()
	ring := kit.NewRing(p.SPE, kit.Buffers{Count: buffers, Bytes: rowsEach * rowBytes, FirstTag: firstTag})
	r := &groupRing{Ring: ring, rows: make([]kit.Buffer, buffers*rowsEach)}
	addresses := make([]int32, len(r.rows))
	for i := range r.rows {
		buffer, row := i/rowsEach, i%rowsEach
		r.rows[i] = r.At(buffer).Add(row * rowBytes)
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
	split                      // the even rows ahead of the odd rows
	parked                     // as split, but with one band in the half-height buffer
)

// runColumnPass does one SPE's share of the vertical pass over a level. The groups of all the planes are numbered in
// order, and each SPE has a consecutive range of them.
func (t *transform) runColumnPass(spe *cellmodel.SPE, l *level) {
	p := &columnPass{SPE: spe, transform: t, level: l, down: t.along(l.rows)}
	p.parkedParity = p.down.firstParity() // the high band in the forward transform, and the low band in the inverse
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
	rowWords := l.columns.hi                // column x is word x of a row
	groups := kit.Pieces(rowWords, t.group) // in each plane
	first, count := spe.Share(t.planes * groups)
	groupBytes := t.group * word
	rowBytes := cellmodel.RoundUp(rowWords*word, line)
	period := 1                   // for fast mode: the work repeats every so many groups
	if rowBytes%groupBytes != 0 { // each plane's last group may be narrower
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

// get starts to fetch the current group's part of row y into row i of a ring. That part always fits one DMA command,
// so it needs none of the splitting that [kit.Buffer.Get] does.
func (p *columnPass) get(r *groupRing, i int, a arrangement, y int) {
	row, ea := p.prepareTransfer(r, i, a, y)
	p.Get(row.LS, ea, p.width, row.Tag)
}

// put starts to store row i of a ring as the current group's part of row y.
func (p *columnPass) put(r *groupRing, i int, a arrangement, y int) {
	row, ea := p.prepareTransfer(r, i, a, y)
	p.Put(row.LS, ea, p.width, row.Tag)
}

// prepareTransfer returns the buffer and the main-memory address for a get or a put. If transfers are checked, it
// also runs checkTransfer on the SPE.
func (p *columnPass) prepareTransfer(r *groupRing, i int, a arrangement, y int) (*kit.Buffer, cellmodel.EA) {
	ea := p.address(a, y)
	if p.check != nil {
		length := len(r.rows)
		index := i % (2 * length) // the same entry, in the range that checkTransfer accepts
		p.Call(p.check, r.table, index, length, int(ea))
	}
	return r.row(i), ea
}

// address returns the address of the current group's part of row y, in arrangement a.
func (p *columnPass) address(a arrangement, y int) cellmodel.EA {
	var row int
	switch {
	case a == natural:
		row = y - p.rows.lo
	case a == parked && parityOf(y) == p.parkedParity:
		row = p.bufferRow(y)
	default:
		row = p.rows.split(y)
	}
	return p.top.Add(row * p.samples.pitch)
}

// copyBand moves all the rows of one parity from one arrangement to another, and waits until they are written.
func (p *columnPass) copyBand(parity int, from, to arrangement) {
	c := p.newCopier(parity, from, to)
	c.finish()
}
