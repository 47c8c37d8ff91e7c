package tdfir

import (
	"fmt"
	"math"
	"math/cmplx"
)

// This file has the HPEC Challenge's rules for scoring a result and for checking it.

// Flops returns the HPEC Challenge's count of operations: a complex multiply-add for each filter, sample and tap.
func Flops(filters, samples, taps int) float64 {
	const flopsPerMultiplyAdd = 8 // four real multiplications and four real additions
	return flopsPerMultiplyAdd * float64(filters) * float64(samples) * float64(taps)
}

// Tolerance returns the HPEC Challenge's bound on the relative error of a result. The bound grows in
// proportion to the taps, without limit: it is about 0.001 at 840 taps, and passes 1 at about 840,000.
func Tolerance(taps int) float64 {
	const epsilon = 0x1p-23 // of a float32
	const epsilonsPerTap = 10
	return epsilonsPerTap * float64(taps) * epsilon
}

// Verify applies the HPEC Challenge's check. The error of each real and each imaginary part, divided by the modulus
// of the wanted value (or by 1 if that is zero), must be within [Tolerance]. Unlike the Challenge's code, Verify
// rejects a NaN.
//
// The check suits data like the Challenge's, whose parts are all positive. Where terms cancel, a correct
// single-precision result can fail it. With a very long filter, a wrong result can pass: once the tolerance reaches 1,
// even all zeros do. Pass a smaller number of taps for a stricter check.
func Verify(got, want Matrix, taps int) error {
	if got.Rows != want.Rows || got.Cols != want.Cols {
		return fmt.Errorf("the result is %dx%d, want %dx%d", got.Rows, got.Cols, want.Rows, want.Cols)
	}
	if err := got.check(); err != nil {
		return err
	}
	if err := want.check(); err != nil {
		return err
	}
	tolerance := Tolerance(taps)
	for i, w := range want.Data {
		scale := cmplx.Abs(complex128(w))
		if scale == 0 {
			scale = 1
		}
		diff := complex128(got.Data[i]) - complex128(w)
		relative := max(math.Abs(real(diff)), math.Abs(imag(diff))) / scale
		within := relative <= tolerance // false for a NaN
		if !within {
			return fmt.Errorf("filter %d, output %d is %v, want %v: relative error %.3g, tolerance %.3g",
				i/want.Cols, i%want.Cols, got.Data[i], w, relative, tolerance)
		}
	}
	return nil
}
