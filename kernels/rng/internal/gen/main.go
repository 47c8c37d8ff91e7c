// Gen writes the assembly of package rng.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// These repeat package rng's, which does not build until this has run.
const (
	stateWords = 624
	middle     = 397
	twist      = 0x9908b0df
	temperB    = 0x9d2c5680
	temperC    = 0xefc60000
)

func main() { avogen.Main("rng", extend) }

func extend(w avogen.Width) {
	w.Func("extend", "func(sequence, out *uint32, n int)",
		"appends n words, a multiple of 16, to the 624 of a",
		"Mersenne Twister's sequence, and stores them tempered in out.")
	x, out := avogen.Arg("sequence"), avogen.Arg("out")
	top := w.Splat32(1 << 31)
	row := w.Splat32(twist)
	maskB := w.Splat32(temperB)
	maskC := w.Splat32(temperC)
	and, xor := build.VPAND, build.VPXOR
	if w == avogen.AVX512 {
		and = func(a, b, dst operand.Op) { build.VPANDD(a, b, dst) }
		xor = func(a, b, dst operand.Op) { build.VPXORD(a, b, dst) }
	}
	avogen.CountDown("words", avogen.Arg("n"), w.Lanes(4), func() {
		next := w.Vec()
		y := w.Vec()
		t := w.Vec()
		// y is the first word's top bit and the next word's others, shifted.
		build.VMOVUPS(avogen.At(x, 4), next)
		xor(avogen.At(x, 0), next, y)
		and(top, y, y)
		xor(next, y, y)
		build.VPSRLD(operand.U8(1), y, y)
		// t is the matrix's row if the next word is odd, and otherwise zero.
		build.VPSLLD(operand.U8(31), next, t)
		build.VPSRAD(operand.U8(31), t, t)
		and(row, t, t)
		xor(avogen.At(x, 4*middle), y, y)
		xor(t, y, y)
		build.VMOVUPS(y, avogen.At(x, 4*stateWords))

		temper := func(shift func(...operand.Op), by uint8, mask reg.VecVirtual) {
			shift(operand.U8(by), y, t)
			if mask != nil {
				and(mask, t, t)
			}
			xor(t, y, y)
		}
		temper(build.VPSRLD, 11, nil)
		temper(build.VPSLLD, 7, maskB)
		temper(build.VPSLLD, 15, maskC)
		temper(build.VPSRLD, 18, nil)
		build.VMOVUPS(y, avogen.At(out, 0))
		build.ADDQ(operand.U8(w), x)
		build.ADDQ(operand.U8(w), out)
	})
	avogen.Return()
}
