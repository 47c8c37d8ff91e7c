// Package images reads and writes PNG, JPEG, TIFF, PGM and PPM files as planes
// of 16-bit samples. Samples keep the values that the file gave them: there is
// no scaling, colour management or EXIF rotation on reading.
package images

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/image/tiff"

	"github.com/cellbench/cellbench/internal/files"
)

// MaxPixels is the area of the largest image that Read takes.
const MaxPixels = 1 << 28

// MaxChannels is the most channels of an image: red, green, blue and alpha.
const MaxChannels = 4

const maxFile = 8*MaxPixels + 1<<20 // bytes: 16-bit RGBA and its metadata

// An Image is grey or colour, with or without alpha. Each plane holds
// Width x Height samples, row by row from the top, from 0 to Maxval.
type Image struct {
	Width, Height int
	Maxval        int        // 255 or 65535, or what a PGM or PPM header says
	Planes        [][]uint16 // grey; or red, green and blue
	Alpha         []uint16   // not premultiplied; nil if the image is opaque
}

// New returns an image of zeros with 1 to 4 channels. A second or fourth is alpha.
func New(width, height, channels, maxval int) *Image {
	m := &Image{Width: width, Height: height, Maxval: maxval, Planes: make([][]uint16, (channels-1)|1)}
	if channels%2 == 0 {
		m.Alpha = make([]uint16, width*height)
	}
	for i := range m.Planes {
		m.Planes[i] = make([]uint16, width*height)
	}
	return m
}

// Depth returns the bits that a sample takes in a file: 8 or 16.
func (m *Image) Depth() int {
	if m.Maxval < 256 {
		return 8
	}
	return 16
}

// Channels returns the planes, followed by Alpha if there is one.
func (m *Image) Channels() [][]uint16 {
	if m.Alpha == nil {
		return m.Planes
	}
	return append(m.Planes[:len(m.Planes):len(m.Planes)], m.Alpha)
}

// Grey returns the only plane of a grey image, or the Rec. 601 luma of a
// colour one.
func (m *Image) Grey() []uint16 {
	if len(m.Planes) == 1 {
		return m.Planes[0]
	}
	grey := make([]uint16, m.Width*m.Height)
	r, g, b := m.Planes[0], m.Planes[1], m.Planes[2]
	for i := range grey {
		grey[i] = uint16((299*uint32(r[i]) + 587*uint32(g[i]) + 114*uint32(b[i]) + 500) / 1000)
	}
	return grey
}

// Read reads an image, whose format it tells from the contents.
func Read(path string) (*Image, error) {
	data, err := files.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	m, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func decode(data []byte) (*Image, error) {
	if text := bytes.TrimPrefix(data, []byte("\ufeff")); isNetpbm(text) { // an editor may mark P2 as UTF-8
		return decodeNetpbm(text)
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, errors.New("not a PNG, JPEG, TIFF, PGM or PPM image: convert it to one of these")
	} else if err != nil {
		return nil, unreadable(err)
	}
	if err := checkSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	// No PNG or JPEG is denser than one-bit pixels at deflate's best ratio.
	if format != "tiff" && config.Width*config.Height > 8*1032*len(data) {
		return nil, cutShort(config.Width, config.Height)
	}
	src, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, unreadable(err)
	}
	m := fromStandard(src)
	// image/png expands grey with alpha to RGBA; IHDR's colour type tells.
	const colourType, colourBit = 25, 2
	if format == "png" && data[colourType]&colourBit == 0 {
		m.Planes = m.Planes[:1]
	}
	return m, nil
}

func checkSize(width, height int) error {
	if width < 1 || height < 1 {
		return fmt.Errorf("the image is empty: it has %d x %d pixels", width, height)
	}
	if width > MaxPixels/height {
		return fmt.Errorf("%d x %d pixels are over the limit of %d million: crop or shrink the image", width, height, MaxPixels/1000000)
	}
	return nil
}

func cutShort(width, height int) error {
	return fmt.Errorf("the file is cut short: it cannot hold the %d x %d pixels that its header promises", width, height)
}

func unreadable(err error) error {
	return fmt.Errorf("the image is damaged or of an unusual kind (%w): save it again as PNG", err)
}

// encoders maps each extension to its writer.
var encoders = map[string]func(io.Writer, *Image) error{
	".png": encodePNG,
	".jpg": encodeJPEG, ".jpeg": encodeJPEG,
	".tif": encodeTIFF, ".tiff": encodeTIFF,
	".pgm": encodeNetpbm, ".pnm": encodeNetpbm, ".ppm": encodePPM,
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// IsImage reports whether path has the extension of a format that Write knows.
func IsImage(path string) bool { return encoders[extension(path)] != nil }

// CheckWritable refuses, before a long computation, a path that Write would
// refuse for an image of this size and number of channels.
func CheckWritable(path string, width, height, channels int) error {
	if err := checkFormat(path, width, height, channels); err != nil {
		return err
	}
	return files.CheckWritable(path)
}

// checkFormat refuses a format that would lose an image's colour or alpha.
func checkFormat(path string, width, height, channels int) error {
	switch ext := extension(path); {
	case !IsImage(path):
		return fmt.Errorf("cannot tell the image format of %s: end its name in .png, .jpg, .tif, .pgm or .ppm", path)
	case channels%2 == 0 && ext != ".png" && ext != ".tif" && ext != ".tiff":
		return fmt.Errorf("%s cannot hold the image's transparency: write .png or .tif", path)
	case channels > 2 && ext == ".pgm":
		return fmt.Errorf("%s cannot hold a colour image: write .ppm or .png", path)
	case max(width, height) > 65535 && (ext == ".jpg" || ext == ".jpeg"):
		return fmt.Errorf("%s cannot hold a side of more than 65535 pixels: write .png or .tif", path)
	}
	return nil
}

// Write saves m, whole or not at all, in the format that path's extension
// names. PGM and PPM keep Maxval. PNG and TIFF scale it to the full range of
// m's depth, and JPEG to 8 bits. Samples above Maxval are clipped.
func Write(path string, m *Image) error {
	if err := checkFormat(path, m.Width, m.Height, len(m.Channels())); err != nil {
		return err
	}
	return files.Write(path, func(w io.Writer) error { return encoders[extension(path)](w, m) })
}

func encodePNG(w io.Writer, m *Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, m.standard(m.Depth()))
}

func encodeJPEG(w io.Writer, m *Image) error {
	return jpeg.Encode(w, m.standard(8), &jpeg.Options{Quality: 95})
}

func encodeTIFF(w io.Writer, m *Image) error {
	return tiff.Encode(w, m.standard(m.Depth()), nil)
}
