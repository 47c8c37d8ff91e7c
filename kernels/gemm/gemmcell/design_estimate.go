package gemmcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file is the tuned offload's estimate of its own time, by which it ranks
// blockings. No reported time comes from it.

// estimate is about the cycles that a blocking takes.
func (p *planner) estimate(b blocking) float64 {
	down, across, _ := b.counts()
	mostBlocks := float64(kit.Pieces(down*across, b.spes)) // on one SPE
	compute := mostBlocks * p.blockCycles(b)

	rowsOfA := p.whole.m
	if p.transposed {
		rowsOfA = p.whole.k
	}
	inA, inB := b.size.boxes(p.transposed)
	getA := p.transferOf(inA, rowsOfA, b.spes)
	getB := p.transferOf(inB, p.whole.k, b.spes)
	put := p.transferOf(b.size.inC(), p.whole.m, b.spes)
	put.memory += put.partial // a put of part of a line also reads it
	panels := float64(p.whole.k) / float64(b.size.k)

	// The matrices lie in one chip's memory, which many streams keep from its peak.
	const contention = 1.2
	gets := transfer{memory: getA.memory + getB.memory, alone: getA.alone + getB.alone}
	memory := contention * float64(down*across) * (panels*gets.memory + put.memory)
	ownDMA := mostBlocks * (panels*gets.alone + put.alone)

	// Nothing hides the last put, or the first panels, which arrive together.
	// All the SPEs make those transfers at once.
	firstPanels := min(float64(p.buffers), mostBlocks*panels)
	endsInMemory := float64(b.spes) * (firstPanels*gets.memory + put.memory)
	endsAlone := firstPanels*gets.alone + put.alone
	ends := max(endsInMemory, endsAlone)
	return overlapped(compute+ends, memory, ownDMA)
}

// blockCycles is about the time that the routines take for one block.
func (p *planner) blockCycles(b blocking) float64 {
	const (
		tripLatency = 10 // cycles that a trip waits for its first operands
		callCycles  = 50 // to call a routine and find its columns
	)
	m, n := b.size.m, b.size.n
	rows, cols := registerSides(p.transposed)
	down, across := kit.Pieces(m, rows), kit.Pieces(n, cols)

	// A trip of every register tile adds two terms to the block.
	multiplyAdds := m * n * (1 + p.SPU.DPStall)
	perPair := multiplyAdds + down*across*tripLatency // cycles per pair of terms
	if p.SPU.DPStall > 0 {                            // loads cannot issue beside the multiply-adds
		perPair += m*across + n*down
	}
	// Each panel loads and stores the sums.
	sums := m * n / 2 // quadwords
	if p.transposed {
		sums = m * n
	}
	_, _, panels := b.counts()
	perPanel := 2*sums + down*across*callCycles
	return float64(perPair)*float64(p.whole.k/2) + float64(panels)*float64(perPanel)
}

// overlapped is the time of activities that run at once. It is the longest one's,
// and somewhat more when another comes near it: their 8-norm.
func overlapped(times ...float64) float64 {
	var sum float64 // of eighth powers
	for _, t := range times {
		square := t * t
		fourth := square * square
		sum += fourth * fourth
	}
	return math.Sqrt(math.Sqrt(math.Sqrt(sum)))
}

// A transfer is the cycles that a box's DMA takes.
type transfer struct {
	memory  float64 // of the memory's time
	partial float64 // the part of that for requests of less than a line
	alone   float64 // on an SPE that has the memory to itself
}

// transferOf estimates the DMA of a box of a matrix with a number of rows,
// on the slowest of a number of SPEs.
func (p *planner) transferOf(part box, rows, spes int) transfer {
	// These count one column's lines and requests.
	lines := float64(part.rows) / perLine
	requests := lines
	partial := 0.0
	switch {
	case (rows-part.rows)%perLine != 0: // its offset in a line differs from that in memory
		requests = 2*lines + 1
		partial = requests
	case rows%perLine != 0: // it starts and ends within a line
		requests = lines + 1
		partial = 2
	}
	lineCycles := cellmodel.Line * p.ClockGHz / p.Memory.PeakGBs
	roundTrip := float64(p.EIB.CommandLatency+p.EIB.DataLatency) + p.Memory.LatencyNs*p.ClockGHz
	if spes > p.SPEsPerChip {
		roundTrip += 2 * p.Link.LatencyNs * p.ClockGHz
	}
	requestCycles := roundTrip / float64(p.MFC.Outstanding)
	if rows%(p.Memory.Banks*perLine) == 0 { // every column lies in the same few banks
		bankCycles := float64(p.Memory.BankLines) * lineCycles
		requestCycles = max(requestCycles, bankCycles/math.Ceil(lines))
	}
	columns := float64(part.cols)
	return transfer{
		memory:  columns * requests * lineCycles,
		partial: columns * partial * lineCycles,
		alone:   columns * requests * requestCycles,
	}
}
