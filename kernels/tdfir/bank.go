package tdfir

import (
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/scratch"
	"github.com/cellbench/cellbench/internal/simd"
)

// blockSizes is how many outputs each level's kernel computes at once.
var blockSizes = [...]int{simd.Portable: 2, simd.AVX2: 20, simd.AVX512: 96}

// A bank is one call of Convolve, cut into parts that are runs of blocks, or of
// rows when those are short.
type bank struct {
	out, signals, filters Matrix
	level                 simd.Level
	parts                 int
}

// run shares the bank among threads.
func (b *bank) run(threads, rowWork int) {
	b.parts = 1
	if threads > 1 {
		// Spare parts let the threads even out when one is slow.
		const mostPerThread = 16
		workPerThread := b.out.Rows * rowWork / threads
		b.parts = threads * min(workPerThread/grain, mostPerThread)
	}
	if rowWork <= shortWork {
		parallel.For(threads, b.parts, *b, bank.shortRows)
	} else {
		parallel.For(threads, b.parts, *b, bank.longRows)
	}
}

// shortRows does one part of the rows.
func (b bank) shortRows(_, part int) {
	lo, hi := parallel.Split(b.out.Rows, 1, b.parts, part)
	short(b.level, &b.out, &b.signals, &b.filters, lo, hi)
}

// spareMemory holds the padded copies of signals.
var spareMemory scratch.Pool[complex64]

// longRows does one part of the blocks, which are numbered along each row in turn.
func (b bank) longRows(_, part int) {
	const shortMiddle = 128 // outputs below which one padded copy of a row is cheaper than two of its ends
	size := blockSizes[b.level]
	row := longRow{level: b.level, spare: spareMemory.Get(0)}
	defer spareMemory.Put(row.spare)
	rowBlocks := (b.out.Cols + size - 1) / size
	lo, hi := parallel.Split(b.out.Rows*rowBlocks, 1, b.parts, part)

	// The middle of a row is the whole blocks of outputs that read only samples that exist.
	reachBack := b.filters.Cols - 1
	middleStart := (reachBack + size - 1) / size * size
	middleEnd := max(b.signals.Cols/size*size, middleStart)

	for r := lo / rowBlocks; r*rowBlocks < hi; r++ {
		row.y = b.out.Row(r)
		row.x = b.signals.Row(r)
		row.h = b.filters.Row(r)
		// This part has the row's outputs from start up to end.
		start := max(lo-r*rowBlocks, 0) * size
		end := min(hi-r*rowBlocks, rowBlocks) * size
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
	spare   *[]complex64 // grows as needed
}

// direct computes the whole blocks y[start:end], which read only samples that exist.
func (r *longRow) direct(start, end int) {
	if start < end {
		blocks(r.level, r.y[start:end], r.x, r.h, start, 0, len(r.x))
	}
}

// padded computes the whole blocks y[start:end] from a copy of the signal that has
// zeros beyond its ends. The last block may pass the end of y.
func (r *longRow) padded(start, end int) {
	if start >= end {
		return
	}
	size := blockSizes[r.level]
	// The window holds the samples from origin up to limit.
	origin := max(start-len(r.h)+1, -size)
	limit := min(end, len(r.x)+size)
	need := (limit - origin) + (end - start) // for the window, and for outputs that pass the end of y
	if len(*r.spare) < need {
		*r.spare = make([]complex64, need)
	}
	window := (*r.spare)[:limit-origin]
	before := max(-origin, 0)
	clear(window[:before])
	copied := copy(window[before:], r.x[origin+before:])
	clear(window[before+copied:])
	if end <= len(r.y) {
		blocks(r.level, r.y[start:end], window, r.h, start, origin, len(r.x))
		return
	}
	outputs := (*r.spare)[len(window):][:end-start]
	blocks(r.level, outputs, window, r.h, start, origin, len(r.x))
	copy(r.y[start:], outputs)
}

// blocksPortable fills y, a whole number of blocks, with the outputs from number
// n on. window[0] is sample number origin of a signal that has the given number
// of samples. Each block skips the taps that meet no sample, so it reads less
// than a block's length beyond the signal.
func blocksPortable(y, window, h []complex64, n, origin, samples int) {
	const size = 2 // more would spill registers on amd64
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
