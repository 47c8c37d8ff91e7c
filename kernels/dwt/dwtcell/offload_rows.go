package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A rowPass is one SPE's part in a pass along the rows of a level. It runs as one [stream] for each of the SPE's
// tiles. In the slides' horizontal pass, an item of the stream is one row. In the tuned variant's fused pass, an item
// is a pair of rows, which is lifted down the columns as well.
type rowPass struct {
	*cellmodel.SPE
	*transform
	*level
	tile          // the current tile
	across   code // filters a row
	routines rowCode
	in, out  kit.Ring // each buffer has the strips of an item's rows
	rowBytes int      // the bytes of a buffer for each row

	aside cellmodel.LS // a buffer for the odd samples of a row that is split in place

	// These are zero unless the pass is fused.
	liftDown *asm.Routine
	state    cellmodel.LS // the address of liftDown's state
	// lag is how many rows the output is behind the input, and also the number
	// of items before the first output.
	lag int
}

// runRowPass does one SPE's share of the horizontal or fused pass over a level.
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

// output returns the coordinate of the ith row that an item writes. ok is false if the item writes no such row.
func (p *rowPass) output(item, i int) (y int, ok bool) {
	y = p.top + (item-p.lag)*p.rowsPerItem() + i
	return y, item >= p.lag && p.rows.has(y)
}

// input returns the coordinate of the ith row that an item reads. ok is false if the item reads no such row.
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

// fetch starts to get an item's rows: the strip, and the neighbouring columns that the filter reaches.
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

// getLines starts to get all the lines that a piece touches.
func (p *rowPass) getLines(c piece, tag cellmodel.Tag) {
	c = c.wholeLines()
	p.GetAll(c.ls, c.ea, c.size, tag)
}

// work transforms an item. In a fused pass, the forward transform lifts down the columns first, and the inverse does
// so last.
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

// liftColumns lifts the given columns of an item's pair of rows, in place.
func (p *rowPass) liftColumns(pair kit.Buffer, columns span) {
	upper := p.samplesAt(pair.LS).at(columns.lo)
	lower := p.samplesAt(pair.LS + p.rowBytes).at(columns.lo)
	p.Call(p.liftDown, upper, lower, p.state, kit.Pieces(columns.len()*word, quadword))
}

// store starts to put an item's finished rows.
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
	origin [2]cellmodel.LS // the addresses of columns 0 and 1
	step   int             // bytes from a column to the next of its parity
}

// at returns the address of column x.
func (r localRow) at(x int) cellmodel.LS { return r.origin[parityOf(x)] + halve(x)*r.step }

// samplesAt returns the layout of the strip in a buffer when it is samples, in the order of their columns.
func (p *rowPass) samplesAt(buffer cellmodel.LS) localRow {
	origin := buffer + sampleMargin - p.strip.lo*word
	return localRow{origin: [2]cellmodel.LS{origin, origin + word}, step: 2 * word}
}

// bandsAt returns the layout of the strip of row y in a buffer when it is two bands. Each band has half of the
// buffer. It starts at the same offset within a line as it does in main memory, so that DMA can move whole lines.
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

// wholeLines widens a piece to line boundaries at both ends. The piece's two addresses must have the same offset
// within a line.
func (c piece) wholeLines() piece {
	if c.size == 0 {
		return c
	}
	before := c.ls % line
	return piece{ls: c.ls - before, ea: c.ea.Add(-before), size: cellmodel.RoundUp(before+c.size, line)}
}

// samplePiece returns the piece that holds the samples of the given columns of row y.
func (p *rowPass) samplePiece(buffer cellmodel.LS, y int, columns span) piece {
	row := p.rows.split(y) // the vertical pass keeps the even rows ahead of the odd rows
	if p.fused {
		row = y - p.rows.lo
	}
	ea := p.samples.row(p.plane, row).Add(columns.lo * word)
	return piece{ls: p.samplesAt(buffer).at(columns.lo), ea: ea, size: columns.len() * word}
}

// bandPieces returns the pieces that hold the coefficients of the given columns of row y, indexed by parity.
func (p *rowPass) bandPieces(buffer cellmodel.LS, y int, columns span) (pieces [2]piece) {
	local := p.bandsAt(buffer, y)
	for parity := range pieces {
		band := columns.band(parity)
		x := 2*band.lo + parity
		pieces[parity] = piece{ls: local.at(x), ea: p.coefficient(p.plane, x, y), size: band.len() * word}
	}
	return pieces
}
