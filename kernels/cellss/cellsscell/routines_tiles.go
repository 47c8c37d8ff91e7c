package cellsscell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file emits an [operation] with register tiling. That type gives the loops on i, k and j, and defines the target,
// the factors, the source, a term, and what it means for an operation to be lower or to divide.

// A tile gives the size of the part of the target that stays in registers throughout the loop on k.
type tile struct {
	rows, vectors int
	// unroll is the number of terms in one iteration of the loop on k, a multiple of kit.Lanes. An operation that
	// divides ignores it, unrolls the loop completely, and needs a tile of whole rows. A lower operation needs a tile
	// of one row, and an unroll of kit.Lanes.
	unroll int
}

// middle is added to the source's address. The displacement in an SPU load reaches only 8 KiB each way, so it
// covers the whole block only from the middle.
const middle = blockBytes / 2

// A displaced is an address in the form that a load takes: a register's value plus a constant.
type displaced struct {
	base   asm.Reg
	offset int // in bytes
}

// loadSource loads the jth vector of row k, where both are counted from the address source.
func (w *writer) loadSource(source displaced, k, j int) asm.Reg {
	return w.Lqd(source.offset+vectorAt(k, j), source.base)
}

// inRegisters emits the operation's three loops, with a tile of the target held in registers.
func (w *writer) inRegisters(t tile) {
	centre := w.Add(w.source, middle)
	tileBytes := t.vectors * kit.Quadword // across the tile
	w.eachRow(t.rows, func() {
		for left := 0; left < rowBytes; left += tileBytes {
			sums := w.loadTile(t, left)
			source := displaced{base: centre, offset: left - middle}
			w.allTerms(sums, t.unroll, source)
			w.storeTile(sums, left)
		}
	})
}

// vectorAt returns the byte offset in a block of a row's jth vector.
func vectorAt(row, j int) int { return row*rowBytes + j*kit.Quadword }

// loadTile returns the initial sums, by row, for the tile that starts the given number of bytes into the target's
// current row.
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

// storeTile stores the sums in the place from which loadTile took them.
func (w *writer) storeTile(sums [][]asm.Reg, left int) {
	for r := range sums {
		for j, sum := range sums[r] {
			w.Stqd(sum, left+vectorAt(r, j), w.target)
		}
	}
}

// allTerms emits the loop on k for one tile. source is the address of the tile's first column in the source's row 0.
func (w *writer) allTerms(sums [][]asm.Reg, unroll int, source displaced) {
	if w.divides {
		w.eliminate(sums, source)
		return
	}
	if unroll == side { // no loop is left
		w.accumulate(sums, side, w.factors, source)
		return
	}
	factors := w.Copy(w.factors) // copies, since the loop advances them
	source.base = w.Copy(source.base)
	terms := func() {
		w.accumulate(sums, unroll, factors, source)
		kit.Advance(w.Builder, unroll*kit.Word, factors)
		kit.Advance(w.Builder, unroll*rowBytes, source.base)
	}
	if w.lower { // unroll is kit.Lanes, and the loop ends with the vector of factors that holds column i
		w.nextKs = w.Copy(w.laneNumbers())
		trips := w.Ai(w.vectorOf(w.i), 1)
		w.Loop(trips, terms)
	} else {
		w.Times(side/unroll, terms)
	}
}

// accumulate adds the given number of terms to the rows in sums. factors and source are the addresses of the first
// term's operands. In a lower operation, a factor counts as zero if its k is i or more.
func (w *writer) accumulate(sums [][]asm.Reg, terms int, factors asm.Reg, source displaced) {
	packed := make([]asm.Reg, len(sums)) // each row's factors for four terms, one in each lane
	factor := make([]asm.Reg, len(sums)) // each row's factor for term k, in every lane
	for k := range terms {
		lane := k % kit.Lanes
		for r := range sums {
			if lane == 0 {
				packed[r] = w.Lqd(vectorAt(r, k/kit.Lanes), factors)
				if w.lower { // the tile has one row, so w.nextKs advances once for each vector
					beforeI := w.Cgt(w.i, w.nextKs)
					packed[r] = w.And(packed[r], beforeI)
					w.To(w.nextKs).Ai(w.nextKs, kit.Lanes)
				}
			}
			factor[r] = w.Splat(packed[r], lane)
		}
		for j := range sums[0] {
			vector := w.loadSource(source, k, j)
			w.updateColumn(sums, j, factor, vector)
		}
	}
}

// updateColumn applies one term to the jth vector of each row in sums. factor holds each row's factor, and source is
// the jth vector of the source's row.
func (w *writer) updateColumn(sums [][]asm.Reg, j int, factor []asm.Reg, source asm.Reg) {
	for r := range sums {
		w.update(sums[r][j], factor[r], source, sums[r][j])
	}
}

// eliminate replaces accumulate in an operation that divides. For each k it computes the factors by dividing column
// k by the pivot, and updates the columns to the right. That update also overwrites the lanes up to k in the vector
// that holds column k. So the factors are collected separately, and put in place once the vector's four columns are
// done.
func (w *writer) eliminate(sums [][]asm.Reg, source displaced) {
	factor := make([]asm.Reg, len(sums)) // each row's factor for term k, in every lane
	packed := make([]asm.Reg, len(sums)) // each row's factors so far, for the vector that holds column k
	for k := range side {
		vectorOfK := k / kit.Lanes
		lane := k % kit.Lanes
		vector := w.loadSource(source, k, vectorOfK)
		pivot := w.Splat(vector, lane)
		scale := spumath.Reciprocal(w, pivot, w.Float(1))
		if w.lower {
			scale = w.And(scale, w.Cgti(w.i, k)) // zero unless k < i
		}
		for r := range sums {
			dividend := w.Splat(sums[r][vectorOfK], lane)
			factor[r] = w.Fm(dividend, scale)
			packed[r] = w.packFactor(packed[r], factor[r], lane)
		}
		firstUpdated := (k + 1) / kit.Lanes // the vector that holds the column after k
		for j := firstUpdated; j < rowVectors; j++ {
			if j > vectorOfK { // the pivot's vector is already loaded
				vector = w.loadSource(source, k, j)
			}
			w.updateColumn(sums, j, factor, vector)
		}
		if lane == kit.Lanes-1 {
			w.placeFactors(sums, packed, vectorOfK)
		}
	}
}

// packFactor returns a vector that has factor in the given lane, and the earlier lanes of packed. factor must be the
// same in every lane.
func (w *writer) packFactor(packed, factor asm.Reg, lane int) asm.Reg {
	if lane == 0 {
		return factor
	}
	picks := []int{0, 1, 2, 3} // packed's lanes; Pick numbers factor's from 4
	picks[lane] = kit.Lanes
	return w.Pick(packed, factor, picks...)
}

// placeFactors replaces each row's jth vector with that row's packed factors. In a lower operation, the columns from
// i on are not factors, and keep their values.
func (w *writer) placeFactors(sums [][]asm.Reg, packed []asm.Reg, j int) {
	for r, factors := range packed {
		if w.lower {
			laneOfI := w.Ai(w.i, -kit.Lanes*j) // outside 0 to 3 if column i is in another vector
			beforeI := w.Cgt(laneOfI, w.laneNumbers())
			factors = w.Selb(sums[r][j], factors, beforeI)
		}
		sums[r][j] = factors
	}
}
