// Gen writes the assembly of package singles, for AVX2 alone: a block's pairs
// do not fill whole vectors of AVX-512.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
)

const (
	width      = avogen.AVX2
	blockBytes = 624 * 4
)

func main() {
	avogen.Main("singles", func(w avogen.Width) {
		if w == width {
			normals("cartesian", 3, spumath.Cartesian)
			normals("polar", 1, spumath.Polar) // more would not fit the registers
			normals("lowDistortion", 1, spumath.LowDistortion)
			payoffs()
			defaults()
		}
	})
}

// overBlock runs body until the pointers, advanced by some values per trip, have
// crossed a block.
func (h *host) overBlock(values int, body func(), pointers ...reg.GPVirtual) {
	step := values * h.ways * int(width)
	avogen.CountDown("block", avogen.Get(operand.U32(blockBytes)), step, func() {
		body()
		for _, p := range pointers {
			build.ADDQ(operand.U32(step), p)
		}
	})
}

// at is the value in memory whose ways are stride vectors apart, from a first one.
func (h *host) at(p reg.GPVirtual, first, stride int) asm.Reg {
	return h.define(func(way int) operand.Op { return avogen.At(p, (first+way*stride)*int(width)) })
}

func (h *host) store(x, to asm.Reg) {
	for way := range h.ways {
		build.VMOVUPS(h.values[x][way], h.values[to][way])
	}
}

// splat is a float32 parameter in every lane.
func (h *host) splat(name string) asm.Reg {
	r := build.YMM()
	build.Load(build.Param(name), r.AsX())
	build.VBROADCASTSS(r.AsX(), r)
	return h.shared(r)
}

func normals(name string, ways int, pair func(spumath.Arithmetic, asm.Reg, asm.Reg) (x, y asm.Reg)) {
	const evens, odds = 0b10_00_10_00, 0b11_01_11_01
	width.Func(name, "func(z *float32, words *uint32)")
	h := &host{ways: ways}
	z, words := avogen.Arg("z"), avogen.Arg("words")
	h.overBlock(2, func() {
		first, second := h.at(words, 0, 2), h.at(words, 1, 2)
		u := h.do(with(evens, build.VSHUFPS), first, second)
		v := h.do(with(odds, build.VSHUFPS), first, second)
		x, y := pair(h, u, v)
		h.store(h.do(build.VUNPCKLPS, x, y), h.at(z, 0, 2))
		h.store(h.do(build.VUNPCKHPS, x, y), h.at(z, 1, 2))
	}, z, words)
	avogen.Return()
}

func payoffs() {
	width.Func("payoffs", "func(lanes, z *float32, width, asset, cash, centre float32)")
	h := &host{ways: 3}
	z := avogen.Arg("z")
	scale := h.splat("width")
	asset := h.splat("asset")
	cash := h.splat("cash")
	centre := h.splat("centre")
	sum, squares := width.Zero(), width.Zero()
	h.overBlock(1, func() {
		growth := spumath.Exp2(h, h.Fm(scale, h.at(z, 0, 1)))
		payoff := h.do(build.VMAXPS, h.Fma(growth, asset, cash), h.Word(0))
		for _, distance := range h.values[h.Fs(payoff, centre)] {
			build.VADDPS(distance, sum, sum)
			build.VFMADD231PS(distance, distance, squares)
		}
	}, z)
	lanes := avogen.Arg("lanes")
	build.VMOVUPS(sum, avogen.At(lanes, 0))
	build.VMOVUPS(squares, avogen.At(lanes, int(width)))
	avogen.Return()
}

func defaults() {
	width.Func("defaults", "func(counts *int32, market, own *float32, loading, barrier float32)")
	h := &host{ways: 1}
	counts := avogen.Arg("counts")
	market := avogen.Arg("market")
	own := avogen.Arg("own")
	loading, barrier := h.splat("loading"), h.splat("barrier")
	h.overBlock(1, func() {
		count := h.at(counts, 0, 1)
		value := h.Fma(h.at(market, 0, 1), loading, h.at(own, 0, 1))
		fails := h.Fcgt(barrier, value)
		h.store(h.Sf(fails, count), count) // true is -1
	}, counts, market, own)
	avogen.Return()
}
