package bic

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// A Face is a normalised image.
type Face struct {
	Name          string // the path of the face's file within its folder, such as 00001aa.sfi
	Width, Height int
	Pixels        []float32 // row by row
}

// Faces are normalised images of one size.
type Faces []Face

// check returns an error if there are no faces or too many, if their sizes differ, exceed MaxPixels or do not match
// their Pixels, or if a pixel is not finite.
func (faces Faces) check() error {
	if len(faces) == 0 || len(faces) > MaxImages {
		return fmt.Errorf("cannot work on %d images: give 1 to %d", len(faces), MaxImages)
	}
	first := faces[0]
	if len(first.Pixels) > MaxPixels {
		return fmt.Errorf("%s has %d pixels, over the limit of %d: scale the images down",
			first.Name, len(first.Pixels), MaxPixels)
	}
	for _, f := range faces {
		if f.Width != first.Width || f.Height != first.Height {
			return fmt.Errorf("%s is %d x %d, but %s is %d x %d: preprocess all the images alike",
				f.Name, f.Width, f.Height, first.Name, first.Width, first.Height)
		}
		if len(f.Pixels) == 0 || len(f.Pixels) != f.Width*f.Height {
			return fmt.Errorf("%s is %d x %d, but has %d pixels", f.Name, f.Width, f.Height, len(f.Pixels))
		}
		if err := f.checkFinite(); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return nil
}

// checkFinite returns an error that locates the first pixel that is NaN or infinite, if there is one.
func (f Face) checkFinite() error {
	if doubles.Finite32(f.Pixels) {
		return nil
	}
	i := slices.IndexFunc(f.Pixels, func(v float32) bool { return !finite.Is(v) })
	x, y := i%f.Width, i/f.Width
	return fmt.Errorf("the pixel at x=%d, y=%d is %v: preprocess the image again", x, y, f.Pixels[i])
}
