package dwt

import (
	"fmt"
	"image"
)

// This file has the rule for a lone line: a level of the transform whose input is a single row or column. A lone row
// has no rows above or below to be filtered with. JPEG 2000 leaves its samples as they are if its y is even, and
// doubles them if its y is odd. The same goes for a lone column and its x.

// HasLoneOddLine reports whether some level of the transform of r is a single row or column at an odd coordinate.
// The forward transform doubles the samples of such a level, which cannot be undone if it overflows. The inverse
// halves them, which for int32 loses the last bit of an odd coefficient.
func HasLoneOddLine(r image.Rectangle, levels int) bool {
	if r.Min == (image.Point{}) { // every level then starts at 0, which is even
		return false
	}
	for range Depth(r, levels) {
		isOddColumn := r.Dx() == 1 && r.Min.X&1 == 1
		isOddRow := r.Dy() == 1 && r.Min.Y&1 == 1
		if isOddColumn || isOddRow {
			return true
		}
		r = halve(r)
	}
	return false
}

// checkDoubling refuses a plane with a sample beyond ±MaxLossless. Within that bound, doubling a lone odd line cannot
// overflow at any level.
func checkDoubling(p *Plane[int32]) error {
	for y := range p.Rect.Dy() {
		for _, v := range p.Row(y) {
			if v < -MaxLossless || v > MaxLossless {
				return fmt.Errorf("dwt: the sample %d could be lost, as a level of %v is one odd row or column; "+
					"scale it down, or use fewer levels", v, p.Rect)
			}
		}
	}
	return nil
}

// double is the transform along an axis that has a single coordinate, of the given parity. It copies src to dst,
// and doubles the samples if parity is 1.
func double[T Sample](dst, src []T, parity int) {
	copy(dst, src)
	if parity == 0 {
		return
	}
	for i := range src {
		dst[i] *= 2
	}
}

// undouble is like double, but halves the samples.
func undouble[T Sample](dst, src []T, parity int) {
	copy(dst, src)
	if parity == 0 {
		return
	}
	for i := range src {
		dst[i] /= 2
	}
}
