package dwtcell

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/kit"
)

// open returns the input as a picture, whose samples Load reads later. If the user gave a file, its dimensions come
// from the file, and open sets the keys to match. Otherwise they come from the keys. A file with no extension is read
// as an array.
func (p *problem[T]) open() (picture *kit.Picture, err error) {
	switch {
	case len(p.In) == 0:
		return &kit.Picture{Width: p.Int("width"), Height: p.Int("height"), Planes: p.Int("planes")}, nil
	case kit.IsArray(p.In[0]) || filepath.Ext(p.In[0]) == "":
		picture, err = p.openArray(p.In[0])
	case p.inverse:
		err = fmt.Errorf("direction=inverse takes coefficients, not %s; give it the .npy that a forward run wrote",
			p.In[0])
	default:
		picture, err = kit.OpenImage(p.In[0])
	}
	if err != nil {
		return nil, err
	}
	if err := p.Set("width", picture.Width); err != nil {
		return nil, err
	}
	if err := p.Set("height", picture.Height); err != nil {
		return nil, err
	}
	if err := p.Set("planes", picture.Planes); err != nil {
		return nil, err
	}
	return picture, nil
}

// openArray opens an array of samples. The first of three axes is taken to be the planes, unless only the last axis
// is short enough to be an image's channels.
func (p *problem[T]) openArray(path string) (*kit.Picture, error) {
	a, err := kit.OpenArray(path)
	if err != nil {
		return nil, err
	}
	p.holdsFloats = strings.HasPrefix(a.DType, "float")
	couldBeChannels := func(axis int) bool { return a.Shape[axis] <= kit.MaxChannels }
	planesLast := len(a.Shape) == 3 && couldBeChannels(2) && !couldBeChannels(0)
	return kit.PictureOf(a, planesLast)
}

// Load reads the user's samples and checks their range, or makes noise if there is no file.
func (p *problem[T]) Load() (err error) {
	p.out = make([]T, p.planes*p.area())
	if len(p.In) == 0 {
		const seed = 1
		p.in = kit.Noise[T](len(p.out), seed, math.MinInt8, math.MaxInt8) // 8-bit samples, centred on zero
		p.peak = math.Abs(math.MinInt8)
		return nil
	}
	p.in, err = kit.LoadPicture[T](p.picture)
	floatsToIntegers := p.holdsFloats && p.arithmetic == integer
	if err != nil && floatsToIntegers {
		// The error for a sample with a fraction ends by advising to round or rescale the array. Add the other way out.
		return fmt.Errorf("%w, or use case=lossy", err)
	}
	if err != nil {
		return err
	}
	p.peak = peak(p.in)
	return p.checkRange()
}

// peak returns the largest magnitude among the samples.
func peak[T dwt.Sample](samples []T) (most float64) {
	for _, v := range samples {
		size := math.Abs(float64(v))
		if size > most {
			most = size
		}
	}
	return most
}

// checkRange refuses samples whose transform could overflow, and floats so small that the transform would lose
// digits.
func (p *problem[T]) checkRange() error {
	switch {
	case p.arithmetic != integer:
		largestSum := math.Ldexp(p.peak, headroom)
		return kit.CheckRange("the transform of "+p.In[0], p.peak, largestSum)
	case !p.inverse && p.peak > dwt.MaxLossless:
		return fmt.Errorf("%s has a sample beyond ±%d, whose coefficients could overflow int32; scale it down",
			p.In[0], dwt.MaxLossless)
	}
	return nil
}

// checkOutput refuses an output file whose format cannot hold the result.
func (p *problem[T]) checkOutput() error {
	if kit.IsImage(p.Out) && !p.inverse {
		return fmt.Errorf("%s cannot hold coefficients; use --out with a .npy file, or --%s for a picture of them",
			p.Out, subbands)
	}
	return p.picture.CheckName(p.Out)
}

// Save writes the output to path. An image gets 8 bits per sample if they are enough, and otherwise 16. Samples that
// overshoot the image's range by no more than allowedOvershoot are clipped, and any beyond that are an error.
func (p *problem[T]) Save(path string) error {
	if !kit.IsImage(path) {
		return kit.SavePicture(path, p.picture, p.out)
	}
	overshoot := p.allowedOvershoot()
	least := math.Round(float64(slices.Min(p.out)))
	most := math.Round(float64(slices.Max(p.out)))
	tooDark := func(maxval int) bool { return least < -overshoot*float64(maxval) }
	tooBright := func(maxval int) bool { return most > (1+overshoot)*float64(maxval) }
	maxval := math.MaxUint8
	if tooBright(maxval) {
		maxval = math.MaxUint16
	}
	if tooDark(maxval) || tooBright(maxval) {
		return fmt.Errorf("%s cannot hold samples from %.0f to %.0f; use a .npy file", path, least, most)
	}
	p.picture.Maxval = maxval
	return kit.SavePicture(path, p.picture, p.out)
}

// allowedOvershoot returns how far the output may exceed an image's range and be clipped, as a fraction of that
// range. Samples made from quantised coefficients have fractions, and overshoot at sharp edges. An output of whole
// numbers must fit without clipping.
func (p *problem[T]) allowedOvershoot() float64 {
	const (
		// A sample within roundingError of a whole number counts as whole. The value is a choice, midway between no
		// error and the greatest possible distance, 0.5.
		roundingError = 0.25
		// ringing is the overshoot allowed for samples with fractions. It too is a choice: with more, a dark 16-bit
		// image would more often be clipped to 8 bits.
		ringing = 0.5
	)
	hasFraction := func(v T) bool {
		nearest := math.Round(float64(v))
		return math.Abs(float64(v)-nearest) > roundingError
	}
	if slices.ContainsFunc(p.out, hasFraction) {
		return ringing
	}
	return 0
}
