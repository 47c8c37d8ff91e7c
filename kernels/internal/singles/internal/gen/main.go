// Gen writes the assembly of package singles.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
)

// blockBytes is the size of a singles.Block. That package does not build until this has run.
const blockBytes = 624 * 4

func main() {
	avogen.Main("singles", func(w avogen.Width) {
		// These are as many ways as fit the registers.
		ways := map[string]int{"cartesian": 3, "polar": 1, "lowDistortion": 1}
		if w == avogen.AVX512 {
			ways = map[string]int{"cartesian": 4, "polar": 4, "lowDistortion": 2}
		}
		normals(w, "cartesian", ways["cartesian"], spumath.Cartesian)
		normals(w, "polar", ways["polar"], spumath.Polar)
		normals(w, "lowDistortion", ways["lowDistortion"], spumath.LowDistortion)
		payoffs(w)
		defaults(w)
	})
}

// overBlock runs body until the pointers, advanced by some values per trip, have
// crossed a block. If the trips do not come out even, the last repeats part of the one before,
// so a body that accumulates must have a step that divides the block.
func (h *host) overBlock(values int, body func(), pointers ...reg.GPVirtual) {
	step := values * h.ways * int(h.width)
	avogen.CountDown("block", avogen.Get(operand.U32(blockBytes)), step, func() {
		body()
		for _, p := range pointers {
			build.ADDQ(operand.U32(step), p)
		}
	})
	if rest := blockBytes % step; rest > 0 {
		for _, p := range pointers {
			build.SUBQ(operand.U32(step-rest), p)
		}
		body()
	}
}

// at is the value in memory whose ways are stride vectors apart, from a first one.
func (h *host) at(p reg.GPVirtual, first, stride int) asm.Reg {
	return h.define(func(way int) operand.Op { return avogen.At(p, (first+way*stride)*int(h.width)) })
}

func (h *host) store(x, to asm.Reg) {
	for way := range h.ways {
		build.VMOVUPS(h.values[x][way], h.values[to][way])
	}
}

// splat is a float32 parameter in every lane.
func (h *host) splat(name string) asm.Reg {
	r := h.width.Vec()
	build.Load(build.Param(name), r.AsX())
	build.VBROADCASTSS(r.AsX(), r)
	return h.shared(r)
}

// A transform turns two uniform words into two normal variates.
type transform func(b spumath.Arithmetic, u, v asm.Reg) (x, y asm.Reg)

func normals(width avogen.Width, name string, ways int, pair transform) {
	const evens, odds = 0b10_00_10_00, 0b11_01_11_01
	width.Func(name, "func(z *float32, words *uint32)")
	h := &host{width: width, ways: ways}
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

func payoffs(width avogen.Width) {
	width.Func("payoffs", "func(lanes, z *float32, width, asset, cash, centre float32)")
	h := &host{width: width, ways: 3}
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
	build.VMOVUPS(squares, avogen.At(lanes, int(avogen.AVX512)))
	avogen.Return()
}

func defaults(width avogen.Width) {
	width.Func("defaults", "func(counts *int32, market, own *float32, loading, barrier float32)")
	h := &host{width: width, ways: 1}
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
