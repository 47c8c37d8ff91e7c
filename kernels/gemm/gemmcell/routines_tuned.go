package gemmcell

import (
	"fmt"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/kernels/kit"
)

// doubleLanes is the number of doubles in a register.
const doubleLanes = kit.Quadword / kit.Double

// A registerTile is a piece of C whose sums stay in registers. Each sum's terms are the products of an element of A and
// an element of B.
type registerTile struct {
	rows, cols int        // in AB, rows is even
	transposed bool       // the product is AᵀB
	fresh      bool       // the sums start from zero
	timing     isa.Timing // the instruction timing that the tile's routine is scheduled for
}

// registerSides returns the size of a whole register tile. In either product, its sums take 50 registers. The
// sides are a choice: a larger tile needs fewer loads per multiply-add, but its sums, operands and column addresses
// must all fit the SPU's 128 registers.
func registerSides(transposed bool) (rows, cols int) {
	if transposed {
		return 10, 5
	}
	return 10, 10
}

// tunedRoutine returns the SPU routine that adds pairs of terms to a register tile's sums. The routine takes the
// address and the pitch (bytes from column to column) of the sums, of A and of B, and then the number of pairs.
//
// On the original Cell, no instruction issues during the stall that follows a double-precision instruction, so
// loads cannot overlap the arithmetic and each costs a cycle. The routine therefore uses each loaded value for a whole
// row or column of the tile.
//
// In AᵀB consecutive terms are adjacent in both operands, so a register holds one element's sum of even terms and its
// sum of odd terms. In AB a register holds the elements of two rows, and each element of B is splatted: copied to both
// lanes.
var tunedRoutine = asm.Cached(func(t registerTile) *asm.Routine {
	name := fmt.Sprintf("%s.tuned.%dx%d", productName(t.transposed), t.rows, t.cols)
	if t.fresh {
		name += ".first"
	}
	return asm.Build(name, func(b *asm.Builder) {
		b.Target(t.timing)
		b.Restrict() // the sums do not overlap A or B
		firstC, pitchC := b.Arg(), b.Arg()
		firstA, pitchA := b.Arg(), b.Arg()
		firstB, pitchB := b.Arg(), b.Arg()
		pairs := b.Shape()
		w := tileWriter{Builder: b, registerTile: t}
		w.colsC = columns(b, firstC, pitchC, t.cols)
		w.colsB = columns(b, firstB, pitchB, t.cols)
		w.loadSums()
		w.offset = b.Il(0)
		if t.transposed {
			w.loopATB(firstA, pitchA, pairs)
		} else {
			w.loopAB(firstA, pitchA, pairs)
		}
		w.storeSums()
	})
})

// A tileWriter writes the routine for a register tile.
type tileWriter struct {
	*asm.Builder
	registerTile
	colsB, colsC []asm.Reg   // the addresses of the tile's columns in B and in C
	offset       asm.Reg     // the bytes from the top of a column of B to the current pair of terms
	sums         [][]asm.Reg // by column
}

// vectors returns the number of registers that hold one column's sums.
func (t registerTile) vectors() int {
	if t.transposed {
		return t.rows
	}
	return t.rows / doubleLanes
}

// loadSums gives each sum a register, which starts at zero in a fresh tile and otherwise at the stored sum.
func (w *tileWriter) loadSums() {
	for _, column := range w.colsC {
		sums := make([]asm.Reg, w.vectors())
		for i := range sums {
			if w.fresh {
				sums[i] = w.Il(0)
			} else {
				sums[i] = w.Lqd(i*kit.Quadword, column)
			}
		}
		w.sums = append(w.sums, sums)
	}
}

func (w *tileWriter) storeSums() {
	for j, column := range w.colsC {
		for i, sum := range w.sums[j] {
			w.Stqd(sum, i*kit.Quadword, column)
		}
	}
}

// loadB loads the current pair of terms of column j of B.
func (w *tileWriter) loadB(j int) asm.Reg { return w.Lqx(w.colsB[j], w.offset) }

// addOuter adds to the sums the outer product of the vectors fromA(i) and fromB(j). It calls those functions once
// for each vector, just before the vector's first use.
func (w *tileWriter) addOuter(fromA, fromB func(int) asm.Reg) {
	xs := make([]asm.Reg, w.vectors()) // the results of fromA
	for j, sums := range w.sums {
		y := fromB(j)
		for i, sum := range sums {
			if j == 0 {
				xs[i] = fromA(i)
			}
			w.Dfma(sum, xs[i], y)
		}
	}
}

// loopATB emits the loop for AᵀB, which goes down the columns of both operands, a pair of terms per trip.
func (w *tileWriter) loopATB(firstA, pitchA, pairs asm.Reg) {
	colsA := columns(w.Builder, firstA, pitchA, w.rows)
	loadA := func(i int) asm.Reg { return w.Lqx(colsA[i], w.offset) }
	w.Loop(pairs, func() {
		w.addOuter(loadA, w.loadB)
		kit.Advance(w.Builder, kit.Quadword, w.offset)
	})
}

// loopAB emits the loop for AB. A trip takes two columns of A, and multiplies each by the matching term of every
// column of B. The register a moves right, one column at a time.
func (w *tileWriter) loopAB(a, pitchA, pairs asm.Reg) {
	loadA := func(i int) asm.Reg { return w.Lqd(i*kit.Quadword, a) }
	w.Loop(pairs, func() {
		both := make([]asm.Reg, w.cols) // two terms of each column of B
		for lane := range doubleLanes {
			splatB := func(j int) asm.Reg {
				if lane == 0 {
					both[j] = w.loadB(j)
				}
				return w.Pick(both[j], both[j], lane, lane)
			}
			w.addOuter(loadA, splatB)
			w.To(a).A(a, pitchA)
		}
		kit.Advance(w.Builder, kit.Quadword, w.offset)
	})
}

// columns returns the addresses of n columns that start at first, and are pitch bytes apart.
func columns(b *asm.Builder, first, pitch asm.Reg, n int) []asm.Reg {
	list := []asm.Reg{first}
	for len(list) < n {
		previous := list[len(list)-1]
		list = append(list, b.A(previous, pitch))
	}
	return list
}

// addLanes returns the SPU routine that finishes AᵀB, by adding each element's even sum to its odd sum. The routine
// takes the addresses of the output and of the sums, and the number of pairs of elements.
var addLanes = sync.OnceValue(func() *asm.Routine {
	return asm.Build("atb.tuned.lanes", func(b *asm.Builder) {
		out, sums := b.Arg(), b.Arg()
		pairs := b.Shape()
		b.Loop(pairs, func() {
			x, y := b.Lqd(0, sums), b.Lqd(kit.Quadword, sums)
			evens := b.Pick(x, y, leftOfX, leftOfY)
			odds := b.Pick(x, y, rightOfX, rightOfY)
			b.Stqd(b.Dfa(evens, odds), 0, out)
			kit.Advance(b, 2*kit.Quadword, sums)
			kit.Advance(b, kit.Quadword, out)
		})
	})
})

// productName returns the prefix of a routine's name.
func productName(transposed bool) string {
	if transposed {
		return "atb"
	}
	return "ab"
}
