package warpcell

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/images"
)

// A picture is an image, and the shape that it has as an array.
type picture struct {
	*images.Image
	// channelAxis keeps the third axis of an array that has a single channel.
	channelAxis bool
}

func isArray(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

// noise returns the made-up input. Its steps are as steep as any can be, so a
// wrong position shows.
func noise(l layout) picture {
	m, random := images.New(l.width, l.height, 1, math.MaxUint16), rand.NewPCG(1, 2)
	for i := range m.Planes[0] {
		m.Planes[0][i] = uint16(random.Uint64())
	}
	return picture{Image: m}
}

func readPicture(path string) (picture, error) {
	if !isArray(path) {
		m, err := images.Read(path)
		return picture{Image: m}, err
	}
	a, dtype, err := arrays.ReadTyped[uint16](path)
	if err != nil {
		return picture{}, err
	}
	maxval := map[string]int{"uint8": math.MaxUint8, "uint16": math.MaxUint16}[dtype]
	if maxval == 0 {
		return picture{}, fmt.Errorf("%s holds %s, and warp takes 8 or 16 bits; save it as uint8 or uint16", path, dtype)
	}
	shape := append(a.Shape, 1)
	if len(a.Shape) < 2 || len(a.Shape) > 3 || shape[2] > 4 {
		return picture{}, fmt.Errorf("%s has the shape %v; give rows x columns, or rows x columns x 1 to 4 channels", path, a.Shape)
	}
	m := images.New(shape[1], shape[0], shape[2], maxval)
	for channel, plane := range m.Channels() {
		for i := range plane {
			plane[i] = a.Data[i*shape[2]+channel]
		}
	}
	return picture{m, len(a.Shape) == 3}, nil
}

func (p picture) checkWritable(path string) error {
	if isArray(path) {
		return nil
	}
	if !images.IsImage(path) {
		return fmt.Errorf("%s has no extension that warp can write; use .png, .tif, .pgm, .ppm, .jpg or .npy", path)
	}
	return images.CheckWritable(path, p.Image)
}

func (p picture) write(path string) error {
	switch {
	case !isArray(path):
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
