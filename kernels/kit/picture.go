package kit

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/images"
)

// MaxChannels is the most planes that an image file has: red, green, blue and alpha.
const MaxChannels = images.MaxChannels

// IsArray reports whether a path ends in .npy.
func IsArray(path string) bool { return arrays.IsArray(path) }

// IsImage reports whether a path has the extension of PNG, JPEG, TIFF, PGM or PPM.
func IsImage(path string) bool { return images.IsImage(path) }

// A Picture describes the dimensions of an image that comes from an image file, from an array, or from a generator.
// The image consists of planes of samples, such as one plane per colour. The caller holds the samples:
// [LoadPicture] returns them and [SavePicture] takes them, plane after plane and row by row. Saving an output with
// its input's Picture gives the output the input's shape.
type Picture struct {
	Width, Height int // of each plane, in samples
	Planes        int
	// Maxval is the sample value of full brightness, such as 255. For an array it is 0, unless the kernel sets it.
	Maxval int
	// PlanesLast is true if the picture, as an array, has the shape rows x columns x planes, and false for planes x
	// rows x columns. A picture of one plane is saved without a plane axis, unless its input file had that axis.
	PlanesLast bool

	array *Array        // the source, if it is an array
	image *images.Image // the source, if it is an image file; nil once LoadPicture has returned the samples
}

// OpenImage reads an image file, whose format it tells from the contents.
func OpenImage(path string) (*Picture, error) {
	m, err := images.Read(path)
	if err != nil {
		return nil, err
	}
	return &Picture{Width: m.Width, Height: m.Height, Planes: len(m.Channels()), Maxval: m.Maxval, image: m}, nil
}

// PictureOf describes an array of one, two or three dimensions as a row, a plane or a stack of planes. For a stack,
// planesLast says whether the planes are indexed by the last axis, rather than the first.
func PictureOf(a *Array, planesLast bool) (*Picture, error) {
	p := &Picture{Height: 1, Planes: 1, array: a}
	shape := a.Shape
	switch {
	case len(shape) == 1:
		p.Width = shape[0]
	case len(shape) == 2:
		p.Height, p.Width = shape[0], shape[1]
	case len(shape) == 3 && planesLast:
		p.Height, p.Width = shape[0], shape[1]
		p.Planes = shape[2]
		p.PlanesLast = true
	case len(shape) == 3:
		p.Planes = shape[0]
		p.Height, p.Width = shape[1], shape[2]
	default:
		return nil, fmt.Errorf("%s has the shape %v; give a row, a plane or a stack of planes", a.Path, shape)
	}
	return p, nil
}

// Area is the number of samples in a plane.
func (p *Picture) Area() int { return p.Width * p.Height }

// LoadPicture returns the samples of a picture's file. For an array, it returns the same errors as [LoadFinite].
// For an image file, T must be able to represent Maxval, and the picture can be loaded only once.
func LoadPicture[T Real](p *Picture) ([]T, error) {
	if p.array != nil {
		samples, err := LoadFinite[T](p.array)
		if err != nil {
			return nil, err
		}
		if p.PlanesLast {
			samples = Transposed(samples, p.Planes) // from pixels x planes to planes x pixels
		}
		return samples, nil
	}
	if p.image == nil {
		return nil, fmt.Errorf("the picture of %d x %d has no file, or has been loaded", p.Width, p.Height)
	}
	samples := make([]T, 0, p.Planes*p.Area())
	for _, plane := range p.image.Channels() {
		for _, v := range plane {
			samples = append(samples, T(v))
		}
	}
	p.image = nil // so that the samples are not held twice
	return samples, nil
}

// CheckName returns an error if path cannot be written, or names a format that cannot hold the picture. It does not
// check Maxval, which a kernel may set later. It accepts "", which means that no output is wanted.
func (p *Picture) CheckName(path string) error {
	switch {
	case !IsImage(path):
		return CheckArrayName(path)
	case p.Planes > MaxChannels:
		return fmt.Errorf("%s cannot hold %d planes; use a .npy file", path, p.Planes)
	}
	return images.CheckWritable(path, p.Width, p.Height, p.Planes)
}

// SavePicture writes samples as an image file if path has an image's extension, and otherwise as a .npy file. It never
// leaves a partly written file. For an image file, the samples are rounded and clamped to the range from 0 to Maxval.
func SavePicture[T Real](path string, p *Picture, samples []T) error {
	if IsImage(path) {
		return saveImage(path, p, samples)
	}
	if p.PlanesLast {
		samples = Transposed(samples, p.Area()) // from planes x pixels to pixels x planes
	}
	return Save(path, samples, p.shape()...)
}

// saveImage is SavePicture for an image file.
func saveImage[T Real](path string, p *Picture, samples []T) error {
	if p.Maxval < 1 || p.Maxval > math.MaxUint16 {
		return fmt.Errorf("%s: an image's Maxval is from 1 to %d, not %d", path, math.MaxUint16, p.Maxval)
	}
	m := images.New(p.Width, p.Height, p.Planes, p.Maxval)
	for i, plane := range m.Channels() {
		start := i * p.Area()
		for j, v := range samples[start : start+p.Area()] {
			clamped := min(max(float64(v), 0), float64(p.Maxval))
			plane[j] = uint16(clamped + 0.5) // the conversion truncates, so this rounds to nearest
		}
	}
	return images.Write(path, m)
}

// shape returns the dimensions with which the picture is saved as an array.
func (p *Picture) shape() []int {
	switch {
	case p.array != nil:
		return p.array.Shape
	case p.Planes == 1:
		return []int{p.Height, p.Width}
	case p.PlanesLast:
		return []int{p.Height, p.Width, p.Planes}
	}
	return []int{p.Planes, p.Height, p.Width}
}
