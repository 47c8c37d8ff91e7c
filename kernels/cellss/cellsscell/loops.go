package cellsscell

import "github.com/cellbench/cellbench/cellmodel/asm"

// loops is the three loops as a compiler leaves them, with the innermost on
// floats or on vectors of four.
func (w *writer) loops(width int) {
	load := func(p asm.Reg) asm.Reg { return w.Lqd(0, p) }
	store := func(v, p asm.Reg) { w.Stqd(v, 0, p) }
	if width == 1 {
		load = func(p asm.Reg) asm.Reg { return w.LoadScalar(0, p) }
		store = func(v, p asm.Reg) { w.StoreScalar(v, 4, p) }
	}
	column := func(factor, from, to asm.Reg) {
		store(w.update(0, factor, load(from), load(to)), to)
		w.advance(from, 4*width)
		w.advance(to, 4*width)
	}
	w.eachRow(1, func() {
		if w.clears {
			p := w.Copy(w.target)
			w.Times(side/width, func() {
				store(w.Word(0), p)
				w.advance(p, 4*width)
			})
		}
		k, row := w.Il(0), w.Copy(w.source)
		term := func() {
			offset := w.Shli(k, 2)
			if w.divides {
				from, to := w.A(row, offset), w.A(w.target, offset)
				factor, left := w.divide(width, k, from, to)
				w.advance(from, 4*width)
				w.advance(to, 4*width)
				w.If(left, func() { w.Loop(left, func() { column(factor, from, to) }) })
			} else {
				factor, from, to := w.LoadScalar(0, w.A(w.factors, offset)), w.Copy(row), w.Copy(w.target)
				if width > 1 {
					factor = w.Splat(factor, 0)
				}
				w.Times(side/width, func() { column(factor, from, to) })
			}
			w.advance(k, 1)
			w.advance(row, rowBytes)
		}
		if w.lower {
			w.If(w.i, func() { w.Loop(w.i, term) })
		} else {
			w.Times(side, term)
		}
	})
}

// divide makes and stores the factor of column k, and updates the rest of its
// vector. It also returns how many floats or vectors follow in the row.
func (w *writer) divide(width int, k, pivot, at asm.Reg) (factor, left asm.Reg) {
	factor = w.Fm(w.LoadScalar(0, at), w.reciprocal(w.LoadScalar(0, pivot)))
	if width == 1 {
		w.StoreScalar(factor, 4, at)
		return factor, w.Sfi(k, side-1)
	}
	factor = w.Splat(factor, 0)
	old, lanes, lane := w.Lqd(0, at), w.Words(0, 1, 2, 3), w.Andi(k, 3)
	updated := w.Selb(old, w.update(0, factor, w.Lqd(0, pivot), old), w.Cgt(lanes, lane))
	w.Stqd(w.Selb(updated, factor, w.Ceq(lanes, lane)), 0, at)
	return factor, w.Sfi(w.Rotmi(k, -2), vectors-1)
}
