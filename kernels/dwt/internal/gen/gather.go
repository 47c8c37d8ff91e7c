package main

import (
	"sync"

	"github.com/mmcloughlin/avo/attr"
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

// These are the right shifts that turn a column of the image into a column of an area.
const (
	imageShift = 0
	bandShift  = 1 // a band has every other column
)

// gather prepares a gather from the named area of the block. Lane i gets the image's column from+offsets[i]. shift
// is imageShift or bandShift. A lane that is too far outside the image to affect the output gets an arbitrary value.
func (s *strip) gather(area string, from reg.GPVirtual, offsets vec, shift uint8) gather {
	at := ymm.Splat(from)
	last := ymm.Splat(avogen.Plus(s.get("samples.cols"), -1))
	build.VPADDD(offsets, at, at)
	for range len(s.steps)/2 + 1 { // enough reflections for the narrowest image, of two columns
		for range 2 { // mirror about column 0, and count from the other edge
			build.VPABSD(at, at)
			build.VPSUBD(at, last, at)
		}
	}
	build.VPABSD(at, at)
	build.VPSRLD(operand.U8(shift), at, at)

	base := avogen.Get(from)
	cols := s.get(area + ".cols")
	build.SARQ(operand.U8(shift), base)
	avogen.AtMost(base, avogen.Plus(cols, -lanes))
	avogen.AtLeastZero(base)
	build.VPSUBD(ymm.Splat(base), at, at)
	mask := s.spill(ymm.FirstLanes(cols).Reg)
	return gather{base: base, mask: mask, index: s.spill(at)}
}

// load gathers from the row whose address is in row.
func (g gather) load(row reg.Register) vec {
	v := load(ymm, g.mask)
	build.VMASKMOVPS(avogen.At(row, 0).Idx(g.base, sampleSize), v, v)
	build.VPERMD(v, load(ymm, g.index), v)
	return v
}

// evensFirst addresses the permutation that puts the even lanes ahead of the odd.
var evensFirst = sync.OnceValue(func() operand.Mem {
	m := build.GLOBL("evensFirst", attr.RODATA|attr.NOPTR)
	for i, lane := range [lanes]int{0, 2, 4, 6, 1, 3, 5, 7} {
		build.DATA(sampleSize*i, operand.U32(lane))
	}
	return m
})
