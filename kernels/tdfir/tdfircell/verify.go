package tdfircell

import (
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/cellbench/cellbench/kernels/tdfir"
)

// Verify checks the output. Each of its samples is a sum of products, which are called its terms.
//
//   - Generated data get the HPEC Challenge's check, whose tolerance grows with the number of terms.
//   - A user's data get checkCancelling instead, as their terms may cancel. With many terms they also get checkSpots.
//   - A large output on the host gets the quicker test of foldsAgree. If it passes, the check of every sample is
//     left out.
func (p *problem) Verify() error {
	const (
		// With this many terms, checkCancelling is loose: for data that are noise about zero, its tolerance is over 1%
		// of a typical output.
		manyTerms = 512
		// Up to this many outputs in the bank, the time to check every one is too small to be worth saving.
		fewOutputs = 1 << 14
	)
	if p.fromUser() && p.terms() > manyTerms {
		if err := p.checkSpots(); err != nil {
			return err
		}
	}
	largeOnHost := p.OnHost() && len(p.out.Data) > fewOutputs
	if largeOnHost && p.foldsAgree() {
		return nil
	}
	if p.fromUser() {
		return p.checkCancelling(p.answer())
	}
	// This many terms make the tolerance nearly half of the wanted value. With many more, zeros would pass.
	const mostTerms = 400_000
	return tdfir.Verify(p.out, p.answer(), min(p.terms(), mostTerms))
}

// terms returns the most products that one output sums.
func (p *problem) terms() int { return min(p.taps, p.samples) }

// checkCancelling compares every output with want. The tolerance is relative to the largest sum that the terms could
// make, and so holds however they cancel.
func (p *problem) checkCancelling(want tdfir.Matrix) error {
	for filter := range p.filters {
		tolerance := tdfir.Tolerance(p.terms())*p.partialSumBound(filter) + p.flushBound(filter)
		for n, wanted := range want.Row(filter) {
			if err := p.checkSample(filter, n, complex128(wanted), tolerance); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkSample returns an error unless output n of a filter is within an absolute tolerance of want.
func (p *problem) checkSample(filter, n int, want complex128, tolerance float64) error {
	got := p.out.Row(filter)[n]
	miss := cmplx.Abs(complex128(got) - want)
	within := miss <= tolerance // false for a NaN
	if !within {
		return fmt.Errorf("sample %d of filter %d is %g, not %g", n, filter, got, complex64(want))
	}
	return nil
}

// flushBound returns the most that an output of a filter can lose because the SPU has no denormal numbers.
func (p *problem) flushBound(filter int) float64 {
	const leastNormal = 0x1p-126 // the SPU reads and writes anything smaller as zero
	_, signalMax := norms(p.signals.Row(filter))
	_, tapMax := norms(p.bank.Row(filter))
	// Each operation may lose a denormal result. A denormal input loses itself times the other factor.
	perOperation := leastNormal * (1 + signalMax + tapMax)
	const oneFilter, oneSample = 1, 1
	operations := tdfir.Flops(oneFilter, oneSample, p.terms())
	return operations * perOperation
}

// answer returns the expected output. It uses the textbook loops if an output has few terms. With more, those would
// take far longer than the run did, so it uses the FFT.
func (p *problem) answer() tdfir.Matrix {
	const fewTerms = 64 // a choice; either method is accurate enough
	want := tdfir.New(p.out.Rows, p.out.Cols)
	long, short := p.byLength()
	if short.Cols <= fewTerms {
		tdfir.ConvolvePlain(want, long, short)
	} else {
		overlapAdd(want, long, short)
	}
	return want
}

// overlapAdd adds to each row of out the convolution of the same rows of long and short. It cuts the long row into
// pieces, and convolves each by gonum's FFT, in double precision.
func overlapAdd(out, long, short tdfir.Matrix) {
	// The FFT's length is the next power of two above a few times the short row's length, or above the output's
	// length if that is less. The factor is a choice: longer blocks overlap less, but cost more for each point.
	const shortRowsPerBlock = 3
	atLeast := min(shortRowsPerBlock*short.Cols, out.Cols)
	n := 1 << bits.Len(uint(atLeast))
	plan := fourier.NewCmplxFFT(n)
	response, block := make([]complex128, n), make([]complex128, n)
	transform := func(dst []complex128, src []complex64) {
		clear(dst)
		for i, v := range src {
			dst[i] = complex128(v)
		}
		plan.Coefficients(dst, dst)
	}
	step := n - short.Cols + 1 // the longest piece whose convolution fits a block
	for i := range out.Rows {
		transform(response, short.Row(i))
		cmplxs.ScaleReal(1/float64(n), response) // gonum's inverse transform does not divide by n
		for at := 0; at < long.Cols; at += step {
			end := min(at+step, long.Cols)
			transform(block, long.Row(i)[at:end])
			cmplxs.Mul(block, response)
			plan.Sequence(block, block)
			sums := out.Row(i)[at:]
			for j := range min(n, len(sums)) {
				sums[j] += complex64(block[j])
			}
		}
	}
}

// partialSumBound returns an upper bound on the magnitude of every partial sum of a filter's output.
func (p *problem) partialSumBound(filter int) float64 {
	signalSum, signalMax := norms(p.signals.Row(filter))
	tapSum, tapMax := norms(p.bank.Row(filter))
	return min(signalMax*tapSum, signalSum*tapMax)
}

// norms returns the sum and the largest of the samples' magnitudes, each taken as |re| + |im|.
func norms(row []complex64) (sum, largest float64) {
	for _, v := range row {
		size := math.Abs(float64(real(v))) + math.Abs(float64(imag(v)))
		sum += size
		largest = max(largest, size)
	}
	return sum, largest
}
