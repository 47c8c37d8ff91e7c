package bic

import (
	"errors"
	"image"
	"image/color"
	"math"
	"slices"

	"golang.org/x/image/draw"
)

// croppedSize is what every cropped face is scaled to. The exact size is a choice. It is small because such
// faces are aligned only roughly, and finer detail would not match.
var croppedSize = image.Pt(48, 56)

// NormaliseCropped turns a grey picture that is already cropped to the head, given row by row, into a Face with no
// Name. It stretches the picture to 48 x 56 pixels, and scales the pixels to mean 0 and standard deviation 1.
func NormaliseCropped(grey []uint16, size image.Point) (Face, error) {
	if err := checkSize(grey, size); err != nil {
		return Face{}, err
	}
	low, high := slices.Min(grey), slices.Max(grey)
	if low == high {
		return Face{}, errBlank
	}
	// The scaler rounds to 16 bits, so first spread the greys over the whole 16-bit range.
	gain := math.MaxUint16 / float64(high-low)
	picture := image.NewGray16(image.Rectangle{Max: size})
	for i, g := range grey {
		x, y := i%size.X, i/size.X
		spread := uint16(float64(g-low) * gain)
		picture.SetGray16(x, y, color.Gray16{Y: spread})
	}
	small := image.NewGray16(image.Rectangle{Max: croppedSize})
	draw.BiLinear.Scale(small, small.Rect, picture, picture.Rect, draw.Src, nil)

	values := make([]float64, croppedSize.X*croppedSize.Y)
	for i := range values {
		x, y := i%croppedSize.X, i/croppedSize.X
		values[i] = float64(small.Gray16At(x, y).Y)
	}
	varies := standardise(values)
	if !varies {
		return Face{}, errBlank
	}
	face := Face{Width: croppedSize.X, Height: croppedSize.Y, Pixels: make([]float32, len(values))}
	for i, v := range values {
		face.Pixels[i] = float32(v)
	}
	return face, nil
}

var errBlank = errors.New("the picture is one flat grey: remove it")
