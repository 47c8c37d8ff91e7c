package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// A gather loads a vector of columns from a row, with the columns beyond the row's edges mirrored. It does so with
// one masked load and one permutation, so all the columns must lie within one vector.
type gather struct {
	base  reg.GPVirtual // the column at which the load starts
	mask  operand.Mem   // the lanes of the load that lie within the row
	index operand.Mem   // for each lane of the result, the lane of the load that it takes
}

// These are the right shifts that turn a column of the image into a column of the samples or of a band.
const (
	imageShift = 0
	bandShift  = 1 // a band has every other column
)

// gather prepares a gather from area, which names the block's field for the samples or for a band. Lane i gets the
// image's column from+offsets[i]. shift is imageShift or bandShift. A lane that is too far outside the image to
// affect the output gets an arbitrary value.
func (s *strip) gather(area string, from reg.GPVirtual, offsets vec, shift uint8) gather {
	columns := ymm.Splat(from)
	lastColumn := avogen.Plus(s.get("samples.cols"), -1)
	last := ymm.Splat(lastColumn)
	build.VPADDD(offsets, columns, columns)
	mirror(columns, last, len(s.steps))
	build.VPSRLD(operand.U8(shift), columns, columns)

	// The load starts at the area's column for from, moved as needed to keep the load within the row.
	base := avogen.Get(from)
	cols := s.get(area + ".cols")
	build.SARQ(operand.U8(shift), base)
	avogen.AtMost(base, avogen.Plus(cols, -lanes))
	avogen.AtLeastZero(base)
	build.VPSUBD(ymm.Splat(base), columns, columns)
	mask := s.spill(ymm.FirstLanes(cols).Reg)
	index := s.spill(columns)
	return gather{base: base, mask: mask, index: index}
}

// mirror replaces each of the columns that lies up to margin outside the image by its mirror image. last has the
// image's last column in every lane. The image must have at least two columns.
func mirror(columns, last vec, margin int) {
	// flip reflects about column 0, and then numbers the columns from the other edge.
	flip := func() {
		build.VPABSD(columns, columns)
		build.VPSUBD(columns, last, columns)
	}
	// In a narrow image, a reflection about one edge may land beyond the other, so it takes several rounds.
	const leastGain = 2 // the fewest columns by which a round brings a distant column closer
	rounds := margin/leastGain + 1
	for range rounds {
		flip() // about the left edge
		flip() // about the right edge, which also restores the numbering
	}
	build.VPABSD(columns, columns) // about the left edge again, which the last reflection may have crossed
}

// load gathers from the row whose address is in row.
func (g gather) load(row reg.Register) vec {
	mask := load(ymm, g.mask)
	v := mask // reuses the register
	build.VMASKMOVPS(avogen.At(row, 0).Idx(g.base, sampleSize), mask, v)
	build.VPERMD(v, load(ymm, g.index), v)
	return v
}
