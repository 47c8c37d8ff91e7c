package tdfircell

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

// foldsAgree reports whether every filter passes a checksum whose time grows only with the output's length. To fold a
// row is to add up its samples that lie a period apart. A folded output must be the cyclic convolution of the folded
// inputs. Each folded sum may be in error by about as much as Verify allows a single output.
func (p *problem) foldsAgree() bool {
	threads := max(p.Threads(), 1) // with none, agree would be empty and any output would pass
	agree := make([]bool, threads) // for each part of the bank
	parallel.For(threads, threads, p, func(p *problem, _, part int) {
		f := p.newFoldCheck()
		lo, hi := parallel.Split(p.out.Rows, 1, threads, part)
		for filter := lo; filter < hi; filter++ {
			if !f.agrees(filter) {
				return
			}
		}
		agree[part] = true
	})
	return !slices.Contains(agree, false)
}

// foldTerms returns the number of terms from which a folded sum's tolerance is computed. It is an output's terms, but
// has a floor, because the tolerance for very few terms would be too tight for a sum of many outputs.
func (p *problem) foldTerms() int {
	const least = 4
	return max(p.terms(), least)
}

// A foldCheck holds the buffers in which one thread folds rows.
type foldCheck struct {
	*problem
	long, short, got, wanted []complex128 // the two folded inputs, the folded output, and its expected value
}

// newFoldCheck allocates the buffers for one thread.
func (p *problem) newFoldCheck() *foldCheck {
	period := p.foldPeriod()
	return &foldCheck{
		problem: p,
		long:    make([]complex128, period),
		short:   make([]complex128, min(period, p.terms())),
		got:     make([]complex128, period),
		wanted:  make([]complex128, period),
	}
}

// foldPeriod chooses the period. It must be long enough that a sum has few outputs, whose rounding errors stay within
// the tolerance, and short enough that the cyclic convolution is quick. It is odd, so that outputs that lie a power of
// two apart, as in neighbouring vectors, go to different sums.
func (p *problem) foldPeriod() int {
	const (
		shortest = 3 // a period of 1 would not notice outputs that are out of place
		// The tolerance grows with the terms, so a sum may have this many outputs for each. The factor is a choice: a
		// larger one is quicker, but a correct output may then miss the tolerance and need the full check.
		summedPerTerm = 16
		// The cyclic convolution takes up to period² steps. With summedPerRoot·√outputs outputs in a sum, that is a
		// sixteenth of the number of outputs.
		summedPerRoot = 4
	)
	outputs := p.out.Cols
	tolerable := summedPerTerm * p.foldTerms()
	quickEnough := int(summedPerRoot * math.Sqrt(float64(outputs)))
	summed := min(tolerable, quickEnough)    // outputs in one sum
	return max(outputs/summed, shortest) | 1 // rounded up to an odd number
}

// agrees reports whether a filter's folded output is the cyclic convolution of its folded inputs.
func (f *foldCheck) agrees(filter int) bool {
	long, short := f.byLength()
	fold(f.long, long.Row(filter))
	fold(f.short, short.Row(filter))
	fold(f.got, f.out.Row(filter))
	clear(f.wanted)
	period := len(f.wanted)
	for shift, tap := range f.short {
		cmplxs.AddScaled(f.wanted[shift:], tap, f.long[:period-shift])
		cmplxs.AddScaled(f.wanted[:shift], tap, f.long[period-shift:]) // the part that wraps round
	}
	tolerance := tdfir.Tolerance(f.foldTerms()) * f.scale(filter)
	for i, want := range f.wanted {
		miss := f.got[i] - want
		within := math.Abs(real(miss)) <= tolerance && math.Abs(imag(miss)) <= tolerance // false for a NaN
		if !within {
			return false
		}
	}
	return true
}

// scale returns the magnitude to which the tolerance is relative: that of the mean output or, for a user's data, the
// bound on a partial sum. f.wanted must already hold the filter's expected sums.
func (f *foldCheck) scale(filter int) float64 {
	if f.fromUser() {
		return f.partialSumBound(filter)
	}
	sum := cmplxs.Sum(f.wanted)
	return cmplx.Abs(sum) / float64(f.out.Cols)
}

// fold sets sums[i] to the total of row[i], row[i+n], row[i+2n] and so on, where n is len(sums).
func fold(sums []complex128, row []complex64) {
	clear(sums)
	n := len(sums)
	for len(row) >= 4*n { // four periods at a time, to spare loads and stores
		a, b := row[:n], row[n:][:n]
		c, d := row[2*n:][:n], row[3*n:][:n]
		for i := range sums {
			sums[i] += complex128(a[i]) + complex128(b[i]) + (complex128(c[i]) + complex128(d[i]))
		}
		row = row[4*n:]
	}
	for piece := range slices.Chunk(row, n) {
		for i, v := range piece {
			sums[i] += complex128(v)
		}
	}
}
