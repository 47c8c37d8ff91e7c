package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/cellbench/cellbench/internal/avogen"
)

// shiftIn returns the last lane of before, followed by all but the last of v.
func shiftIn(w avogen.Width, before, v vec) vec {
	out := w.Vec()
	if w == avogen.AVX512 {
		const dropped = 15 // lanes of before
		build.VALIGND(operand.Imm(dropped), before, v, out)
		return out
	}
	build.VPERM2I128(operand.Imm(avogen.HighThenLow), v, before, out)
	const droppedPerHalf = 3
	build.VPALIGNR(operand.Imm(droppedPerHalf*sampleSize), out, v, out)
	return out
}

// shiftOut returns the AVX2 vector v with each lane moved down by one, and the first lane moved to the end. VPERMD
// would take twice as long.
func shiftOut(v vec) vec {
	out := ymm.Vec()
	build.VPERM2I128(operand.Imm(avogen.SwapHalves), v, v, out)
	build.VPALIGNR(operand.Imm(sampleSize), v, out, out)
	return out
}

// deinterleave returns the even and the odd elements of two consecutive vectors.
func deinterleave(w avogen.Width, low, high vec) (t, u vec) {
	// a takes the even 128-bit blocks and b the odd blocks, because VSHUFPS moves lanes only within a block.
	a, b := w.Vec(), w.Vec()
	if w == avogen.AVX512 {
		build.VSHUFF32X4(operand.Imm(avogen.EvenLanes), high, low, a)
		build.VSHUFF32X4(operand.Imm(avogen.OddLanes), high, low, b)
	} else {
		build.VPERM2F128(operand.Imm(avogen.BothLow), high, low, a)
		build.VPERM2F128(operand.Imm(avogen.BothHigh), high, low, b)
	}
	t, u = w.Vec(), w.Vec()
	build.VSHUFPS(operand.Imm(avogen.EvenLanes), b, a, t)
	build.VSHUFPS(operand.Imm(avogen.OddLanes), b, a, u)
	return t, u
}

// interleave is the inverse of deinterleave. It returns the first n vectors, 1 or 2, of t[0], u[0], t[1], u[1], ...
func interleave(w avogen.Width, t, u vec, n int) []vec {
	a, b := w.Vec(), w.Vec()
	build.VUNPCKLPS(u, t, a)
	build.VUNPCKHPS(u, t, b)
	halves512 := []uint64{avogen.LowHalves, avogen.HighHalves}
	halves256 := []uint64{avogen.BothLow, avogen.BothHigh}
	line := w.Vecs(n)
	for i, out := range line {
		if w == avogen.AVX512 {
			build.VSHUFF32X4(operand.Imm(halves512[i]), b, a, out)
			build.VSHUFF32X4(operand.Imm(avogen.SwapMiddle), out, out, out)
		} else {
			build.VPERM2F128(operand.Imm(halves256[i]), b, a, out)
		}
	}
	return line
}
