package dwtcell

import (
	"cmp"
	"fmt"
	"image"

	"github.com/cellbench/cellbench/kernels/dwt"
)

// smallPlane is the most samples for which the host's reference checks its fast code in full.
const smallPlane = 1 << 18

// Verify compares the output with the native transform's or, if it is the native transform's,
// with the reference's. The reference is slow, so it checks only a corner of a large image.
func (p *problem[T]) Verify() error {
	isNative := p.OnHost() && p.Variant() == "tuned"
	if isNative && p.area() > smallPlane {
		return cmp.Or(p.verifyCorner(), p.verifyRoundTrip())
	}
	want := dwt.NewPlane[T](p.rect)
	for i := range p.planes {
		if err := p.compute(want, i, isNative); err != nil {
			return err
		}
		if err := p.compare(p.plane(p.out, i), want, peak(want.Pix)); err != nil {
			return fmt.Errorf("plane %d, %w", i, err)
		}
	}
	return nil
}

// verifyRoundTrip sees that the opposite transform of the output is the input.
func (p *problem[T]) verifyRoundTrip() error {
	back := dwt.NewPlane[T](p.rect)
	for i := range p.planes {
		if err := p.transform(back, p.plane(p.out, i), !p.inverse, false); err != nil {
			return err
		}
		if err := p.compare(back, p.plane(p.in, i), p.peak); err != nil {
			return fmt.Errorf("transformed back, plane %d, %w", i, err)
		}
	}
	return nil
}

// verifyCorner transforms a corner of the input as an image of its own, with the fast code and the reference.
func (p *problem[T]) verifyCorner() error {
	const side = 400
	corner := p.plane(p.in, 0)
	corner.Rect = p.rect.Intersect(image.Rect(0, 0, side, side).Add(p.rect.Min))
	got, want := dwt.NewPlane[T](corner.Rect), dwt.NewPlane[T](corner.Rect)
	err := cmp.Or(p.transform(got, corner, p.inverse, false), p.transform(want, corner, p.inverse, true))
	if err != nil {
		return err
	}
	if err := p.compare(got, want, peak(want.Pix)); err != nil {
		return fmt.Errorf("in a corner alone, %w", err)
	}
	return nil
}

// compare checks a plane against another with the same layout, whose largest sample has a given size.
func (p *problem[T]) compare(got, want dwt.Plane[T], size float64) error {
	tolerance := T(p.tolerance(max(p.peak, size)))
	wanted := want.Pix[:len(got.Pix)]
	for i, sample := range got.Pix {
		off := sample - wanted[i]
		if !(-tolerance <= off && off <= tolerance) { // so that a NaN fails
			return fmt.Errorf("row %d, column %d is %v, not %v", i/want.Stride, i%want.Stride, sample, wanted[i])
		}
	}
	return nil
}

// tolerance is the error allowed where the largest value has a given size. The
// SPU truncates and flushes the tiniest floats, so its error grows with each
// level; in fixed point, the constants have only 15 bits.
func (p *problem[T]) tolerance(size float64) float64 {
	var perLevel float64
	switch p.arithmetic {
	case floating:
		perLevel = 1e-5
	case fixed:
		perLevel = 5e-4
	}
	const flushed = 1e-30                     // allows for the floats that become zero
	levels := dwt.Depth(p.rect, p.levels) + 1 // one more for the conversions
	return perLevel * (size + flushed) * float64(levels)
}
