package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// partsPerSample is the number of float32s in a complex sample.
const partsPerSample = 2

// A shortRow names the registers of the routine for short rows, in which nearly every output is near an end of the
// signal.
//
// A position is an offset in float32s from the row's first sample, plus MinInt32. With that bias, a negative offset
// wraps round to a large position, so one signed comparison with limit detects a position beyond either end.
type shortRow struct {
	w      avogen.Width
	x, h   reg.GPVirtual  // the row's samples and taps
	taps   reg.GPVirtual  // the number of taps
	head   reg.VecVirtual // the first vector of the samples
	limit  reg.VecVirtual // the position after the last sample
	perTap reg.VecVirtual // partsPerSample in every lane: how far the positions move back for each tap
}

// short emits the routine for short rows. The routine computes a vector of outputs at a time, and masks off the
// samples that lie beyond the signal.
func short(w avogen.Width) {
	w.Func("short", "func(y, x, h *complex64, rows, samples, taps int)", "is plainRows for this width.")
	outputsPerVector := w.Lanes(complexSize)
	y := avogen.Arg("y")
	samples := avogen.Arg("samples")
	r := shortRow{
		w:      w,
		x:      avogen.Arg("x"),
		h:      avogen.Arg("h"),
		taps:   avogen.Arg("taps"),
		head:   w.Vec(),
		limit:  w.Splat(partsIn(samples)),
		perTap: w.SplatConstant(partsPerSample),
	}
	bias := w.SplatConstant(1 << 31) // the bits of math.MinInt32
	perVector := w.SplatConstant(uint32(partsPerSample * outputsPerVector))
	build.VPADDD(bias, r.limit, r.limit)
	start := bias // the register is reused for the positions of a row's first vector
	build.VPADDD(avogen.LaneNumbers(), bias, start)
	combine := combiner(w)

	avogen.CountDown("row", avogen.Arg("rows"), 1, func() {
		position := w.Vec()
		build.VMOVAPS(start, position)
		first := avogen.Get(r.x)
		outputsLeft := avogen.Plus(samples, -1) // a row has samples-1+taps outputs
		build.ADDQ(r.taps, outputsLeft)
		w.Less(start, r.limit).Load(avogen.At(r.x, 0), r.head)

		build.Label("vector")
		re, im := r.sums(first, position)
		combine(re, im)
		outputs := re
		build.CMPQ(outputsLeft, operand.U8(outputsPerVector))
		build.JLE(operand.LabelRef("last"))
		build.VMOVUPS(outputs, avogen.At(y, 0))
		build.VPADDD(perVector, position, position)
		build.ADDQ(operand.U8(w), y)
		build.ADDQ(operand.U8(w), first)
		build.SUBQ(operand.U8(outputsPerVector), outputsLeft)
		build.JMP(operand.LabelRef("vector"))

		build.Label("last")
		w.StoreFirst("last", outputs, avogen.At(y, 0), outputsLeft, complexSize)
		build.LEAQ(avogen.At(y, 0).Idx(outputsLeft, complexSize), y)
		build.LEAQ(avogen.At(r.x, 0).Idx(samples, complexSize), r.x)
		build.LEAQ(avogen.At(r.h, 0).Idx(r.taps, complexSize), r.h)
	})
	avogen.Return()
}

// sums emits the loop over the taps for one vector of outputs. first and position give the address and the positions
// of the samples that the first tap multiplies. The two sums are like those of a [block].
func (r shortRow) sums(first reg.GPVirtual, position reg.VecVirtual) (re, im reg.VecVirtual) {
	re, im = r.w.Zero(), r.w.Zero()
	at := r.w.Vec()
	build.VMOVAPS(position, at)
	var c cursor
	c.x = avogen.Get(first)
	c.h = avogen.Get(r.h)
	tapsLeft := avogen.Get(r.taps)
	inputs, part := r.w.Vec(), r.w.Vec()
	// addTap adds the current tap times inputs, and moves on. It sets the zero flag if that tap was the last.
	addTap := func() {
		for i, sum := range []reg.VecVirtual{re, im} {
			build.VBROADCASTSS(avogen.At(c.h, i*partSize), part)
			build.VFMADD231PS(inputs, part, sum)
		}
		build.VPSUBD(r.perTap, at, at)
		c.advance(1)
		build.DECQ(tapsLeft)
	}

	build.Label("within")
	r.w.Less(at, r.limit).Load(avogen.At(c.x, 0), inputs)
	addTap()
	build.JZ(operand.LabelRef("summed"))
	build.CMPQ(c.x, r.x)
	build.JCC(operand.LabelRef("within")) // if c.x >= r.x

	// The remaining taps reach back before the row. A masked load from a page that was never touched takes about 100
	// ns, and a row often starts a page. So these taps take their samples by permuting head, with no load. The
	// permutation reads only the low bits of a position, and so ignores the bias.
	build.Label("before")
	r.w.Less(at, r.limit).Permute(r.head, at, inputs)
	addTap()
	build.JNZ(operand.LabelRef("before"))
	build.Label("summed")
	return re, im
}

// partsIn returns a new register that holds the number of float32s in the given number of samples.
func partsIn(samples reg.GPVirtual) reg.GPVirtual {
	parts := avogen.Get(samples)
	build.ADDQ(parts, parts)
	return parts
}
