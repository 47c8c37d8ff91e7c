package main

import (
	"math"
	"sync"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/cellbench/cellbench/internal/avogen"
)

// laneColumns addresses the float32 vector 0, 1, 2 and so on.
var laneColumns = sync.OnceValue(func() operand.Mem {
	columns := make([]uint32, avogen.AVX512.Lanes(singleSize))
	for i := range columns {
		columns[i] = math.Float32bits(float32(i))
	}
	return avogen.Constant("laneColumns", columns...)
})

// locateCompact returns the compact routine's first stage, which computes the source offsets and the fractions in
// float32. The only running sums are u and v, the output's column and row. They are whole numbers, so no rounding
// error accumulates.
func (r *routine) locateCompact() stage {
	// entry broadcasts element i of the array that a parameter points to.
	entry := func(param string, i int) vec {
		array := avogen.Arg(param)
		return r.op(build.VBROADCASTSS, avogen.At(array, singleSize*i))
	}
	matrix := func(row, column int) vec { return entry("m", matrixColumns*row+column) }
	left := entry("corner", uColumn)
	firstU := r.keep(r.op(build.VADDPS, laneColumns(), left)) // u in a row's first vector
	v := r.keep(entry("corner", vColumn))                     // of the next row to start
	one := r.keep(r.float32(1))
	pixelsPerVector := float32(r.Lanes(singleSize))
	uStep := r.keep(r.float32(pixelsPerVector))
	strides := r.Splat(avogen.Arg("stride"))
	stride := r.keep(r.op(build.VCVTDQ2PS, strides))
	// slopes has the growth of xh, yh and w from one output column to the next.
	slopes := [...]vec{matrix(xRow, uColumn), matrix(yRow, uColumn), matrix(wRow, uColumn)}
	u := r.Vec()
	rowTerms := r.Vecs(len(slopes)) // xh, yh and w where u is 0
	startRow := func() {
		for i, term := range rowTerms {
			build.VMOVAPS(matrix(i, constantColumn), term)
			build.VFMADD231PS(v, matrix(i, vColumn), term)
		}
		thisRow := r.op(build.VMOVUPS, v)
		nextRow := r.op(build.VADDPS, one, thisRow)
		build.VMOVUPS(nextRow, v)
		build.VMOVUPS(firstU, u)
	}
	return stage{startRow: startRow, run: func(slot func(int) operand.Mem) {
		project := func(i int) vec {
			h := r.op(build.VMOVAPS, rowTerms[i])
			build.VFMADD231PS(slopes[i], u, h)
			return h
		}
		w := project(wRow)
		var whole [2]vec // the whole parts of the source position's x and y
		for axis := range whole {
			position := r.op(build.VDIVPS, w, project(axis)) // xh/w or yh/w: the divisor comes first
			whole[axis] = r.floor(position)
			fraction := r.op(build.VSUBPS, whole[axis], position)
			build.VMOVUPS(fraction, slot(fractions+axis))
		}
		offset := whole[xRow]
		build.VFMADD231PS(stride, whole[yRow], offset) // x + y*stride; package warp's compactStride keeps it exact
		build.VMOVUPS(r.op(build.VCVTPS2DQ, offset), slot(offsets))
		build.VADDPS(uStep, u, u)
	}}
}

// floor returns v with each lane rounded down to a whole number.
func (r *routine) floor(v vec) vec {
	const ( // bits of the instructions' immediate
		towardsMinusInfinity = 1
		noInexactException   = 8
	)
	const down = operand.U8(towardsMinusInfinity | noInexactException)
	if r.Width == avogen.AVX512 {
		return r.op(build.VRNDSCALEPS, down, v)
	}
	whole := r.Vec()
	build.VROUNDPS(down, v, whole)
	return whole
}
