package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The fitted code shapes, as values of the key "without". The thesis's code is
// lost, and each of these is a shape that costs what the thesis measured.
const (
	columnWaits     = "column-waits"     // a wait follows each column's get
	columnTable     = "column-table"     // scalar AB finds A's columns through a table
	indexMultiply   = "index-multiply"   // vector AB works out k*lda for every element
	unrolledIndices = "unrolled-indices" // an unrolled loop keeps indices, where a short one has pointers
	singleShuffle   = "single-shuffle"   // one shuffle makes a vector of two scalars
)

// A source is one of the thesis's C functions.
type source struct {
	variant    string
	transposed bool
	k          int    // terms in each sum
	unroll     int    // multiply-adds in a trip of the innermost loop
	without    string // the fitted shape to leave out, if any
}

// thesisUnroll is how far the thesis unrolled each variant.
var thesisUnroll = map[string]int{"reference": 1, "simd": 1, "unroll5": 5, "unrolled": 25}

// usesTable reports whether the routine takes A as a table of its columns'
// addresses, as the CSU matrix type holds them. The other routines either walk
// along one column of A, or index a flat array.
func (s source) usesTable() bool {
	return s.variant == "reference" && !s.transposed && s.without != columnTable
}

// thesisRoutine returns the thesis's triple loop, in a shape that costs what the
// thesis measured. Its arguments are the addresses of C, A and B, the rows and
// columns of C, and the elements from one column of A to the next.
var thesisRoutine = asm.Cached(func(s source) *asm.Routine {
	return asm.Build(productName(s.transposed)+"."+s.variant, func(b *asm.Builder) {
		d := dot{Builder: b, source: s}
		d.c = b.Arg()
		d.a, d.b = b.Arg(), b.Arg()
		m, n := b.Shape(), b.Shape()
		d.lda = b.Arg()
		d.firstB = b.Il(0)
		b.Loop(n, func() {
			d.firstA = b.Il(0)
			b.Loop(m, func() {
				b.StoreScalar(b.Word(0), doubleBytes, d.c)
				if s.variant == "reference" {
					d.scalar()
				} else {
					d.vector()
				}
				kit.Advance(b, doubleBytes, d.c)
				if s.transposed {
					b.To(d.firstA).A(d.firstA, d.lda)
				} else {
					b.To(d.firstA).Ai(d.firstA, 1)
				}
			})
			b.To(d.firstB).Add(d.firstB, even(s.k))
		})
	})
})

// A dot is the innermost loop, which makes the element at c.
type dot struct {
	*asm.Builder
	source
	a, b, c        asm.Reg // addresses
	lda            asm.Reg // elements from one column of A to the next
	firstA, firstB asm.Reg // indices of the first terms
}

// scalar is c += a[k] * b[k]. The element might alias an operand, so it is
// loaded and stored for every term.
func (d dot) scalar() {
	const indexed = false
	x := d.walkA(0, indexed)
	y := d.pointer(d.b, d.firstB, 0)
	loop := func(trips, terms int) {
		d.Times(trips, func() {
			for term := range terms {
				quad := d.Lqd(0, d.c)
				element := d.Rotqby(quad, d.c)
				sum := d.Dfma(element, x.load(term), y.load(term))
				merged := d.Shufb(sum, quad, d.Cdd(0, d.c)) // the sum, in its place in the quadword
				d.Stqd(merged, 0, d.c)
			}
			x.advance(terms)
			y.advance(terms)
		})
	}
	loop(d.k/d.unroll, d.unroll)
	loop(d.k%d.unroll, 1)
}

// vector is the thesis's Figure 19: two scalars of each operand make a vector,
// and every trip ends by adding the sum's lanes and storing the element. Pairs
// that the unrolling does not divide go through a loop of one pair.
func (d dot) vector() {
	sum := d.Il(0)
	loop := func(from, trips, pairs int) {
		if trips == 0 {
			return
		}
		indexed := pairs > 1 && d.without != unrolledIndices
		x := d.walkA(from, indexed)
		y := d.walk(d.b, d.firstB, from, indexed)
		d.Times(trips, func() {
			for term := 0; term < 2*pairs; term += 2 {
				d.Dfma(sum, d.pair(x, term), d.pair(y, term))
			}
			bothLanes := d.Dfa(sum, d.Rotqbyi(sum, doubleBytes))
			d.StoreScalar(bothLanes, doubleBytes, d.c)
			x.advance(2 * pairs)
			y.advance(2 * pairs)
		})
	}
	pairs := even(d.k) / 2
	left := pairs % d.unroll
	loop(0, pairs/d.unroll, d.unroll)
	loop(2*(pairs-left), left, 1)
}

