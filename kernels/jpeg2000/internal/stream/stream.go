// Package stream is the part of JPEG 2000 (ITU-T T.800) that lies between coded blocks and a file: the blocks' places
// in the sub-bands, rate control, packets, markers and boxes. On a Cell, this is the work of the PPE, the control core.
//
// Each level of the wavelet transform splits a plane into four sub-bands: LL, HL, LH and HH, named for the low-pass or
// high-pass filter across and then down. The next level splits LL again. Resolution 0 is the last LL, and each higher
// resolution adds the other three bands of one level. A resolution is cut into precincts, and they into code blocks. A
// block's code is a series of coding passes, which a file may spread over several layers of rising quality.
//
// To write a file, make a [Stream] with [New], code its blocks, and call [Stream.Write]. [Read] returns a stream whose
// blocks are ready to decode.
package stream

import (
	"fmt"
	"image"
	"math"

	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
)

// Limits on an image.
const (
	// MaxSide and MaxSamples are choices, far below the standard's limits. They bound the memory that a file's header
	// can ask for: MaxSamples coefficients take 1 GiB.
	MaxSide    = 1 << 20
	MaxSamples = 1 << 28
	MaxPlanes  = 4  // RGB and alpha
	MaxDepth   = 16 // a sample is held in a uint16
	// MaxLevels is the most decompositions that are written. With more, a coefficient could outgrow the coder's words.
	MaxLevels = 8
	// MaxReadLevels is the standard's limit.
	MaxReadLevels = 32

	// maxBlocks limits the code blocks of an image, and also its precincts. A square image of MaxSamples, in blocks of
	// 32 x 32, has about half as many.
	maxBlocks = 1 << 19
)

// A Format gives an image's size and depth, and the wavelet transform that it is coded with.
type Format struct {
	Width, Height int
	Planes        int // components, from 1 to 4: grey; grey and alpha; RGB; or RGB and alpha
	Depth         int // bits in a sample
	Levels        int // decompositions
	// Irreversible chooses the 9/7 wavelet and quantisation, in float32. Otherwise it is the 5/3, in int32.
	Irreversible bool
}

// Rect returns the bounds of a plane.
func (f Format) Rect() image.Rectangle { return image.Rect(0, 0, f.Width, f.Height) }

// Samples counts the samples of all planes.
func (f Format) Samples() int { return f.Width * f.Height * f.Planes }

// RawBytes returns the size of the uncompressed samples, at Depth bits each.
func (f Format) RawBytes() float64 { return float64(f.Samples()) * float64(f.Depth) / 8 }

// RoundingError bounds the floating-point error in a coefficient or an unrounded sample of the irreversible transform,
// in the units of a sample.
func (f Format) RoundingError() float64 {
	roundings := f.Levels + 1 // the colour transform rounds too
	sampleRange := math.Ldexp(1, f.Depth)
	return dwt.RoundingPerLevel * float64(roundings) * sampleRange
}

// check returns an error if the format is beyond the package's limits, or has more than limit samples.
func (f Format) check(limit int) error {
	switch {
	case min(f.Width, f.Height) < 1 || max(f.Width, f.Height) > MaxSide:
		return fmt.Errorf("the image is %d x %d, and a side may be from 1 to %d", f.Width, f.Height, MaxSide)
	case f.Planes < 1 || f.Planes > MaxPlanes:
		return fmt.Errorf("the image has %d components, and may have from 1 to %d", f.Planes, MaxPlanes)
	case f.Depth < 1 || f.Depth > MaxDepth:
		return fmt.Errorf("the image has samples of %d bits, and may have from 1 to %d", f.Depth, MaxDepth)
	case f.Samples() > limit:
		return fmt.Errorf("the image has %d samples, and the limit is %d", f.Samples(), limit)
	}
	return nil
}

// Colours is the number of planes that a colour transform mixes.
const Colours = 3

// A Stream is an image of one tile, as code blocks.
type Stream struct {
	Format
	// Mixed says that the first three planes have a colour transform: the standard's multiple component transform.
	Mixed bool
	// Blocks tile every plane's coefficients. Those of the lowest resolution come first.
	Blocks []Block

	bands       []Band       // LL, and then HL, LH and HH of each level from the coarsest
	guardBits   int          // the bits by which a coefficient may exceed its band's nominal range
	resolutions [][]precinct // the precincts of each resolution, plane after plane
}

// A Block is a rectangle of coefficients that is coded alone.
type Block struct {
	Plane int
	Band  *Band
	Rect  image.Rectangle // in the transformed plane, which has the bands side by side

	BitPlanes int    // the number of bits in the largest quantised magnitude
	Passes    int    // the number of coding passes in Code
	Code      []byte // may share memory with the file that was read

	cuts       []coder.Pass // the truncation points, one for each pass that was encoded
	lengthBits int          // the width of a packet header's field for the bytes of one pass: the standard's Lblock
}

// SetCode stores the encoder's results for the block.
func (b *Block) SetCode(bitPlanes int, code []byte, passes []coder.Pass) {
	b.BitPlanes = bitPlanes
	b.Passes = len(passes)
	b.Code = code
	b.cuts = passes
}

// Shape describes the block to the coder.
func (b *Block) Shape() coder.Shape {
	return coder.Shape{Width: b.Rect.Dx(), Height: b.Rect.Dy(), Orientation: int(b.Band.Orientation)}
}

// New returns the stream of an image, with no block coded yet. It reduces f.Levels if the image is too small for so
// many.
func New(f Format) (*Stream, error) {
	if err := f.check(MaxSamples); err != nil {
		return nil, err
	}
	if f.Levels < 0 || f.Levels > MaxLevels {
		return nil, fmt.Errorf("there are %d levels; use from 0 to %d", f.Levels, MaxLevels)
	}
	f.Levels = dwt.Depth(f.Rect(), f.Levels)
	s := &Stream{Format: f, Mixed: f.Planes >= Colours, bands: bandsOf(f)}
	s.chooseSteps()
	if err := s.divide(partition{block: image.Pt(blockPower, blockPower)}); err != nil {
		return nil, err
	}
	return s, nil
}
