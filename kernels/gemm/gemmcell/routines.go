package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The code of the thesis that this kernel reproduces is lost, so the code here is written in ways that cost what the
// thesis measured. Each such way is a fitted shape, and these constants name them. The key "without" leaves one out.
const (
	columnWaits     = "column-waits"     // the SPE waits for each column's DMA before it starts the next
	columnTable     = "column-table"     // scalar AB finds A's columns through a table
	indexMultiply   = "index-multiply"   // vector AB finds each element's column in A by a multiplication
	unrolledIndices = "unrolled-indices" // an unrolled vector loop uses indices, where a plain loop uses pointers
	singleShuffle   = "single-shuffle"   // one shuffle makes a vector of two scalars
)

// A register holds two doubles, in its left and right lanes. Pick(x, y, ...) takes these numbers for the lanes of its
// operands.
const (
	leftOfX = iota
	rightOfX
	leftOfY
	rightOfY
)

// A source describes one of the thesis's C functions, from which thesisRoutine builds SPU code.
type source struct {
	variant    string
	transposed bool
	k          int    // terms in each sum
	unroll     int    // multiply-adds in a trip (one iteration) of the innermost loop
	without    string // the fitted shape to leave out, if any
}

// thesisUnroll gives the thesis's unroll factor for each variant.
var thesisUnroll = map[string]int{"reference": 1, "simd": 1, "unroll5": 5, "unrolled": 25}

// isScalar reports whether the innermost loop works on single terms, and not on pairs.
func (s source) isScalar() bool { return s.variant == "reference" }

// usesTable reports whether the routine takes A as a table of its columns' addresses, which is how the original BIC
// code, from Colorado State University, stores a matrix. The other routines either walk along one column of A, or
// index a flat array.
func (s source) usesTable() bool {
	return s.isScalar() && !s.transposed && s.without != columnTable
}

// thesisRoutine returns the SPU routine for the thesis's triple loop, with the fitted shapes. The routine's
// arguments are the addresses of C, A and B, the rows and columns of C, and the elements from one column of A to
// the next.
var thesisRoutine = asm.Cached(func(s source) *asm.Routine {
	return asm.Build(productName(s.transposed)+"."+s.variant, func(b *asm.Builder) {
		d := dotWriter{Builder: b, source: s}
		d.c = b.Arg()
		d.a, d.b = b.Arg(), b.Arg()
		rows, cols := b.Shape(), b.Shape() // arguments that decide the running time; unrelated to the fitted shapes
		d.lda = b.Arg()
		d.firstB = b.Il(0)
		b.Loop(cols, func() {
			d.firstA = b.Il(0)
			b.Loop(rows, func() {
				b.StoreScalar(b.Word(0), kit.Double, d.c) // the element starts at zero
				if s.isScalar() {
					d.scalar()
				} else {
					d.vector()
				}
				kit.Advance(b, kit.Double, d.c)
				if s.transposed {
					b.To(d.firstA).A(d.firstA, d.lda) // the next column of A
				} else {
					b.To(d.firstA).Ai(d.firstA, 1) // the next row of A
				}
			})
			b.To(d.firstB).Add(d.firstB, even(s.k)) // B's columns are padded to whole quadwords
		})
	})
})

// A dotWriter emits the innermost loop: the dot product that gives the element of C at address c.
type dotWriter struct {
	*asm.Builder
	source
	a, b, c        asm.Reg // the addresses of A, of B and of the current element of C
	lda            asm.Reg // elements from one column of A to the next
	firstA, firstB asm.Reg // the indices in A and B of the dot product's first terms
}

// scalar emits the loop c += a[l] * b[l]. A C compiler must assume that c may alias an operand, so the loop loads
// and stores c for every term. The SPU loads and stores only whole quadwords, so each store first merges the sum
// into the quadword around it.
func (d dotWriter) scalar() {
	// The operands start at the first term. The loop over the leftover terms goes on from where the unrolled loop
	// leaves them.
	const from = 0
	const indexed = false
	x := d.walkA(from, indexed)
	y := d.walk(d.b, d.firstB, from, indexed)
	loop := func(trips, terms int) {
		d.Times(trips, func() {
			for term := range terms {
				quad := d.Lqd(0, d.c)
				element := d.Rotqby(quad, d.c) // rotated to the left lane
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

// vector emits the loop of the thesis's Figure 19. Two scalars of each operand make a vector, and every trip ends
// by adding the sum's lanes and storing the element. A second loop, which is not unrolled, takes any pairs left
// over.
func (d dotWriter) vector() {
	sum := d.Il(0)
	// loop starts at term from, and takes the given number of pairs in each trip.
	loop := func(from, trips, pairs int) {
		if trips == 0 {
			return
		}
		indexed := pairs > 1 && d.without != unrolledIndices
		x := d.walkA(from, indexed)
		y := d.walk(d.b, d.firstB, from, indexed)
		d.Times(trips, func() {
			for term := 0; term < 2*pairs; term += 2 {
				fromA := d.pair(x, term)
				fromB := d.pair(y, term)
				d.Dfma(sum, fromA, fromB) // sum += fromA * fromB
			}
			swapped := d.Rotqbyi(sum, kit.Double)
			bothLanes := d.Dfa(sum, swapped)
			d.StoreScalar(bothLanes, kit.Double, d.c)
			x.advance(2 * pairs)
			y.advance(2 * pairs)
		})
	}
	pairs := even(d.k) / 2 // an odd term is paired with the zeros that pad the matrices
	leftOver := pairs % d.unroll
	unrolledTerms := 2 * (pairs - leftOver)
	loop(0, pairs/d.unroll, d.unroll)
	loop(unrolledTerms, leftOver, 1)
}

// pair loads the given term of x and the next term, and returns them as one vector.
func (d dotWriter) pair(x operand, term int) asm.Reg {
	first := x.load(term)
	second := x.load(term + 1)
	if d.without == singleShuffle { // insert each in its lane, as the C intrinsic spu_insert does
		withFirst := d.Pick(first, d.Word(0), leftOfX, rightOfY)
		return d.Pick(second, withFirst, leftOfY, leftOfX)
	}
	return d.Pick(first, second, leftOfX, leftOfY)
}
