package cellsscell

import "github.com/cellbench/cellbench/cellmodel/asm"

// A tile is the part of the target that stays in registers for all k.
type tile struct {
	rows, vectors int
	// unroll is the terms in one trip of the loop on k: a multiple of 4. An
	// operation that divides has every k written out, and needs whole rows.
	unroll int
}

// middle is added to the source, since from there a displacement reaches all of it.
const middle = blockBytes / 2

func (w *writer) inRegisters(t tile) {
	source := w.Add(w.source, middle)
	w.eachRow(t.rows, func() {
		for left := 0; left < rowBytes; left += 16 * t.vectors {
			sums := make([][]asm.Reg, t.rows)
			for r := range sums {
				for j := range t.vectors {
					if w.clears {
						sums[r] = append(sums[r], w.Il(0))
					} else {
						sums[r] = append(sums[r], w.Lqd(r*rowBytes+left+16*j, w.target))
					}
				}
			}
			w.allTerms(sums, t.unroll, source, left-middle)
			for r := range sums {
				for j, sum := range sums[r] {
					w.Stqd(sum, r*rowBytes+left+16*j, w.target)
				}
			}
		}
	})
}

// allTerms runs the loop on k for one tile, whose columns start at source+offset.
func (w *writer) allTerms(sums [][]asm.Reg, unroll int, source asm.Reg, offset int) {
	if w.divides {
		w.eliminate(sums, source, offset)
		return
	}
	if unroll == side {
		w.accumulate(sums, side, w.factors, source, offset, 0)
		return
	}
	factors, from, ks := w.Copy(w.factors), w.Copy(source), asm.Reg(0)
	terms := func() {
		w.accumulate(sums, unroll, factors, from, offset, ks)
		w.advance(factors, 4*unroll)
		w.advance(from, unroll*rowBytes)
	}
	if w.lower {
		ks = w.Copy(w.Words(0, 1, 2, 3))
		w.Loop(w.Ai(w.Rotmi(w.i, -2), 1), terms)
	} else {
		w.Times(side/unroll, terms)
	}
}

// accumulate adds some terms to the rows in sums. In a lower operation, ks holds
// the next four values of k, and the factors of those from i on count as zero.
func (w *writer) accumulate(sums [][]asm.Reg, terms int, factors, source asm.Reg, offset int, ks asm.Reg) {
	four, factor := make([]asm.Reg, len(sums)), make([]asm.Reg, len(sums))
	for k := range terms {
		for r := range sums {
			if k%4 == 0 {
				if four[r] = w.Lqd(r*rowBytes+4*k, factors); w.lower {
					four[r] = w.And(four[r], w.Cgt(w.i, ks))
					w.advance(ks, 4)
				}
			}
			factor[r] = w.Splat(four[r], k%4)
		}
		for j := range sums[0] {
			x := w.Lqd(offset+k*rowBytes+16*j, source)
			for r := range sums {
				w.update(sums[r][j], factor[r], x, sums[r][j])
			}
		}
	}
}

// eliminate is accumulate for an operation that divides. It updates the whole of
// the vector that holds column k, and then puts the factors in their places.
func (w *writer) eliminate(sums [][]asm.Reg, source asm.Reg, offset int) {
	factor, four := make([]asm.Reg, len(sums)), make([]asm.Reg, len(sums))
	for k := range side {
		first, lane := k/4, k%4
		x := w.Lqd(offset+k*rowBytes+16*first, source)
		scale := w.reciprocal(w.Splat(x, lane))
		if w.lower {
			scale = w.And(scale, w.Cgti(w.i, k))
		}
		for r := range sums {
			if factor[r] = w.Fm(w.Splat(sums[r][first], lane), scale); lane == 0 {
				four[r] = factor[r]
			} else {
				lanes := []int{0, 1, 2, 3}
				lanes[lane] = 4
				four[r] = w.Pick(four[r], factor[r], lanes...)
			}
		}
		for j := (k + 1) / 4; j < vectors; j++ {
			if j > first {
				x = w.Lqd(offset+k*rowBytes+16*j, source)
			}
			for r := range sums {
				w.update(sums[r][j], factor[r], x, sums[r][j])
			}
		}
		for r := 0; lane == 3 && r < len(sums); r++ {
			if w.lower {
				four[r] = w.Selb(sums[r][first], four[r], w.Cgt(w.Ai(w.i, -4*first), w.Words(0, 1, 2, 3)))
			}
			sums[r][first] = four[r]
		}
	}
}
