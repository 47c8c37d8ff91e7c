package dwtcell

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/kit"
)

// subbands is the option that names a file for the picture of the sub-bands.
const subbands = "subbands"

// A shape is how the user's array is arranged, which the output keeps.
type shape struct {
	sizes      []int
	planesLast bool
}

// A loader returns the samples of a file whose sizes are known, plane after plane.
type loader[T dwt.Sample] func() ([]T, error)

// open takes the sizes from the user's file, if there is one.
func (p *problem[T]) open() (loader[T], error) {
	switch {
	case len(p.In) == 0:
		return nil, nil
	case arrays.IsArray(p.In[0]) || filepath.Ext(p.In[0]) == "":
		return p.openArray(p.In[0])
	case p.inverse:
		return nil, fmt.Errorf("direction=inverse takes coefficients, not %s; give it the .npy that a forward run wrote",
			p.In[0])
	}
	return p.openImage(p.In[0])
}

func (p *problem[T]) setSize(planes, height, width int) error {
	return cmp.Or(p.Set("width", width), p.Set("height", height), p.Set("planes", planes))
}

func (p *problem[T]) openImage(path string) (loader[T], error) {
	m, err := images.Read(path)
	if err != nil {
		return nil, err
	}
	channels := m.Channels()
	return func() ([]T, error) {
		samples := make([]T, 0, len(channels)*m.Height*m.Width)
		for _, channel := range channels {
			for _, v := range channel {
				samples = append(samples, T(v))
			}
		}
		return samples, nil
	}, p.setSize(len(channels), m.Height, m.Width)
}

func (p *problem[T]) openArray(path string) (loader[T], error) {
	f, err := arrays.Open(path)
	if err != nil {
		return nil, err
	}
	rank := len(f.Shape)
	if rank < 1 || rank > 3 {
		return nil, fmt.Errorf("%s has the shape %v; dwt takes a row, a plane or a stack of planes", path, f.Shape)
	}
	size := [3]int{1, 1, 1}
	copy(size[3-rank:], f.Shape)
	planes, height, width := size[0], size[1], size[2]
	p.shape = shape{sizes: f.Shape, planesLast: size[0] > images.MaxChannels && size[2] <= images.MaxChannels}
	if p.shape.planesLast {
		height, width, planes = size[0], size[1], size[2]
	}
	return func() ([]T, error) { return p.loadArray(f) }, p.setSize(planes, height, width)
}

func (p *problem[T]) loadArray(f *arrays.File) ([]T, error) {
	a, err := arrays.LoadFinite[T](f)
	lossless := p.arithmetic == integer
	switch {
	case err != nil && lossless && strings.HasPrefix(f.DType, "float"):
		return nil, fmt.Errorf("%w, or use case=lossy", err)
	case err != nil:
		return nil, err
	case lossless && !p.inverse && peak(a.Data) > dwt.MaxLossless:
		return nil, fmt.Errorf("%s has a sample beyond ±%d, whose coefficients could overflow int32; scale it down",
			f.Path, dwt.MaxLossless)
	case p.shape.planesLast:
		return arrays.Transposed(a.Data, p.planes), nil
	}
	return a.Data, nil
}

func (p *problem[T]) checkRange() error {
	return kit.CheckRange("the transform of "+strings.Join(p.In, ""), p.peak, math.Ldexp(p.peak, headroom))
}

func (p *problem[T]) checkOutput() error {
	switch {
	case !images.IsImage(p.Out):
		return arrays.CheckName(p.Out)
	case !p.inverse:
		return fmt.Errorf("%s cannot hold coefficients; use --out with a .npy file, or --%s for a picture of them",
			p.Out, subbands)
	case p.planes > images.MaxChannels:
		return fmt.Errorf("%s cannot hold %d planes; use a .npy file", p.Out, p.planes)
	}
	return images.CheckWritable(p.Out, p.rect.Dx(), p.rect.Dy(), p.planes)
}

func (p *problem[T]) checkPicture() error {
	path, wanted := p.Extras[subbands]
	picture, _ := filepath.Abs(path)
	out, _ := filepath.Abs(p.Out)
	switch {
	case !wanted:
		return nil
	case !p.Data:
		return fmt.Errorf("fast mode computes no coefficients; leave out --fast or --%s", subbands)
	case !images.IsImage(path):
		return fmt.Errorf("--%s writes an image; give it a name such as bands.png, not %q", subbands, path)
	case picture == out:
		return fmt.Errorf("--out and --%s are both %s; change one", subbands, path)
	}
	return cmp.Or(files.Distinct(path, p.In...), images.CheckWritable(path, p.rect.Dx(), p.rect.Dy(), p.pictured()))
}

func (p *problem[T]) Save(path string) error {
	if images.IsImage(path) {
		return p.saveImage(path)
	}
	a := arrays.Array[T]{Shape: p.shape.sizes, Data: p.out}
	if p.shape.planesLast {
		a.Data = arrays.Transposed(p.out, p.area())
	}
	if a.Shape == nil {
		a.Shape = []int{p.planes, p.rect.Dy(), p.rect.Dx()}
		if p.planes == 1 {
			a.Shape = a.Shape[1:]
		}
	}
	return arrays.Write(path, a)
}

// saveImage writes 8 bits a sample if they are enough, and otherwise 16.
func (p *problem[T]) saveImage(path string) error {
	// Samples from quantised coefficients ring past the range that they came
	// from, and are clipped. Whole numbers have not been through that.
	ringing := 0.0
	if slices.ContainsFunc(p.out, func(v T) bool { return math.Abs(float64(v)-math.Round(float64(v))) > 0.25 }) {
		ringing = 0.5
	}
	least, most := math.Round(float64(slices.Min(p.out))), math.Round(float64(slices.Max(p.out)))
	maxval := math.MaxUint8
	if most > (1+ringing)*math.MaxUint8 {
		maxval = math.MaxUint16
	}
	if least < -ringing*float64(maxval) || most > (1+ringing)*float64(maxval) {
		return fmt.Errorf("%s cannot hold samples from %.0f to %.0f; use a .npy file", path, least, most)
	}
	m := images.New(p.rect.Dx(), p.rect.Dy(), p.planes, maxval)
	for i, channel := range m.Channels() {
		for j, v := range p.plane(p.out, i).Pix {
			channel[j] = uint16(min(max(float64(v)+0.5, 0), float64(maxval)))
		}
	}
	return images.Write(path, m)
}

// pictured is how many planes the picture of the sub-bands shows: those of a
// colour image, or else the first.
func (p *problem[T]) pictured() int {
	if p.planes == 3 || p.planes == images.MaxChannels {
		return 3
	}
	return 1
}

// SaveExtras writes the picture of the sub-bands.
func (p *problem[T]) SaveExtras() error {
	path, wanted := p.Extras[subbands]
	if !wanted {
		return nil
	}
	coefficients, m := p.out, images.New(p.rect.Dx(), p.rect.Dy(), p.pictured(), math.MaxUint8)
	if p.inverse {
		coefficients = p.in
	}
	for i, plane := range m.Planes {
		picture, err := dwt.Picture(p.plane(coefficients, i), p.levels)
		if err != nil {
			return err
		}
		for j, v := range picture.Pix {
			plane[j] = uint16(v)
		}
	}
	return images.Write(path, m)
}
