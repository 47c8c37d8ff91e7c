package tdfir

import (
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/internal/scratch"
	"github.com/cellbench/cellbench/internal/simd"
)

// blockSizes gives the outputs in a block, by instruction set. A block is the run of outputs that the inner loop
// computes at once. In the assembly it is a number of vectors, which must agree with internal/gen. Each vector of
// outputs takes two registers for its sums.
var blockSizes = [...]int{
	simd.Portable: portableBlock,
	simd.AVX2:     5 * 4,  // 5 vectors of 4 outputs, in 10 of the 16 registers
	simd.AVX512:   12 * 8, // 12 vectors of 8 outputs, in 24 of the 32 registers
}

// portableBlock is the size of a block in plain Go: blocksPortable has a variable for each output. More outputs would
// spill registers on amd64.
const portableBlock = 2

// A bank is one call of Convolve, cut into parts for the threads. A part is a run of blocks or, if the rows are
// short, a run of rows.
type bank struct {
	out, signals, filters Matrix
	level                 simd.Level
	parts                 int // how many there are; run chooses the number
}

// run shares the bank among threads. rowWork is the work in one row, in complex multiply-adds. If there is more
// than one thread, the bank's work must be at least threads*threadGrain, so that each thread has a part.
func (b *bank) run(threads, rowWork int) {
	b.parts = 1
	if threads > 1 {
		// With more parts than threads, the other threads can make up for a slow one. The limit is a choice, which
		// trades that balance against the cost of handing out parts.
		const mostPerThread = 16
		workPerThread := b.out.Rows * rowWork / threads
		partsPerThread := min(workPerThread/threadGrain, mostPerThread)
		b.parts = threads * partsPerThread
	}
	if rowWork <= shortWork {
		parallel.For(threads, b.parts, *b, bank.shortRows)
	} else {
		parallel.For(threads, b.parts, *b, bank.longRows)
	}
}

// shortRows computes one part of a bank whose rows are short. The unused parameter is the worker's number, which
// parallel.For passes.
func (b bank) shortRows(_, part int) {
	lo, hi := parallel.Split(b.out.Rows, 1, b.parts, part)
	short(b.level, &b.out, &b.signals, &b.filters, lo, hi)
}

// spareMemory holds the padded copies of signals.
var spareMemory scratch.Pool[complex64]

// longRows computes one part of a bank whose rows are long. The blocks are numbered along each row in turn. Blocks in
// the middle of a row read the signal directly, and blocks near its ends read a copy that is padded with zeros.
func (b bank) longRows(_, part int) {
	// A row whose middle has fewer outputs than this gets one padded copy, instead of a copy of each end. The value is
	// a choice, which trades the copying of the middle against the fixed cost of two more runs of blocks.
	const shortMiddle = 128
	size := blockSizes[b.level]
	row := longRow{level: b.level, spare: spareMemory.Get(0)}
	defer spareMemory.Put(row.spare)
	rowBlocks := round.Pieces(b.out.Cols, size)
	lo, hi := parallel.Split(b.out.Rows*rowBlocks, 1, b.parts, part)

	// The middle of a row is the whole blocks of outputs that read only samples that exist.
	reachBack := b.filters.Cols - 1
	middleStart := round.Up(reachBack, size)
	wholeBlocks := b.signals.Cols / size
	middleEnd := max(wholeBlocks*size, middleStart)

	// These rows hold the blocks [lo, hi).
	firstRow := lo / rowBlocks
	endRow := round.Pieces(hi, rowBlocks)
	for r := firstRow; r < endRow; r++ {
		row.y = b.out.Row(r)
		row.x = b.signals.Row(r)
		row.h = b.filters.Row(r)
		// This part has the row's outputs from start up to end.
		blocksBefore := r * rowBlocks
		start := max(lo-blocksBefore, 0) * size
		end := min(hi-blocksBefore, rowBlocks) * size
		if middleEnd-middleStart < shortMiddle {
			row.padded(start, end)
			continue
		}
		row.padded(start, min(middleStart, end))
		row.direct(max(start, middleStart), min(middleEnd, end))
		row.padded(max(start, middleEnd), end)
	}
}

// A longRow is the convolution y of one signal x with its filter h.
type longRow struct {
	level   simd.Level
	y, x, h []complex64
	spare   *[]complex64 // scratch space for padded, which grows it as needed
}

// direct computes the whole blocks y[start:end], which read only samples that exist.
func (r *longRow) direct(start, end int) {
	if start < end {
		const origin = 0 // the window is the whole signal
		blocks(r.level, r.y[start:end], r.x, r.h, start, origin, len(r.x))
	}
}

// padded computes the whole blocks y[start:end] from a copy of the signal that has
// zeros beyond its ends. The last block may pass the end of y.
func (r *longRow) padded(start, end int) {
	if start >= end {
		return
	}
	size := blockSizes[r.level]
	// The window holds the samples from origin up to limit. A block reads less than its own length beyond either end
	// of the signal, so no more zeros than that are needed.
	origin := max(start-len(r.h)+1, -size)
	limit := min(end, len(r.x)+size)
	need := (limit - origin) + (end - start) // for the window, and for outputs that pass the end of y
	if len(*r.spare) < need {
		*r.spare = make([]complex64, need)
	}
	window := (*r.spare)[:limit-origin]
	zerosBefore := max(-origin, 0)
	clear(window[:zerosBefore])
	copied := copy(window[zerosBefore:], r.x[origin+zerosBefore:])
	clear(window[zerosBefore+copied:])
	if end <= len(r.y) {
		blocks(r.level, r.y[start:end], window, r.h, start, origin, len(r.x))
		return
	}
	outputs := (*r.spare)[len(window):][:end-start]
	blocks(r.level, outputs, window, r.h, start, origin, len(r.x))
	copy(r.y[start:], outputs)
}

// blocksPortable fills y, which is a whole number of blocks, with the convolution's outputs from index n on. h is the
// filter. The signal has the given number of samples, and window[0] is its sample number origin. Each block skips the
// taps that overlap no sample, so it reads less than a block's length beyond either end of the signal.
func blocksPortable(y, window, h []complex64, n, origin, samples int) {
	const size = portableBlock
	for len(y) > 0 {
		var y0, y1 complex64
		firstTap := max(n-samples+1, 0)
		endTap := min(n+size, len(h))
		for k := firstTap; k < endTap; k++ {
			x := window[n-origin-k:][:size]
			tap := h[k]
			y0 += mul(tap, x[0])
			y1 += mul(tap, x[1])
		}
		y[0], y[1] = y0, y1
		y = y[size:]
		n += size
	}
}
