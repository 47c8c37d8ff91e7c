package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

const (
	tileVecs      = 3 // vectors down a full tile
	prefetchDepth = 4 // terms in one iteration of the unrolled loop; must equal gemm's prefetchDepth
)

// tileCols returns the most columns in a tile. The largest tile's sums take three quarters of the vector registers.
func tileCols(w avogen.Width) int { return w.Registers() / 4 }

// An outerKernel holds the registers and arguments that all the tiles of the outer routine share.
type outerKernel struct {
	w            avogen.Width             // the bytes in a vector
	field        func(string) operand.Mem // addresses a field of the strip argument
	a, c, rows   operand.Mem              // on the stack: the tile's addresses in A and C, and the rows that remain
	nextA, nextB reg.GPVirtual            // the next addresses to prefetch in A and in B; see prefetch
}

// outer emits the routine that computes a strip of C = AB by outer products. A strip is a few columns wide, and is cut
// into tiles whose sums fit in registers.
//
// The routine has separate code for each number of columns that a strip can have. That code loops over the full tiles,
// and finishes the remaining rows with a tile two vectors high and a tile one vector high, as needed. The last vector
// of those two tiles may be partial.
func outer(w avogen.Width) {
	w.Func("outer", "func(s *"+stripType+")", "is outerPortable for this width.")
	o := outerKernel{
		w:     w,
		field: avogen.Fields("s"),
		a:     build.AllocLocal(avogen.WordSize),
		c:     build.AllocLocal(avogen.WordSize),
		rows:  build.AllocLocal(avogen.WordSize),
	}
	build.MOVQ(avogen.Get(o.field("a")), o.a)
	build.MOVQ(avogen.Get(o.field("c")), o.c)
	build.MOVQ(avogen.Get(o.field("m")), o.rows)
	o.nextA = avogen.Get(o.field("nextA.at"))
	o.nextB = avogen.Get(o.field("nextB.at"))

	lanes := w.Lanes(elem)
	for cols := tileCols(w); cols >= 1; cols-- {
		name := fmt.Sprintf("cols%d", cols)
		if cols > 1 { // the last case needs no test
			build.CMPQ(o.field("n"), operand.U8(cols))
			build.JNE(operand.LabelRef(name + "_not"))
		}
		avogen.CountDown(name, o.rows, tileVecs*lanes, func() {
			o.tile(name+"_full", tileVecs, cols)
			build.ADDQ(bytes(o.field("tileStep")), o.a)
			build.ADDQ(operand.U32(tileVecs*w), o.c)
		})
		for vecs := tileVecs - 1; vecs >= 1; vecs-- {
			tileName := fmt.Sprintf("%s_vecs%d", name, vecs)
			build.CMPQ(o.rows, operand.U8(o.rowsBeforeLastVector(vecs)))
			build.JLE(operand.LabelRef(tileName + "_not"))
			o.tile(tileName, vecs, cols)
			build.ADDQ(operand.U32(vecs*int(w)), o.a)
			build.ADDQ(operand.U32(vecs*int(w)), o.c)
			build.SUBQ(operand.U8(vecs*lanes), o.rows)
			build.Label(tileName + "_not")
		}
		avogen.Return()
		if cols > 1 {
			build.Label(name + "_not")
		}
	}
}

// rowsBeforeLastVector returns the number of rows above the last vector of a tile that is vecs vectors high.
func (o *outerKernel) rowsBeforeLastVector(vecs int) int { return (vecs - 1) * o.w.Lanes(elem) }

// An outerTile is a tile being emitted.
type outerTile struct {
	*outerKernel
	name       string      // the prefix of the tile's labels
	vecs, cols int         // the tile's height in vectors, and its columns
	full       bool        // the tile is tileVecs high, and so has no partial vector
	mask       avogen.Mask // selects the rows in each column's last vector; unset in a full tile
}

// tile emits the sums of a tile that is vecs vectors high, and their stores.
func (o *outerKernel) tile(name string, vecs, cols int) {
	t := outerTile{outerKernel: o, name: name, vecs: vecs, cols: cols, full: vecs == tileVecs}
	if !t.full {
		lastRows := avogen.Get(o.rows)
		build.SUBQ(operand.U8(o.rowsBeforeLastVector(vecs)), lastRows)
		t.mask = firstElems(o.w, lastRows)
	}
	if t.prefetches() {
		t.prefetchC()
	}
	sums, spare := t.sum()
	t.store(sums, spare)
}

// prefetches reports whether the tile prefetches its part of C, and later parts of A and B.
func (t outerTile) prefetches() bool { return t.full && t.cols > 1 }

// prefetchC prefetches the tile's part of C, by the last element in every 64 bytes of each column. That
// reaches every cache line of an unaligned column but the first, which the tile above has just written.
func (t outerTile) prefetchC() {
	height := t.vecs * int(t.w) // in bytes
	c := newColumns(t.c, t.field("ldc"), t.cols)
	for j := range t.cols {
		for offset := 0; offset < height; offset += line {
			end := min(offset+line, height)
			build.PREFETCHT0(c.at(j, end-elem))
		}
	}
}

