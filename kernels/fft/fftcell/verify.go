package fftcell

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
)

// Verify compares the result with gonum's, in double precision.
func (p *problem) Verify() error {
	want, got := make([]complex128, p.n), make([]complex128, p.n)
	for i := range want {
		want[i], got[i] = complex128(p.signal[i]), complex128(p.result[i])
	}
	plan := fourier.NewCmplxFFT(p.n)
	if p.inverse {
		cmplxs.ScaleReal(1/float64(p.n), plan.Sequence(want, want))
	} else {
		plan.Coefficients(want, want)
	}
	// The SPU truncates, so its errors add up rather than cancel: allow two
	// units in the last place for each halving of n, and four for the twiddles.
	tolerance := 0x1p-23 * (2*math.Log2(float64(p.n)) + 4)
	miss, norm := cmplxs.Distance(got, want, 2), cmplxs.Norm(want, 2)
	if math.IsNaN(miss) || miss > tolerance*norm {
		return fmt.Errorf("it differs from gonum's by %.2g of its norm, where rounding explains %.2g",
			miss/norm, tolerance)
	}
	return nil
}
