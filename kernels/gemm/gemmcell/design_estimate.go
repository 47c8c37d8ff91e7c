package gemmcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file is the tuned offload's estimate of its own time, by which it ranks
// blockings. No reported time comes from it, so its own constants are rough
// choices: a poor one can only pick a slower blocking.

// estimate returns roughly how many cycles the product takes with blocking b. It estimates three activities that
// overlap: the busiest SPE's computation, the main memory's work for all the SPEs, and the busiest SPE's own DMA.
func (p *planner) estimate(b blocking) float64 {
	down, across, _ := b.counts()
	blocks := down * across
	mostBlocks := float64(kit.Pieces(blocks, b.spes)) // the blocks of the busiest SPE
	compute := mostBlocks * p.blockCycles(b)

	strideA := p.whole.m
	if p.transposed {
		strideA = p.whole.k
	}
	inA, inB := b.size.boxes(p.transposed)
	getA := p.transferOf(inA, strideA, b.spes)
	getB := p.transferOf(inB, p.whole.k, b.spes)
	put := p.transferOf(b.size.inC(), p.whole.m, b.spes)
	put.memory += put.partial // to write part of a cache line, the memory must also read the line

	// A short last panel counts as a fraction.
	panels := float64(p.whole.k) / float64(b.size.k)

	// The matrices lie in one chip's memory, which falls short of its peak rate when many transfers compete.
	const contention = 1.2
	gets := transfer{ // of one panel
		memory:  getA.memory + getB.memory,
		partial: getA.partial + getB.partial,
		alone:   getA.alone + getB.alone,
	}
	blockInMemory := panels*gets.memory + put.memory
	blockAlone := panels*gets.alone + put.alone
	memory := contention * float64(blocks) * blockInMemory
	ownDMA := mostBlocks * blockAlone

	// No computation overlaps the fetch of the first panels, which arrive together, or the put of the last block.
	// All the SPEs make those transfers at the same time.
	firstPanels := min(float64(p.buffers), mostBlocks*panels)
	endsInMemory := float64(b.spes) * (firstPanels*gets.memory + put.memory)
	endsAlone := firstPanels*gets.alone + put.alone
	ends := max(endsInMemory, endsAlone)
	return overlapped(compute+ends, memory, ownDMA)
}

// blockCycles returns roughly how many cycles the SPU routines take for one block.
func (p *planner) blockCycles(b blocking) float64 {
	const (
		tripLatency = 10 // cycles that a trip, one iteration of a routine's loop, waits for its first operands
		callCycles  = 50 // to call a routine and find its columns
	)
	m, n := b.size.m, b.size.n
	rows, cols := registerSides(p.transposed)
	down, across := kit.Pieces(m, rows), kit.Pieces(n, cols)
	registerTiles := down * across

	// A register tile is a part of the block whose sums fit in registers. One trip in each of them adds a pair of terms
	// to every element of the block. That takes one double-precision multiply-add for each element, and after each the
	// SPU issues nothing for DPStall cycles.
	multiplyAddCycles := m * n * (1 + p.SPU.DPStall)
	perPair := multiplyAddCycles + registerTiles*tripLatency
	if p.SPU.DPStall > 0 { // loads cannot issue beside the multiply-adds
		loadsOfA, loadsOfB := m*across, n*down
		perPair += loadsOfA + loadsOfB
	}

	// Each panel loads and stores the sums.
	sumQuadwords := m * n * kit.Double / kit.Quadword
	if p.transposed { // each element has a sum of even terms and a sum of odd terms
		sumQuadwords = m * n * laneSumsBytes / kit.Quadword
	}
	loadsAndStores := 2 * sumQuadwords
	perPanel := loadsAndStores + registerTiles*callCycles

	_, _, panels := b.counts()
	pairs := p.whole.k / 2
	return float64(pairs)*float64(perPair) + float64(panels)*float64(perPanel)
}

// overlapped returns the time that several concurrent activities take, as the 8-norm of their separate times. The
// 8-norm is close to the longest time, and somewhat greater when another time is nearly as long.
func overlapped(times ...float64) float64 {
	var sum float64 // of eighth powers
	for _, t := range times {
		square := t * t
		fourth := square * square
		sum += fourth * fourth
	}
	return math.Sqrt(math.Sqrt(math.Sqrt(sum)))
}

// A transfer is an estimate, in cycles, of the DMA for one or more boxes.
type transfer struct {
	memory  float64 // how long the transfer occupies main memory
	partial float64 // how much of that time goes to requests for less than a cache line
	alone   float64 // how long the transfer takes if no other SPE uses the memory
}

// transferOf estimates the DMA for part of a matrix whose columns are stride elements apart in main memory. The
// estimate is for the slowest of spes SPEs.
func (p *planner) transferOf(part box, stride, spes int) transfer {
	// lines, requests and partialRequests count one column's cache lines, bus requests and partial-line requests.
	lines := float64(part.rows) / lineDoubles
	requests := lines
	partialRequests := 0.0
	// In the local store, the columns are part.rows elements apart. They are aligned alike if each starts at the same
	// offset in a line there as in main memory.
	alignedAlike := (stride-part.rows)%lineDoubles == 0
	switch {
	case !alignedAlike:
		requests = 2*lines + 1 // a request ends at every line boundary, in memory or in the local store
		partialRequests = requests
	case stride%lineDoubles != 0: // columns start and end in the middle of a line
		requests = lines + 1
		partialRequests = 2 // the first request and the last
	}
	lineCycles := cellmodel.Line * p.ClockGHz / p.Memory.PeakGBs
	// An SPE's DMA engine, the MFC, keeps several requests in flight.
	requestCycles := p.roundTrip(spes) / float64(p.MFC.Outstanding)
	// Consecutive lines lie in consecutive banks of the memory, and an access holds its bank for a while. If
	// every column starts in the same bank, only as many banks work at once as a column has lines.
	columnsShareBanks := stride%(p.Memory.Banks*lineDoubles) == 0
	if columnsShareBanks {
		bankCycles := float64(p.Memory.BankLines) * lineCycles
		banksInUse := math.Ceil(lines)
		requestCycles = max(requestCycles, bankCycles/banksInUse)
	}
	columns := float64(part.cols)
	return transfer{
		memory:  columns * requests * lineCycles,
		partial: columns * partialRequests * lineCycles,
		alone:   columns * requests * requestCycles,
	}
}

// roundTrip returns the cycles from a request to main memory until its data arrive, for the furthest of spes SPEs.
func (p *planner) roundTrip(spes int) float64 {
	onBus := float64(p.EIB.CommandLatency + p.EIB.DataLatency)
	cycles := onBus + p.Memory.LatencyNs*p.ClockGHz
	if spes > p.SPEsPerChip { // some SPEs are on the other chip, and cross the link both ways
		cycles += 2 * p.Link.LatencyNs * p.ClockGHz
	}
	return cycles
}
