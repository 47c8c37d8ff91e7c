package dwt

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/cellbench/cellbench/internal/strided"
)

// A Sample's type selects the filter: int32 for the reversible 5/3, float32
// for the irreversible 9/7.
type Sample interface{ int32 | float32 }

// MaxLossless is a safe bound on samples: if none has a greater magnitude, no sum of the 5/3 transform overflows an
// int32. However many levels there are, the filters multiply a magnitude by less than 8.3, and so the sum of two
// coefficients by less than 17. The bound leaves room for the next power of two, 32.
const MaxLossless = 1 << 26

// RoundingPerLevel is the error that checks allow one level of the 9/7 transform, as a share of the samples' size. It
// is a choice, of about 80 units in the last place of a float32. That leaves room for an SPU, the Cell's vector
// processor, which truncates the result of every lifting step where the host rounds it.
const RoundingPerLevel = 1e-5

// A Plane is one component of an image, or its coefficients.
type Plane[T Sample] struct {
	Pix    []T // the sample at (x, y) is Pix[(y-Rect.Min.Y)*Stride+x-Rect.Min.X]
	Stride int // the distance in samples from one row to the next; at least the width
	// Rect places the plane on JPEG 2000's reference grid. Samples at even
	// coordinates feed the low bands, so the origin changes the transform.
	Rect image.Rectangle
}

// NewPlane returns a plane of zeros that covers r.
func NewPlane[T Sample](r image.Rectangle) Plane[T] {
	return Plane[T]{Pix: make([]T, r.Dx()*r.Dy()), Stride: r.Dx(), Rect: r}
}

// Row returns row i, counted from the top of the plane.
func (p Plane[T]) Row(i int) []T { return p.Pix[i*p.Stride:][:p.Rect.Dx()] }

// span returns Pix from the plane's first sample to its last.
func (p *Plane[T]) span() []T { return strided.Span(p.Pix, p.Rect.Dx(), p.Rect.Dy(), p.Stride) }

func (p Plane[T]) copyFrom(src Plane[T]) {
	for i := range p.Rect.Dy() {
		copy(p.Row(i), src.Row(i))
	}
}

// check returns an error unless the plane is empty or Pix holds every sample of Rect. name is what the error calls
// the plane.
func (p *Plane[T]) check(name string) error {
	w, h := p.Rect.Dx(), p.Rect.Dy()
	switch {
	case p.Rect.Empty():
		return nil
	case overflows(p.Rect):
		return fmt.Errorf("dwt: %s covers %v, which overflows an int; move it nearer the origin", name, p.Rect)
	case p.Stride < w:
		return fmt.Errorf("dwt: %s has a stride of %d; it needs at least its width, %d", name, p.Stride, w)
	case !strided.Fits(len(p.Pix), w, h, p.Stride):
		return fmt.Errorf("dwt: %s has %d samples, too few for %d x %d with a stride of %d",
			name, len(p.Pix), w, h, p.Stride)
	}
	return nil
}

// overflows reports whether the arithmetic on r, which must not be empty, would overflow an int.
func overflows(r image.Rectangle) bool {
	sizeWraps := r.Dx() < 0 || r.Dy() < 0
	halvingWraps := max(r.Max.X, r.Max.Y) == math.MaxInt // halfUp adds 1
	return sizeWraps || halvingWraps
}

func checkLevels(levels int) error {
	if levels < 0 {
		return fmt.Errorf("dwt: %d levels; give 0 or more", levels)
	}
	return nil
}

// checkTransform returns an error if Forward or Inverse must refuse these arguments.
func checkTransform[T Sample](dir direction, dst, src *Plane[T], levels int) error {
	if dst.Rect != src.Rect {
		return fmt.Errorf("dwt: dst covers %v and src %v; give them the same rectangle", dst.Rect, src.Rect)
	}
	if err := cmp.Or(src.check("src"), dst.check("dst"), checkLevels(levels)); err != nil {
		return err
	}
	integers, isLossless := any(src).(*Plane[int32])
	if isLossless && dir == forward && HasLoneOddLine(src.Rect, levels) {
		// Such a line is doubled, and an overflow there could not be undone.
		return checkDoubling(integers)
	}
	return nil
}
