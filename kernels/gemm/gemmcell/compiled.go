package gemmcell

import "github.com/cellbench/cellbench/cellmodel/asm"

// A source is one of the thesis's C functions, for sums of k terms.
type source struct {
	variant    string
	transposed bool
	k          int
}

// pairsPerTrip is how far each vector variant is unrolled.
var pairsPerTrip = map[string]int{"simd": 1, "unroll5": 5, "unrolled": 25}

// usesTable reports whether the routine takes A as a table of its columns'
// addresses, as the CSU matrix type holds them. The other routines either walk
// along one column of A, or index a flat array.
func (s source) usesTable() bool { return s.variant == "reference" && !s.transposed }

// compiled returns what a compiler of 2008 makes of the thesis's triple loop.
// The thesis's code is lost; docs/fitted.md lists the choices made here.
var compiled = asm.Cached(func(s source) *asm.Routine {
	return asm.Build(productName(s.transposed)+"."+s.variant, func(b *asm.Builder) {
		d := dot{Builder: b, source: s, c: b.Arg(), a: b.Arg(), b: b.Arg()}
		m, n := b.Shape(), b.Shape()
		d.lda, d.firstB = b.Arg(), b.Il(0)
		b.Loop(n, func() {
			d.firstA = b.Il(0)
			b.Loop(m, func() {
				b.StoreScalar(b.Word(0), double, d.c)
				if s.variant == "reference" {
					d.scalar()
				} else {
					d.vector()
				}
				b.To(d.c).Ai(d.c, double)
				if s.transposed {
					b.To(d.firstA).A(d.firstA, d.lda)
				} else {
					b.To(d.firstA).Ai(d.firstA, 1)
				}
			})
			b.To(d.firstB).Ai(d.firstB, even(s.k))
		})
	})
})

// A dot is the innermost loop, which makes the element at c.
type dot struct {
	*asm.Builder
	source
	a, b, c        asm.Reg
	lda            asm.Reg // elements from one column of A to the next
	firstA, firstB asm.Reg // indices of the first terms
}

// scalar is c += a[k] * b[k]. The element might alias an operand, so it is
// loaded and stored on every trip.
func (d dot) scalar() {
	x, y := d.walkA(0, false), d.pointer(d.b, d.firstB, 0)
	d.Times(d.k, func() {
		quad := d.Lqd(0, d.c)
		sum := d.Dfma(d.Rotqby(quad, d.c), x.load(0), y.load(0))
		d.Stqd(d.Shufb(sum, quad, d.Cdd(0, d.c)), 0, d.c)
		x.advance(1)
		y.advance(1)
	})
}

// vector is the thesis's Figure 19: two scalars of each operand make a vector,
// and every trip ends by adding the sum's lanes and storing the element. Pairs
// that the unrolling does not divide go through the short loop.
func (d dot) vector() {
	sum := d.Il(0)
	loop := func(from, trips, pairs int) {
		if trips == 0 {
			return
		}
		// The compiler turns indices into pointers only in a short loop.
		x, y := d.walkA(from, pairs > 1), d.walk(d.b, d.firstB, from, pairs > 1)
		d.Times(trips, func() {
			for u := 0; u < 2*pairs; u += 2 {
				d.Dfma(sum, d.Pick(x.load(u), x.load(u+1), 0, 2), d.Pick(y.load(u), y.load(u+1), 0, 2))
			}
			d.StoreScalar(d.Dfa(sum, d.Rotqbyi(sum, double)), double, d.c)
			x.advance(2 * pairs)
			y.advance(2 * pairs)
		})
	}
	pairs, unroll := even(d.k)/2, pairsPerTrip[d.variant]
	loop(0, pairs/unroll, unroll)
	loop(2*(pairs-pairs%unroll), pairs%unroll, 1)
}

// An operand steps through the terms of one factor.
type operand struct {
	load    func(ahead int) asm.Reg // into the preferred slot
	advance func(terms int)
}

func (d dot) walkA(from int, indexed bool) operand {
	switch {
	case d.transposed:
		return d.walk(d.a, d.firstA, from, indexed)
	case d.usesTable():
		return d.throughTable()
	}
	return d.acrossColumns(from)
}

// walk goes down a column, from one of its terms.
func (d dot) walk(base, first asm.Reg, from int, indexed bool) operand {
	if !indexed {
		return d.pointer(base, first, from)
	}
	index := d.Ai(first, from)
	return operand{
		func(ahead int) asm.Reg { return d.element(base, d.plus(index, ahead)) },
		func(terms int) { d.To(index).Ai(index, terms) },
	}
}

func (d dot) pointer(base, first asm.Reg, from int) operand {
	p := d.A(base, d.Shli(d.plus(first, from), 3))
	return operand{
		func(ahead int) asm.Reg { return d.LoadScalar(ahead*double, p) },
		func(terms int) { d.To(p).Ai(p, terms*double) },
	}
}

// acrossColumns is a[i + k*lda]. The SPU's multiplier is 16 bits wide, so the
// product of two ints takes three multiplies and two adds.
func (d dot) acrossColumns(from int) operand {
	k := d.Il(from)
	return operand{
		func(ahead int) asm.Reg {
			column := d.plus(k, ahead)
			product := d.A(d.A(d.Mpyh(column, d.lda), d.Mpyh(d.lda, column)), d.Mpyu(column, d.lda))
			return d.element(d.a, d.A(product, d.firstA))
		},
		func(terms int) { d.To(k).Ai(k, terms) },
	}
}

// throughTable is columns[k][i].
func (d dot) throughTable() operand {
	const pointer = 4 // bytes
	entry, offset := d.Copy(d.a), d.Shli(d.firstA, 3)
	return operand{
		func(ahead int) asm.Reg { return d.atOffset(d.LoadScalar(ahead*pointer, entry), offset) },
		func(terms int) { d.To(entry).Ai(entry, terms*pointer) },
	}
}

func (d dot) element(base, index asm.Reg) asm.Reg { return d.atOffset(base, d.Shli(index, 3)) }

func (d dot) atOffset(base, offset asm.Reg) asm.Reg {
	return d.Rotqby(d.Lqx(base, offset), d.A(base, offset))
}

func (d dot) plus(r asm.Reg, n int) asm.Reg {
	if n == 0 {
		return r
	}
	return d.Ai(r, n)
}
