package main

import (
	"sync"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// A gather reads a vector of mirrored columns, which lie within a vector's length of base.
type gather struct {
	base  reg.GPVirtual // a column
	mask  operand.Mem   // of the lanes from there that exist
	index operand.Mem   // which of those lanes each result takes
}

// gather prepares to read the image's columns from+offsets, or with a shift
// of 1 their coefficients. Lanes that are too far outside to matter get any value.
func (s *strip) gather(area string, from reg.GPVirtual, offsets vec, shift uint8) gather {
	at := ymm.Splat(from)
	last := ymm.Splat(avogen.Plus(s.get("samples.cols"), -1))
	build.VPADDD(offsets, at, at)
	for range len(s.steps)/2 + 1 { // enough for an image of two columns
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
