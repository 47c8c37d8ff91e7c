package bic

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"
)

// These are CSU's defaults for the size of a normalised face and the positions of its eyes, in pixels.
const (
	Width, Height = 130, 150

	leftEyeX, rightEyeX = 30, 100
	eyeY                = 45
)

// mask returns the indices of the pixels that are strictly inside the ellipse that frames the face.
var mask = sync.OnceValue(func() (inside []int) {
	const centreX, centreY = 65, 50
	const a, b = 64, 118 // the semi-axes, across and down
	for i := range Width * Height {
		x := i%Width - centreX
		y := i/Width - centreY
		if x*x*b*b+y*y*a*a < a*a*b*b { // (x/a)² + (y/b)² < 1, in whole numbers
			inside = append(inside, i)
		}
	}
	return inside
})

// Normalise turns a grey portrait, given row by row, into a Face with no Name. It moves the eyes to their standard
// positions, masks everything outside an ellipse, equalises the histogram, and scales the pixels to mean 0 and
// standard deviation 1.
func Normalise(grey []uint16, size image.Point, eyes Eyes) (Face, error) {
	if err := checkSize(grey, size); err != nil {
		return Face{}, err
	}
	for _, eye := range eyes {
		inside := eye.X >= 0 && eye.X < float64(size.X) && eye.Y >= 0 && eye.Y < float64(size.Y)
		if !inside {
			return Face{}, fmt.Errorf("the eye at (%v, %v) lies outside the %d x %d image: correct the coordinates",
				eye.X, eye.Y, size.X, size.Y)
		}
	}
	if math.Abs(eyes[0].X-eyes[1].X) < 1 {
		return Face{}, fmt.Errorf(
			"both eyes are within a pixel of x=%v: give x1 y1 x2 y2 of an upright face, in pixels",
			eyes[0].X)
	}
	toPortrait := alignment(eyes)
	values := make([]float64, len(mask()))
	for n, i := range mask() {
		values[n] = sample(grey, size, toPortrait.apply(i%Width, i/Width))
	}
	corner := sample(grey, size, toPortrait.apply(0, 0))
	if !equalise(values, corner) {
		return Face{}, errFlatFace
	}
	if !standardise(values) {
		return Face{}, errFlatFace
	}
	face := Face{Width: Width, Height: Height, Pixels: make([]float32, Width*Height)}
	for n, i := range mask() {
		face.Pixels[i] = float32(values[n])
	}
	return face, nil
}

var errFlatFace = errors.New("the face is one flat grey: check the image and the coordinates")

func checkSize(grey []uint16, size image.Point) error {
	if size.X < 1 || size.Y < 1 || len(grey) != size.X*size.Y {
		return fmt.Errorf("%d pixels do not make an image of %d x %d", len(grey), size.X, size.Y)
	}
	return nil
}

// sample interpolates bilinearly, with black outside the image. As in CSU's
// program, a negative coordinate picks its pixels by rounding towards zero.
func sample(grey []uint16, size image.Point, p Point) float64 {
	x, y := int(p.X), int(p.Y)
	at := func(x, y int) float64 {
		if uint(x) >= uint(size.X) || uint(y) >= uint(size.Y) { // also true of a negative coordinate
			return 0
		}
		return float64(grey[y*size.X+x])
	}
	across := p.X - math.Floor(p.X)
	down := p.Y - math.Floor(p.Y)
	upper := mix(at(x, y), at(x+1, y), across)
	lower := mix(at(x, y+1), at(x+1, y+1), across)
	return mix(upper, lower, down)
}

// mix interpolates from a to b as t goes from 0 to 1. The conversions prevent fused multiply-adds, so that every
// processor rounds alike.
func mix(a, b, t float64) float64 { return float64(a*(1-t)) + float64(b*t) }

// equalise replaces each value with the fraction of the values that lie below it, interpolated from a histogram of
// 256 bins. It keeps two of CSU's quirks: the masked corner pixel counts towards the range, and the maximum maps to
// the start of the last bin. It reports false if all the values are the same.
func equalise(values []float64, corner float64) bool {
	const bins = 256
	const rounding = 1e-9 // the relative spread that interpolation can give a flat grey
	low, high := slices.Min(values), slices.Max(values)
	if high-low <= rounding*high {
		return false
	}
	low, high = min(low, corner), max(high, corner)
	binWidth := (high - low) / bins
	positions := values // each value's distance from low, in bins; it takes the value's place until the last loop
	var histogram [bins]int
	for i, v := range values {
		positions[i] = (v - low) / binWidth
		bin := min(int(positions[i]), bins-1)
		histogram[bin]++
	}
	var below [bins + 1]float64 // the share of the values below each bin
	total := 0
	for bin, count := range histogram {
		total += count
		below[bin+1] = float64(total) / float64(len(values))
	}
	for i, position := range positions {
		bin := min(int(position), bins-1)
		values[i] = mix(below[bin], below[bin+1], position-math.Trunc(position))
	}
	return true
}

// standardise scales values to mean 0 and population standard deviation 1. If the computed variance is not
// positive, it reports false and leaves them NaN or infinite.
func standardise(values []float64) bool {
	var sum, squares float64
	for _, v := range values {
		sum += v
		squares += float64(v * v)
	}
	mean := sum / float64(len(values))
	variance := squares/float64(len(values)) - float64(mean*mean)
	scale := 1 / math.Sqrt(variance)
	for i, v := range values {
		values[i] = (v - mean) * scale
	}
	return variance > 0
}
