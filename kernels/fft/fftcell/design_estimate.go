package fftcell

import (
	"math"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// An access is what a phase does with its matrix in main memory.
type access uint8

const (
	reading access = iota
	writing
)

// estimate returns a rough cost of the phase in cycles: the busiest SPE's time plus main memory's time. It serves
// only to rank the ways to cut up a transform, and is never reported.
func (ph *phase) estimate(spes int, a access) float64 {
	const ( // in cycles
		perLevel = 0.8 // for a point, in each halving of the rows
		perPoint = 2   // for a point's other work
		perRow   = 10  // for a row of a tile, whatever its width
		perLine  = 17  // for main memory to move a line
	)
	pointCycles := perLevel*math.Log2(float64(ph.rows)) + perPoint
	rowCycles := float64(ph.width)*pointCycles + perRow
	tileCycles := float64(ph.rows) * rowCycles
	computing := float64(kit.Pieces(ph.tiles(), spes)) * tileCycles
	moving := float64(ph.tiles()*ph.rows) * ph.linesPerRow(spes, a) * perLine
	return computing + moving
}

// linesPerRow returns the time that main memory spends on a tile's row, in units of the time to move one line. Part
// of a line counts as a whole line if it is read. It counts as two if it is written, because memory must read the
// line first.
func (ph *phase) linesPerRow(spes int, a access) float64 {
	lines := 1.0
	if ph.columns%ph.width != 0 { // some rows straddle two lines
		lines += float64(ph.pitch) / cellmodel.Line
	}
	hasPartLines := lines > 1 || ph.pitch != cellmodel.Line
	if a == writing && hasPartLines {
		if ph.unaligned() {
			lines++ // the point that does not fill a quadword is written separately
		}
		lines *= 2
	}
	rowBytes := ph.columns * pointBytes
	if rowBytes%cellmodel.Line != 0 {
		return lines
	}
	// If the matrix's rows are whole lines apart, a tile's lines may lie in only a few of the memory's banks. Each
	// access keeps a bank busy for the time of several lines, so too few banks limit the rate.
	const (
		banks     = 16
		bankLines = 8 // how long a bank is busy, in lines
	)
	stride := rowBytes / cellmodel.Line
	powerOfTwo := 1 << bits.TrailingZeros(uint(stride)) // the largest power of two that divides stride
	banksPerTile := max(banks/powerOfTwo, 1)
	banksInUse := banksPerTile * min(spes, ph.tiles())
	return lines * max(bankLines/float64(banksInUse), 1)
}
