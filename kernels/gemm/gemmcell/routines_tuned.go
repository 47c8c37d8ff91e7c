package gemmcell

import (
	"fmt"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A registerTile is a piece of C whose sums stay in registers.
type registerTile struct {
	rows, cols int
	transposed bool
	fresh      bool // the sums start from zero
	timing     isa.Timing
}

// registerSides are those of a whole register tile, which has 50 vectors of sums.
func registerSides(transposed bool) (rows, cols int) {
	if transposed {
		return 10, 5
	}
	return 10, 10
}

// blocked returns the tuned routine. Nothing issues during the DP stall, so
// each load costs a cycle; a tile of 50 sums makes them few.
//
// In AᵀB both operands run along k, so a register holds the sums of one
// element's even and odd terms. In AB it holds two rows, and B's elements are
// splatted.
var blocked = asm.Cached(func(t registerTile) *asm.Routine {
	name := fmt.Sprintf("%s.tuned.%dx%d", productName(t.transposed), t.rows, t.cols)
	if t.fresh {
		name += ".first"
	}
	return asm.Build(name, func(b *asm.Builder) {
		b.Target(t.timing)
		b.Restrict()
		firstC, pitchC := b.Arg(), b.Arg()
		a, pitchA := b.Arg(), b.Arg()
		firstB, pitchB := b.Arg(), b.Arg()
		pairs := b.Shape()    // of terms
		vectors := t.rows / 2 // in a column of sums
		if t.transposed {
			vectors = t.rows
		}
		colsC := columns(b, firstC, pitchC, t.cols)
		colsB := columns(b, firstB, pitchB, t.cols)
		sums := make([]asm.Reg, vectors*t.cols)
		for s := range sums {
			if t.fresh {
				sums[s] = b.Il(0)
			} else {
				sums[s] = b.Lqd(kit.Quadword*(s%vectors), colsC[s/vectors])
			}
		}

		// outer adds the product of a column of vectors and a row of them.
		outer := func(x, y func(int) asm.Reg) {
			xs := make([]asm.Reg, vectors)
			for j := range t.cols {
				yj := y(j)
				for i := range xs {
					if j == 0 {
						xs[i] = x(i)
					}
					b.Dfma(sums[i+j*vectors], xs[i], yj)
				}
			}
		}
		offset := b.Il(0)
		fromB := func(j int) asm.Reg { return b.Lqx(colsB[j], offset) }
		if t.transposed {
			colsA := columns(b, a, pitchA, t.rows)
			b.Loop(pairs, func() {
				outer(func(i int) asm.Reg { return b.Lqx(colsA[i], offset) }, fromB)
				kit.Advance(b, kit.Quadword, offset)
			})
		} else {
			b.Loop(pairs, func() {
				both := make([]asm.Reg, t.cols) // two terms of each column of B
				for lane := range 2 {
					splatted := func(j int) asm.Reg {
						if lane == 0 {
							both[j] = fromB(j)
						}
						return b.Pick(both[j], both[j], lane, lane)
					}
					outer(func(i int) asm.Reg { return b.Lqd(kit.Quadword*i, a) }, splatted)
					b.To(a).A(a, pitchA)
				}
				kit.Advance(b, kit.Quadword, offset)
			})
		}
		for s, sum := range sums {
			b.Stqd(sum, kit.Quadword*(s%vectors), colsC[s/vectors])
		}
	})
})

// columns returns the addresses of n columns.
func columns(b *asm.Builder, first, pitch asm.Reg, n int) []asm.Reg {
	list := []asm.Reg{first}
	for len(list) < n {
		list = append(list, b.A(list[len(list)-1], pitch))
	}
	return list
}

// addLanes turns the even and odd sums of AᵀB into elements, two per trip.
var addLanes = sync.OnceValue(func() *asm.Routine {
	return asm.Build("atb.tuned.lanes", func(b *asm.Builder) {
		out, sums := b.Arg(), b.Arg()
		b.Loop(b.Shape(), func() {
			x, y := b.Lqd(0, sums), b.Lqd(kit.Quadword, sums)
			evens, odds := b.Pick(x, y, 0, 2), b.Pick(x, y, 1, 3)
			b.Stqd(b.Dfa(evens, odds), 0, out)
			kit.Advance(b, 2*kit.Quadword, sums)
			kit.Advance(b, kit.Quadword, out)
		})
	})
})

func productName(transposed bool) string {
	if transposed {
		return "atb"
	}
	return "ab"
}
