package bic

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"
)

// These are the size of a normalised face and the positions of its eyes, in pixels. They are the defaults of the
// programs from Colorado State University (CSU).
const (
	Width, Height = 130, 150

	leftEyeX, rightEyeX = 30, 100
	eyeY                = 45
)

// mask returns the indices of the pixels that are strictly inside the ellipse that frames the face.
var mask = sync.OnceValue(func() (inside []int) {
	// The ellipse is CSU's default.
	const centreX, centreY = 65, 50
	const a, b = 64, 118 // the semi-axes, across and down
	// The ellipse is (x/a)² + (y/b)² < 1. Multiplying by (ab)² keeps the test in whole numbers.
	square := func(n int) int { return n * n }
	for i := range Width * Height {
		x := i%Width - centreX
		y := i/Width - centreY
		if square(x*b)+square(y*a) < square(a*b) {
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
	if err := checkEyes(eyes, size); err != nil {
		return Face{}, err
	}
	toPortrait := alignment(eyes)
	values := make([]float64, len(mask()))
	for n, i := range mask() {
		x, y := i%Width, i/Width
		values[n] = sample(grey, size, toPortrait.apply(x, y))
	}
	corner := sample(grey, size, toPortrait.apply(0, 0))
	varies := equalise(values, corner)
	if !varies {
		return Face{}, errFlatFace
	}
	varies = standardise(values)
	if !varies {
		return Face{}, errFlatFace
	}
	face := Face{Width: Width, Height: Height, Pixels: make([]float32, Width*Height)}
	for n, i := range mask() {
		face.Pixels[i] = float32(values[n])
	}
	return face, nil
}

var errFlatFace = errors.New("the face is one flat grey: check the image and the coordinates")

// checkSize returns an error if the size is empty, or is not that of grey.
func checkSize(grey []uint16, size image.Point) error {
	empty := size.X < 1 || size.Y < 1
	if empty || len(grey) != size.X*size.Y {
		return fmt.Errorf("%d pixels do not make an image of %d x %d", len(grey), size.X, size.Y)
	}
	return nil
}

// checkEyes returns an error if an eye is outside an image of the given size, or if the eyes are not side by side.
func checkEyes(eyes Eyes, size image.Point) error {
	width, height := float64(size.X), float64(size.Y)
	for _, eye := range eyes {
		insideX := 0 <= eye.X && eye.X < width
		insideY := 0 <= eye.Y && eye.Y < height
		if !insideX || !insideY {
			return fmt.Errorf("the eye at (%v, %v) lies outside the %d x %d image: correct the coordinates",
				eye.X, eye.Y, size.X, size.Y)
		}
	}
	if math.Abs(eyes[0].X-eyes[1].X) < 1 {
		return fmt.Errorf("both eyes are within a pixel of x=%v: give x1 y1 x2 y2 of an upright face, in pixels",
			eyes[0].X)
	}
	return nil
}

// sample returns the grey at p. It interpolates bilinearly, with black outside the image. As in CSU's program, a
// negative coordinate picks its pixels by rounding towards zero.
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

// histogramBins is the number of bins that equalise divides the range of greys into.
const histogramBins = 256

// equalise replaces each value with the fraction of the values that lie below it, interpolated from a histogram. If
// all the values are the same, it reports false and leaves them alone.
//
// It keeps two of CSU's quirks. The histogram's range includes corner, the grey of the face's top left pixel, although
// that pixel is outside the mask. And a value at the very top of the range counts as the start of the last bin.
func equalise(values []float64, corner float64) (varies bool) {
	const rounding = 1e-9 // the relative spread that interpolation can give a flat grey
	low, high := slices.Min(values), slices.Max(values)
	if high-low <= rounding*high {
		return false
	}
	low, high = min(low, corner), max(high, corner)
	binWidth := (high - low) / histogramBins
	positions := values // each value's distance from low, in bins; it takes the value's place until the last loop
	for i, v := range values {
		positions[i] = (v - low) / binWidth
	}
	below := fractionsBelow(positions)
	for i, position := range positions {
		bin := binOf(position)
		intoBin := position - math.Trunc(position) // 0 at the very top of the range, which is the second quirk
		values[i] = mix(below[bin], below[bin+1], intoBin)
	}
	return true
}

// binOf returns the bin of a position from 0 to histogramBins. The last bin includes its upper edge.
func binOf(position float64) int { return min(int(position), histogramBins-1) }

// fractionsBelow returns the cumulative histogram of positions: element n is the fraction of them in the first n bins.
func fractionsBelow(positions []float64) (below [histogramBins + 1]float64) {
	var histogram [histogramBins]int
	for _, position := range positions {
		histogram[binOf(position)]++
	}
	total := 0
	for bin, count := range histogram {
		total += count
		below[bin+1] = float64(total) / float64(len(positions))
	}
	return below
}

// standardise scales values to mean 0 and population standard deviation 1. If the computed variance is not
// positive, it reports false and leaves them alone. As in mix, converting a product prevents a fused multiply-add.
func standardise(values []float64) (varies bool) {
	var sum, squares float64
	for _, v := range values {
		sum += v
		squares += float64(v * v)
	}
	count := float64(len(values))
	mean := sum / count
	variance := squares/count - float64(mean*mean)
	if variance <= 0 {
		return false
	}
	scale := 1 / math.Sqrt(variance)
	for i, v := range values {
		values[i] = (v - mean) * scale
	}
	return true
}
