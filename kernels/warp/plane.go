package warp

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/strided"
)

// A Plane is a grey image, or one channel of a colour image.
type Plane struct {
	Pix           []uint16 // the pixel at (x, y) is Pix[y*Stride+x]
	Width, Height int
	Stride        int // pixels from one row to the next; at least Width
}

// NewPlane returns a black plane.
func NewPlane(width, height int) Plane {
	return Plane{Pix: make([]uint16, width*height), Width: width, Height: height, Stride: width}
}

// Row returns the pixels of row y. Its receiver is a value, so that it can be called on a function's result.
func (p Plane) Row(y int) []uint16 { return p.Pix[y*p.Stride:][:p.Width] }

// At returns the pixel at (x, y), or zero outside the plane.
func (p *Plane) At(x, y int) uint16 {
	if uint(x) >= uint(p.Width) || uint(y) >= uint(p.Height) { // as a uint, a negative number is too large
		return 0
	}
	return p.Pix[y*p.Stride+x]
}

func (p *Plane) empty() bool { return p.Width == 0 || p.Height == 0 }

// span returns Pix from the plane's first pixel to its last.
func (p *Plane) span() []uint16 { return strided.Span(p.Pix, p.Width, p.Height, p.Stride) }

// check returns an error unless the plane's sizes are valid and Pix holds every pixel. name identifies the plane
// in the error.
func (p *Plane) check(name string) error {
	switch {
	case p.Width < 0 || p.Height < 0:
		return fmt.Errorf("warp: %s is %d x %d; give sizes of 0 or more", name, p.Width, p.Height)
	case p.empty():
		return nil
	case p.Stride < p.Width:
		return fmt.Errorf("warp: %s has a stride of %d; it needs at least its width, %d", name, p.Stride, p.Width)
	case !strided.Fits(len(p.Pix), p.Width, p.Height, p.Stride):
		return fmt.Errorf("warp: %s has %d pixels, too few for %d x %d with a stride of %d",
			name, len(p.Pix), p.Width, p.Height, p.Stride)
	}
	return nil
}
