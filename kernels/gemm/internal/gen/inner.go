package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// A tile of inner products pairs innerRows columns of A with up to innerCols of B.
const innerRows, innerCols = 4, 3

// inner emits the strip of inner products.
func inner(w avogen.Width) {
	w.Func("inner", "func(s *"+stripType+")", "is innerPortable for this width.")
	field := avogen.Fields("s")
	a := avogen.Get(field("a"))
	c := avogen.Get(field("c"))
	rows := avogen.Get(field("m"))
	for cols := 1; cols <= innerCols; cols++ {
		name := fmt.Sprintf("cols%d", cols)
		if cols < innerCols {
			build.CMPQ(field("n"), operand.U8(cols))
			build.JNE(operand.LabelRef(name + "_not"))
		}
		shallowTiles(name, field, a, c, rows, cols)
		build.Label(name)
		sums := innerTile(w, name, field, a, rows, cols)
		storeInner(name, field, c, rows, sums)
		build.LEAQ(operand.Mem{Base: a, Index: bytes(field("lda")), Scale: innerRows}, a)
		build.ADDQ(operand.U8(innerRows*elem), c)
		build.SUBQ(operand.U8(innerRows), rows)
		build.JG(operand.LabelRef(name))
		avogen.Return()
		if cols < innerCols {
			build.Label(name + "_not")
		}
	}
}

// shallowTiles takes all full tiles but the last when the terms fit one 256-bit
// vector. A tile's setup would outweigh its sums, so they share it.
func shallowTiles(name string, field func(string) operand.Mem, a, c, rows reg.GPVirtual, cols int) {
	const w = avogen.AVX2
	build.CMPQ(field("k"), operand.U8(w.Lanes(elem)))
	build.JG(operand.LabelRef(name))
	build.CMPQ(rows, operand.U8(innerRows))
	build.JLE(operand.LabelRef(name))
	build.CMPB(field("add"), operand.U8(0))
	build.JNE(operand.LabelRef(name))
	mask := firstElems(w, field("k"))
	b := newColumns(field("b"), field("ldb"), cols)
	bv := w.Vecs(cols)
	for j := range bv {
		mask.Load(b.at(j, 0), bv[j])
	}
	columnsA := newColumns(a, field("lda"), innerRows)
	columnsC := newColumns(c, field("ldc"), cols)
	columnsA.bases[0], columnsC.bases[0] = a, c

	build.Label(name + "_shallow")
	av := w.Vecs(innerRows)
	for i := range av {
		mask.Load(columnsA.at(i, 0), av[i])
	}
	for j := range bv {
		terms, sum := w.Vecs(innerRows), w.Vec()
		for i := range av {
			build.VMULPD(av[i], bv[j], terms[i])
		}
		reduce(w, terms, sum)
		build.VMOVUPD(sum, columnsC.at(j, 0))
	}
	build.LEAQ(operand.Mem{Base: a, Index: columnsA.stride, Scale: innerRows}, a)
	build.ADDQ(operand.U8(innerRows*elem), c)
	build.SUBQ(operand.U8(innerRows), rows)
	build.CMPQ(rows, operand.U8(innerRows))
	build.JG(operand.LabelRef(name + "_shallow"))
}

// innerTile returns, for each column of B, its four sums in a 256-bit vector.
func innerTile(
	w avogen.Width, name string, field func(string) operand.Mem, first, rows reg.GPVirtual, cols int,
) []reg.VecVirtual {
	// Past the last column of A, the tile repeats the first.
	a := avogen.Get(first)
	lda := bytes(field("lda"))
	columnsA := []operand.Mem{avogen.At(a, 0)}
	for i := 1; i < innerRows; i++ {
		offset, wanted := build.GP64(), build.GP64()
		build.IMUL3Q(operand.U8(i), lda, wanted)
		build.XORL(offset.As32(), offset.As32())
		build.CMPQ(rows, operand.U8(i))
		build.CMOVQGT(wanted, offset)
		columnsA = append(columnsA, avogen.At(a, 0).Idx(offset, 1))
	}
	b := newColumns(field("b"), field("ldb"), cols)
	k := avogen.Get(field("k"))
	sums := make([]reg.VecVirtual, innerRows*cols)
	for i := range sums {
		sums[i] = w.Zero()
	}

	avogen.CountDown(name+"_whole", k, w.Lanes(elem), func() {
		bv, av := w.Vecs(cols), w.Vec()
		for j := range bv {
			build.VMOVUPD(b.at(j, 0), bv[j])
		}
		for i, column := range columnsA {
			build.VMOVUPD(column, av)
			for j := range bv {
				build.VFMADD231PD(av, bv[j], sums[j*innerRows+i])
			}
		}
		build.ADDQ(operand.U8(w), a)
		b.advance(int(w))
	})
	build.TESTQ(k, k)
	build.JZ(operand.LabelRef(name + "_reduce"))
	mask := firstElems(w, k)
	bv := w.Vec()
	av := w.Vec()
	for j := range cols {
		mask.Load(b.at(j, 0), bv)
		for i, column := range columnsA {
			mask.Load(column, av)
			build.VFMADD231PD(av, bv, sums[j*innerRows+i])
		}
	}
	build.Label(name + "_reduce")

	reduced := avogen.AVX2.Vecs(cols)
	for j := range reduced {
		reduce(w, sums[j*innerRows:][:innerRows], reduced[j])
	}
	return reduced
}

// reduce sets lane i of dst to the sum of the lanes of v[i].
func reduce(w avogen.Width, v []reg.VecVirtual, dst reg.VecVirtual) {
	t := w.Vec()
	for i := 0; i < innerRows; i += 2 {
		build.VUNPCKHPD(v[i+1], v[i], t)
		build.VUNPCKLPD(v[i+1], v[i], v[i])
		build.VADDPD(t, v[i], v[i])
		if w == avogen.AVX512 {
			build.VEXTRACTF64X4(operand.U8(1), v[i], t.AsY())
			build.VADDPD(t.AsY(), v[i].AsY(), v[i].AsY())
		}
	}
	// These two need registers below 16, which avo gives while it has them.
	build.VPERM2F128(operand.U8(avogen.HighThenLow), v[2].AsY(), v[0].AsY(), t.AsY())
	build.VBLENDPD(operand.U8(0b1100), v[2].AsY(), v[0].AsY(), dst)
	build.VADDPD(t.AsY(), dst, dst)
}

// storeInner writes a tile's sums to C, or adds them to it, as far as there are rows left.
func storeInner(name string, field func(string) operand.Mem, first, rows reg.GPVirtual, sums []reg.VecVirtual) {
	c := newColumns(first, field("ldc"), len(sums))
	build.CMPB(field("add"), operand.U8(0))
	build.JE(operand.LabelRef(name + "_store"))
	mask := firstElems(avogen.AVX2, rows)
	for j, sum := range sums {
		old := build.YMM()
		mask.Load(c.at(j, 0), old)
		build.VADDPD(old, sum, sum)
	}
	build.Label(name + "_store")
	for j, sum := range sums {
		avogen.AVX2.StoreFirst(fmt.Sprint(name, "_sum", j), sum, c.at(j, 0), rows, elem)
	}
}
