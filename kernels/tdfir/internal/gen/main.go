// Gen writes the assembly of package tdfir.
//
// Samples stay interleaved. A block keeps two sums for each vector of outputs,
// the samples times the taps' real parts and times their imaginary parts, and
// combines them once at the end, so the loop over taps has no shuffles.
package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// Sizes in bytes.
const (
	partSize    = 4            // a real or an imaginary part
	complexSize = 2 * partSize // a complex64
)

func main() {
	avogen.Main("tdfir", func(w avogen.Width) {
		blocks(w)
		short(w)
	})
}

// A cursor is the pointers of a loop over the taps.
type cursor struct {
	h reg.GPVirtual // to the current tap
	x reg.GPVirtual // to the first sample that the current tap multiplies
}

// advance moves h forward by the given number of taps, and x back by as many samples.
func (c cursor) advance(taps int) {
	build.ADDQ(operand.U8(taps*complexSize), c.h)
	build.SUBQ(operand.U8(taps*complexSize), c.x)
}

// A block is a run of outputs held in registers.
type block struct {
	cursor
	w      avogen.Width
	re, im []reg.VecVirtual // sums of the samples times the taps' real parts, and times their imaginary parts
}

// blocks emits the routine for long rows.
func blocks(w avogen.Width) {
	w.Func("blocks", "func(y, window, h *complex64, outputs, taps, n, origin, samples int)",
		"is blocksPortable for this width.")
	// vecs is the vectors of outputs in a block, and must agree with package tdfir's blockSizes. Each takes two
	// registers for its sums, and a step needs five more. That makes 15 of AVX2's 16 registers, and 29 of AVX-512's 32.
	vecs := 5
	if w == avogen.AVX512 {
		vecs = 12
	}
	blockOutputs := vecs * w.Lanes(complexSize)
	y := avogen.Arg("y")
	n := avogen.Arg("n")
	avogen.CountDown("block", avogen.Arg("outputs"), blockOutputs, func() {
		// Find the taps that overlap a sample:
		//
		//	firstTap = max(n+1-samples, 0)
		//	count = min(n+blockOutputs, taps) - firstTap
		firstTap := avogen.Plus(n, 1)
		count := avogen.Plus(n, blockOutputs)
		build.SUBQ(avogen.Arg("samples"), firstTap)
		avogen.AtLeastZero(firstTap)
		avogen.AtMost(count, avogen.Arg("taps"))
		build.SUBQ(firstTap, count)
		// Find the index in the window of the earliest sample that firstTap multiplies: n - firstTap - origin.
		sample := avogen.Get(n)
		build.SUBQ(firstTap, sample)
		build.SUBQ(avogen.Arg("origin"), sample)

		b := block{w: w}
		b.x = avogen.Arg("window")
		b.h = avogen.Arg("h")
		build.LEAQ(operand.Mem{Base: b.x, Index: sample, Scale: complexSize}, b.x)
		build.LEAQ(operand.Mem{Base: b.h, Index: firstTap, Scale: complexSize}, b.h)
		for range vecs {
			b.re = append(b.re, w.Zero())
			b.im = append(b.im, w.Zero())
		}
		b.addTaps(count)
		b.store(y)
		build.ADDQ(operand.U32(vecs*int(w)), y)
		build.ADDQ(operand.U32(blockOutputs), n)
	})
	avogen.Return()
}

// addTaps emits the loops that add the terms of the remaining taps, whose number is in the given register. Two taps
// that lie a vector's length apart read the same vectors of samples, so the loops take such taps in pairs where they
// can. That halves the unaligned loads, which would otherwise limit the speed.
func (b *block) addTaps(left reg.GPVirtual) {
	lanes := b.w.Lanes(complexSize)
	avogen.CountDown("group", left, 2*lanes, func() {
		for range lanes {
			b.step(2)
		}
		b.advance(lanes) // past the second tap of each pair
	})
	// Fewer than 2*lanes taps remain. If there are more than lanes, the surplus at the end pairs with as many at the
	// start. The taps between those are taken singly.
	pairs := avogen.Plus(left, -lanes)
	avogen.AtLeastZero(pairs)
	build.SUBQ(pairs, left) // each pair takes two taps
	build.SUBQ(pairs, left)
	avogen.CountDown("pair", pairs, 1, func() { b.step(2) })
	avogen.CountDown("single", left, 1, func() { b.step(1) })
}

// step emits the terms of the current tap and, if taps is 2, of the tap a vector's length later. It then advances by
// one tap.
func (b *block) step(taps int) {
	vectorSize := int(b.w) // in bytes
	tapRe := b.w.Vecs(taps)
	tapIm := b.w.Vecs(taps)
	x := b.w.Vec()
	for t := range taps {
		build.VBROADCASTSS(avogen.At(b.h, t*vectorSize), tapRe[t])
		build.VBROADCASTSS(avogen.At(b.h, t*vectorSize+partSize), tapIm[t])
	}
	// Vector v of the samples goes to vector v+t of the outputs, under tap t.
	for v := 1 - taps; v < len(b.re); v++ {
		build.VMOVUPS(avogen.At(b.x, v*vectorSize), x)
		for t := range taps {
			i := v + t
			if i >= 0 && i < len(b.re) {
				build.VFMADD231PS(x, tapRe[t], b.re[i])
				build.VFMADD231PS(x, tapIm[t], b.im[i])
			}
		}
	}
	b.advance(1)
}

// store emits the code that combines each pair of sums, and stores the block's outputs at y.
func (b *block) store(y reg.GPVirtual) {
	combine := combiner(b.w)
	for i := range b.re {
		combine(b.re[i], b.im[i])
	}
	for i, v := range b.re {
		build.VMOVUPS(v, avogen.At(y, i*int(b.w)))
	}
}

// combiner emits any setup, and returns a function that emits re = re + i·im. The emitted code overwrites im.
func combiner(w avogen.Width) func(re, im reg.VecVirtual) {
	var ones reg.VecVirtual // AVX-512 has no VADDSUBPS
	if w == avogen.AVX512 {
		one := operand.U32(math.Float32bits(1))
		ones = w.Splat(avogen.Get(one)) // one instruction fewer than SplatConstant
	}
	return func(re, im reg.VecVirtual) {
		build.VPERMILPS(operand.U8(avogen.SwapPairs), im, im)
		if w == avogen.AVX512 {
			build.VFMADDSUB213PS(im, ones, re)
		} else {
			build.VADDSUBPS(im, re, re)
		}
	}
}
