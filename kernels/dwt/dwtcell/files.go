package dwtcell

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/kernels/dwt"
)

// subbands is the option that names a file for the picture of the sub-bands.
const subbands = "subbands"

// maxChannels is the most planes of an image: red, green, blue and alpha.
const maxChannels = 4

// A shape is how the user's array is arranged, which the output keeps.
type shape struct {
	sizes      []int
	planesLast bool
}

// read takes the input and its sizes from the user's file, if there is one.
func (p *problem[T]) read() error {
	if len(p.In) == 0 {
		return nil
	}
	read := p.readArray
	if images.IsImage(p.In[0]) {
		read = p.readImage
	}
	size, err := read(p.In[0])
	if err != nil {
		return err
	}
	return cmp.Or(p.Set("width", size[2]), p.Set("height", size[1]), p.Set("planes", size[0]))
}

func (p *problem[T]) readImage(path string) (size [3]int, err error) {
	if p.inverse {
		return size, fmt.Errorf("%s is an image, and direction=inverse takes coefficients; give it the .npy that a forward run wrote", path)
	}
	m, err := images.Read(path)
	if err != nil {
		return size, err
	}
	channels := m.Channels()
	p.in = make([]T, 0, len(channels)*m.Height*m.Width)
	for _, channel := range channels {
		for _, v := range channel {
			p.in = append(p.in, T(v))
		}
	}
	return [3]int{len(channels), m.Height, m.Width}, nil
}

func (p *problem[T]) readArray(path string) (size [3]int, err error) {
	a, err := arrays.Read[T](path)
	if err != nil {
		return size, err
	}
	if err := a.CheckFinite(); err != nil {
		return size, fmt.Errorf("%s: %w", path, err)
	}
	rank := len(a.Shape)
	if rank < 1 || rank > 3 {
		return size, fmt.Errorf("%s has the shape %v; dwt takes a row, a plane or a stack of planes", path, a.Shape)
	}
	size = [3]int{1, 1, 1}
	copy(size[3-rank:], a.Shape)
	p.in, p.shape = a.Data, shape{a.Shape, size[0] > maxChannels && size[2] <= maxChannels}
	if p.shape.planesLast {
		size = [3]int{size[2], size[0], size[1]}
		p.in = transposed(p.in, size[0])
	}
	return size, nil
}

// transposed returns the transpose of a matrix that has the given columns.
func transposed[T dwt.Sample](matrix []T, columns int) []T {
	result, rows := make([]T, len(matrix)), len(matrix)/columns
	for i := range rows {
		for j, v := range matrix[i*columns:][:columns] {
			result[j*rows+i] = v
		}
	}
	return result
}

// checkOutputs refuses files that could not be written, before the run.
func (p *problem[T]) checkOutputs() error {
	if images.IsImage(p.Out) {
		switch {
		case !p.inverse:
			return fmt.Errorf("%s cannot hold coefficients; use --out with a .npy file, or --%s for a picture of them", p.Out, subbands)
		case p.planes > maxChannels:
			return fmt.Errorf("%s cannot hold %d planes; use a .npy file", p.Out, p.planes)
		}
		if err := images.CheckWritable(p.Out, newImage(1, 1, p.planes, math.MaxUint8)); err != nil {
			return err
		}
	}
	path, wanted := p.Extras[subbands]
	switch {
	case !wanted:
		return nil
	case !p.Data:
		return fmt.Errorf("fast mode computes no coefficients; leave out --fast or --%s", subbands)
	case !images.IsImage(path):
		return fmt.Errorf("--%s writes an image; give it a name such as bands.png, not %q", subbands, path)
	case filepath.Clean(path) == filepath.Clean(p.Out):
		return fmt.Errorf("--out and --%s are both %s; change one", subbands, path)
	}
	return cmp.Or(files.Distinct(path, p.In...), images.CheckWritable(path, p.newPicture(1, 1)))
}

// newImage returns an image in which a second or fourth plane is alpha.
func newImage(width, height, planes, maxval int) *images.Image {
	m := images.New(width, height, (planes-1)|1, maxval)
	if planes%2 == 0 {
		m.Alpha = make([]uint16, width*height)
	}
	return m
}

func (p *problem[T]) Save(path string) error {
	if images.IsImage(path) {
		return p.saveImage(path)
	}
	a := arrays.Array[T]{Shape: p.shape.sizes, Data: p.out}
	if p.shape.planesLast {
		a.Data = transposed(p.out, p.area())
	}
	if a.Shape == nil {
		if a.Shape = []int{p.planes, p.rect.Dy(), p.rect.Dx()}; p.planes == 1 {
			a.Shape = a.Shape[1:]
		}
	}
	return arrays.Write(path, a)
}

// saveImage writes 8 bits a sample if they are enough, and otherwise 16. Lossy
// samples ring past the range that they came from, and are clipped.
func (p *problem[T]) saveImage(path string) error {
	least, most := float64(slices.Min(p.out)), float64(slices.Max(p.out))
	ringing := 1.5
	if p.arithmetic == integer {
		if ringing = 1; least < 0 || most > math.MaxUint16 {
			return fmt.Errorf("%s cannot hold samples from %.0f to %.0f; use a .npy file", path, least, most)
		}
	}
	maxval := math.MaxUint8
	if most > ringing*math.MaxUint8 {
		maxval = math.MaxUint16
	}
	m := newImage(p.rect.Dx(), p.rect.Dy(), p.planes, maxval)
	for i, channel := range m.Channels() {
		for j, v := range p.plane(p.out, i).Pix {
			channel[j] = uint16(min(max(float64(v)+0.5, 0), float64(maxval)))
		}
	}
	return images.Write(path, m)
}

// newPicture is in colour for a colour image, and otherwise shows the first plane.
func (p *problem[T]) newPicture(width, height int) *images.Image {
	if p.planes == 3 || p.planes == maxChannels {
		return images.New(width, height, 3, math.MaxUint8)
	}
	return images.New(width, height, 1, math.MaxUint8)
}

// SaveExtras writes the picture of the sub-bands.
func (p *problem[T]) SaveExtras() error {
	path, wanted := p.Extras[subbands]
	if !wanted {
		return nil
	}
	coefficients, m := p.out, p.newPicture(p.rect.Dx(), p.rect.Dy())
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
