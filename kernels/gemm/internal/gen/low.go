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
	w.Func("low", "func(c, a, b *"+matrixType+")", "computes C = AB, for a C of up to 4 rows. None may be empty.")
	ofA := avogen.Fields("a")
	ofB := avogen.Fields("b")
	ofC := avogen.Fields("c")
	m, n := avogen.Get(ofC("Rows")), avogen.Get(ofC("Cols"))
	lda := bytes(ofA("Stride"))
	mask := firstElems(w, m)
	b := newColumns(ofB("Data"), ofB("Stride"), columnsPerBase)
	c := newColumns(ofC("Data"), ofC("Stride"), columnsPerBase)
	// These two values live on the stack, because there are too few registers.
	firstOfA, depth := build.AllocLocal(avogen.WordSize), build.AllocLocal(avogen.WordSize)
	build.MOVQ(avogen.Get(ofA("Data")), firstOfA)
	build.MOVQ(avogen.Get(ofB("Rows")), depth)
	for _, cols := range []int{columnsPerBase, 1} {
		name := fmt.Sprint("cols", cols)
		avogen.CountDown(name, n, cols, func() {
			a := avogen.Get(firstOfA)
			k := avogen.Get(depth)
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

// pairs emits the routine for Aᵀx where A is contiguous and has two rows, so that one vector holds two columns of
// A.
func pairs() {
	const w = avogen.AVX2
	const outputs = 4 // in a vector
	const unroll = 4  // vectors in an iteration of the main loop
	w.Func("pairs", "func(c, a, x *float64, m int)",
		"sets c[i] = a[2i]·x[0] + a[2i+1]·x[1] for i < m, which is 4 or more.")
	c := avogen.Arg("c")
	a := avogen.Arg("a")
	m := avogen.Arg("m")
	x := w.Vec()
	build.VBROADCASTF128(avogen.At(avogen.Arg("x"), 0), x)
	vector := func(i int) { // emits the code for vector i of the outputs, counted from c
		first, second := w.Vec(), w.Vec()
		oddTerms := w.Vec()
		build.VMULPD(avogen.At(a, 2*i*int(w)), x, first)
		build.VMULPD(avogen.At(a, (2*i+1)*int(w)), x, second)
		build.VUNPCKHPD(second, first, oddTerms)
		build.VUNPCKLPD(second, first, first)
		build.VADDPD(oddTerms, first, first)
		build.VPERMPD(operand.U8(avogen.SwapMiddle), first, first)
		build.VMOVUPD(first, avogen.At(c, i*int(w)))
	}
	for _, vectors := range []int{unroll, 1} {
		avogen.CountDown(fmt.Sprint("vectors", vectors), m, vectors*outputs, func() {
			for i := range vectors {
				vector(i)
			}
			build.ADDQ(operand.U32(2*vectors*int(w)), a)
			build.ADDQ(operand.U32(vectors*int(w)), c)
		})
	}
	// One more vector computes the last four outputs. It may overlap outputs that are already written.
	build.LEAQ(avogen.At(c, -outputs*elem).Idx(m, elem), c)
	build.ADDQ(m, m) // each output takes two elements of A
	build.LEAQ(avogen.At(a, -2*outputs*elem).Idx(m, elem), a)
	vector(0)
	avogen.Return()
}
