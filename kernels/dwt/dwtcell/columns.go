package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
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

	in, out ring // of rows of a group, for lifting
	transit ring // likewise, for a copier

	top   cellmodel.EA // the current group's part of the first row of its plane
	width int          // of the current group, in bytes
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
	p.in = newRing(spe, inputs, t.groupBuffer())
	p.out = newRing(spe, outputs, t.groupBuffer())
	p.transit = newRing(spe, t.batch, t.groupBuffer())

	var filterGroup func()
	if t.interleaved {
		filterGroup = p.newSweep().run
	} else {
		filterGroup = p.newStepwise().run
	}
	groups := sizes.Pieces(l.columns.hi, t.group)
	first, count := spe.Share(t.planes * groups)
	for i := first; i < first+count; i++ {
		plane, offset := i/groups, i%groups*t.group*word
		p.top = l.samples.row(plane, 0).Add(offset)
		p.width = min(t.group*word, lines(l.columns.hi)*line-offset)
		filterGroup()
	}
}

// get fetches the current group's part of row y.
func (p *columnPass) get(ls int, a arrangement, y int, tag cellmodel.Tag) {
	p.Get(ls, p.address(a, y), p.width, tag)
}

// put is the inverse of get.
func (p *columnPass) put(ls int, a arrangement, y int, tag cellmodel.Tag) {
	p.Put(ls, p.address(a, y), p.width, tag)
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
