package main

import (
	"sync"

	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Adding bias to a float64 coordinate of -1 or more makes the sum's upper 32
// bits biasBits plus the whole pixel, and its lower 32 bits the fraction.
const (
	bias     = 1<<20 + 1
	biasBits = 0x41300001
)

// A vector of pixels takes two of float64 positions. The first has these
// columns and the second the two after each pair, so that VSHUFPS merges them in order.
var firstColumns = sync.OnceValue(func() operand.Mem {
	table := build.GLOBL("firstColumns", attr.RODATA|attr.NOPTR)
	for i := range avogen.AVX512.Lanes(8) {
		build.DATA(8*i, operand.F64(i/2*4+i%2))
	}
	return table
})

// locator sets up the first loop. It returns the code that starts a row, and
// the code that writes the next vector of source positions to the buffer.
func (r *routine) locator() (startRow func(), locate func(buffer operand.Mem)) {
	// Index 0, 1 and 2 are the homogeneous coordinates x, y and w.
	var rowStart, down, second, across [3]operand.Op
	m, origin := avogen.Arg("m"), avogen.Arg("origin")
	for i := range 3 {
		slope := r.op(build.VBROADCASTSD, avogen.At(m, 24*i))
		start := r.op(build.VBROADCASTSD, avogen.At(origin, 8*i))
		build.VFMADD231PD(firstColumns(), slope, start)
		rowStart[i] = r.keep(start)
		down[i] = r.keep(r.op(build.VBROADCASTSD, avogen.At(m, 24*i+8)))
		second[i] = r.keep(r.op(build.VADDPD, slope, slope))
		across[i] = r.keep(r.op(build.VMULPD, r.float64(float64(r.Lanes(4))), slope))
	}
	one, biased := r.float64(1), r.keep(r.float64(bias))
	split, offset := r.splitter(), r.addresser()

	first := r.Vecs(3)
	startRow = func() {
		for i, v := range first {
			build.VMOVUPD(rowStart[i], v)
			build.VMOVUPD(r.op(build.VADDPD, down[i], v), rowStart[i])
		}
	}
	locate = func(buffer operand.Mem) {
		wa, wb := first[2], r.op(build.VADDPD, second[2], first[2])
		var ra, rb vec
		if r.edge {
			ra, rb = r.op(build.VDIVPD, wa, one), r.op(build.VDIVPD, wb, one)
		} else { // no w is zero, so one division serves both
			both := r.op(build.VDIVPD, r.op(build.VMULPD, wa, wb), one)
			ra, rb = r.op(build.VMULPD, wb, both), r.op(build.VMULPD, wa, both)
		}
		var whole [2]vec
		for axis := range whole {
			a, b := r.op(build.VMOVAPD, first[axis]), r.op(build.VADDPD, second[axis], first[axis])
			build.VFMADD213PD(biased, ra, a)
			build.VFMADD213PD(biased, rb, b)
			var fraction vec
			whole[axis], fraction = split(axis, a, b)
			build.VMOVUPS(fraction, buffer.Offset((1+axis)*int(r.Width)))
		}
		build.VMOVUPS(offset(whole[0], whole[1]), buffer)
		for i, v := range first {
			build.VADDPD(across[i], v, v)
		}
	}
	return startRow, locate
}

// splitter returns the code that turns two vectors of biased coordinates into
// whole pixels, still biased, and float32 fractions. In an edge tile the pixel
// and its neighbour are kept within the source, and the fraction runs from -1 to 2.
func (r *routine) splitter() func(axis int, a, b vec) (whole, fraction vec) {
	unit := r.keep(r.float32(0x1p-24))
	var least, firstPixel operand.Op
	var most, lastPixel [2]operand.Op
	if r.edge {
		least, firstPixel = r.keep(r.float64(bias-1)), r.keep(r.Splat32(biasBits))
		for axis, name := range []string{"width", "height"} {
			size := avogen.Arg(name)
			build.ADDQ(operand.U32(biasBits-2), size)
			lastPixel[axis] = r.keep(r.spread(build.VPBROADCASTD, size))
			build.ADDQ(operand.Imm(2), size)
			build.SHLQ(operand.Imm(32), size)
			most[axis] = r.keep(r.spread(build.VPBROADCASTQ, size))
		}
	}
	return func(axis int, a, b vec) (whole, fraction vec) {
		if r.edge {
			for _, v := range []vec{a, b} {
				build.VMAXPD(least, v, v) // a NaN becomes least
				build.VMINPD(most[axis], v, v)
			}
		}
		whole, fraction = r.op(build.VSHUFPS, operand.Imm(0xdd), b, a), r.op(build.VSHUFPS, operand.Imm(0x88), b, a)
		build.VPSRLD(operand.Imm(8), fraction, fraction)
		build.VCVTDQ2PS(fraction, fraction)
		if !r.edge {
			return whole, r.op(build.VMULPS, unit, fraction)
		}
		within := r.op(build.VPMINSD, lastPixel[axis], r.op(build.VPMAXSD, firstPixel, whole))
		moved := r.op(build.VCVTDQ2PS, r.op(build.VPSUBD, within, whole))
		build.VFMADD231PS(unit, fraction, moved)
		return within, moved
	}
}

// addresser returns the code that turns biased whole pixels into offsets in the source.
func (r *routine) addresser() func(x, y vec) vec {
	stride, excess := avogen.Arg("stride"), build.GP64()
	build.IMUL3Q(operand.U32(biasBits), stride, excess)
	build.ADDQ(operand.U32(biasBits), excess)
	strides, excesses := r.keep(r.spread(build.VPBROADCASTD, stride)), r.keep(r.spread(build.VPBROADCASTD, excess))

	last := avogen.Arg("height")
	build.SUBQ(operand.Imm(2), last)
	build.IMULQ(stride, last)
	build.LEAQ(operand.Mem{Base: last, Index: avogen.Arg("width"), Scale: 1, Disp: -2}, last)
	lasts := r.keep(r.spread(build.VPBROADCASTD, last))

	return func(x, y vec) vec {
		offset := r.op(build.VPADDD, r.op(build.VPSUBD, excesses, x), r.op(build.VPMULLD, strides, y))
		if !r.edge {
			// However rounding treats a nearly singular matrix, no load leaves the source.
			build.VPMINUD(lasts, offset, offset)
		}
		return offset
	}
}
