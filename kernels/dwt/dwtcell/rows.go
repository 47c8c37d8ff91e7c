package dwtcell

import (
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

const (
	// A row that is longer than maxStrip is cut into strips, at multiples of
	// stripUnit so that the low band's pieces are whole lines.
	maxStrip  = 4096
	stripUnit = 2 * line / word

	// A buffer holds a strip of one row, or of its two bands. The margins take
	// the neighbours, the alignment with memory, and a loop's spare trips.
	margin     = line
	bandBuffer = margin + maxStrip/2*word + 3*line
	rowBuffer  = 2 * bandBuffer
)

// A tile is a run of row pairs in one strip of one plane.
type tile struct {
	plane      int
	strip      axis // starts at a multiple of stripUnit, and so perhaps before the first column
	top, pairs int
}

// tiles returns an SPE's share of a level's row pairs, which start at a parity.
func (l *level) tiles(planes, parity, spe, spes int) iter.Seq[tile] {
	top, pairs := l.rows.pairs(parity)
	units := sizes.Pieces(l.columns.hi, stripUnit)
	strips := sizes.Pieces(l.columns.hi, maxStrip)
	total := planes * strips * pairs
	return func(yield func(tile) bool) {
		for i, end := spe*total/spes, (spe+1)*total/spes; i < end; {
			n := i / pairs % strips
			strip := axis{n * units / strips * stripUnit, min((n+1)*units/strips*stripUnit, l.columns.hi)}
			t := tile{i / pairs / strips, strip, top + i%pairs*2, min(pairs-i%pairs, end-i)}
			if i += t.pairs; !yield(t) {
				return
			}
		}
	}
}

// A rowPass is one SPE's part in a pass over whole rows, two at a time and
// double-buffered. It is the slides' horizontal pass or, when it lifts down the
// columns as well, all of a level of the tuned variant.
type rowPass struct {
	*cellmodel.SPE
	*transform
	*level
	tile
	across, down code
	in, out      [2][2]int // by step, and by row of its pair
	state        int
}

func (t *transform) rowPass(spe *cellmodel.SPE, l *level) {
	p := &rowPass{SPE: spe, transform: t, level: l, across: t.along(l.columns), down: t.along(l.rows)}
	for i := range 4 {
		p.in[i/2][i%2], p.out[i/2][i%2] = spe.Alloc(rowBuffer), spe.Alloc(rowBuffer)
	}
	if t.fused {
		p.state = spe.Alloc(maxSteps * rowBuffer)
	}
	for p.tile = range l.tiles(t.planes, p.down.parity(0), spe.ID, spe.SPEs) {
		p.runTile()
	}
}

func getTag(step int) cellmodel.Tag { return cellmodel.Tag(step & 1) }
func putTag(step int) cellmodel.Tag { return cellmodel.Tag(2 + step&1) }

// lag is how many rows the output is behind the input, and also the number of
// steps before the first output.
func (p *rowPass) lag() int {
	if p.fused {
		return p.down.steps()
	}
	return 0
}

func (p *rowPass) runTile() {
	p.fetch(-p.lag())
	p.fetch(-p.lag() + 1)
	for step := -p.lag(); step < 0; step++ {
		p.advance(step)
	}
	for step := range p.Repeat(p.pairs, 2) {
		p.advance(step)
	}
}

// source returns the row that a step reads as the first or second of its pair.
func (p *rowPass) source(step, i int) (y int, ok bool) {
	if y = p.top + 2*step + i + p.lag(); p.lag() > 0 {
		y = p.rows.mirror(y)
	}
	return y, step < p.pairs && p.rows.has(y)
}

func (p *rowPass) fetch(step int) {
	reach := axis{p.strip.lo - p.across.steps(), p.strip.hi + p.across.steps()}.within(p.columns)
	for i, buffer := range p.in[step&1] {
		if y, ok := p.source(step, i); !ok {
			continue
		} else if p.inverse {
			for piece := range p.bandPieces(buffer, y, reach) {
				piece = piece.wholeLines()
				p.GetAll(piece.ls, piece.ea, piece.size, getTag(step))
			}
		} else {
			piece := p.samplePiece(buffer, y, reach)
			p.GetAll(piece.ls, piece.ea, piece.size, getTag(step))
		}
	}
}

// advance finishes the pair of rows from top + 2 step, and fetches for the step after next.
func (p *rowPass) advance(step int) {
	p.Wait(getTag(step), putTag(step))
	in, out := p.in[step&1], p.out[step&1]
	if p.inverse {
		for i := range 2 {
			if y, ok := p.source(step, i); ok {
				p.liftRow(p.sampleAt(out[i]), p.bandsAt(in[i], y))
			}
		}
		p.fetch(step + 2)
		p.liftColumns(out, 0)
	} else {
		p.liftColumns(in, maxSteps)
	}
	for i := range 2 {
		if y := p.top + 2*step + i; step < 0 || !p.rows.has(y) {
			continue
		} else if p.inverse {
			piece := p.samplePiece(out[i], y, p.strip)
			p.PutAll(piece.ls, piece.ea, piece.size, putTag(step))
		} else {
			p.liftRow(p.sampleAt(in[i]), p.bandsAt(out[i], y))
			for piece := range p.bandPieces(out[i], y, p.strip.within(p.columns)) {
				p.PutAll(piece.ls, piece.ea, piece.size, putTag(step))
			}
		}
	}
	if !p.inverse {
		p.fetch(step + 2)
	}
}

// liftColumns lifts the strip, and some columns on each side of it.
func (p *rowPass) liftColumns(pair [2]int, beside int) {
	if p.fused {
		first := margin - beside*word
		p.Call(columnCascade(p.down), pair[0]+first, pair[1]+first, p.state, (p.strip.len()+2*beside+3)/4)
	}
}

// A localRow gives the place in the local store of each column of a row.
type localRow struct {
	origin [2]int // of columns 0 and 1
	step   int    // from a column to the next of its parity
}

func (r localRow) at(x int) int { return r.origin[x&1] + x>>1*r.step }

func (p *rowPass) sampleAt(buffer int) localRow {
	origin := buffer + margin - p.strip.lo*word
	return localRow{[2]int{origin, origin + word}, 2 * word}
}

// bandsAt puts each band at the same offset in a line as it has in memory.
func (p *rowPass) bandsAt(buffer, y int) localRow {
	r := localRow{step: word}
	for parity := range r.origin {
		offset := int(p.coefficient(p.plane, p.strip.lo+parity, y) % line)
		r.origin[parity] = buffer + parity*bandBuffer + margin + offset - p.strip.lo/2*word
	}
	return r
}

// A piece is a run of bytes in both the local store and main memory.
type piece struct {
	ls   int
	ea   cellmodel.EA
	size int
}

func (c piece) wholeLines() piece {
	before := c.ls % line
	return piece{c.ls - before, c.ea.Add(-before), cellmodel.RoundUp(before+c.size, line)}
}

func (p *rowPass) samplePiece(buffer, y int, columns axis) piece {
	row := p.rows.split(y) // as the vertical pass has it
	if p.fused {
		row = y - p.rows.lo
	}
	ea := p.samples.row(p.plane, row).Add(columns.lo * word)
	return piece{p.sampleAt(buffer).at(columns.lo), ea, columns.len() * word}.wholeLines()
}

func (p *rowPass) bandPieces(buffer, y int, columns axis) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		local := p.bandsAt(buffer, y)
		for parity := range 2 {
			band := columns.band(parity)
			x := 2*band.lo + parity
			if band.len() > 0 && !yield(piece{local.at(x), p.coefficient(p.plane, x, y), band.len() * word}) {
				return
			}
		}
	}
}

// place puts the rows of each SPE's tiles in the memory of that SPE's chip.
func (t *transform) place(chip *cellmodel.Chip, l *level) {
	p := &rowPass{transform: t, level: l}
	for spe := range t.spes {
		for p.tile = range l.tiles(t.planes, t.along(l.rows).parity(0), spe, t.spes) {
			own := axis{p.top, p.top + 2*p.pairs}.within(l.rows)
			for y := own.lo; y < own.hi; y++ {
				samples := p.samplePiece(0, y, p.strip)
				chip.Place(samples.ea, samples.size, spe)
				for band := range p.bandPieces(0, y, p.strip.within(l.columns)) {
					chip.Place(band.ea, band.size, spe)
				}
			}
		}
	}
}
