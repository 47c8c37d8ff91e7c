package dwt

import (
	"cmp"
	"image"
	"math"

	"github.com/cellbench/cellbench/internal/finite"
)

// Picture draws the coefficients of a transformed plane for viewing, each sub-band with its own contrast. LL's
// range is stretched from black to white. The other bands show magnitude: zero is black, and three times the band's
// root mean square or more is white. White is never less than 0.01, so that rounding errors in a flat band stay
// dark. A flat LL is mid-grey, and coefficients that are not finite are black.
func Picture[T Sample](p Plane[T], levels int) (*image.Gray, error) {
	if err := cmp.Or(p.check("the plane"), checkLevels(levels)); err != nil {
		return nil, err
	}
	if p.Rect.Empty() {
		return new(image.Gray), nil
	}
	pic := image.NewGray(image.Rectangle{Max: p.Rect.Size()})
	for _, band := range Bands(p.Rect, levels) {
		black, white := p.contrast(band)
		gain := math.MaxUint8 / (white - black)
		p.eachFinite(band.Rect, func(x, y int, v float64) {
			// In LL, v is never below black. In the other bands black is 0, so Abs gives v's magnitude.
			grey := math.Abs(v-black) * gain
			pic.Pix[y*pic.Stride+x] = uint8(min(grey+0.5, math.MaxUint8))
		})
	}
	return pic, nil
}

// contrast returns the coefficients that a band shows as black and as white.
func (p Plane[T]) contrast(band Band) (black, white float64) {
	least, most := math.Inf(1), math.Inf(-1)
	squares := 0.0
	p.eachFinite(band.Rect, func(_, _ int, v float64) {
		least = min(least, v)
		most = max(most, v)
		squares += v * v
	})
	switch {
	case band.Orientation != LL:
		const (
			faintest = 1e-2 // rounding errors in a flat band are not detail
			whiteAt  = 3    // times the root mean square
		)
		rootMeanSquare := math.Sqrt(squares / float64(band.Rect.Dx()*band.Rect.Dy()))
		return 0, max(faintest, whiteAt*rootMeanSquare)
	case least == most: // a flat LL is mid-grey
		// The range grows on both sides by 1, in case the sample is zero, and by the sample's magnitude, in case that
		// is so large that the 1 is lost.
		magnitude := math.Abs(least)
		return least - magnitude - 1, most + magnitude + 1
	}
	return least, most
}

// eachFinite calls visit for each finite sample in r. Both r and visit's coordinates count from the plane's top
// left.
func (p Plane[T]) eachFinite(r image.Rectangle, visit func(x, y int, v float64)) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for i, s := range p.Row(y)[r.Min.X:r.Max.X] {
			v := float64(s)
			if finite.Is(v) {
				visit(r.Min.X+i, y, v)
			}
		}
	}
}
