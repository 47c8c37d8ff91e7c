package images

import (
	"fmt"
	"image/jpeg"
	"image/png"
	"io"
	"path/filepath"
	"strings"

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
	".pgm":  encodeNetpbm,
	".pnm":  encodeNetpbm,
	".ppm":  encodePPM,
}

const (
	jpegDepth   = 8 // bits of a sample
	jpegQuality = 95
	maxJPEGSide = 65535 // pixels
)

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
	ext := extension(path)
	switch {
	case !IsImage(path):
		return fmt.Errorf("cannot tell the image format of %s: end its name in .png, .jpg, .tif, .pgm or .ppm", path)
	case hasAlpha(channels) && ext != ".png" && ext != ".tif" && ext != ".tiff":
		return fmt.Errorf("%s cannot hold the image's transparency: write .png or .tif", path)
	case channels > 2 && ext == ".pgm":
		return fmt.Errorf("%s cannot hold a colour image: write .ppm or .png", path)
	case max(width, height) > maxJPEGSide && (ext == ".jpg" || ext == ".jpeg"):
		return fmt.Errorf("%s cannot hold a side of more than %d pixels: write .png or .tif", path, maxJPEGSide)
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
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, m.standard(m.Depth()))
}

func encodeJPEG(w io.Writer, m *Image) error {
	return jpeg.Encode(w, m.standard(jpegDepth), &jpeg.Options{Quality: jpegQuality})
}

func encodeTIFF(w io.Writer, m *Image) error {
	return tiff.Encode(w, m.standard(m.Depth()), nil)
}
