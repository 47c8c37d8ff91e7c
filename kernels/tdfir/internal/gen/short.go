package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// short emits the routine for rows that are nearly all edge. It computes a
// vector of outputs at a time, and masks off the samples that do not exist.
func short(w avogen.Width) {
	w.Func("short", "func(y, x, h *complex64, rows, samples, taps int)", "is plainRows for this width.")
	lanes := w.Lanes(elem)
	y := avogen.Arg("y")
	x := avogen.Arg("x")
	h := avogen.Arg("h")
	samples, taps := avogen.Arg("samples"), avogen.Arg("taps")

	// A position counts float32s from the row's first sample, plus MinInt32 so
	// that one signed comparison with limit rules out both ends.
	constant := func(v int32) reg.VecVirtual { return w.Splat(avogen.Get(operand.I32(v))) }
	start := constant(math.MinInt32)
	perTap := constant(2)
	perVector := constant(int32(2 * lanes))
	limit := w.Splat(twice(samples))
	build.VPADDD(start, limit, limit)
	build.VPADDD(avogen.LaneNumbers(), start, start)

	avogen.CountDown("row", avogen.Arg("rows"), 1, func() {
		position := w.Vec()
		first := avogen.Get(x)
		left := avogen.Plus(samples, -1)
		build.VMOVAPS(start, position)
		build.ADDQ(taps, left)
		head := w.Vec()
		w.Less(start, limit).Load(avogen.At(x, 0), head)

		build.Label("vector")
		re := w.Zero()
		im := w.Zero()
		at := w.Vec()
		build.VMOVAPS(position, at)
		b := block{w: w, x: avogen.Get(first), h: avogen.Get(h)}
		avogen.CountDown("tap", avogen.Get(taps), 1, func() {
			v, part := w.Vec(), w.Vec()
			// A masked load that reaches back into a page never touched takes
			// about 100 ns, and allocations often begin a page.
			exist := w.Less(at, limit)
			build.CMPQ(b.x, x)
			build.JCC(operand.LabelRef("within"))
			exist.Permute(head, at, v)
			build.JMP(operand.LabelRef("loaded"))
			build.Label("within")
			exist.Load(avogen.At(b.x, 0), v)
			build.Label("loaded")
			for i, sum := range []reg.VecVirtual{re, im} {
				build.VBROADCASTSS(avogen.At(b.h, i*elem/2), part)
				build.VFMADD231PS(v, part, sum)
			}
			build.VPSUBD(perTap, at, at)
			b.advance(1)
		})
		combine(w, []reg.VecVirtual{re}, []reg.VecVirtual{im})
		build.CMPQ(left, operand.U8(lanes))
		build.JLE(operand.LabelRef("last"))
		build.VMOVUPS(re, avogen.At(y, 0))
		build.VPADDD(perVector, position, position)
		build.ADDQ(operand.U8(w), y)
		build.ADDQ(operand.U8(w), first)
		build.SUBQ(operand.U8(lanes), left)
		build.JMP(operand.LabelRef("vector"))

		build.Label("last")
		w.StoreFirst("last", re, avogen.At(y, 0), left, elem)
		build.LEAQ(operand.Mem{Base: y, Index: left, Scale: elem}, y)
		build.LEAQ(operand.Mem{Base: x, Index: samples, Scale: elem}, x)
		build.LEAQ(operand.Mem{Base: h, Index: taps, Scale: elem}, h)
	})
	avogen.Return()
}

func twice(r reg.GPVirtual) reg.GPVirtual {
	sum := avogen.Get(r)
	build.ADDQ(sum, sum)
	return sum
}
