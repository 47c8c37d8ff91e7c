// Package stream is the part of JPEG 2000 (ITU-T T.800) that lies between coded blocks and a file: the blocks' places
// in the sub-bands, rate control, packets, markers and boxes. On a Cell, this is the work of the PPE, the control core.
//
// To write a file, make a [Stream] with [New], code its blocks, and call [Stream.Write]. [Read] returns a stream whose
// blocks are ready to decode.
package stream

import (
	"fmt"
	"image"

	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
)

// Limits on an image.
const (
	MaxSide    = 1 << 20
	MaxPlanes  = 4
	MaxDepth   = 16
	MaxSamples = 1 << 28
	// MaxLevels is the most decompositions that are written. With more, a coefficient could outgrow the coder's words.
	MaxLevels = 8
	// MaxReadLevels is the standard's limit.
	MaxReadLevels = 32

	// maxBlocks limits the code blocks of an image. A square image of MaxSamples, in blocks of 32 x 32, has about half
	// as many.
	maxBlocks = 1 << 19
)

// A Format gives an image's size and depth, and the wavelet transform that it is coded with.
type Format struct {
	Width, Height int
	Planes        int // grey, grey and alpha, RGB, or RGB and alpha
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

// A precinct is the blocks that share a packet, in a grid for each of its resolution's bands.
type precinct []grid

// A grid is the blocks that a precinct has in one band.
type grid struct {
	blocks  []Block     // row by row
	size    image.Point // in blocks
	layers  tagTree     // codes each block's first layer
	skipped tagTree     // codes how many fewer bit planes each block has than its band's maximum
}

// A partition has the sides of the code blocks, and of each resolution's precincts, as base-2 logarithms.
type partition struct {
	block     image.Point
	precincts []image.Point // by resolution; nil if all have the largest size
}

const (
	blockPower      = 6  // the base-2 logarithm of coder.Side
	largestPrecinct = 15 // likewise, of the side of a precinct
)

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
	return s, s.divide(partition{block: image.Pt(blockPower, blockPower)})
}

// bandsAt returns the bands that a resolution adds to the one below.
func (s *Stream) bandsAt(resolution int) []Band {
	if resolution == 0 {
		return s.bands[:1]
	}
	first := 1 + bandsPerLevel*(resolution-1)
	return s.bands[first:][:bandsPerLevel]
}

// mostParts returns an upper bound on both the number of blocks and the number of precincts in a partition.
func (s *Stream) mostParts(p partition) (most int) {
	for resolution := range s.Levels + 1 {
		sizes := s.sizesAt(p, resolution)
		blocks := 0
		for _, band := range s.bandsAt(resolution) {
			blocks += area(cover(band.Rect.Size(), sizes.block))
		}
		most += s.Planes * max(blocks, area(sizes.count))
	}
	return most
}

// divide makes the precincts and the blocks, unless there would be too many.
func (s *Stream) divide(p partition) error {
	most := s.mostParts(p)
	if most > maxBlocks {
		return fmt.Errorf("the image has %d code blocks, and the limit is %d", most, maxBlocks)
	}

	s.Blocks = make([]Block, 0, most) // never reallocated, since the grids hold slices of it
	s.resolutions = make([][]precinct, s.Levels+1)
	for resolution := range s.resolutions {
		sizes := s.sizesAt(p, resolution)
		bands := s.bandsAt(resolution)
		for plane := range s.Planes {
			for i := range area(sizes.count) {
				grids := make(precinct, len(bands))
				for j := range bands {
					part := piece(bands[j].Rect, sizes.precinct, sizes.count, i)
					grids[j] = s.addGrid(plane, &bands[j], part, sizes.block)
				}
				s.resolutions[resolution] = append(s.resolutions[resolution], grids)
			}
		}
	}
	return nil
}

// resolutionSizes say how one resolution is cut up.
type resolutionSizes struct {
	count           image.Point // the number of precincts across and down
	precinct, block image.Point // the size of each, in coefficients of one band
}

// sizesAt returns how a partition cuts up one resolution.
func (s *Stream) sizesAt(p partition, resolution int) resolutionSizes {
	powers := image.Pt(largestPrecinct, largestPrecinct)
	if p.precincts != nil {
		powers = p.precincts[resolution]
	}
	size := image.Pt(1<<powers.X, 1<<powers.Y)
	whole := dwt.Resolution(s.Rect(), s.Levels-resolution).Size()
	count := cover(whole, size)
	if resolution > 0 {
		size = size.Div(2) // as its bands are half its size
	}
	block := image.Pt(min(1<<p.block.X, size.X), min(1<<p.block.Y, size.Y))
	return resolutionSizes{count: count, precinct: size, block: block}
}

// addGrid cuts a rectangle of a band into blocks of the given size, appends them to s.Blocks, and returns their grid.
func (s *Stream) addGrid(plane int, band *Band, r image.Rectangle, block image.Point) grid {
	first := len(s.Blocks)
	size := cover(r.Size(), block)
	for i := range area(size) {
		s.Blocks = append(s.Blocks, Block{Plane: plane, Band: band, Rect: piece(r, block, size, i)})
	}
	return grid{blocks: s.Blocks[first:], size: size}
}

func area(size image.Point) int { return size.X * size.Y }

// cover returns how many pieces of the given size are needed, across and down, to cover the whole.
func cover(whole, size image.Point) image.Point {
	return image.Pt((whole.X+size.X-1)/size.X, (whole.Y+size.Y-1)/size.Y)
}

// piece cuts r into count pieces of the given size, across and down, and returns the i'th, counting row by row. The
// pieces at the edges are clipped to r.
func piece(r image.Rectangle, size, count image.Point, i int) image.Rectangle {
	column, row := i%count.X, i/count.X
	corner := r.Min.Add(image.Pt(column*size.X, row*size.Y))
	return image.Rectangle{Min: corner, Max: corner.Add(size)}.Intersect(r)
}
