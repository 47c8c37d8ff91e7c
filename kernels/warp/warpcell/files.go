package warpcell

import (
	"cmp"
	"fmt"
	"math"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/kernels"
)

// A picture is an image, and the shape that it has as an array.
type picture struct {
	*images.Image
	// channelAxis keeps the third axis of an array that has a single channel.
	channelAxis bool
}

// maxvals has the dtypes that an array may have.
var maxvals = map[string]int{"uint8": math.MaxUint8, "uint16": math.MaxUint16}

// open takes the sizes from the user's file, if there is one. It reads an image
// at once, and returns an array to be loaded later.
func (p *problem) open(r *kernels.Request) (array *arrays.File, err error) {
	var width, height int
	switch {
	case len(r.In) == 0:
		return nil, nil
	case arrays.IsArray(r.In[0]):
		if array, err = openArray(r.In[0]); err != nil {
			return nil, err
		}
		height, width = array.Shape[0], array.Shape[1]
		p.channels = array.Len() / (width * height)
	default:
		if p.in.Image, err = images.Read(r.In[0]); err != nil {
			return nil, err
		}
		width = p.in.Width
		height = p.in.Height
		p.channels = len(p.in.Channels())
	}
	return array, cmp.Or(r.Set("width", width), r.Set("height", height))
}

func openArray(path string) (*arrays.File, error) {
	f, err := arrays.Open(path)
	switch {
	case err != nil:
		return nil, err
	case maxvals[f.DType] == 0:
		return nil, fmt.Errorf("%s holds %s, and warp takes 8 or 16 bits; save it as uint8 or uint16", path, f.DType)
	case len(f.Shape) != 2 && (len(f.Shape) != 3 || f.Shape[2] > images.MaxChannels):
		return nil, fmt.Errorf("%s has the shape %v; give rows x columns, or rows x columns x 1 to 4 channels",
			path, f.Shape)
	}
	return f, nil
}

func load(f *arrays.File) (picture, error) {
	a, err := arrays.Load[uint16](f)
	if err != nil {
		return picture{}, err
	}
	channels := f.Len() / (f.Shape[0] * f.Shape[1])
	m := images.New(f.Shape[1], f.Shape[0], channels, maxvals[f.DType])
	for channel, plane := range m.Channels() {
		for i := range plane {
			plane[i] = a.Data[i*channels+channel]
		}
	}
	return picture{m, len(f.Shape) == 3}, nil
}

func (p *problem) checkOutput(path string) error {
	switch {
	case path == "" || arrays.IsArray(path):
		return arrays.CheckName(path)
	case !images.IsImage(path):
		return fmt.Errorf("%s has no extension that warp can write; use .png, .tif, .pgm, .ppm, .jpg or .npy", path)
	}
	return images.CheckWritable(path, p.width, p.height, p.channels)
}

func (p *problem) Save(path string) error { return p.out.write(path) }

func (p picture) write(path string) error {
	switch {
	case !arrays.IsArray(path):
		return images.Write(path, p.Image)
	case p.Depth() == 8:
		return arrays.Write(path, interleave[uint8](p))
	}
	return arrays.Write(path, interleave[uint16](p))
}

func interleave[T uint8 | uint16](p picture) arrays.Array[T] {
	planes := p.Channels()
	a := arrays.Array[T]{Shape: []int{p.Height, p.Width}, Data: make([]T, len(planes)*p.Width*p.Height)}
	if len(planes) > 1 || p.channelAxis {
		a.Shape = append(a.Shape, len(planes))
	}
	for channel, plane := range planes {
		for i, v := range plane {
			a.Data[i*len(planes)+channel] = T(v)
		}
	}
	return a
}
