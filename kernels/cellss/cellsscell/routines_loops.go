package cellsscell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
)

// loops emits the loops on i, k and j that define an [operation], as a compiler would, with no tiling. The loop on j
// works on floats or on vectors of four, as s says.
func (w *writer) loops(s kit.Style) {
	w.eachRow(1, func() {
		if w.clears {
			w.clearRow(s)
		}
		k := w.Il(0)
		sourceRow := w.Copy(w.source) // the address of the source's row k
		term := func() {
			const log2Word = 2
			offset := w.Shli(k, log2Word) // of column k, in bytes
			if w.divides {
				w.dividingTerm(s, k, sourceRow, offset)
			} else {
				w.plainTerm(s, sourceRow, offset)
			}
			kit.Advance(w.Builder, 1, k)
			kit.Advance(w.Builder, rowBytes, sourceRow)
		}
		if w.lower {
			w.If(w.i, func() { w.Loop(w.i, term) }) // row i has i terms, and Loop needs at least one
		} else {
			w.Times(side, term)
		}
	})
}

// clearRow sets the target's current row to zero.
func (w *writer) clearRow(s kit.Style) {
	p := w.Copy(w.target)
	s.Each(w.Builder, side, func() {
		s.Store(w.Builder, w.Word(0), 0, p)
		s.Next(w.Builder, 1, p)
	})
}

// updateValue emits the body of the loop on j. It updates the float or vector at the destination from the one at the
// source, and advances both addresses.
func (w *writer) updateValue(s kit.Style, factor, from, to asm.Reg) {
	source := s.Load(w.Builder, 0, from)
	sum := s.Load(w.Builder, 0, to)
	updated := w.update(newRegister, factor, source, sum)
	s.Store(w.Builder, updated, 0, to)
	s.Next(w.Builder, 1, from, to)
}

// plainTerm updates the whole of the target's current row from the row at sourceRow. offset is the factor's byte
// offset in the current row of factors.
func (w *writer) plainTerm(s kit.Style, sourceRow, offset asm.Reg) {
	factor := w.LoadScalar(0, w.A(w.factors, offset))
	from := w.Copy(sourceRow)
	to := w.Copy(w.target)
	if s != kit.Scalar {
		factor = w.Splat(factor, 0)
	}
	s.Each(w.Builder, side, func() { w.updateValue(s, factor, from, to) })
}

// dividingTerm replaces plainTerm in an operation that divides. It computes the factor in column k, and updates only
// the columns to the right of k.
func (w *writer) dividingTerm(s kit.Style, k, sourceRow, offset asm.Reg) {
	from := w.A(sourceRow, offset)
	to := w.A(w.target, offset)
	factor, remaining := w.divide(s, k, from, to)
	s.Next(w.Builder, 1, from, to)
	w.If(remaining, func() {
		w.Loop(remaining, func() { w.updateValue(s, factor, from, to) })
	})
}

// divide computes the factor of column k. pivot and element are the addresses of source[k][k] and target[i][k].
// The factor is the element divided by the pivot, and replaces the element. Vector code also updates the rest of the
// element's vector, and returns the factor in every lane. remaining is the number of floats or vectors that follow in
// the row.
func (w *writer) divide(s kit.Style, k, pivot, element asm.Reg) (factor, remaining asm.Reg) {
	dividend := w.LoadScalar(0, element)
	divisor := w.LoadScalar(0, pivot)
	factor = w.Fm(dividend, spumath.Reciprocal(w, divisor, w.Float(1)))
	if s == kit.Scalar {
		w.StoreScalar(factor, kit.Word, element)
		return factor, w.Sfi(k, side-1) // side-1 - k
	}
	factor = w.Splat(factor, 0)
	w.updatePivotVector(factor, k, pivot, element)
	return factor, w.Sfi(w.vectorOf(k), rowVectors-1) // rowVectors-1 - k/kit.Lanes
}

// updatePivotVector rewrites the target's vector that holds column k. The lanes before k keep their values, k's lane
// takes the factor, and the lanes after k are updated. pivot and element are as for divide. They need no aligning,
// since a vector's load or store ignores the low four bits of its address.
func (w *writer) updatePivotVector(factor, k, pivot, element asm.Reg) {
	vector := w.Lqd(0, element)
	lane := w.laneNumbers()
	laneOfK := kit.Remainder(w.Builder, k, kit.Lanes)
	source := w.Lqd(0, pivot)
	updated := w.update(newRegister, factor, source, vector)
	afterK := w.Cgt(lane, laneOfK)
	vector = w.Selb(vector, updated, afterK)
	atK := w.Ceq(lane, laneOfK)
	vector = w.Selb(vector, factor, atK)
	w.Stqd(vector, 0, element)
}
