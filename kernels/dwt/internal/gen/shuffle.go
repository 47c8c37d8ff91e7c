package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/cellbench/cellbench/internal/avogen"
)

// shiftIn returns the last lane of the vector before, followed by all but the last lane of v.
func shiftIn(w avogen.Width, before, v vec) vec {
	out := w.Vec()
	if w == avogen.AVX512 {
		dropped := uint64(w.Lanes(sampleSize) - 1) // lanes of before
		build.VALIGND(operand.Imm(dropped), before, v, out)
		return out
	}
	// VPALIGNR shifts each half of v separately, so out first gets the half that precedes each of them.
	build.VPERM2I128(operand.Imm(avogen.HighThenLow), v, before, out)
	halfLanes := w.Lanes(sampleSize) / 2
	droppedBytes := uint64((halfLanes - 1) * sampleSize) // of each preceding half
	build.VPALIGNR(operand.Imm(droppedBytes), out, v, out)
	return out
}

// rotateDown returns the AVX2 vector v with each lane moved down by one, and the first lane moved to the end. It uses
// two instructions because the single VPERMD is slower on some processors.
func rotateDown(v vec) vec {
	out := ymm.Vec()
	build.VPERM2I128(operand.Imm(avogen.SwapHalves), v, v, out)
	build.VPALIGNR(operand.Imm(sampleSize), v, out, out)
	return out
}

// deinterleave returns the even lanes of two consecutive vectors, and their odd lanes.
func deinterleave(w avogen.Width, low, high vec) (even, odd vec) {
	// VSHUFPS moves lanes only within a group of 128 bits, so whole groups are sorted first.
	evenGroups, oddGroups := w.Vec(), w.Vec()
	if w == avogen.AVX512 {
		build.VSHUFF32X4(operand.Imm(avogen.EvenLanes), high, low, evenGroups)
		build.VSHUFF32X4(operand.Imm(avogen.OddLanes), high, low, oddGroups)
	} else {
		build.VPERM2F128(operand.Imm(avogen.BothLow), high, low, evenGroups)
		build.VPERM2F128(operand.Imm(avogen.BothHigh), high, low, oddGroups)
	}
	even, odd = w.Vec(), w.Vec()
	build.VSHUFPS(operand.Imm(avogen.EvenLanes), oddGroups, evenGroups, even)
	build.VSHUFPS(operand.Imm(avogen.OddLanes), oddGroups, evenGroups, odd)
	return even, odd
}

// interleave is the inverse of deinterleave. It returns the first n vectors, 1 or 2, of the sequence even[0], odd[0],
// even[1], odd[1], ...
func interleave(w avogen.Width, even, odd vec, n int) []vec {
	// Unpacking works within groups of 128 bits. The results then take their groups from a and b in turn.
	a, b := w.Vec(), w.Vec()
	build.VUNPCKLPS(odd, even, a)
	build.VUNPCKHPS(odd, even, b)
	halves512 := []uint64{avogen.LowHalves, avogen.HighHalves}
	halves256 := []uint64{avogen.BothLow, avogen.BothHigh}
	results := w.Vecs(n)
	for i, out := range results {
		if w == avogen.AVX512 {
			// VSHUFF32X4 gives two groups of a and then two of b, so the middle two must change places.
			build.VSHUFF32X4(operand.Imm(halves512[i]), b, a, out)
			build.VSHUFF32X4(operand.Imm(avogen.SwapMiddle), out, out, out)
		} else {
			build.VPERM2F128(operand.Imm(halves256[i]), b, a, out)
		}
	}
	return results
}
