package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// low emits the product whose columns each fit a 256-bit vector. The wider level adds only its masks.
func low(w avogen.Width) {
	const narrow = avogen.AVX2
	w.Func("low", "func(c, a, b *float64, ldc, lda, ldb, m, n, k int)", "computes the m×n product AB, for m up to 4.")
	m, n := avogen.Arg("m"), avogen.Arg("n")
	lda := bytes(avogen.Arg("lda"))
	mask := firstElems(w, m)
	b := newColumns(avogen.Arg("b"), avogen.Arg("ldb"), 4)
	c := newColumns(avogen.Arg("c"), avogen.Arg("ldc"), 4)
	for _, cols := range []int{4, 1} {
		name := fmt.Sprint("cols", cols)
		avogen.CountDown(name, n, cols, func() {
			a, k := avogen.Arg("a"), avogen.Arg("k")
			terms := columns{[]reg.GPVirtual{avogen.Get(b.bases[0])}, b.stride, b.stride3}
			sums := make([]reg.VecVirtual, cols)
			for j := range sums {
				sums[j] = narrow.Zero()
			}
			build.Label(name + "_term")
			av, bv := narrow.Vec(), narrow.Vec()
			mask.Load(avogen.At(a, 0), av)
			for j, sum := range sums {
				build.VBROADCASTSD(terms.at(j, 0), bv)
				build.VFMADD231PD(av, bv, sum)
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
			for _, next := range []columns{b, c} {
				build.LEAQ(avogen.At(next.bases[0], 0).Idx(next.stride, uint8(cols)), next.bases[0])
			}
		})
	}
	avogen.Return()
}

// pairs emits Aᵀx for columns of two elements with no gaps, which share their vectors.
func pairs() {
	const w, outputs = avogen.AVX2, 4
	w.Func("pairs", "func(c, a, x *float64, m int)",
		"sets c[i] = a[2i]·x[0] + a[2i+1]·x[1] for i < m, which is 4 or more.")
	c, a, m := avogen.Arg("c"), avogen.Arg("a"), avogen.Arg("m")
	x := w.Vec()
	build.VBROADCASTF128(avogen.At(avogen.Arg("x"), 0), x)
	four := func() {
		first, second, swapped := w.Vec(), w.Vec(), w.Vec()
		build.VMULPD(avogen.At(a, 0), x, first)
		build.VMULPD(avogen.At(a, int(w)), x, second)
		build.VUNPCKHPD(second, first, swapped)
		build.VUNPCKLPD(second, first, first)
		build.VADDPD(swapped, first, first)
		build.VPERMPD(operand.U8(avogen.SwapMiddle), first, first)
		build.VMOVUPD(first, avogen.At(c, 0))
	}
	avogen.CountDown("outputs", m, outputs, func() {
		four()
		build.ADDQ(operand.U8(2*w), a)
		build.ADDQ(operand.U8(w), c)
	})
	// The last four overlap those before them.
	build.LEAQ(avogen.At(c, -outputs*elem).Idx(m, elem), c)
	build.ADDQ(m, m)
	build.LEAQ(avogen.At(a, -2*outputs*elem).Idx(m, elem), a)
	four()
	avogen.Return()
}
