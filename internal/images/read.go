package images

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"

	"github.com/bep/imagemeta"

	"github.com/cellbench/cellbench/internal/files"
)

// Read reads the image at path. It detects the format from the file's contents.
func Read(path string) (*Image, error) {
	data, err := files.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	m, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// decode reads the contents of an image file, in the format that its first bytes indicate.
func decode(data []byte) (*Image, error) {
	begins := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	text := bytes.TrimPrefix(data, []byte("\ufeff")) // a text editor may add a byte order mark to a plain PGM or PPM
	netpbm, isNetpbm := netpbmFormatOf(text)
	switch {
	case isNetpbm:
		return decodeNetpbm(text, netpbm)
	case begins("\x89PNG"):
		return decodePNG(data)
	case begins("\xff\xd8"):
		return decodeJPEG(data)
	case begins("II*\x00"), begins("MM\x00*"):
		return decodeTIFF(data)
	case begins("II+\x00"), begins("MM\x00+"):
		return nil, unsupported("TIFF", "the 64-bit offsets of BigTIFF")
	}
	return nil, errors.New("not a PNG, JPEG, TIFF, PGM or PPM image: convert it to one of these")
}

const (
	// bestDeflateRatio is the most that deflate can compress any data: its longest match, of 258 bytes, takes at
	// least 2 bits.
	bestDeflateRatio = 258 * 8 / 2
	// maxPixelsPerByte bounds the pixels that one byte of a PNG file can encode: one-bit pixels, at deflate's best
	// ratio. It holds for JPEG too, which spends at least a bit on each block of 64 pixels. It exposes a false size in
	// a header before memory is allocated. TIFF has no such bound.
	maxPixelsPerByte = 8 * bestDeflateRatio
)

func decodePNG(data []byte) (*Image, error) {
	m, err := decodeStandard(data, maxPixelsPerByte*len(data))
	if err != nil {
		return nil, err
	}
	// image/png expands grey with alpha to RGBA. The colour type in the IHDR chunk says whether the file was grey.
	// The standard puts that chunk first, but image/png does not insist.
	const (
		firstChunkNameAt = 12 // an offset in the file
		colourTypeAt     = 25 // likewise
		colourBit        = 2  // clear in the two grey types
	)
	if !bytes.HasPrefix(data[firstChunkNameAt:], []byte("IHDR")) {
		return nil, unreadable(errors.New("its first chunk is not IHDR"))
	}
	if data[colourTypeAt]&colourBit == 0 {
		m.Planes = m.Planes[:greyPlanes]
	}
	m.orient(readTags(data, imagemeta.PNG))
	return m, nil
}

func decodeJPEG(data []byte) (*Image, error) {
	feature := unsupportedJPEGFeature(data)
	if feature != "" {
		return nil, unsupported("JPEG", feature)
	}
	m, err := decodeStandard(data, maxPixelsPerByte*len(data))
	if err != nil {
		return nil, err
	}
	m.orient(readTags(data, imagemeta.JPEG))
	return m, nil
}

func decodeTIFF(data []byte) (*Image, error) {
	t := readTags(data, imagemeta.TIFF)
	if len(t) == 0 {
		return nil, unreadable(errors.New("it has no tags"))
	}
	feature := t.unsupportedTIFFFeature()
	if feature != "" {
		return nil, unsupported("TIFF", feature)
	}
	m, err := decodeStandard(data, MaxPixels)
	if err != nil {
		return nil, err
	}
	m.correctFax(t)
	m.orient(t)
	return m, nil
}

// decodeStandard decodes data with the decoder that is registered in package image. capacity is the most pixels that
// the file could hold; a header that claims more is an error.
func decodeStandard(data []byte, capacity int) (*Image, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, unreadable(err)
	}
	if err := checkSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	if config.Width*config.Height > capacity {
		return nil, cutShort(config.Width, config.Height)
	}
	src, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, unreadable(err)
	}
	return fromStandard(src), nil
}

// checkSize returns an error if the image is empty or has more than MaxPixels.
func checkSize(width, height int) error {
	if width < 1 || height < 1 {
		return fmt.Errorf("the image is empty: it has %d x %d pixels", width, height)
	}
	if width > MaxPixels/height { // width*height could overflow
		return fmt.Errorf("%d x %d pixels are over the limit of %d million: crop or shrink the image",
			width, height, MaxPixels/1_000_000)
	}
	return nil
}

func cutShort(width, height int) error {
	return fmt.Errorf("the file is cut short: it cannot hold the %d x %d pixels that its header promises",
		width, height)
}

// unreadable rewords a decoder's error as advice.
func unreadable(err error) error {
	if feature, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		return unsupported("JPEG", "an unsupported feature ("+string(feature)+")")
	}
	return fmt.Errorf("the image is damaged or of an unusual kind (%w): save it again as PNG", err)
}

func unsupported(format, feature string) error {
	return fmt.Errorf("cannot read a %s that has %s: save it as PNG", format, feature)
}
