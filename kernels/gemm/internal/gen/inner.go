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

// innerKernel is the state that the tiles of one routine share.
type innerKernel struct {
	w     avogen.Width
	field func(string) operand.Mem
	a, c  reg.GPVirtual // the current tile's first column of A, and its first row of C
	rows  reg.GPVirtual // of C, from that one down
}

// inner emits the strip of inner products.
func inner(w avogen.Width) {
	w.Func("inner", "func(s *"+stripType+")", "is innerPortable for this width.")
	s := innerKernel{w: w, field: avogen.Fields("s")}
	s.a = avogen.Get(s.field("a"))
	s.c = avogen.Get(s.field("c"))
	s.rows = avogen.Get(s.field("m"))
	for cols := 1; cols <= innerCols; cols++ {
		name := fmt.Sprintf("cols%d", cols)
		if cols < innerCols {
			build.CMPQ(s.field("n"), operand.U8(cols))
			build.JNE(operand.LabelRef(name + "_not"))
		}
		s.shallowTiles(name, cols)
		build.Label(name)
		sums := s.tile(name, cols)
		s.store(name, sums)
		build.LEAQ(operand.Mem{Base: s.a, Index: bytes(s.field("lda")), Scale: innerRows}, s.a)
		build.ADDQ(operand.U8(innerRows*elem), s.c)
		build.SUBQ(operand.U8(innerRows), s.rows)
		build.JG(operand.LabelRef(name))
		avogen.Return()
		if cols < innerCols {
			build.Label(name + "_not")
		}
	}
}

// shallowTiles takes all full tiles but the last when the terms fit one 256-bit
// vector. A tile's setup would outweigh its sums, so they share it.
func (s *innerKernel) shallowTiles(name string, cols int) {
	const w = avogen.AVX2
	build.CMPQ(s.field("k"), operand.U8(w.Lanes(elem)))
	build.JG(operand.LabelRef(name))
	build.CMPQ(s.rows, operand.U8(innerRows))
	build.JLE(operand.LabelRef(name))
	build.CMPB(s.field("add"), operand.U8(0))
	build.JNE(operand.LabelRef(name))
	mask := firstElems(w, s.field("k"))
	b := newColumns(s.field("b"), s.field("ldb"), cols)
	bv := w.Vecs(cols)
	for j := range bv {
		mask.Load(b.at(j, 0), bv[j])
	}
	columnsA := newColumns(s.a, s.field("lda"), innerRows)
	columnsC := newColumns(s.c, s.field("ldc"), cols)
	// The columns follow the tile as it moves.
	columnsA.bases[0] = s.a
	columnsC.bases[0] = s.c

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
	build.LEAQ(operand.Mem{Base: s.a, Index: columnsA.stride, Scale: innerRows}, s.a)
	build.ADDQ(operand.U8(innerRows*elem), s.c)
	build.SUBQ(operand.U8(innerRows), s.rows)
	build.CMPQ(s.rows, operand.U8(innerRows))
	build.JG(operand.LabelRef(name + "_shallow"))
}

// tile returns, for each column of B, its four sums in a 256-bit vector.
func (s *innerKernel) tile(name string, cols int) []reg.VecVirtual {
	w := s.w
	// Past the last column of A, the tile repeats the first.
	a := avogen.Get(s.a)
	lda := bytes(s.field("lda"))
	columnsA := []operand.Mem{avogen.At(a, 0)}
	for i := 1; i < innerRows; i++ {
		offset, wanted := build.GP64(), build.GP64()
		build.IMUL3Q(operand.U8(i), lda, wanted)
		build.XORL(offset.As32(), offset.As32())
		build.CMPQ(s.rows, operand.U8(i))
		build.CMOVQGT(wanted, offset)
		columnsA = append(columnsA, avogen.At(a, 0).Idx(offset, 1))
	}
	b := newColumns(s.field("b"), s.field("ldb"), cols)
	k := avogen.Get(s.field("k"))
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
	const upperFromSecond = 0b1100 // VBLENDPD's choice for each lane
	// These two need registers below 16, which avo gives while it has them.
	build.VPERM2F128(operand.U8(avogen.HighThenLow), v[2].AsY(), v[0].AsY(), t.AsY())
	build.VBLENDPD(operand.U8(upperFromSecond), v[2].AsY(), v[0].AsY(), dst)
	build.VADDPD(t.AsY(), dst, dst)
}

// store writes a tile's sums to C, or adds them to it, as far as there are rows left.
func (s *innerKernel) store(name string, sums []reg.VecVirtual) {
	c := newColumns(s.c, s.field("ldc"), len(sums))
	build.CMPB(s.field("add"), operand.U8(0))
	build.JE(operand.LabelRef(name + "_store"))
	mask := firstElems(avogen.AVX2, s.rows)
	for j, sum := range sums {
		old := build.YMM()
		mask.Load(c.at(j, 0), old)
		build.VADDPD(old, sum, sum)
	}
	build.Label(name + "_store")
	for j, sum := range sums {
		avogen.AVX2.StoreFirst(fmt.Sprint(name, "_sum", j), sum, c.at(j, 0), s.rows, elem)
	}
}
