package images

import (
	"fmt"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/tiff"

	"github.com/cellbench/cellbench/internal/files"
)

// encoders maps each extension to its writer.
var encoders = map[string]func(io.Writer, *Image) error{
	".png":  encodePNG,
	".jpg":  encodeJPEG,
	".jpeg": encodeJPEG,
	".tif":  encodeTIFF,
	".tiff": encodeTIFF,
	".pgm":  EncodeNetpbm,
	".pnm":  EncodeNetpbm,
	".ppm":  encodePPM,
}

const (
	jpegDepth   = 8     // bits of a sample; image/jpeg supports no other depth
	jpegQuality = 95    // out of 100: a choice, which accepts a larger file for less loss
	maxJPEGSide = 65535 // pixels; the header has 16 bits for each side
)

// IsImage reports whether path has the extension of a format that Write knows.
func IsImage(path string) bool { return encoders[files.Extension(path)] != nil }

// CheckWritable returns an error if Write could not save an image of this size and number of channels at path. Call it
// before a long computation.
func CheckWritable(path string, width, height, channels int) error {
	if err := checkFormat(path, width, height, channels); err != nil {
		return err
	}
	return files.CheckWritable(path)
}

// checkFormat returns an error if path's extension names no known format, or a format that cannot hold the image's
// colour, alpha or size.
func checkFormat(path string, width, height, channels int) error {
	ext := files.Extension(path)
	isColour := channels >= colourPlanes
	isJPEG := ext == ".jpg" || ext == ".jpeg"
	holdsAlpha := ext == ".png" || ext == ".tif" || ext == ".tiff"
	switch {
	case !IsImage(path):
		return fmt.Errorf("cannot tell the image format of %s: end its name in .png, .jpg, .tif, .pgm or .ppm", path)
	case hasAlpha(channels) && !holdsAlpha:
		return fmt.Errorf("%s cannot hold the image's transparency: write .png or .tif", path)
	case isColour && ext == ".pgm":
		return fmt.Errorf("%s cannot hold a colour image: write .ppm or .png", path)
	case isJPEG && max(width, height) > maxJPEGSide:
		return fmt.Errorf("%s cannot hold a side of more than %d pixels: write .png or .tif", path, maxJPEGSide)
	}
	return nil
}

// Write saves m in the format that path's extension names. If it fails, any existing file is left as it was. PGM and
// PPM keep the samples and Maxval. PNG and TIFF scale the samples to the full range of m's depth, and JPEG scales them
// to 8 bits. Samples above Maxval are clipped.
func Write(path string, m *Image) error {
	if err := checkFormat(path, m.Width, m.Height, len(m.Channels())); err != nil {
		return err
	}
	encode := encoders[files.Extension(path)]
	return files.Write(path, func(w io.Writer) error { return encode(w, m) })
}

func encodePNG(w io.Writer, m *Image) error {
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, m.toStandard(m.Depth()))
}

func encodeJPEG(w io.Writer, m *Image) error {
	return jpeg.Encode(w, m.toStandard(jpegDepth), &jpeg.Options{Quality: jpegQuality})
}

func encodeTIFF(w io.Writer, m *Image) error {
	return tiff.Encode(w, m.toStandard(m.Depth()), nil)
}
