// Package images reads and writes PNG, JPEG, TIFF, PGM and PPM files as planes
// of 16-bit samples.
//
// Reading applies the file's orientation tag, so an image comes out as a viewer shows it.
// If a file uses an unsupported feature, the error names that feature. Samples of 8 or 16
// bits are not scaled, and there is no colour management. A PNG's or TIFF's samples of fewer
// bits are scaled to 8. Only the first page or frame is read.
package images

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/internal/bytesize"
)

// MaxPixels is the area of the largest image that Read takes: that of 16384 x 16384 pixels. The value is a choice,
// which keeps each plane within 512 MiB.
const MaxPixels = 1 << 28

// MaxChannels is the most channels of an image: red, green, blue and alpha.
const MaxChannels = 4

// The numbers of planes that an image can have. Alpha does not count as a plane.
const (
	greyPlanes   = 1
	colourPlanes = 3
)

// The largest values of samples of 8 bits and of 16.
const (
	max8  = math.MaxUint8
	max16 = math.MaxUint16
)

// The largest file that Read takes is one of uncompressed 16-bit RGBA, with an allowance for headers and metadata.
const (
	maxPixelBytes    = 2 * MaxChannels
	maxMetadataBytes = bytesize.MiB
	maxFileBytes     = maxPixelBytes*MaxPixels + maxMetadataBytes
)

// An Image is grey or colour, with or without alpha. Each plane holds
// Width x Height samples, row by row from the top, from 0 to Maxval.
type Image struct {
	Width, Height int
	Maxval        int        // 255 or 65535, or what a PGM or PPM header says
	Planes        [][]uint16 // grey; or red, green and blue
	Alpha         []uint16   // not premultiplied; nil if the image is opaque
	Turned        bool       // set if the file's orientation tag made Read rotate or mirror the stored pixels
}

// New returns an image of zeros with 1 to 4 channels. With 2 or 4 channels, the last is alpha.
func New(width, height, channels, maxval int) *Image {
	samples := make([][]uint16, channels)
	for c := range samples {
		samples[c] = make([]uint16, width*height)
	}
	return FromChannels(width, height, maxval, samples)
}

// FromChannels is the inverse of [Image.Channels]. The image uses the slices in channels without copying them.
func FromChannels(width, height, maxval int, channels [][]uint16) *Image {
	m := &Image{Width: width, Height: height, Maxval: maxval, Planes: channels}
	if hasAlpha(len(channels)) {
		last := len(channels) - 1
		m.Planes = channels[:last:last]
		m.Alpha = channels[last]
	}
	return m
}

// hasAlpha reports whether an image with this many channels has alpha, after its one grey or three colour planes.
func hasAlpha(channels int) bool { return channels == greyPlanes+1 || channels == colourPlanes+1 }

// Depth returns the bits that a sample takes in a file: 8 or 16.
func (m *Image) Depth() int { return 8 * sampleBytes(m.Maxval) }

// sampleBytes returns the bytes that a sample from 0 to maxval takes in a file.
func sampleBytes(maxval int) int {
	if maxval <= max8 {
		return 1
	}
	return 2
}

// Channels returns the planes, followed by Alpha if there is one.
func (m *Image) Channels() [][]uint16 {
	if m.Alpha == nil {
		return m.Planes
	}
	return append(slices.Clip(m.Planes), m.Alpha)
}

func (m *Image) isOpaqueGrey() bool { return len(m.Planes) == greyPlanes && m.Alpha == nil }

// rgb returns a new slice of the red, green and blue planes. If m is grey, each of them is the grey plane.
func (m *Image) rgb() [][]uint16 {
	if len(m.Planes) == greyPlanes {
		return slices.Repeat(m.Planes, colourPlanes)
	}
	return slices.Clone(m.Planes)
}

// Grey returns the image as one grey plane, as it would look on a black background. Each sample is the pixel's Rec. 601
// luma, multiplied by any alpha. For an opaque grey image, Grey returns the image's plane without copying it.
func (m *Image) Grey() []uint16 {
	if m.isOpaqueGrey() {
		return m.Planes[0]
	}
	const ( // the weights, in thousandths
		redWeight   = 299
		greenWeight = 587
		blueWeight  = 114
		allWeights  = 1000
	)
	planes := m.rgb()
	r := planes[0]
	g := planes[1]
	b := planes[2]
	grey := make([]uint16, m.Width*m.Height)
	for i := range grey {
		weighted := redWeight*int(r[i]) + greenWeight*int(g[i]) + blueWeight*int(b[i])
		luma := divideRounding(weighted, allWeights)
		if m.Alpha != nil {
			luma = divideRounding(luma*int(m.Alpha[i]), m.Maxval)
		}
		grey[i] = uint16(luma)
	}
	return grey
}

// divideRounding returns n/d rounded to the nearest integer. n must not be negative.
func divideRounding(n, d int) int { return (n + d/2) / d }
