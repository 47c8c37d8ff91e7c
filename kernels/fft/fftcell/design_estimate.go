package fftcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/round"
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
//
// Its constants are the same for every machine. The SPE's three are rough choices, which is why
// [problem.choosePlan] times the leading plans before it picks one.
func (ph *phase) estimate(spes int, a access) float64 {
	const ( // in cycles
		perLevel = 0.8 // for a point, in each of the log₂(rows) levels of a column's FFT
		perPoint = 2   // for a point's other work
		perRow   = 10  // for a row of a tile, whatever its width
		perLine  = 17  // for main memory to move a 128-byte line: 16 at 25.6 GB/s and 3.2 GHz, and 4% more for refresh
	)
	pointCycles := perLevel*math.Log2(float64(ph.rows)) + perPoint
	rowCycles := float64(ph.width)*pointCycles + perRow
	tileCycles := float64(ph.rows) * rowCycles
	computing := float64(kit.Pieces(ph.tiles(), spes)) * tileCycles
	rowLines := ph.linesPerRow(a) * ph.bankSlowdown(spes)
	moving := float64(ph.tiles()*ph.rows) * rowLines * perLine
	return computing + moving
}

// linesPerRow returns the time that main memory spends on a tile's row if the banks keep up, in units of the time to
// move one line. Part of a line counts as a whole line if it is read. It counts as two if it is written, because
// memory must read the line first.
func (ph *phase) linesPerRow(a access) float64 {
	lines := 1.0                          // a row's points fill at most one line
	straddles := ph.columns%ph.width != 0 // some rows lie across two lines
	if straddles {
		lines += float64(ph.pitch) / cellmodel.Line // roughly the mean number of line boundaries within a row
	}
	hasPartLines := straddles || ph.pitch != cellmodel.Line
	if a == writing && hasPartLines {
		if ph.unaligned() {
			lines++ // the point that does not fill a quadword is written separately
		}
		lines *= 2
	}
	return lines
}

// bankSlowdown returns the factor, 1 or more, by which waiting for main memory's banks slows the phase's transfers.
// Consecutive lines lie in different banks. But if the matrix's rows are whole lines apart, a tile's lines may lie in
// only a few of them. Moving a line keeps its bank busy for the time of several, so too few banks limit the rate.
func (ph *phase) bankSlowdown(spes int) float64 {
	const ( // the PS3's memory.banks and memory.bank_lines
		banks     = 16
		bankLines = 8 // how long a bank is busy, in lines
	)
	rowBytes := ph.columns * pointBytes
	if rowBytes%cellmodel.Line != 0 {
		return 1
	}
	// Each factor of two in the stride halves the number of banks that a tile's rows visit.
	strideLines := rowBytes / cellmodel.Line
	banksPerTile := max(banks/round.LowestBit(strideLines), 1)
	banksInUse := banksPerTile * min(spes, ph.tiles())
	return max(bankLines/float64(banksInUse), 1)
}
