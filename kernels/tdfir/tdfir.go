// Package tdfir runs a bank of complex single-precision FIR filters in the time
// domain: the TDFIR kernel of the HPEC Challenge.
//
// [Convolve] uses AVX-512 or AVX2 where the processor has them, and as many cores
// as the size repays; [ConvolvePlain] is the textbook loop. [ReadDat], [WriteDat]
// and [Verify] deal with the Challenge's files and its check.
package tdfir

import (
	"math"
	"sync"

	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/simd"
)

//go:generate go run ./internal/gen

// Convolve sets each row of out to the full convolution of the same rows of
// signals and filters,
//
//	out[n] = Σ filter[k]·signal[n-k],
//
// on up to threads threads (one a core when threads <= 0). The result does not
// depend on the thread count.
//
// Convolve panics unless out has the shape that [NewOutput] gives. It may share
// memory with the inputs, at the cost of a copy.
//
//go:noinline
func Convolve(out, signals, filters Matrix, threads int) {
	// Inlining would copy each matrix twice, which shows in the smallest calls.
	convolve(simd.Best, &out, &signals, &filters, threads)
}

// blockSizes is how many outputs each level's kernel computes at once.
var blockSizes = [...]int{simd.Portable: 2, simd.AVX2: 20, simd.AVX512: 96}

// minTaps is the number of taps below which memory sets the pace.
const minTaps = 4

// Amounts of work, in complex multiply-adds.
const (
	grain     = 1 << 15 // the least that repays a thread
	shortWork = 256     // up to this, a row is not worth padding
)

// A bank is one call of Convolve, cut into parts that are runs of blocks, or of
// rows when those are short.
type bank struct {
	out, signals, filters Matrix
	level                 simd.Level
	parts                 int
}

func convolve(level simd.Level, out, signals, filters *Matrix, threads int) {
	checkShapes(out, signals, filters)
	if alias.Overlap(signals.Data, out.Data) || alias.Overlap(filters.Data, out.Data) {
		signals, filters = signals.apartFrom(out), filters.apartFrom(out)
	}
	if filters.Cols > signals.Cols {
		signals, filters = filters, signals // the same sums, with shorter edges
	}
	rowWork := signals.Cols * max(filters.Cols, minTaps)
	work := out.Rows * rowWork
	threads = parallel.Threads(threads, work, grain)
	if threads == 1 && rowWork <= shortWork {
		short(level, out, signals, filters, 0, out.Rows)
	} else {
		b := bank{out: *out, signals: *signals, filters: *filters, level: level}
		b.run(threads, rowWork)
	}
	if !finite(filters.Data) {
		redoNotFinite(out, signals, filters)
	}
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

// redoNotFinite computes again the rows that have a tap that is not finite. The fast
// code pads the signals with zeros, which such a tap turns to NaN.
func redoNotFinite(out, signals, filters *Matrix) {
	for r := range out.Rows {
		if !finite(filters.Row(r)) {
			plainRows(out, signals, filters, r, r+1)
		}
	}
}

// finite reports whether no value has a part that is NaN or infinite.
func finite(values []complex64) bool {
	const exponent = 0x7f80_0000 // all ones in NaN and infinity
	for _, v := range values {
		if math.Float32bits(real(v))&exponent == exponent || math.Float32bits(imag(v))&exponent == exponent {
			return false
		}
	}
	return true
}

func (b bank) shortRows(_, index int) {
	lo, hi := parallel.Split(b.out.Rows, 1, b.parts, index)
	short(b.level, &b.out, &b.signals, &b.filters, lo, hi)
}

// longRows does one part of the blocks, which are numbered along each row in turn.
func (b bank) longRows(_, index int) {
	const shortMiddle = 128 // outputs below which one padded copy of a row is cheaper than two of its ends
	edge := scratch.Get().(*[]complex64)
	defer scratch.Put(edge)
	size := blockSizes[b.level]
	rowBlocks := (b.out.Cols + size - 1) / size
	lo, hi := parallel.Split(b.out.Rows*rowBlocks, 1, b.parts, index)
	// Blocks from head up to tail read only samples that exist.
	head := (b.filters.Cols - 1 + size - 1) / size
	tail := max(b.signals.Cols/size, head)
	for r := lo / rowBlocks; r*rowBlocks < hi; r++ {
		from := max(lo-r*rowBlocks, 0)
		to := min(hi-r*rowBlocks, rowBlocks)
		y := b.out.Row(r)
		x := b.signals.Row(r)
		h := b.filters.Row(r)
		if (tail-head)*size < shortMiddle {
			padded(b.level, y, x, h, from*size, to*size, edge)
			continue
		}
		padded(b.level, y, x, h, from*size, min(head, to)*size, edge)
		n0, n1 := max(from, head)*size, min(tail, to)*size
		if n0 < n1 {
			blocks(b.level, y[n0:n1], x, h, n0, 0, len(x))
		}
		padded(b.level, y, x, h, max(from, tail)*size, to*size, edge)
	}
}

var scratch = sync.Pool{New: func() any { return new([]complex64) }}

// padded computes the whole blocks y[n0:n1] from a copy of the signal that has
// zeros beyond its ends. n1 may be past the end of y.
func padded(level simd.Level, y, x, h []complex64, n0, n1 int, buf *[]complex64) {
	if n0 >= n1 {
		return
	}
	size := blockSizes[level]
	// The window holds the samples from origin up to end.
	origin := max(n0-len(h)+1, -size)
	end := min(n1, len(x)+size)
	need := (end - origin) + (n1 - n0) // for the window, and for outputs that pass the end of y
	if len(*buf) < need {
		*buf = make([]complex64, need)
	}
	window := (*buf)[:end-origin]
	before := max(-origin, 0)
	clear(window[:before])
	copied := copy(window[before:], x[origin+before:])
	clear(window[before+copied:])
	if n1 <= len(y) {
		blocks(level, y[n0:n1], window, h, n0, origin, len(x))
		return
	}
	spill := (*buf)[len(window):][:n1-n0]
	blocks(level, spill, window, h, n0, origin, len(x))
	copy(y[n0:], spill)
}

// blocksPortable fills y, a whole number of blocks, with the outputs from number
// n on. window[0] is sample number origin of a signal that has the given number
// of samples. Each block skips the taps that meet no sample, so it reads less
// than a block's length beyond the signal.
func blocksPortable(y, window, h []complex64, n, origin, samples int) {
	const size = 2 // more would spill registers on amd64
	for ; len(y) > 0; y, n = y[size:], n+size {
		var y0, y1 complex64
		for k := max(n-samples+1, 0); k < min(n+size, len(h)); k++ {
			x := window[n-origin-k:][:size]
			tap := h[k]
			y0, y1 = y0+mul(tap, x[0]), y1+mul(tap, x[1])
		}
		y[0], y[1] = y0, y1
	}
}
