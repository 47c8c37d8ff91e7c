package images

import (
	"fmt"
	"slices"
)

// Values of TIFF's tags, from the TIFF 6.0 specification and libtiff.
const (
	// Compression
	uncompressed = 1
	group3       = 3
	group4       = 4
	lzw          = 5
	deflate      = 8
	packBits     = 32773
	oldDeflate   = 32946

	// PhotometricInterpretation
	whiteIsZero   = 0
	blackIsZero   = 1
	rgbColour     = 2
	paletteColour = 3

	// ExtraSamples
	associatedAlpha   = 1
	unassociatedAlpha = 2

	// Each of these is the default value of the tag named beside it.
	unsignedSamples = 1 // SampleFormat
	chunky          = 1 // PlanarConfiguration: a pixel's samples lie together
	highBitFirst    = 1 // FillOrder
	noPredictor     = 1 // Predictor
)

// readableCompressions lists the values of Compression that x/image/tiff decodes.
var readableCompressions = []int{uncompressed, group3, group4, lzw, deflate, packBits, oldDeflate}

// These maps name the unsupported values of tags, for error messages.
var (
	compressionNames = map[int]string{
		2:     "CCITT run-length",
		6:     "JPEG",
		7:     "JPEG",
		34661: "JBIG",
		34712: "JPEG 2000",
		34887: "LERC",
		34925: "LZMA",
		50000: "Zstandard",
		50001: "WebP",
	}
	colourNames = map[int]string{
		5:     "CMYK",
		6:     "YCbCr",
		8:     "Lab",
		9:     "Lab",
		10:    "Lab",
		32803: "camera raw",
		34892: "camera raw",
	}
	sampleNames = map[int]string{2: "signed", 3: "floating-point"}
)

// nameOf returns the name of a tag's value, or its number if it has no name.
func nameOf(names map[int]string, value int) string {
	if name, ok := names[value]; ok {
		return name
	}
	return fmt.Sprint("type ", value)
}

// unsupportedTIFFFeature returns a description of a feature of the TIFF file that x/image/tiff would refuse, or would
// misread because it ignores some tags. It returns "" if there is none.
func (t tags) unsupportedTIFFFeature() string {
	const (
		reducedResolution = 1 // a bit of SubfileType
		twoDimensional    = 1 // a bit of T4Options
		fillBits          = 4 // a bit of T4Options
	)
	const missing = -1 // stands for a tag that is absent and has no default
	compression := t.first("Compression", uncompressed)
	colour := t.first("PhotometricInterpretation", missing)
	samples := t.first("SamplesPerPixel", 1)
	bits := t.first("BitsPerSample", 1)
	sampleFormat := t.first("SampleFormat", unsignedSamples)
	extraSample := t.first("ExtraSamples", missing)
	extraIsAlpha := extraSample == associatedAlpha || extraSample == unassociatedAlpha
	hasPredictor := t.first("Predictor", noPredictor) != noPredictor
	group3Options := 0
	if compression == group3 {
		group3Options = t.first("T4Options", 0)
	}
	usableSamples := 1 // grey, or an index into the palette
	if colour == rgbColour {
		usableSamples = colourPlanes
		if extraIsAlpha {
			usableSamples = MaxChannels
		}
	}
	switch {
	case t.first("SubfileType", 0)&reducedResolution != 0:
		return "a thumbnail as its first image, as a camera's raw file has"
	case !slices.Contains(readableCompressions, compression):
		return nameOf(compressionNames, compression) + " compression"
	case colour < whiteIsZero: // missing, or negative in a damaged file
		return "no PhotometricInterpretation tag, which tells black from white"
	case colour > paletteColour:
		return nameOf(colourNames, colour) + " colour"
	case sampleFormat != unsignedSamples:
		return nameOf(sampleNames, sampleFormat) + " samples"
	case bits != 1 && bits != 8 && bits != 16:
		return fmt.Sprint(bits, " bits per sample")
	case colour != rgbColour && samples == 2 && extraIsAlpha:
		return "alpha beside grey or a palette"
	case samples > usableSamples:
		return "extra channels"
	case samples > 1 && t.first("PlanarConfiguration", chunky) != chunky:
		return "a planar configuration, with each channel stored apart"
	case t.first("FillOrder", highBitFirst) != highBitFirst && !t.isFax():
		return "FillOrder 2, with the bits of each byte reversed"
	case group3Options&twoDimensional != 0:
		return "two-dimensional Group 3 compression"
	case group3Options&fillBits != 0:
		return "Group 3 compression with fill bits"
	case hasPredictor && (compression == uncompressed || compression == packBits):
		return "a predictor without LZW or Deflate compression"
	}
	return ""
}

// isFax reports whether the image has one of the CCITT fax compressions.
func (t tags) isFax() bool {
	compression := t.first("Compression", uncompressed)
	return compression == group3 || compression == group4
}

// correctFax inverts m if it is a fax-compressed image whose tags say that zero is black. x/image/tiff decodes the
// zeros of a fax as white, whatever the tags say.
func (m *Image) correctFax(t tags) {
	if !t.isFax() || t.first("PhotometricInterpretation", whiteIsZero) != blackIsZero {
		return
	}
	for i, v := range m.Planes[0] {
		m.Planes[0][i] = uint16(m.Maxval) - v
	}
}
