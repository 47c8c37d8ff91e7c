package dwtcell

import (
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/kernels/dwt"
)

// Verify compares the output with the native transform's, and that with the
// reference's.
func (p *problem[T]) Verify() error {
	want := dwt.NewPlane[T](p.rect)
	for i := range p.planes {
		if err := p.compute(want, i, p.OnHost() && p.Variant() == "tuned"); err != nil {
			return err
		}
		if slices.Equal(p.plane(p.out, i).Pix, want.Pix) {
			continue
		}
		tolerance := p.tolerance(max(p.peak, peak(want.Pix)))
		for j, got := range p.plane(p.out, i).Pix {
			if !(math.Abs(float64(got)-float64(want.Pix[j])) <= tolerance) {
				row, column := j/want.Stride, j%want.Stride
				return fmt.Errorf("plane %d, row %d, column %d is %v, not %v", i, row, column, got, want.Pix[j])
			}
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
	return perLevel * (size + 1e-30) * float64(dwt.Depth(p.rect, p.levels)+1)
}
