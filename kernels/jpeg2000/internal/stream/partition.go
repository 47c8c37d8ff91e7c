package stream

import (
	"fmt"
	"image"

	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/dwt"
)

// A precinct holds the code blocks of one rectangle of a resolution, in a grid for each of the resolution's bands. In a
// file, one packet carries one layer of the code of all these blocks.
type precinct []grid

// A grid is the blocks that a precinct has in one band.
type grid struct {
	blocks []Block     // row by row
	count  image.Point // the number of blocks across and down

	// The tag trees are nil until [grid.makeTrees] is called.
	inclusion tagTree // codes the first layer that includes each block
	skipped   tagTree // codes how many fewer bit planes each block has than its band's maximum
}

// A partition has the sides of the code blocks, and of each resolution's precincts, as base-2 logarithms.
type partition struct {
	block     image.Point
	precincts []image.Point // by resolution; nil if all have the largest size
}

const (
	blockPower       = 6  // the base-2 logarithm of coder.Side
	maxPrecinctPower = 15 // the base-2 logarithm of the longest side that a precinct can have
)

// mostPieces returns an upper bound on both the number of blocks and the number of precincts in a partition.
func (s *Stream) mostPieces(p partition) (most int) {
	for resolution := range s.Levels + 1 {
		sizes := s.sizesAt(p, resolution)
		blocks := 0
		for _, band := range s.bandsAt(resolution) {
			count := cover(band.Rect.Size(), sizes.block)
			blocks += area(count)
		}
		precincts := area(sizes.count)
		most += s.Planes * max(blocks, precincts)
	}
	return most
}

// divide makes the precincts and the blocks, unless there would be too many.
func (s *Stream) divide(p partition) error {
	most := s.mostPieces(p)
	if most > maxBlocks {
		return fmt.Errorf("the image needs up to %d precincts or code blocks, and the limit is %d", most, maxBlocks)
	}

	s.Blocks = make([]Block, 0, most) // never reallocated, since the grids hold slices of it
	s.resolutions = make([][]precinct, s.Levels+1)
	for resolution := range s.resolutions {
		sizes := s.sizesAt(p, resolution)
		for plane := range s.Planes {
			for i := range area(sizes.count) {
				s.addPrecinct(resolution, plane, sizes, i)
			}
		}
	}
	return nil
}

// addPrecinct adds a plane's i'th precinct to a resolution, and its blocks to s.Blocks.
func (s *Stream) addPrecinct(resolution, plane int, sizes resolutionSizes, i int) {
	bands := s.bandsAt(resolution)
	grids := make(precinct, len(bands))
	for j := range bands {
		part := piece(bands[j].Rect, sizes.precinct, sizes.count, i)
		grids[j] = s.addGrid(plane, &bands[j], part, sizes.block)
	}
	s.resolutions[resolution] = append(s.resolutions[resolution], grids)
}

// resolutionSizes say how one resolution is cut up.
type resolutionSizes struct {
	count           image.Point // the number of precincts across and down
	precinct, block image.Point // the size of each, in coefficients of one band
}

// sizesAt returns how a partition cuts up one resolution.
func (s *Stream) sizesAt(p partition, resolution int) resolutionSizes {
	powers := image.Pt(maxPrecinctPower, maxPrecinctPower)
	if p.precincts != nil {
		powers = p.precincts[resolution]
	}
	whole := dwt.Resolution(s.Rect(), s.Levels-resolution).Size()
	inResolution := image.Pt(1<<powers.X, 1<<powers.Y) // the size of a precinct
	inBand := inResolution
	if resolution > 0 {
		inBand = inResolution.Div(2) // since the bands are half the resolution's size
	}
	block := image.Point{ // a block is never larger than its precinct
		X: min(1<<p.block.X, inBand.X),
		Y: min(1<<p.block.Y, inBand.Y),
	}
	return resolutionSizes{count: cover(whole, inResolution), precinct: inBand, block: block}
}

// addGrid cuts a rectangle of a band into blocks of the given size, appends them to s.Blocks, and returns their grid.
func (s *Stream) addGrid(plane int, band *Band, r image.Rectangle, block image.Point) grid {
	first := len(s.Blocks)
	count := cover(r.Size(), block)
	for i := range area(count) {
		s.Blocks = append(s.Blocks, Block{Plane: plane, Band: band, Rect: piece(r, block, count, i)})
	}
	return grid{blocks: s.Blocks[first:], count: count}
}

func area(size image.Point) int { return size.X * size.Y }

// cover returns how many pieces of the given size are needed, across and down, to cover the whole.
func cover(whole, size image.Point) image.Point {
	across := round.Pieces(whole.X, size.X)
	down := round.Pieces(whole.Y, size.Y)
	return image.Pt(across, down)
}

// piece cuts r into count pieces of the given size, across and down, and returns the i'th, counting row by row. The
// pieces at the edges are clipped to r.
func piece(r image.Rectangle, size, count image.Point, i int) image.Rectangle {
	column, row := i%count.X, i/count.X
	corner := r.Min.Add(image.Pt(column*size.X, row*size.Y))
	return image.Rectangle{Min: corner, Max: corner.Add(size)}.Intersect(r)
}
