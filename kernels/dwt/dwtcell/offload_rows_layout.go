package dwtcell

import "github.com/cellbench/cellbench/cellmodel"

// This file locates a rowPass's current strip of a row, in the local store and in main memory. A strip is a range of
// columns that starts at an even one. A line is the 128 aligned bytes that DMA moves most efficiently.

// A localRow gives the place in the local store of each column of a row.
type localRow struct {
	origin [2]cellmodel.LS // the addresses that columns 0 and 1 would have; they may lie before the buffer
	stride int             // bytes from a column to the next of its parity
}

// at returns the address of column x.
func (r localRow) at(x int) cellmodel.LS { return r.origin[parityOf(x)] + halve(x)*r.stride }

// samplesAt returns the layout of a buffer that holds the strip as samples, in the order of their columns.
func (p *rowPass) samplesAt(buffer cellmodel.LS) localRow {
	origin := buffer + sampleMargin - p.strip.lo*word
	return localRow{origin: [2]cellmodel.LS{origin, origin + word}, stride: 2 * word}
}

// bandsAt returns the layout of a buffer that holds the strip of row y as two bands: the even columns in the buffer's
// first half, and the odd columns in its second. Each band starts at the same offset within a line as it does in main
// memory, so that DMA can move whole lines.
func (p *rowPass) bandsAt(buffer cellmodel.LS, y int) localRow {
	r := localRow{stride: word}
	for parity := range r.origin {
		half := buffer + parity*p.rowBytes/2
		firstColumn := p.strip.lo + parity
		offsetInLine := int(p.coefficient(p.plane, firstColumn, y) % line)
		stripStart := half + bandMargin + offsetInLine
		wordsBefore := halve(firstColumn) // in the band, before the strip
		r.origin[parity] = stripStart - wordsBefore*word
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
		x := columns.nthInBand(parity, 0)
		size := columns.band(parity).len() * word
		pieces[parity] = piece{ls: local.at(x), ea: p.coefficient(p.plane, x, y), size: size}
	}
	return pieces
}
