package cellsscell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A tile gives the size of the part of the target that stays in registers throughout the loop on k.
type tile struct {
	rows, vectors int
	// unroll is the number of terms in one iteration of the loop on k, a multiple of 4. An operation that divides
	// ignores it and unrolls the loop completely; such an operation needs a tile of whole rows.
	unroll int
}

// middle is added to the source's address. The displacement in an SPU load reaches only 8 KiB each way, so it
// covers the whole block only from the middle.
const middle = blockBytes / 2

// inRegisters emits the operation's three loops, with a tile of the target held in registers.
func (w *writer) inRegisters(t tile) {
	source := w.Add(w.source, middle)
	w.eachRow(t.rows, func() {
		for left := 0; left < rowBytes; left += t.vectors * kit.Quadword {
			sums := w.loadTile(t, left)
			w.allTerms(sums, t.unroll, source, left-middle)
			for r := range sums {
				for j, sum := range sums[r] {
					w.Stqd(sum, left+vectorAt(r, j), w.target)
				}
			}
		}
	})
}

// vectorAt returns the byte offset in a block of a row's jth vector.
func vectorAt(row, j int) int { return row*rowBytes + j*kit.Quadword }

// loadTile returns the initial sums, by row, for the tile that starts left bytes into the target's current row.
func (w *writer) loadTile(t tile, left int) [][]asm.Reg {
	sums := make([][]asm.Reg, t.rows)
	for r := range sums {
		for j := range t.vectors {
			if w.clears {
				sums[r] = append(sums[r], w.Il(0))
			} else {
				sums[r] = append(sums[r], w.Lqd(left+vectorAt(r, j), w.target))
			}
		}
	}
	return sums
}

// allTerms emits the loop on k for one tile. The tile's columns of the source start at the address source+offset.
func (w *writer) allTerms(sums [][]asm.Reg, unroll int, source asm.Reg, offset int) {
	if w.divides {
		w.eliminate(sums, source, offset)
		return
	}
	var ks asm.Reg      // the next four values of k, if the operation is lower
	if unroll == side { // no loop is left; a lower operation, which would need ks, is never unrolled so far
		w.accumulate(sums, side, w.factors, source, offset, ks)
		return
	}
	factors := w.Copy(w.factors)
	from := w.Copy(source)
	terms := func() {
		w.accumulate(sums, unroll, factors, from, offset, ks)
		kit.Advance(w.Builder, unroll*kit.Word, factors)
		kit.Advance(w.Builder, unroll*rowBytes, from)
	}
	if w.lower {
		ks = w.Copy(w.Words(0, 1, 2, 3))
		trips := w.Ai(w.Rotmi(w.i, -2), 1) // i/lanes + 1
		w.Loop(trips, terms)
	} else {
		w.Times(side/unroll, terms)
	}
}

// accumulate adds the given number of terms to the rows in sums. In a lower operation, ks holds the next four
// values of k, and a factor counts as zero if its k is i or more.
func (w *writer) accumulate(sums [][]asm.Reg, terms int, factors, source asm.Reg, offset int, ks asm.Reg) {
	four := make([]asm.Reg, len(sums))   // each row's vector of factors
	factor := make([]asm.Reg, len(sums)) // each row's factor for term k, in every lane
	for k := range terms {
		for r := range sums {
			if k%lanes == 0 {
				four[r] = w.Lqd(vectorAt(r, k/lanes), factors)
				if w.lower { // the tile has one row, so ks advances once for each vector
					four[r] = w.And(four[r], w.Cgt(w.i, ks))
					kit.Advance(w.Builder, lanes, ks)
				}
			}
			factor[r] = w.Splat(four[r], k%lanes)
		}
		for j := range sums[0] {
			x := w.Lqd(offset+vectorAt(k, j), source)
			for r := range sums {
				w.update(sums[r][j], factor[r], x, sums[r][j])
			}
		}
	}
}

// eliminate replaces accumulate in an operation that divides. For each k it computes the factors by dividing column
// k by the pivot, and updates the columns to the right. That update also overwrites the lanes up to k in the vector
// that holds column k. So the factors are collected separately, and put in place once the vector's four columns are
// done.
func (w *writer) eliminate(sums [][]asm.Reg, source asm.Reg, offset int) {
	factor := make([]asm.Reg, len(sums)) // each row's factor for term k, in every lane
	four := make([]asm.Reg, len(sums))   // each row's factors so far, for the vector that holds column k
	for k := range side {
		first, lane := k/lanes, k%lanes // the vector of column k, and its place there
		x := w.Lqd(offset+vectorAt(k, first), source)
		scale := w.reciprocal(w.Splat(x, lane))
		if w.lower {
			scale = w.And(scale, w.Cgti(w.i, k)) // zero unless k < i
		}
		for r := range sums {
			factor[r] = w.Fm(w.Splat(sums[r][first], lane), scale)
			if lane == 0 {
				four[r] = factor[r]
			} else {
				picks := []int{0, 1, 2, 3}
				picks[lane] = lanes // take this lane from the new factor
				four[r] = w.Pick(four[r], factor[r], picks...)
			}
		}
		for j := (k + 1) / lanes; j < vectors; j++ {
			if j > first { // x already holds the vector of the pivot
				x = w.Lqd(offset+vectorAt(k, j), source)
			}
			for r := range sums {
				w.update(sums[r][j], factor[r], x, sums[r][j])
			}
		}
		if lane == lanes-1 {
			w.placeFactors(sums, four, first)
		}
	}
}

// placeFactors replaces each row's jth vector with that row's four factors. In a lower operation, the columns from
// i on are not factors, and keep their values.
func (w *writer) placeFactors(sums [][]asm.Reg, four []asm.Reg, j int) {
	for r, factors := range four {
		if w.lower {
			laneOfI := w.Ai(w.i, -lanes*j) // outside 0 to 3 if column i is in another vector
			beforeI := w.Cgt(laneOfI, w.Words(0, 1, 2, 3))
			factors = w.Selb(sums[r][j], factors, beforeI)
		}
		sums[r][j] = factors
	}
}
