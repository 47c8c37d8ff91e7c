// Package jpeg2000 encodes and decodes images in Part 1 of JPEG 2000 (ITU-T T.800), as JP2 files or bare codestreams.
//
// [Encode] shifts the samples' level, transforms the colours, takes the wavelet transform of package dwt, and codes the
// coefficients in blocks of 64 x 64, in parallel. It then truncates the blocks to fit any rate that is set, and writes
// them as one tile of one layer. [Decode] reads any number of layers. For the features of the standard that it lacks,
// it returns an error that names the feature.
package jpeg2000

import (
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
)

// Limits on an image, and on [Options.Levels].
const (
	MaxSide    = stream.MaxSide // the width or the height, in pixels
	MaxPlanes  = stream.MaxPlanes
	MaxDepth   = stream.MaxDepth   // bits in a sample
	MaxSamples = stream.MaxSamples // in all the planes together
	MaxLevels  = stream.MaxLevels
)

// DefaultLevels is the number of decompositions that most encoders make.
const DefaultLevels = 5

// An Image is planes of samples, each row by row from the top.
type Image struct {
	Width, Height int
	Depth         int        // bits in a sample
	Planes        [][]uint16 // grey, or red, green and blue; then alpha, if there is any
}

// NewImage returns a black image.
func NewImage(width, height, planes, depth int) *Image {
	m := &Image{Width: width, Height: height, Depth: depth}
	for range planes {
		m.Planes = append(m.Planes, make([]uint16, width*height))
	}
	return m
}

func (m *Image) row(plane, y int) []uint16 { return m.Planes[plane][y*m.Width:][:m.Width] }

// Brightest returns the greatest sample that fits the image's depth.
func (m *Image) Brightest() int { return (1 << m.Depth) - 1 }

// checkSamples returns an error if a plane has the wrong length, or a sample that does not fit the depth.
func (m *Image) checkSamples() error {
	for i, plane := range m.Planes {
		if len(plane) != m.Width*m.Height {
			return fmt.Errorf("plane %d has %d samples, not %d x %d", i, len(plane), m.Width, m.Height)
		}
		most := slices.Max(plane)
		if int(most) > m.Brightest() {
			return fmt.Errorf("plane %d has the sample %d, which needs over %d bits", i, most, m.Depth)
		}
	}
	return nil
}

// PSNR returns the peak signal-to-noise ratio between two images of one size and depth, in decibels. It is
// infinite if they are equal.
func PSNR(a, b *Image) float64 {
	peak := float64(a.Brightest())
	return 20 * math.Log10(peak/RMSError(a, b))
}

// RMSError returns the root mean square of the differences between the samples of two images of one size.
func RMSError(a, b *Image) float64 {
	var squares float64
	for plane, samples := range a.Planes {
		for i, v := range samples {
			difference := float64(v) - float64(b.Planes[plane][i])
			squares += difference * difference
		}
	}
	samples := float64(len(a.Planes) * a.Width * a.Height)
	return math.Sqrt(squares / samples)
}

// Options say how to encode.
type Options struct {
	// Rate limits the file's size, as a share of the size of the samples at Depth bits each. With 0 the coding is
	// lossless, by the 5/3 wavelet; otherwise it is lossy, by the 9/7.
	Rate float64
	// Levels is the number of decompositions, such as [DefaultLevels].
	Levels int
	// Boxed asks for a JP2 file (.jp2), and not a bare codestream (.j2k).
	Boxed bool
}

// Encode returns an image as a JPEG 2000 file, which does not depend on the number of threads. If threads is 0 it uses
// every core.
func Encode(m *Image, o Options, threads int) ([]byte, error) {
	if !(o.Rate >= 0 && o.Rate <= 1) { // so that a NaN fails
		return nil, fmt.Errorf("the rate is %g, and may be from 0 to 1", o.Rate)
	}
	s, err := stream.New(stream.Format{
		Width: m.Width, Height: m.Height, Planes: len(m.Planes), Depth: m.Depth,
		Levels: o.Levels, Irreversible: o.Rate > 0,
	})
	if err != nil {
		return nil, err
	}
	if err := m.checkSamples(); err != nil {
		return nil, err
	}
	if s.Irreversible {
		irreversible.encode(s, m, threads)
	} else {
		reversible.encode(s, m, threads)
	}
	return s.Write(stream.Target{Rate: o.Rate, Boxed: o.Boxed})
}

// Decode returns the image in a JP2 file or a codestream, and refuses an image of more than limit samples. If threads
// is 0 it uses every core. The whole file is checked before the image is allocated.
//
// JPEG 2000 has no checksum, so damage within a block's code gives wrong samples and no error.
func Decode(file []byte, limit, threads int) (*Image, error) {
	s, err := stream.Read(file, limit)
	if err != nil {
		return nil, err
	}
	if s.Irreversible {
		return irreversible.decode(s, threads), nil
	}
	return reversible.decode(s, threads), nil
}
