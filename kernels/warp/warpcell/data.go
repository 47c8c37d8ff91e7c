package warpcell

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/warp"
)

// maxvals gives the greatest pixel value for each NumPy dtype that warp accepts.
var maxvals = map[string]int{"uint8": math.MaxUint8, "uint16": math.MaxUint16}

// open returns the description of the input picture. If the user gave a file, open sets the keys width and height
// from it. Otherwise the picture takes its size from those keys.
func open(r *kernels.Request) (picture *kit.Picture, err error) {
	switch {
	case len(r.In) == 0:
		return &kit.Picture{Width: r.Int("width"), Height: r.Int("height"), Planes: 1, Maxval: math.MaxUint16}, nil
	case kit.IsArray(r.In[0]):
		picture, err = openArray(r.In[0])
	default:
		picture, err = kit.OpenImage(r.In[0])
	}
	if err != nil {
		return nil, err
	}
	picture.PlanesLast = picture.Planes > 1 // so that a colour image saved as an array has its channels last
	if err := r.Set("width", picture.Width); err != nil {
		return nil, err
	}
	return picture, r.Set("height", picture.Height)
}

// openArray describes a .npy file of 8-bit or 16-bit pixels, whose channels, if any, are its last axis.
func openArray(path string) (*kit.Picture, error) {
	a, err := kit.OpenArray(path)
	if err != nil {
		return nil, err
	}
	hasChannels := len(a.Shape) == 3 && a.Shape[2] <= kit.MaxChannels
	maxval, accepted := maxvals[a.DType]
	switch {
	case !accepted:
		return nil, fmt.Errorf("%s holds %s, and warp takes 8 or 16 bits; save it as uint8 or uint16", path, a.DType)
	case len(a.Shape) != 2 && !hasChannels:
		return nil, fmt.Errorf("%s has the shape %v; give rows x columns, or rows x columns x 1 to %d channels",
			path, a.Shape, kit.MaxChannels)
	}
	picture, err := kit.PictureOf(a, hasChannels)
	if err != nil {
		return nil, err
	}
	picture.Maxval = maxval
	return picture, nil
}

// parseMatrix reads nine numbers, separated by commas, semicolons, spaces or brackets, and normalises them.
func parseMatrix(text string) (m warp.Matrix, err error) {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;[]()", r) }
	fields := strings.FieldsFunc(text, separates)
	if len(fields) != len(m) {
		return m, fmt.Errorf("--matrix has %d numbers; give nine, row by row, as in 1,0,0,0,1,0,0,0,1", len(fields))
	}
	for i, field := range fields {
		m[i], err = strconv.ParseFloat(field, 64)
		if err != nil {
			return m, fmt.Errorf("--matrix has %q; give nine finite numbers", field)
		}
	}
	return m.Normalise()
}

// checkOutput returns an error if the result could not be saved at path. It accepts "", which asks for no file.
func (p *problem) checkOutput(path string) error {
	if path != "" && !kit.IsArray(path) && !kit.IsImage(path) {
		return fmt.Errorf("%s has no extension that warp can write; use .png, .tif, .pgm, .ppm, .jpg or .npy", path)
	}
	return p.picture.CheckName(path)
}

// Load allocates the output. It reads the user's pixels, or makes noise if there is no file.
func (p *problem) Load() (err error) {
	p.out = make([]uint16, p.pixels())
	if p.generated {
		// Neighbouring pixels of noise are unrelated, so sampling at a wrong position shows.
		const seed = 1
		p.in = kit.Noise[uint16](p.pixels(), seed, 0, math.MaxUint16)
		return nil
	}
	p.in, err = kit.LoadPicture[uint16](p.picture)
	return err
}

// Save writes as many bits per pixel as the input had. An image file takes its depth from the picture's Maxval, but an
// array takes it from the pixels' type.
func (p *problem) Save(path string) error {
	if p.picture.Maxval > math.MaxUint8 || kit.IsImage(path) {
		return kit.SavePicture(path, p.picture, p.out)
	}
	narrow := make([]uint8, len(p.out))
	for i, v := range p.out {
		narrow[i] = uint8(v)
	}
	return kit.SavePicture(path, p.picture, narrow)
}
