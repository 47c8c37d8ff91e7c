package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// columnsPerBase is how many columns x86's scaled indexing reaches from one register.
const columnsPerBase = 4

// A columns value addresses up to eight columns of a matrix, using few registers.
type columns struct {
	bases           []reg.GPVirtual // the address of column 0, and that of column 4 if there is one
	stride, stride3 reg.GPVirtual   // bytes to the next column, and three times that; nil if no column needs them
}

// newColumns sets up the registers for n columns, given the first column's address and the stride in elements.
func newColumns(first, stride operand.Op, n int) columns {
	c := columns{bases: []reg.GPVirtual{avogen.Get(first)}}
	if n > 1 {
		c.stride = bytes(stride)
	}
	if n > 3 { // x86 cannot scale an index by 3, so column 3 needs a stride of its own
		c.stride3 = build.GP64()
		build.LEAQ(operand.Mem{Base: c.stride, Index: c.stride, Scale: 2}, c.stride3)
	}
	if n > columnsPerBase {
		c.bases = append(c.bases, build.GP64())
		build.LEAQ(operand.Mem{Base: c.bases[0], Index: c.stride, Scale: columnsPerBase}, c.bases[1])
	}
	return c
}

// at returns the memory operand that is offset bytes down column j.
func (c columns) at(j, offset int) operand.Mem {
	m := avogen.At(c.bases[j/columnsPerBase], offset)
	strides := j % columnsPerBase
	switch strides {
	case 1, 2:
		return m.Idx(c.stride, uint8(strides))
	case 3:
		return m.Idx(c.stride3, 1)
	}
	return m
}

// moveRight moves every column's address right by n columns. n must be 1, 2, 4 or 8, a scale that x86 has, and c
// must have more than one column.
func (c columns) moveRight(n int) {
	for _, b := range c.bases {
		build.LEAQ(avogen.At(b, 0).Idx(c.stride, uint8(n)), b)
	}
}

// advance moves every column's address down by offset bytes.
func (c columns) advance(offset int) {
	for _, b := range c.bases {
		build.ADDQ(operand.U32(offset), b)
	}
}
