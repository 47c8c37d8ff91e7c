package main

import (
	"sync"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/cellbench/cellbench/internal/avogen"
)

// A float64 from 2²⁰ up to 2²¹ has 32 bits below its binary point. So adding bias to a coordinate from -1 up to
// 2²⁰-1 makes the sum's upper 32 bits biasBits plus the whole pixel, and its lower 32 bits the fraction.
const (
	bias     = (1 << 20) + 1
	biasBits = 0x41300001 // the upper 32 bits of float64(bias)
)

// firstColumns returns the address of a table of column numbers. One vector of pixels needs two vectors of float64
// positions, and the table gives the columns of the first. The second vector's columns are each greater by 2, so
// that VSHUFPS merges the two vectors in column order.
var firstColumns = sync.OnceValue(func() operand.Mem {
	table := build.GLOBL("firstColumns", attr.RODATA|attr.NOPTR)
	for i := range avogen.AVX512.Lanes(doubleSize) {
		// VSHUFPS works within each 128 bits, which hold four columns: two from each vector.
		column := 4*(i/2) + i%2 // 0, 1, 4, 5, 8 and so on
		build.DATA(doubleSize*i, operand.F64(column))
	}
	return table
})

// A walk emits the code that steps one homogeneous coordinate (xh, yh or w) over the tile.
type walk struct {
	startRow func()
	next     func() (first, second vec) // returns the coordinate for the next vector of pixels
}

// walk emits the setup for the coordinate that the given row of the matrix produces, and returns its walk.
func (r *routine) walk(row int) walk {
	m := avogen.Arg("m")
	entry := func(column int) vec {
		return r.op(build.VBROADCASTSD, avogen.At(m, doubleSize*(matrixColumns*row+column)))
	}
	slope := entry(uColumn)
	// at holds the coordinate at the pixels of firstColumns, and moves along the row a vector of pixels at a time.
	at := r.op(build.VBROADCASTSD, avogen.At(avogen.Arg("origin"), doubleSize*row))
	build.VFMADD231PD(firstColumns(), slope, at)
	rowStart := r.keep(at)
	down := r.keep(entry(vColumn))               // the change over one row
	toSecond := r.op(build.VADDPD, slope, slope) // the change over two columns
	pixels := r.float64(float64(r.Lanes(singleSize)))
	across := r.keep(r.op(build.VMULPD, pixels, slope)) // the change over one vector of pixels
	return walk{
		startRow: func() {
			build.VMOVUPD(rowStart, at)
			build.VMOVUPD(r.op(build.VADDPD, down, at), rowStart)
		},
		next: func() (first, second vec) {
			first = r.op(build.VMOVAPD, at)
			second = r.op(build.VADDPD, toSecond, at)
			build.VADDPD(across, at, at)
			return first, second
		},
	}
}

// divide returns the stage that computes the reciprocals of w.
func (r *routine) divide() stage {
	w := r.walk(wRow)
	one := r.float64(1)
	return stage{startRow: w.startRow, run: func(slot func(int) operand.Mem) {
		a, b := w.next()
		build.VMOVUPD(r.op(build.VDIVPD, a, one), slot(reciprocals))
		build.VMOVUPD(r.op(build.VDIVPD, b, one), slot(reciprocals+1))
	}}
}

// locateGeneral returns the general routine's stage that computes the source offsets and the fractions, from the
// reciprocals of w.
func (r *routine) locateGeneral() stage {
	walks := [...]walk{r.walk(xRow), r.walk(yRow)}
	biased := r.float64(bias)
	split := r.splitter()
	offset := r.addresser()
	return stage{
		startRow: func() {
			walks[xRow].startRow()
			walks[yRow].startRow()
		},
		run: func(slot func(int) operand.Mem) {
			overFirstW := r.op(build.VMOVUPD, slot(reciprocals))
			overSecondW := r.op(build.VMOVUPD, slot(reciprocals+1))
			var whole [2]vec
			for axis, coordinate := range walks {
				a, b := coordinate.next()
				build.VFMADD213PD(biased, overFirstW, a)
				build.VFMADD213PD(biased, overSecondW, b)
				var fraction vec
				whole[axis], fraction = split(axis, a, b)
				build.VMOVUPS(fraction, slot(fractions+axis))
			}
			build.VMOVUPS(offset(whole[xRow], whole[yRow]), slot(offsets))
		},
	}
}

// splitter returns a function that emits the code to split two vectors of biased coordinates into whole pixels,
// still biased, and float32 fractions. The code clamps each pixel so that the pixel and its neighbour are in the
// source. The fraction makes up the difference, and so runs from -1 to 2.
func (r *routine) splitter() func(axis int, a, b vec) (whole, fraction vec) {
	const fractionBits = 24 // a float32 holds only this many of the fraction's 32 bits
	unit := r.keep(r.float32(1.0 / (1 << fractionBits)))
	// Along each axis, a coordinate is clamped between least (-1) and most (the source's size), as biased float64s.
	// Its whole pixel is then clamped between firstPixel (0) and lastPixel (size-pair), as biased integers.
	const pair = 2 // a pixel and its neighbour
	var most, lastPixel [2]operand.Op
	least := r.keep(r.float64(bias - 1))
	firstPixel := r.keep(r.SplatConstant(biasBits))
	for axis, name := range []string{"width", "height"} {
		// One register holds in turn the size, biasBits+size-pair, and biasBits+size. Moved to the upper 32 bits, the
		// last of those is the float64 bias+size.
		size := avogen.Arg(name)
		build.ADDQ(operand.U32(biasBits-pair), size)
		lastPixel[axis] = r.keep(r.Splat(size))
		build.ADDQ(operand.Imm(pair), size)
		build.SHLQ(operand.Imm(32), size)
		most[axis] = r.keep(r.splat64(size))
	}
	return func(axis int, a, b vec) (whole, fraction vec) {
		for _, v := range []vec{a, b} {
			build.VMAXPD(least, v, v) // a NaN becomes least
			build.VMINPD(most[axis], v, v)
		}
		whole = r.op(build.VSHUFPS, operand.Imm(avogen.OddLanes), b, a)     // the upper 32 bits of each float64
		fraction = r.op(build.VSHUFPS, operand.Imm(avogen.EvenLanes), b, a) // the lower 32
		build.VPSRLD(operand.Imm(32-fractionBits), fraction, fraction)
		build.VCVTDQ2PS(fraction, fraction) // in multiples of unit
		within := r.op(build.VPMAXSD, firstPixel, whole)
		within = r.op(build.VPMINSD, lastPixel[axis], within)
		// Add to the fraction the distance by which clamping moved the pixel.
		moved := r.op(build.VPSUBD, within, whole)
		fromWithin := r.op(build.VCVTDQ2PS, moved)
		build.VFMADD231PS(unit, fraction, fromWithin)
		return within, fromWithin
	}
}

// addresser returns a function that emits the code to turn biased whole pixels into offsets in the source.
func (r *routine) addresser() func(x, y vec) vec {
	stride := avogen.Arg("stride")
	excess := build.GP64() // what the biases add to x + y*stride
	build.IMUL3Q(operand.U32(biasBits), stride, excess)
	build.ADDQ(operand.U32(biasBits), excess)
	strides := r.keep(r.Splat(stride))
	excesses := r.keep(r.Splat(excess))
	return func(x, y vec) vec {
		across := r.op(build.VPSUBD, excesses, x)
		down := r.op(build.VPMULLD, strides, y)
		return r.op(build.VPADDD, across, down)
	}
}
