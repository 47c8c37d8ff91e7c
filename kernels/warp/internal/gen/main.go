// Gen writes the vector routines of package warp.
package main

import (
	"math"

	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vec = reg.VecVirtual

const (
	tileWidth  = 64 // the most pixels in a row of a tile
	bufferSize = 3 * 4 * tileWidth
	constants  = 28 // the most vectors that are kept in the frame
)

func main() {
	avogen.Main("warp", func(w avogen.Width) {
		tile(w, "inside", false, "fills a tile that lies inside the source.")
		tile(w, "edge", true, "fills a tile that lies anywhere.")
	})
}

// A routine is a tile routine being written.
type routine struct {
	avogen.Width
	edge bool

	// The frame starts on a cache line, with one row's buffer: for each vector
	// of pixels, their offsets in the source and their two fractions.
	frame reg.GPVirtual
	used  int
}

func tile(w avogen.Width, name string, edge bool, doc string) {
	w.Func(name, "func(dst *uint16, cols, rows, dstStride int, src *uint16, width, height, stride int, m *[9]float64, origin *[3]float64, ahead int)",
		doc, "Its first pixel projects to origin, and its rows are whole vectors. It prefetches", "the source ahead pixels on from those that it reads.")
	build.Attributes(0) // the frame is too large to skip the stack check
	r := &routine{Width: w, edge: edge, frame: build.GP64(), used: bufferSize}
	build.LEAQ(build.AllocLocal(64+bufferSize+constants*int(w)).Offset(63), r.frame)
	build.ANDQ(operand.I8(-64), r.frame)

	startRow, locate := r.locator()
	blend := r.blender()
	dst, cols, rows := avogen.Arg("dst"), avogen.Arg("cols"), avogen.Arg("rows")
	eachVector := func(label string, body func(out, buffer operand.Mem)) {
		col, buffer := build.GP64(), build.GP64()
		build.XORL(col.As32(), col.As32())
		build.MOVQ(r.frame, buffer)
		build.Label(label)
		body(operand.Mem{Base: dst, Index: col, Scale: 2}, avogen.At(buffer, 0))
		build.ADDQ(operand.U32(3*w), buffer)
		build.ADDQ(operand.U32(w.Lanes(4)), col)
		build.CMPQ(col, cols)
		build.JLT(operand.LabelRef(label))
	}

	build.Label("row")
	startRow()
	eachVector("locate", func(_, buffer operand.Mem) { locate(buffer) })
	eachVector("blend", blend)
	build.LEAQ(operand.Mem{Base: dst, Index: avogen.Arg("dstStride"), Scale: 2}, dst)
	build.DECQ(rows)
	build.JNZ(operand.LabelRef("row"))
	avogen.Return()
}

// keep moves a long-lived vector to the frame, for there are more of them than registers.
func (r *routine) keep(v vec) operand.Op {
	home := avogen.At(r.frame, r.used)
	if r.used += int(r.Width); r.used > bufferSize+constants*int(r.Width) {
		panic("the frame needs room for more constants")
	}
	build.VMOVUPS(v, home)
	return home
}

// op applies an instruction to operands in assembly order, and returns its result in a new register.
func (r *routine) op(instruction func(...operand.Op), operands ...operand.Op) vec {
	v := r.Vec()
	instruction(append(operands, v)...)
	return v
}

func (r *routine) float32(v float32) vec { return r.Splat32(math.Float32bits(v)) }

func (r *routine) float64(v float64) vec {
	bits := build.GP64()
	build.MOVQ(operand.U64(math.Float64bits(v)), bits)
	return r.spread(build.VPBROADCASTQ, bits)
}

// spread broadcasts a general register, or its lower half.
func (r *routine) spread(broadcast func(...operand.Op), from reg.Register) vec {
	v := r.Vec()
	build.VMOVQ(from, v.AsX())
	broadcast(v.AsX(), v)
	return v
}
