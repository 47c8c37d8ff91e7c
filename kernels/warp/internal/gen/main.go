// Gen writes the x86 vector routines of package warp, with the avo library.
//
// For each vector width there are two routines, each of which fills one tile of output. The "compact" routine is
// for a tile whose source pixels are inside the source and close together, and the "general" routine is for any
// tile. Each is a software pipeline of stages, which locate the source pixels, fetch them and blend them.
package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

type vec = reg.VecVirtual

// Sizes in bytes.
const (
	pixelSize  = 2
	singleSize = 4 // a float32, which is the lane that a pixel takes in a vector
	doubleSize = 8
	cacheLine  = 64
)

const (
	tileWidth  = 64                              // the most pixels in a row of a tile; must match package warp's
	bufferSize = singleSize * fields * tileWidth // in bytes
	mostKept   = 28                              // the most vectors that keep can hold in the stack frame
)

// A buffer carries one row of a tile from stage to stage. It has a slot for each vector of output pixels. These
// constants are the indices of the vectors within a slot.
const (
	reciprocals = 0 // two vectors of float64: 1/w
	fractions   = 2 // two vectors: the fractional parts of the source positions' x and y
	pairs       = 4 // two vectors of neighbouring pixels: from the upper row and the lower
	offsets     = 6 // one vector: the upper pairs' offsets in the source, in pixels
	fields      = 7 // the number of vectors in a slot
)

// The matrix maps the output pixel (u, v, 1) to (xh, yh, w), whose source position is (xh/w, yh/w). It is stored by
// rows. xRow and yRow also index any pair of an x and a y.
const (
	xRow = iota
	yRow
	wRow
)

// The columns of the matrix.
const (
	uColumn = iota
	vColumn
	constantColumn
	matrixColumns
)

func main() {
	const planes = "dst *uint16, cols, rows, dstStride int, src *uint16, stride, ahead int"
	avogen.Main("warp", func(w avogen.Width) {
		w.Func("compact", "func("+planes+", m *[9]float32, corner *[2]float32)",
			"fills a tile, whole vectors wide, whose top left pixel is at corner.",
			"The matrix maps the tile, and the row below it, to pixels that exist around src.",
			"The argument ahead is the distance, in pixels, from the source that it reads to what it prefetches.")
		r := newRoutine(w)
		r.pipeline(r.locateCompact(), r.fetch(), r.blend(r.lerp))

		w.Func("general", "func("+planes+", m *[9]float64, origin *[3]float64, width, height int)",
			"fills any tile that is whole vectors wide. Its top left pixel projects to origin.")
		r = newRoutine(w)
		r.pipeline(r.divide(), r.locateGeneral(), r.fetch(), r.blend(r.tents()))
	})
}

// A routine is a tile routine being written.
type routine struct {
	avogen.Width
	dst, col reg.GPVirtual // the address of the current output row, and the column in that row

	// frame is the address of an area of the stack that starts on a cache line. The area holds the two buffers, and
	// then the vectors that keep stores.
	frame reg.GPVirtual
	used  int // the bytes of the area that are in use
}

// A stage is one part of the work on a vector of pixels.
type stage struct {
	startRow func() // emits the code for the start of each row; may be nil
	// run emits the code for one vector. slot addresses a field of that vector's slot in the buffer.
	run func(slot func(field int) operand.Mem)
}

func newRoutine(w avogen.Width) *routine {
	build.Attributes(0) // the frame is too large to skip the stack check
	r := &routine{Width: w, dst: avogen.Arg("dst"), col: build.GP64(), used: 2 * bufferSize}
	r.frame = avogen.AlignedLocal(r.frameSize(), cacheLine)
	return r
}

// frameSize returns the size in bytes of the area at r.frame.
func (r *routine) frameSize() int { return 2*bufferSize + mostKept*int(r.Width) }

// pipeline ends the routine with the loops over the tile. The work on one vector is too long a dependency chain for
// the processor to overlap with the next vector's, so each stage works one row behind the previous stage. The first
// stages thus run on past the tile's last row.
//
// Stages alternate between the two buffers, which change places after every row, so a row stays in one buffer
// through all its stages. Stages that are two apart thus share a buffer. The later stage is emitted first, so that it
// reads a slot before the earlier stage overwrites the slot for a new row.
func (r *routine) pipeline(stages ...stage) {
	w := r.Width
	buffers := [2]reg.GPVirtual{avogen.Get(r.frame), avogen.Plus(r.frame, bufferSize)}
	rows := avogen.Arg("rows")
	// The code for a row is emitted once per stage, each time with one more stage. The last copy has all the stages
	// and is the loop; the earlier copies are its prologue.
	for n := 1; n <= len(stages); n++ {
		build.Label(fmt.Sprint("row", n))
		for _, s := range stages[:n] {
			if s.startRow != nil {
				s.startRow()
			}
		}
		at := build.GP64() // the slot's offset in a buffer
		build.XORL(at.As32(), at.As32())
		build.XORL(r.col.As32(), r.col.As32())
		build.Label(fmt.Sprint("vector", n))
		for i, s := range slices.Backward(stages[:n]) {
			s.run(func(field int) operand.Mem {
				return operand.Mem{Base: buffers[i%2], Index: at, Scale: 1, Disp: field * int(w)}
			})
		}
		build.ADDQ(operand.U32(fields*w), at)
		build.ADDQ(operand.U32(w.Lanes(singleSize)), r.col)
		build.CMPQ(r.col, avogen.Arg("cols"))
		build.JLT(operand.LabelRef(fmt.Sprint("vector", n)))
		build.XCHGQ(buffers[0], buffers[1])
	}
	build.LEAQ(pixel(r.dst, avogen.Arg("dstStride")), r.dst)
	build.DECQ(rows)
	build.JNZ(operand.LabelRef(fmt.Sprint("row", len(stages))))
	avogen.Return()
}

// pixel returns the memory operand that is offset pixels past base.
func pixel(base, offset reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: offset, Scale: pixelSize}
}

// keep spills a long-lived vector to the stack frame and returns its place there. The routines have more such
// vectors than registers.
func (r *routine) keep(v vec) operand.Op {
	home := avogen.At(r.frame, r.used)
	r.used += int(r.Width)
	if r.used > r.frameSize() {
		panic("the frame needs room for more kept vectors: raise mostKept")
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

// float32 returns v in every lane.
func (r *routine) float32(v float32) vec { return r.SplatConstant(math.Float32bits(v)) }

// float64 returns v in every 64-bit lane.
func (r *routine) float64(v float64) vec {
	bits := avogen.Get(operand.U64(math.Float64bits(v)))
	return r.splat64(bits)
}

// splat64 is like Splat, for all 64 bits of a register.
func (r *routine) splat64(from reg.Register) vec {
	v := r.Vec()
	build.VMOVQ(from, v.AsX())
	build.VPBROADCASTQ(v.AsX(), v)
	return v
}
