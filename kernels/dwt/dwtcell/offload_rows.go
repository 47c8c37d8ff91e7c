package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A rowPass is one SPE's part in a pass along the rows of a level, as a [stream]
// for each of its tiles. In the slides' horizontal pass, an item is one row. In
// the fused pass of the tuned variant it is a pair, which is lifted down the
// columns as well.
type rowPass struct {
	*cellmodel.SPE
	*transform
	*level
	tile
	across   code // filters a row
	routines rowCode
	in, out  kit.Ring // each buffer has the strips of an item's rows
	rowBytes int      // the room for one of those

	aside cellmodel.LS // a buffer for the odd samples of a row that is split in place

	// These are zero unless the pass is fused.
	liftDown *asm.Routine
	state    cellmodel.LS // of liftDown
	// lag is how many rows the output is behind the input, and also the number
	// of items before the first output.
	lag int
}

func (t *transform) runRowPass(spe *cellmodel.SPE, l *level) {
	p := &rowPass{SPE: spe, transform: t, level: l, across: t.along(l.columns)}
	p.routines = t.newRowCode(p.across)
	p.rowBytes = rowBuffer(t.widestStrip(l))
	itemBytes := t.rowsPerItem() * p.rowBytes
	p.in = kit.NewRing(spe, kit.Buffers{Count: t.buffers, Bytes: itemBytes, FirstTag: firstGetTag})
	p.out = kit.NewRing(spe, kit.Buffers{Count: t.buffers, Bytes: itemBytes, FirstTag: firstPutTag})
	switch {
	case t.fused:
		down := t.along(l.rows)
		p.liftDown = columnCascadeInPlace(down)
		p.state = spe.Alloc(maxSteps * p.rowBytes)
		p.lag = down.steps()
	case !t.cascaded:
		p.aside = spe.Alloc(p.rowBytes / 2)
	}
	for tile := range t.tiles(l, spe.ID) {
		p.tile = tile
		runStream(p, p.lag+p.items, p.in, p.out)
	}
}

// output returns the row that is the ith of an item's output, if there is one.
func (p *rowPass) output(item, i int) (y int, ok bool) {
	y = p.top + (item-p.lag)*p.rowsPerItem() + i
	return y, item >= p.lag && p.rows.has(y)
}

// input returns the row that is the ith of an item's input, if there is one.
func (p *rowPass) input(item, i int) (y int, ok bool) {
	y, ok = p.output(item, i)
	if p.lag > 0 {
		return p.rows.mirror(y + p.lag), true
	}
	return y, ok
}

// buffersOf returns the input and output buffers of an item's ith row.
func (p *rowPass) buffersOf(item, i int) (in, out cellmodel.LS) {
	offset := i * p.rowBytes
	return p.in.At(item).LS + offset, p.out.At(item).LS + offset
}

func (p *rowPass) fetch(item int) {
	tag := p.in.At(item).Tag
	reach := p.strip.widened(p.across.steps()).within(p.columns)
	for i := range p.rowsPerItem() {
		y, ok := p.input(item, i)
		if !ok {
			continue
		}
		in, _ := p.buffersOf(item, i)
		if !p.inverse {
			p.getLines(p.samplePiece(in, y, reach), tag)
			continue
		}
		for _, band := range p.bandPieces(in, y, reach) {
			p.getLines(band, tag)
		}
	}
}

func (p *rowPass) getLines(c piece, tag cellmodel.Tag) {
	c = c.wholeLines()
	p.GetAll(c.ls, c.ea, c.size, tag)
}

func (p *rowPass) work(item int) {
	if p.fused && !p.inverse {
		p.liftColumns(p.in.At(item), p.strip.widened(maxSteps))
	}
	for i := range p.rowsPerItem() {
		in, out := p.buffersOf(item, i)
		if p.inverse {
			if y, ok := p.input(item, i); ok {
				p.synthesise(in, out, y)
			}
			continue
		}
		if y, ok := p.output(item, i); ok {
			p.analyse(in, out, y)
		}
	}
	if p.fused && p.inverse {
		p.liftColumns(p.out.At(item), p.strip)
	}
}

// liftColumns lifts some columns of an item's pair of rows, in place.
func (p *rowPass) liftColumns(pair kit.Buffer, columns span) {
	upper := p.samplesAt(pair.LS).at(columns.lo)
	lower := p.samplesAt(pair.LS + p.rowBytes).at(columns.lo)
	p.Call(p.liftDown, upper, lower, p.state, kit.Pieces(columns.len()*word, quadword))
}

func (p *rowPass) store(item int) {
	tag := p.out.At(item).Tag
	for i := range p.rowsPerItem() {
		y, ok := p.output(item, i)
		if !ok {
			continue
		}
		_, out := p.buffersOf(item, i)
		if p.inverse {
			samples := p.samplePiece(out, y, p.strip).wholeLines()
			p.PutAll(samples.ls, samples.ea, samples.size, tag)
			continue
		}
		for _, band := range p.bandPieces(out, y, p.strip.within(p.columns)) {
			p.PutAll(band.ls, band.ea, band.size, tag)
		}
	}
}

// A localRow gives the place in the local store of each column of a row.
type localRow struct {
	origin [2]cellmodel.LS // of columns 0 and 1
	step   int             // bytes from a column to the next of its parity
}

func (r localRow) at(x int) cellmodel.LS { return r.origin[parityOf(x)] + halve(x)*r.step }

// samplesAt lays the strip out in a buffer in the order of its columns.
func (p *rowPass) samplesAt(buffer cellmodel.LS) localRow {
	origin := buffer + sampleMargin - p.strip.lo*word
	return localRow{origin: [2]cellmodel.LS{origin, origin + word}, step: 2 * word}
}

// bandsAt gives each band of the strip half of a buffer, and the offset in a
// line that it has in main memory.
func (p *rowPass) bandsAt(buffer cellmodel.LS, y int) localRow {
	r := localRow{step: word}
	for parity := range r.origin {
		half := buffer + parity*p.rowBytes/2
		offset := int(p.coefficient(p.plane, p.strip.lo+parity, y) % line)
		stripStart := half + bandMargin + offset
		r.origin[parity] = stripStart - p.strip.lo/2*word
	}
	return r
}

// A piece is a run of bytes in both the local store and main memory. It may be empty.
type piece struct {
	ls   cellmodel.LS
	ea   cellmodel.EA
	size int
}

// wholeLines widens a piece at both ends. Its two addresses must be at the same place in a line.
func (c piece) wholeLines() piece {
	if c.size == 0 {
		return c
	}
	before := c.ls % line
	return piece{ls: c.ls - before, ea: c.ea.Add(-before), size: cellmodel.RoundUp(before+c.size, line)}
}

// samplePiece returns the samples of some columns of row y.
func (p *rowPass) samplePiece(buffer cellmodel.LS, y int, columns span) piece {
	row := p.rows.split(y) // as the vertical pass has it
	if p.fused {
		row = y - p.rows.lo
	}
	ea := p.samples.row(p.plane, row).Add(columns.lo * word)
	return piece{ls: p.samplesAt(buffer).at(columns.lo), ea: ea, size: columns.len() * word}
}

// bandPieces returns the coefficients of some columns of row y, by parity.
func (p *rowPass) bandPieces(buffer cellmodel.LS, y int, columns span) (pieces [2]piece) {
	local := p.bandsAt(buffer, y)
	for parity := range pieces {
		band := columns.band(parity)
		x := 2*band.lo + parity
		pieces[parity] = piece{ls: local.at(x), ea: p.coefficient(p.plane, x, y), size: band.len() * word}
	}
	return pieces
}
