package dwtcell

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/kit"
)

// subbands is the option that names a file for the picture of the sub-bands.
const subbands = "subbands"

// checkSubbands refuses the option --subbands if the picture cannot be made or written.
func (p *problem[T]) checkSubbands() error {
	path, wanted := p.Extras[subbands]
	if !wanted {
		return nil
	}
	switch {
	case !p.Data:
		return fmt.Errorf("fast mode computes no coefficients; leave out --fast or --%s", subbands)
	case !kit.IsImage(path):
		return fmt.Errorf("--%s writes an image; give it a name such as bands.png, not %q", subbands, path)
	}
	return p.subbandsPicture().CheckName(path)
}

// subbandsPicture returns the dimensions of the picture of the sub-bands. Any input of three or four planes counts as
// a colour image, the fourth plane being alpha, and the picture shows its three colours. Of any other input, the
// picture shows only the first plane.
func (p *problem[T]) subbandsPicture() *kit.Picture {
	const colours = 3
	picture := &kit.Picture{Width: p.rect.Dx(), Height: p.rect.Dy(), Planes: 1, Maxval: math.MaxUint8}
	if p.planes == colours || p.planes == kit.MaxChannels {
		picture.Planes = colours
	}
	return picture
}

// SaveExtras writes the picture of the sub-bands, if the user asked for one.
func (p *problem[T]) SaveExtras() error {
	path, wanted := p.Extras[subbands]
	if !wanted {
		return nil
	}
	coefficients := p.out
	if p.inverse {
		coefficients = p.in
	}
	picture := p.subbandsPicture()
	var pixels []uint8
	for i := range picture.Planes {
		plane, err := dwt.Picture(p.plane(coefficients, i), p.levels)
		if err != nil {
			return err
		}
		pixels = append(pixels, plane.Pix...)
	}
	return kit.SavePicture(path, picture, pixels)
}
