package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// A tile of inner products pairs innerRows columns of A with up to innerCols of B. A column of the tile fills one
// 256-bit vector, and [reduce] is written for that. The 12 sums, three vectors of B and one of A take all 16 of AVX2's
// registers.
const innerRows, innerCols = 4, 3

// An innerKernel holds the registers and arguments that all the tiles of the inner routine share.
type innerKernel struct {
	w     avogen.Width
	field func(string) operand.Mem // addresses a field of the strip argument
	a, c  reg.GPVirtual            // the current tile's first column of A, and its first row of C
	rows  reg.GPVirtual            // the rows of C that remain, including the current tile's
}

// inner emits the routine that computes a strip of AᵀB, which is up to innerCols columns wide, by inner products. The
// routine has a separate loop over the tiles for each number of columns that a strip can have.
func inner(w avogen.Width) {
	w.Func("inner", "func(s *"+stripType+")", "is innerPortable for this width.")
	s := innerKernel{w: w, field: avogen.Fields("s")}
	s.a = avogen.Get(s.field("a"))
	s.c = avogen.Get(s.field("c"))
	s.rows = avogen.Get(s.field("m"))
	for cols := 1; cols <= innerCols; cols++ {
		name := fmt.Sprintf("cols%d", cols)
		if cols < innerCols { // the last case needs no test
			build.CMPQ(s.field("n"), operand.U8(cols))
			build.JNE(operand.LabelRef(name + "_not"))
		}
		s.shallowTiles(name, cols)
		build.Label(name)
		sums := s.tile(name, cols)
		s.store(name, sums)
		s.nextTile(bytes(s.field("lda")))
		build.JG(operand.LabelRef(name))
		avogen.Return()
		if cols < innerCols {
			build.Label(name + "_not")
		}
	}
}

// nextTile moves s.a, s.c and s.rows on by one tile, and sets the flags so that JG jumps if rows remain.
// strideA holds the bytes from one column of A to the next.
func (s *innerKernel) nextTile(strideA reg.GPVirtual) {
	build.LEAQ(operand.Mem{Base: s.a, Index: strideA, Scale: innerRows}, s.a)
	build.ADDQ(operand.U8(innerRows*elem), s.c)
	build.SUBQ(operand.U8(innerRows), s.rows)
}

// shallowTiles emits a faster loop for sums whose terms fit one 256-bit vector, and which replace C. Setting a tile
// up would then cost more than its arithmetic, so this loop loads B and the mask only once. It leaves the last
// tile, which may be partial, to the general loop at the label name. A strip that does not suit this loop jumps
// straight to that label.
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
	// Use s.a and s.c themselves as the bases, so that advancing them moves the columns to the next tile.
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
	s.nextTile(columnsA.stride)
	build.CMPQ(s.rows, operand.U8(innerRows))
	build.JG(operand.LabelRef(name + "_shallow"))
}

// tile emits the loop over k for one tile. It returns a 256-bit vector for each column of B, which holds that
// column's four inner products.
func (s *innerKernel) tile(name string, cols int) []reg.VecVirtual {
	w := s.w
	a := avogen.Get(s.a)
	columnsA := s.columnsOfA(a)
	b := newColumns(s.field("b"), s.field("ldb"), cols)
	k := avogen.Get(s.field("k"))
	sums := zeroSums(w, innerRows, cols)

	avogen.CountDown(name+"_whole", k, w.Lanes(elem), func() {
		bv, av := w.Vecs(cols), w.Vec()
		for j := range bv {
			build.VMOVUPD(b.at(j, 0), bv[j])
		}
		for i, column := range columnsA {
			build.VMOVUPD(column, av)
			for j := range bv {
				build.VFMADD231PD(av, bv[j], sums[j][i])
			}
		}
		build.ADDQ(operand.U8(w), a) // w is the size of a vector in bytes
		b.advance(int(w))
	})
	// The terms that remain, if any, are less than a vector.
	build.TESTQ(k, k)
	build.JZ(operand.LabelRef(name + "_reduce"))
	mask := firstElems(w, k)
	bv := w.Vec()
	av := w.Vec()
	for j := range cols {
		mask.Load(b.at(j, 0), bv)
		for i, column := range columnsA {
			mask.Load(column, av)
			build.VFMADD231PD(av, bv, sums[j][i])
		}
	}
	build.Label(name + "_reduce")

	reduced := avogen.AVX2.Vecs(cols)
	for j := range reduced {
		reduce(w, sums[j], reduced[j])
	}
	return reduced
}

// columnsOfA returns the addresses of the current tile's columns of A, relative to a, which points into the first.
// If the tile reaches past the last column of A, its first column stands in for the missing ones.
func (s *innerKernel) columnsOfA(a reg.GPVirtual) []operand.Mem {
	lda := bytes(s.field("lda"))
	addresses := []operand.Mem{avogen.At(a, 0)}
	for i := 1; i < innerRows; i++ {
		// offset = i*lda if s.rows > i, and otherwise 0.
		offset, wanted := build.GP64(), build.GP64()
		build.IMUL3Q(operand.U8(i), lda, wanted)
		build.XORL(offset.As32(), offset.As32())
		build.CMPQ(s.rows, operand.U8(i))
		build.CMOVQGT(wanted, offset)
		addresses = append(addresses, avogen.At(a, 0).Idx(offset, 1))
	}
	return addresses
}

// reduce sets lane i of dst to the sum of the lanes of v[i], for each of four vectors. It overwrites v[0] and v[2].
func reduce(w avogen.Width, v []reg.VecVirtual, dst reg.VecVirtual) {
	t := w.Vec()
	// Leave in each 128-bit half of v[i] a partial sum of v[i], and then one of v[i+1].
	for i := 0; i < innerRows; i += 2 {
		build.VUNPCKHPD(v[i+1], v[i], t)
		build.VUNPCKLPD(v[i+1], v[i], v[i])
		build.VADDPD(t, v[i], v[i])
		if w == avogen.AVX512 {
			build.VEXTRACTF64X4(operand.U8(avogen.UpperHalf), v[i], t.AsY())
			build.VADDPD(t.AsY(), v[i].AsY(), v[i].AsY())
		}
	}
	// Add the two halves of v[0] into the lower half of dst, and those of v[2] into the upper half.
	const upperFromSecond = 0b1100 // VBLENDPD's choice for each lane
	// VPERM2F128 and VBLENDPD can encode only registers 0 to 15. Avo allocates those first, while any are free.
	build.VPERM2F128(operand.U8(avogen.HighThenLow), v[2].AsY(), v[0].AsY(), t.AsY())
	build.VBLENDPD(operand.U8(upperFromSecond), v[2].AsY(), v[0].AsY(), dst)
	build.VADDPD(t.AsY(), dst, dst)
}

// store writes a tile's sums to C, or adds them to C. It skips any rows past the end of the strip.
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
