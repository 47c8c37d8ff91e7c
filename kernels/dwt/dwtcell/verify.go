package dwtcell

import (
	"fmt"
	"image"

	"github.com/cellbench/cellbench/kernels/dwt"
)

// These limit the work of the reference when it checks the host's fast code. They are choices, which trade the time
// of a check against the number of samples that it covers.
const (
	smallPlane = 512 * 512 // the most samples in a plane that is checked in full
	cornerSide = 400       // the width and height of the corner that is checked in a larger plane
)

// Verify compares the output with the result of the host's fast code. If the output came from that code, Verify uses
// the host's reference instead.
//
// The reference is slow, so a large output of the fast code gets two quicker checks: a corner, and a round trip. The
// exception is the integer (5/3) wavelet when some level is a single row or column at an odd coordinate. Its inverse
// then loses bits, so a round trip could fail a right output or pass a wrong one.
func (p *problem[T]) Verify() error {
	fromFastCode := p.OnHost() && p.hostCode() == fastCode
	losesBits := p.arithmetic == integer && dwt.HasLoneOddLine(p.rect, p.levels)
	large := p.area() > smallPlane
	if fromFastCode && large && !losesBits {
		if err := p.verifyCorner(); err != nil {
			return err
		}
		return p.verifyRoundTrip()
	}
	checker := fastCode
	if fromFastCode {
		checker = referenceCode
	}
	want := dwt.NewPlane[T](p.rect)
	for i := range p.planes {
		if err := p.compute(want, i, checker); err != nil {
			return err
		}
		if err := p.compare(p.plane(p.out, i), want, peak(want.Pix)); err != nil {
			return fmt.Errorf("plane %d, %w", i, err)
		}
	}
	return nil
}

// verifyRoundTrip checks that the opposite transform of the output gives the input.
func (p *problem[T]) verifyRoundTrip() error {
	back := dwt.NewPlane[T](p.rect)
	for i := range p.planes {
		if err := p.transformOnHost(back, p.plane(p.out, i), !p.inverse, fastCode); err != nil {
			return err
		}
		if err := p.compare(back, p.plane(p.in, i), p.peak); err != nil {
			return fmt.Errorf("transformed back, plane %d, %w", i, err)
		}
	}
	return nil
}

// verifyCorner transforms a corner of the input as a separate image, and checks the fast code against the reference.
func (p *problem[T]) verifyCorner() error {
	corner := p.plane(p.in, 0)
	square := image.Rect(0, 0, cornerSide, cornerSide).Add(p.rect.Min)
	corner.Rect = p.rect.Intersect(square)
	got, want := dwt.NewPlane[T](corner.Rect), dwt.NewPlane[T](corner.Rect)
	if err := p.transformOnHost(got, corner, p.inverse, fastCode); err != nil {
		return err
	}
	if err := p.transformOnHost(want, corner, p.inverse, referenceCode); err != nil {
		return err
	}
	if err := p.compare(got, want, peak(want.Pix)); err != nil {
		return fmt.Errorf("in a corner alone, %w", err)
	}
	return nil
}

// compare checks got against want, which has the same layout. No sample of want exceeds wantPeak in magnitude.
func (p *problem[T]) compare(got, want dwt.Plane[T], wantPeak float64) error {
	tolerance := T(p.tolerance(max(p.peak, wantPeak)))
	wanted := want.Pix[:len(got.Pix)]
	for i, sample := range got.Pix {
		difference := sample - wanted[i]
		isClose := -tolerance <= difference && difference <= tolerance // false for a NaN
		if !isClose {
			row, column := i/want.Stride, i%want.Stride
			return fmt.Errorf("row %d, column %d is %v, not %v", row, column, sample, wanted[i])
		}
	}
	return nil
}

// tolerance returns the error allowed in a sample when no magnitude exceeds largest. It is zero for the integer
// wavelet. The SPU truncates its results and flushes denormals to zero, so its error grows with each level.
func (p *problem[T]) tolerance(largest float64) float64 {
	const (
		// In fixed point the filter's constants have 15 bits, so each may be off by 2⁻¹⁵ of itself. This allowance is
		// a choice, of about 16 such errors.
		fixedPerLevel = 5e-4
		// leastPeak keeps the tolerance for floats well above the largest denormal, about 1e-38, even for tiny samples.
		leastPeak = 1e-30
	)
	var perLevel float64 // as a fraction of largest
	switch p.arithmetic {
	case floating:
		perLevel = dwt.RoundingPerLevel
	case fixed:
		perLevel = fixedPerLevel
	}
	levels := dwt.Depth(p.rect, p.levels) + 1 // one more for the conversions
	return perLevel * (largest + leastPeak) * float64(levels)
}
