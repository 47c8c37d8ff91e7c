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
	routines rowRoutines
	in, out  kit.Ring // each buffer has the strips of an item's rows
	rowBytes int      // the bytes of a buffer for each row

	aside cellmodel.LS // a buffer for the odd samples of a row that is split in place

	// These are zero unless the pass is fused.
	liftDown *asm.Routine
	state    cellmodel.LS // the address of liftDown's state: a row for each lifting step
	lag      int          // how many rows liftDown's output is behind its input
	// warmUp is the number of items before a tile's first output. Reading starts lag rows above the tile, and must
	// get lag rows into it before a row comes out. That makes 2·lag rows, which is lag items.
	warmUp int
}

// runRowPass does one SPE's share of the horizontal or fused pass over a level.
func (t *transform) runRowPass(spe *cellmodel.SPE, l *level) {
	p := &rowPass{SPE: spe, transform: t, level: l, across: t.along(l.columns)}
	p.routines = t.newRowRoutines(p.across)
	p.rowBytes = rowBufferBytes(t.widestStrip(l))
	itemBytes := t.rowsPerItem() * p.rowBytes
	p.in = kit.NewRing(spe, kit.Buffers{Count: t.buffers, Bytes: itemBytes, FirstTag: firstGetTag})
	p.out = kit.NewRing(spe, kit.Buffers{Count: t.buffers, Bytes: itemBytes, FirstTag: firstPutTag})
	switch {
	case t.fused:
		down := t.along(l.rows)
		p.liftDown = columnCascadeInPlace(down)
		p.state = spe.Alloc(maxSteps * p.rowBytes)
		p.lag = down.steps()
		p.warmUp = p.lag
	case !t.cascaded:
		p.aside = spe.Alloc(p.rowBytes / 2)
	}
	for tile := range t.tiles(l, spe.ID) {
		p.tile = tile
		runStream(p, p.warmUp+tile.items, p.in, p.out)
	}
}

// output returns the coordinate of the ith row that an item writes. ok is false if the item writes no such row.
func (p *rowPass) output(item, i int) (y int, ok bool) {
	inTile := item - p.warmUp // negative during the warm-up
	y = p.top + inTile*p.rowsPerItem() + i
	return y, inTile >= 0 && p.rows.has(y)
}

// input returns the coordinate of the ith row that an item reads. ok is false if the item reads no such row. An
// item that is lifted down the columns always reads both its rows, as mirror images if they lie outside the plane.
func (p *rowPass) input(item, i int) (y int, ok bool) {
	y, ok = p.output(item, i)
	liftedDown := p.lag > 0 // the pass is fused, and the level has more than one row
	if liftedDown {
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
	needed := p.strip.widened(p.across.steps()).within(p.columns)
	for i := range p.rowsPerItem() {
		y, ok := p.input(item, i)
		if !ok {
			continue
		}
		in, _ := p.buffersOf(item, i)
		if !p.inverse {
			p.getLines(p.samplePiece(in, y, needed), tag)
			continue
		}
		for _, band := range p.bandPieces(in, y, needed) {
			p.getLines(band, tag)
		}
	}
}

// getLines starts to get all the lines that a piece touches.
func (p *rowPass) getLines(c piece, tag cellmodel.Tag) {
	c = c.wholeLines()
	p.GetAll(c.ls, c.ea, c.size, tag)
}

// work transforms an item.
func (p *rowPass) work(item int) {
	if p.inverse {
		p.workInverse(item)
	} else {
		p.workForward(item)
	}
}

// workForward lifts an item down the columns, if the pass is fused, and then filters each of its rows.
func (p *rowPass) workForward(item int) {
	if p.fused {
		// The row filter needs the strip's neighbours lifted too. maxSteps columns cover any filter, and are one
		// quadword, so the first column stays aligned.
		p.liftColumns(p.in.At(item), p.strip.widened(maxSteps))
	}
	for i := range p.rowsPerItem() {
		if y, ok := p.output(item, i); ok {
			in, out := p.buffersOf(item, i)
			p.analyse(in, out, y)
		}
	}
}

// workInverse undoes the stages of workForward, in the opposite order.
func (p *rowPass) workInverse(item int) {
	for i := range p.rowsPerItem() {
		if y, ok := p.input(item, i); ok {
			in, out := p.buffersOf(item, i)
			p.synthesise(in, out, y)
		}
	}
	if p.fused {
		p.liftColumns(p.out.At(item), p.strip)
	}
}

// liftColumns lifts the given columns of an item's pair of rows, in place.
func (p *rowPass) liftColumns(pair kit.Buffer, columns span) {
	upper := p.samplesAt(pair.LS).at(columns.lo)
	lower := p.samplesAt(pair.LS + p.rowBytes).at(columns.lo)
	quadwords := kit.Pieces(columns.len()*word, quadword)
	p.Call(p.liftDown, upper, lower, p.state, quadwords)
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
			// Rows and strips start on a line, so the bytes that whole lines add are only a row's padding.
			samples := p.samplePiece(out, y, p.strip).wholeLines()
			p.PutAll(samples.ls, samples.ea, samples.size, tag)
			continue
		}
		for _, band := range p.bandPieces(out, y, p.strip.within(p.columns)) {
			p.PutAll(band.ls, band.ea, band.size, tag)
		}
	}
}
