// Package tdfir runs a bank of complex single-precision FIR filters in the time
// domain: the TDFIR kernel of the HPEC Challenge.
//
// [Convolve] uses AVX-512 or AVX2 where the processor has them, and as many cores
// as the size repays; [ConvolvePlain] is the textbook loop. [ReadDat], [WriteDat]
// and [Verify] deal with the Challenge's files and its check.
package tdfir

import (
	"math"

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
// on up to threads threads (one per core when threads <= 0). The result does not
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

// minTaps is the number of taps below which memory sets the pace.
const minTaps = 4

// Amounts of work, in complex multiply-adds.
const (
	grain     = 1 << 15 // the least that repays a thread
	shortWork = 256     // up to this, a row is not worth padding
)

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
		re := math.Float32bits(real(v)) & exponent
		im := math.Float32bits(imag(v)) & exponent
		if re == exponent || im == exponent {
			return false
		}
	}
	return true
}
