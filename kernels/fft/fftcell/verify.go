package fftcell

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/internal/parallel"
)

// fewPoints is the longest transform that is always compared in full with gonum's. Gonum takes a hundred times as
// long as the host's transform, so the limit is a choice that trades a run's time for the more direct check.
const fewPoints = 1 << 14

// Verify compares the result with gonum's, in double precision. A long transform on the host is accepted without that
// comparison if it passes two quicker tests.
func (p *problem) Verify() error {
	if p.OnHost() && p.n > fewPoints {
		passesQuickTests := p.sampleAgrees() && p.roundTrips()
		if passesQuickTests {
			return nil
		}
	}
	signal, result := make([]complex128, p.n), make([]complex128, p.n)
	for i := range signal {
		signal[i] = complex128(p.signal[i])
		result[i] = complex128(p.result[i])
	}
	return p.compare(result, signal)
}

// tolerance returns the error that rounding explains, as a fraction of the result's norm. The SPU truncates, so its
// errors add up and do not cancel. The tolerance allows two units in the last place for each halving of n, and four
// for the twiddles.
func (p *problem) tolerance() float64 {
	const ulp = 0x1p-23 // of a float32 near 1
	halvings := math.Log2(float64(p.n))
	return ulp * (2*halvings + 4)
}

// compare checks got against gonum's transform of a signal, which it overwrites. An inverse is divided by p.n even if
// the signal is shorter, as sampleAgrees needs.
func (p *problem) compare(got, signal []complex128) error {
	plan := fourier.NewCmplxFFT(len(signal))
	want := signal
	if p.inverse {
		plan.Sequence(want, signal)
		cmplxs.ScaleReal(1/float64(p.n), want)
	} else {
		plan.Coefficients(want, signal)
	}
	const euclidean = 2
	miss := cmplxs.Distance(got, want, euclidean)
	norm := cmplxs.Norm(want, euclidean)
	if math.IsNaN(miss) || miss > p.tolerance()*norm {
		return fmt.Errorf("it differs from gonum's by %.2g of its norm, where rounding explains %.2g",
			miss/norm, p.tolerance())
	}
	return nil
}

// sampleAgrees reports whether gonum agrees with m evenly spaced points of the result, where m divides n. Those
// points are the m-point transform of the sum of the signal's consecutive pieces of m points.
func (p *problem) sampleAgrees() bool {
	const mostPoints = 512 // a choice that keeps gonum's part short; roundTrips covers every point
	m := mostPoints
	for p.n%m != 0 {
		m--
	}
	got, sum := make([]complex128, m), make([]complex128, m)
	for piece := range slices.Chunk(p.signal, m) {
		for i, v := range piece {
			sum[i] += complex128(v)
		}
	}
	spacing := p.n / m
	for i := range got {
		got[i] = complex128(p.result[i*spacing])
	}
	return p.compare(got, sum) == nil
}

// roundTrips reports whether the opposite transform of the result gives the signal back. A transform preserves
// relative error in the norm, so this test detects a wrong point as reliably as compare does, unless the opposite
// transform has a fault that undoes it. sampleAgrees does not depend on that transform.
func (p *problem) roundTrips() bool {
	back := make([]complex64, p.n)
	if err := p.undo(back, p.result); err != nil {
		return false
	}
	const leastPoints = 1 // for a thread
	parts := parallel.Threads(p.Threads(), p.n, leastPoints)
	misses, norms := make([]float64, parts), make([]float64, parts) // squared
	parallel.For(parts, parts, p, func(p *problem, _, part int) {
		lo, hi := parallel.Split(p.n, parallel.Anywhere, parts, part)
		misses[part], norms[part] = squares(back[lo:hi], p.signal[lo:hi])
	})
	miss := math.Sqrt(floats.Sum(misses))
	norm := math.Sqrt(floats.Sum(norms))
	return miss <= p.tolerance()*norm
}

// squares returns the squared norms of got - want and of want.
func squares(got, want []complex64) (miss, norm float64) {
	for i, v := range want {
		w := complex128(v)
		d := complex128(got[i]) - w
		miss += real(d)*real(d) + imag(d)*imag(d)
		norm += real(w)*real(w) + imag(w)*imag(w)
	}
	return miss, norm
}