// pair makes a vector of a term and the next.
func (d dot) pair(x operand, term int) asm.Reg {
	first, second := x.load(term), x.load(term+1)
	if d.without == singleShuffle { // insert each in its lane, as spu_insert does
		withFirst := d.Pick(first, d.Word(0), 0, 3)
		return d.Pick(second, withFirst, 2, 0)
	}
	return d.Pick(first, second, 0, 2)
}

// An operand steps through the terms of one factor. A trip loads each of its
// terms once, in order, and then advances past them all.
type operand struct {
	load    func(ahead int) asm.Reg // into the preferred slot
	advance func(terms int)
}

// walkA goes through A's terms, from one of them.
func (d dot) walkA(from int, indexed bool) operand {
	switch {
	case d.transposed:
		return d.walk(d.a, d.firstA, from, indexed)
	case d.usesTable():
		return d.throughTable()
	case d.without == indexMultiply:
		return d.byColumnSteps(from, indexed)
	}
	return d.acrossColumns(from)
}

// walk goes down a column, from one of its terms, by an index or by a pointer.
func (d dot) walk(base, first asm.Reg, from int, indexed bool) operand {
	if !indexed {
		return d.pointer(base, first, from)
	}
	index := d.Add(first, from)
	return operand{
		load:    func(ahead int) asm.Reg { return d.element(base, d.plus(index, ahead)) },
		advance: func(terms int) { d.To(index).Add(index, terms) },
	}
}

// pointer goes down a column by a pointer.
func (d dot) pointer(base, first asm.Reg, from int) operand {
	p := d.A(base, d.bytes(d.plus(first, from)))
	return operand{
		load:    func(ahead int) asm.Reg { return d.LoadScalar(ahead*doubleBytes, p) },
		advance: func(terms int) { kit.Advance(d.Builder, terms*doubleBytes, p) },
	}
}

// acrossColumns is a[i + k*lda], with a multiplication for every element.
func (d dot) acrossColumns(from int) operand {
	k := d.Il(from)
	return operand{
		load: func(ahead int) asm.Reg {
			column := d.timesLda(d.plus(k, ahead))
			return d.element(d.a, d.A(column, d.firstA))
		},
		advance: func(terms int) { d.To(k).Add(k, terms) },
	}
}

// byColumnSteps is acrossColumns after strength reduction: each load adds a
// column to the index or pointer.
func (d dot) byColumnSteps(from int, indexed bool) operand {
	at := d.A(d.timesLda(d.Il(from)), d.firstA)
	step := d.lda
	load := func() asm.Reg { return d.element(d.a, at) }
	if !indexed {
		at = d.A(d.a, d.bytes(at))
		step = d.bytes(step)
		load = func() asm.Reg { return d.LoadScalar(0, at) }
	}
	return operand{
		load: func(int) asm.Reg {
			term := load()
			d.To(at).A(at, step)
			return term
		},
		advance: func(int) {},
	}
}

// throughTable is columns[k][i].
func (d dot) throughTable() operand {
	entry := d.Copy(d.a)
	offset := d.bytes(d.firstA)
	return operand{
		load:    func(ahead int) asm.Reg { return d.atOffset(d.LoadScalar(ahead*addressBytes, entry), offset) },
		advance: func(terms int) { kit.Advance(d.Builder, terms*addressBytes, entry) },
	}
}

func (d dot) timesLda(x asm.Reg) asm.Reg { return kit.Multiply(d.Builder, x, d.lda) }

// bytes is the size of a number of doubles.
func (d dot) bytes(elements asm.Reg) asm.Reg { return d.Shli(elements, 3) }

// element loads base[index].
func (d dot) element(base, index asm.Reg) asm.Reg { return d.atOffset(base, d.bytes(index)) }

// atOffset loads the double at base+offset into the preferred slot.
func (d dot) atOffset(base, offset asm.Reg) asm.Reg {
	return d.Rotqby(d.Lqx(base, offset), d.A(base, offset))
}

// plus is r+n, with no instruction if n is 0.
func (d dot) plus(r asm.Reg, n int) asm.Reg {
	if n == 0 {
		return r
	}
	return d.Add(r, n)
}
