package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/cellbench/cellbench/internal/avogen"
)

// pairs emits the routine for Aᵀx where A is contiguous and has two rows, so that one vector holds two columns of
// A.
func pairs() {
	const (
		w           = avogen.AVX2
		vectorBytes = int(w)
		terms       = 2 // elements of A for each output
		outputs     = 4 // in a vector
		unroll      = 4 // vectors in an iteration of the main loop
	)
	w.Func("pairs", "func(c, a, x *float64, m int)",
		"sets c[i] = a[2i]·x[0] + a[2i+1]·x[1] for i < m, which is 4 or more.")
	c := avogen.Arg("c")
	a := avogen.Arg("a")
	m := avogen.Arg("m") // the outputs that remain
	x := w.Vec()         // holds x[0], x[1], x[0], x[1]
	xAddress := avogen.Arg("x")
	build.VBROADCASTF128(avogen.At(xAddress, 0), x)
	vector := func(i int) { // emits the code for vector i of the outputs, counted from c
		first, second := w.Vec(), w.Vec() // the terms of outputs 0 and 1, and of outputs 2 and 3
		oddTerms := w.Vec()
		inC := avogen.At(c, i*vectorBytes)
		inA := avogen.At(a, terms*i*vectorBytes)
		build.VMULPD(inA, x, first)
		build.VMULPD(inA.Offset(vectorBytes), x, second)
		evenTerms, sums := first, first // the register is reused
		build.VUNPCKHPD(second, first, oddTerms)
		build.VUNPCKLPD(second, first, evenTerms)
		build.VADDPD(oddTerms, evenTerms, sums) // outputs 0, 2, 1 and 3
		build.VPERMPD(operand.U8(avogen.SwapMiddle), sums, sums)
		build.VMOVUPD(sums, inC)
	}
	for _, vectors := range []int{unroll, 1} {
		avogen.CountDown(fmt.Sprint("vectors", vectors), m, vectors*outputs, func() {
			for i := range vectors {
				vector(i)
			}
			written := vectors * vectorBytes // bytes
			build.ADDQ(operand.U32(terms*written), a)
			build.ADDQ(operand.U32(written), c)
		})
	}
	// Fewer than four outputs remain. One more vector computes the last four, so it overlaps some that are already
	// written: c moves on by m outputs and back by four, and a moves likewise.
	build.LEAQ(avogen.At(c, -outputs*elem).Idx(m, elem), c)
	build.ADDQ(m, m) // now counts elements of A
	build.LEAQ(avogen.At(a, -terms*outputs*elem).Idx(m, elem), a)
	vector(0)
	avogen.Return()
}
