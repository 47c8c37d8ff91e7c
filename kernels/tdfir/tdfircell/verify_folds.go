package tdfircell

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

// foldsAgree checks each filter in time that grows only with its output. A row is
// folded by adding up the samples that lie a period apart, and a folded output is the
// cyclic convolution of the folded inputs. Each sum may miss by only as much as Verify
// allows one of its samples.
func (p *problem) foldsAgree() bool {
	threads := max(p.Threads(), 1)
	agree := make([]bool, threads)
	parallel.For(threads, threads, p, func(p *problem, _, part int) {
		f := p.newFolder()
		lo, hi := parallel.Split(p.out.Rows, 1, threads, part)
		for lo < hi && f.agrees(lo) {
			lo++
		}
		agree[part] = lo == hi
	})
	return !slices.Contains(agree, false)
}

// A folder has a period's room for each folded row.
type folder struct {
	*problem
	terms                    int // in an output
	long, short, got, wanted []complex128
}

// newFolder chooses a period that is long enough for a sum's rounding errors to stay within
// the tolerance, and short enough for the cyclic convolution to be quick. It is odd, so
// that two vectors in each other's place show.
func (p *problem) newFolder() *folder {
	const (
		shortest = 3
		// The tolerance grows with the terms, and covers the rounding of this many outputs in one sum.
		leastSummed   = 64
		summedPerTerm = 16
		// The convolution takes up to the square of the period, which this keeps to a share of the outputs.
		summedPerRoot = 4
	)
	outputs := p.out.Cols
	terms := min(p.taps, p.samples)
	tolerable := max(leastSummed, summedPerTerm*terms)
	summed := min(tolerable, int(summedPerRoot*math.Sqrt(float64(outputs))))
	period := max(outputs/summed, shortest) | 1
	return &folder{
		problem: p,
		terms:   terms,
		long:    make([]complex128, period),
		short:   make([]complex128, min(period, terms)),
		got:     make([]complex128, period),
		wanted:  make([]complex128, period),
	}
}

// agrees reports whether a filter's folded output is the cyclic convolution of its folded inputs.
func (f *folder) agrees(filter int) bool {
	long, short := f.byLength()
	fold(f.long, long.Row(filter))
	fold(f.short, short.Row(filter))
	fold(f.got, f.out.Row(filter))
	clear(f.wanted)
	period := len(f.wanted)
	for shift, tap := range f.short {
		addScaled(f.wanted[shift:], tap, f.long)
		addScaled(f.wanted[:shift], tap, f.long[period-shift:])
	}
	const leastTerms = 4 // below which the tolerance is too tight for a sum
	tolerance := tdfir.Tolerance(max(f.terms, leastTerms)) * f.scale(filter)
	for i, want := range f.wanted {
		miss := f.got[i] - want
		within := math.Abs(real(miss)) <= tolerance && math.Abs(imag(miss)) <= tolerance
		if !within { // as NaN is not
			return false
		}
	}
	return true
}

// scale is what the relative tolerance multiplies: the size of the mean output, or for a user's data
// the bound on a partial sum.
func (f *folder) scale(filter int) float64 {
	if f.inputs != nil {
		return f.partialSumBound(filter)
	}
	var sum complex128
	for _, v := range f.wanted {
		sum += v
	}
	return math.Sqrt(real(sum)*real(sum)+imag(sum)*imag(sum)) / float64(f.out.Cols)
}

// fold sets each of sums to the total of the row's samples at its place in a period.
func fold(sums []complex128, row []complex64) {
	clear(sums)
	n := len(sums)
	for ; len(row) >= 4*n; row = row[4*n:] { // four periods at a time, to spare loads and stores
		a, b := row[:n], row[n:][:n]
		c, d := row[2*n:][:n], row[3*n:][:n]
		for i := range sums {
			sums[i] += complex128(a[i]) + complex128(b[i]) + (complex128(c[i]) + complex128(d[i]))
		}
	}
	for piece := range slices.Chunk(row, n) {
		for i, v := range piece {
			sums[i] += complex128(v)
		}
	}
}

// addScaled adds to dst as many of x as it has room for, times a factor.
func addScaled(dst []complex128, factor complex128, x []complex128) {
	for i, v := range x[:len(dst)] {
		dst[i] += factor * v
	}
}