// isPartial reports whether vector i of a column may have fewer rows than lanes.
func (t outerTile) isPartial(i int) bool { return !t.full && i == t.vecs-1 }

// load reads vector i of the column that starts at top.
func (t outerTile) load(top operand.Mem, i int, dst reg.VecVirtual) {
	if t.isPartial(i) {
		t.mask.Load(top.Offset(i*int(t.w)), dst)
	} else {
		build.VMOVUPD(top.Offset(i*int(t.w)), dst)
	}
}

// sum emits the loops over the k terms. It returns the registers that hold the tile's sums, by column, and one
// register that is free for reuse.
func (t outerTile) sum() (sums [][]reg.VecVirtual, spare reg.VecVirtual) {
	commonCols := t.cols == 1 || t.cols == tileCols(t.w)
	unrolled := t.full || commonCols // other tiles are too rare to be worth the code
	// A one-vector tile has too few sums to hide the latency of a multiply-add, so it keeps a second set for the odd
	// terms.
	twoSets := unrolled && t.vecs == 1
	sums = zeroSums(t.w, t.vecs, t.cols)
	var oddSums [][]reg.VecVirtual
	if twoSets {
		oddSums = zeroSums(t.w, t.vecs, t.cols)
	}
	a := avogen.Get(t.a)
	lda := bytes(t.field("lda"))
	k := avogen.Get(t.field("k"))
	b := newColumns(t.field("b"), t.field("ldb"), t.cols)
	fromA := t.w.Vecs(t.vecs) // the tile's rows of one column of A
	fromB := t.w.Vec()        // one element of B, in every lane
	addTerms := func(n int) {
		for p := range n {
			for i := range fromA {
				t.load(avogen.At(a, 0), i, fromA[i])
			}
			build.ADDQ(lda, a)
			set := sums
			if twoSets && p%2 == 1 {
				set = oddSums
			}
			for j := range t.cols {
				build.VBROADCASTSD(b.at(j, p*elem), fromB)
				for i := range fromA {
					build.VFMADD231PD(fromA[i], fromB, set[j][i])
				}
			}
		}
		b.advance(n * elem)
	}
	if unrolled {
		avogen.CountDown(t.name+"_fast", k, prefetchDepth, func() {
			addTerms(prefetchDepth)
			if t.prefetches() {
				t.prefetch(t.name, "nextA", t.nextA)
				t.prefetch(t.name, "nextB", t.nextB)
			}
		})
	}
	avogen.CountDown(t.name+"_slow", k, 1, func() { addTerms(1) })
	for j, column := range oddSums {
		for i, odd := range column {
			build.VADDPD(odd, sums[j][i], sums[j][i])
		}
	}
	return sums, fromB
}

// store writes the sums to C, or adds them to C. It overwrites spare.
func (t outerTile) store(sums [][]reg.VecVirtual, spare reg.VecVirtual) {
	c := newColumns(t.c, t.field("ldc"), t.cols)
	build.CMPB(t.field("add"), operand.U8(0))
	build.JE(operand.LabelRef(t.name + "_store"))
	for j, column := range sums {
		for i, sum := range column {
			t.load(c.at(j, 0), i, spare)
			build.VADDPD(spare, sum, sum)
		}
	}
	build.Label(t.name + "_store")
	var lastRows reg.GPVirtual // the rows in the last vector; AVX2 stores by this count, as its masked stores are slow
	if !t.full && t.w == avogen.AVX2 {
		lastRows = avogen.Plus(avogen.Get(t.rows), -t.rowsBeforeLastVector(t.vecs))
	}
	for j, column := range sums {
		for i, sum := range column {
			dst := c.at(j, i*int(t.w))
			switch {
			case !t.isPartial(i):
				build.VMOVUPD(sum, dst)
			case t.w == avogen.AVX2:
				label := fmt.Sprint(t.name, "_sum", j*t.vecs+i)
				t.w.StoreFirst(label, sum, dst, lastRows, elem)
			default:
				t.mask.Store(sum, dst)
			}
		}
	}
}

// prefetch emits a prefetch of the address in a register, and advances that address. cursor names the field of the
// strip that directs this walk through a block of a matrix: the address goes down a column by step bytes, and once it
// is past the column's end, to the start of the next. Columns are run bytes long and stride bytes apart.
func (o *outerKernel) prefetch(name, cursor string, at reg.GPVirtual) {
	end := o.field(cursor + ".end")
	sameColumn := name + "_" + cursor
	build.PREFETCHT1(avogen.At(at, 0))
	build.ADDQ(o.field(cursor+".step"), at)
	build.CMPQ(at, end)
	build.JLS(operand.LabelRef(sameColumn))
	build.MOVQ(end, at)
	build.ADDQ(o.field(cursor+".stride"), at)
	build.MOVQ(at, end) // the end of the next column
	build.SUBQ(o.field(cursor+".run"), at)
	build.Label(sameColumn)
}
