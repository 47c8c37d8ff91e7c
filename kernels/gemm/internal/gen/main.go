// Gen writes the x86 assembly of package gemm, with the avo library. That package documents what each routine
// computes, on the routine's portable Go version or on its wrapper.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

const (
	elem      = 8  // bytes in a float64
	elemShift = 3  // log₂ elem
	line      = 64 // bytes in a cache line

	// These types must match gemm's Matrix and strip. If they do not, package gemm fails to compile.
	matrixType = `struct{ Rows, Cols, Stride int; Data []float64 }`
	stripType  = `struct {
		a, b, c []float64
		lda, ldb, ldc, tileStep, m, n, k int
		add bool
		nextA, nextB struct{ at, end, step, run, stride uintptr }
	}`
)

func main() {
	avogen.Main("gemm", func(w avogen.Width) {
		outer(w)
		inner(w)
		low(w)
		pack(w)
		if w == avogen.AVX2 {
			transpose()
			pairs()
		}
	})
}

// bytes loads a count of elements into a new register, and converts it to a count of bytes.
func bytes(elems operand.Op) reg.GPVirtual {
	r := avogen.Get(elems)
	build.SHLQ(operand.U8(elemShift), r)
	return r
}

// firstElems returns a mask that selects the first n float64 elements of a vector, or all of them if it has fewer.
func firstElems(w avogen.Width, n operand.Op) avogen.Mask {
	lanes := avogen.Get(n)
	build.ADDQ(lanes, lanes) // a mask counts 32-bit lanes, two for each element
	return w.FirstLanes(lanes)
}

// columnsPerBase is how many columns x86's scaled indexing reaches from one register.
const columnsPerBase = 4

// A columns value addresses up to eight columns of a matrix, using few registers.
type columns struct {
	bases           []reg.GPVirtual // the addresses of columns 0 and 4
	stride, stride3 reg.GPVirtual   // bytes to the next column, and three times that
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

// moveRight moves every column's address right by n columns. n must be 1, 2, 4 or 8, a scale that x86 has.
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
