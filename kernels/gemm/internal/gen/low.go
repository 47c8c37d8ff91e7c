package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// low emits the routine for a product AB in which a column of C fits one 256-bit vector. The AVX-512 version uses
// 256-bit vectors too, and differs only in using mask registers and embedded broadcasts.
//
// The routine computes four columns of C at a time, and then the remaining columns one by one.
func low(w avogen.Width) {
	const narrow = avogen.AVX2
	const groupCols = columnsPerBase // as many as one register addresses
	w.Func("low", "func(c, a, b *"+matrixType+")",
		"computes C = AB, for a C of up to 4 rows. No matrix may be empty.")
	ofA := avogen.Fields("a")
	ofB := avogen.Fields("b")
	ofC := avogen.Fields("c")
	m := avogen.Get(ofC("Rows"))
	n := avogen.Get(ofC("Cols"))
	lda := bytes(ofA("Stride"))
	mask := firstElems(w, m)
	b := newColumns(ofB("Data"), ofB("Stride"), groupCols)
	c := newColumns(ofC("Data"), ofC("Stride"), groupCols)
	// These two values live on the stack, because there are too few registers.
	firstOfA, rowsOfB := build.AllocLocal(avogen.WordSize), build.AllocLocal(avogen.WordSize)
	build.MOVQ(avogen.Get(ofA("Data")), firstOfA)
	build.MOVQ(avogen.Get(ofB("Rows")), rowsOfB)
	for _, cols := range []int{groupCols, 1} {
		name := fmt.Sprint("cols", cols)
		avogen.CountDown(name, n, cols, func() {
			a := avogen.Get(firstOfA)
			k := avogen.Get(rowsOfB)
			terms := b // walks down the columns of B in a register of its own, while b stays at their top
			terms.bases = []reg.GPVirtual{avogen.Get(b.bases[0])}
			sums := make([]reg.VecVirtual, cols)
			for j := range sums {
				sums[j] = narrow.Zero()
			}
			build.Label(name + "_term")
			av, bv := narrow.Vec(), narrow.Vec()
			mask.Load(avogen.At(a, 0), av)
			for j, sum := range sums {
				if w == avogen.AVX512 {
					build.VFMADD231PD_BCST(terms.at(j, 0), av, sum)
				} else {
					build.VBROADCASTSD(terms.at(j, 0), bv)
					build.VFMADD231PD(av, bv, sum)
				}
			}
			build.ADDQ(lda, a)
			terms.advance(elem)
			build.DECQ(k)
			build.JNZ(operand.LabelRef(name + "_term"))
			for j, sum := range sums {
				if w == avogen.AVX512 {
					mask.Store(sum, c.at(j, 0))
				} else {
					w.StoreFirst(fmt.Sprint(name, "_sum", j), sum, c.at(j, 0), m, elem)
				}
			}
			b.moveRight(cols)
			c.moveRight(cols)
		})
	}
	avogen.Return()
}
