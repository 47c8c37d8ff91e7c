// Package tdfir runs a bank of complex single-precision FIR filters in the time domain: the TDFIR kernel of the HPEC
// Challenge.
//
// [Convolve] uses AVX-512 or AVX2 where the processor has them, and several cores if the bank is large enough.
// [ConvolvePlain] is the textbook loop. [ReadDat] and [WriteDat] handle the Challenge's files, and [Verify] applies
// its check.
package tdfir

import (
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/simd"
)

//go:generate go run ./internal/gen

// Convolve sets each row of out to the full convolution of the same rows of
// signals and filters,
//
//	out[n] = Σ filter[k]·signal[n-k],
//
// on up to threads threads (one per core when threads <= 0). The result does not
// depend on the thread count.
//
// Convolve panics unless out has the shape that [NewOutput] gives. The output may
// share memory with the inputs, at the cost of a copy.
//
//go:noinline
func Convolve(out, signals, filters Matrix, threads int) {
	// Inlining would copy each matrix twice, which shows in the smallest calls.
	convolve(simd.Best, &out, &signals, &filters, threads)
}

// minTaps is a rough estimate of the number of taps below which memory limits the speed. So when work is counted, a
// shorter filter is taken to have this many.
const minTaps = 4

// Amounts of work, in complex multiply-adds. Both are round choices for where a fixed cost starts to pay.
const (
	threadGrain = 1 << 15 // the least work that is worth a thread
	// shortWork is the most work in a short row. Only longer rows repay the cost of copying a signal to pad it with
	// zeros.
	shortWork = 256
)

// convolve implements Convolve at the given SIMD level.
func convolve(level simd.Level, out, signals, filters *Matrix, threads int) {
	checkShapes(out, signals, filters)
	// apartFrom makes the same test, but this one spares the usual case two calls.
	if alias.Overlap(signals.Data, out.Data) || alias.Overlap(filters.Data, out.Data) {
		signals, filters = signals.apartFrom(out), filters.apartFrom(out)
	}
	if filters.Cols > signals.Cols {
		// Convolution commutes, and with the shorter operand as the filter, fewer outputs reach beyond the signal.
		signals, filters = filters, signals
	}
	rowWork := signals.Cols * max(filters.Cols, minTaps)
	work := out.Rows * rowWork
	threads = parallel.Threads(threads, work, threadGrain)
	if threads == 1 && rowWork <= shortWork {
		short(level, out, signals, filters, 0, out.Rows)
	} else {
		b := bank{out: *out, signals: *signals, filters: *filters, level: level}
		b.run(threads, rowWork)
	}
	if !finite.All(filters.Data) {
		redoNotFinite(out, signals, filters)
	}
}

// redoNotFinite recomputes, by the plain loops, each row that has an infinite or NaN tap. The fast code pads the
// signals with zeros, and such a tap times zero would give a spurious NaN.
func redoNotFinite(out, signals, filters *Matrix) {
	for r := range out.Rows {
		if !finite.All(filters.Row(r)) {
			plainRows(out, signals, filters, r, r+1)
		}
	}
}
