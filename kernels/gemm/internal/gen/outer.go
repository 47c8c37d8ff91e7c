package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

const (
	tileVecs = 3 // vectors down a full tile
	unroll   = 4 // steps of k between prefetches
)

// tileCols is the width of a full tile, whose sums take three quarters of the registers.
func tileCols(w avogen.Width) int { return w.Registers() / 4 }

// outerKernel is the state that the tiles of one routine share.
type outerKernel struct {
	w          avogen.Width
	field      func(string) operand.Mem
	a, c, rows operand.Mem // the current tile, and the rows from it down
	nextA      reg.GPVirtual
	nextB      reg.GPVirtual
}

// outer emits the strip of outer products: full tiles, then a tile of two
// vectors and a tile of one, whose last vectors may be partial.
func outer(w avogen.Width) {
	w.Func("outer", "func(s *"+stripType+")", "is outerPortable for this width.")
	o := outerKernel{
		w:     w,
		field: avogen.Fields("s"),
		a:     build.AllocLocal(8),
		c:     build.AllocLocal(8),
		rows:  build.AllocLocal(8),
	}
	build.MOVQ(avogen.Get(o.field("a")), o.a)
	build.MOVQ(avogen.Get(o.field("c")), o.c)
	build.MOVQ(avogen.Get(o.field("m")), o.rows)
	o.nextA, o.nextB = avogen.Get(o.field("nextA.at")), avogen.Get(o.field("nextB.at"))

	lanes := w.Lanes(elem)
	for cols := tileCols(w); cols >= 1; cols-- {
		name := fmt.Sprintf("cols%d", cols)
		if cols > 1 {
			build.CMPQ(o.field("n"), operand.U8(cols))
			build.JNE(operand.LabelRef(name + "_not"))
		}
		avogen.CountDown(name, o.rows, tileVecs*lanes, func() {
			o.tile(name+"_full", tileVecs, cols)
			build.ADDQ(bytes(o.field("tileStep")), o.a)
			build.ADDQ(operand.U32(tileVecs*w), o.c)
		})
		for vecs := tileVecs - 1; vecs >= 1; vecs-- {
			name := fmt.Sprintf("%s_vecs%d", name, vecs)
			build.CMPQ(o.rows, operand.U8((vecs-1)*lanes))
			build.JLE(operand.LabelRef(name + "_not"))
			o.tile(name, vecs, cols)
			build.ADDQ(operand.U32(vecs*int(w)), o.a)
			build.ADDQ(operand.U32(vecs*int(w)), o.c)
			build.SUBQ(operand.U8(vecs*lanes), o.rows)
			build.Label(name + "_not")
		}
		avogen.Return()
		if cols > 1 {
			build.Label(name + "_not")
		}
	}
}

// tile emits the sums of a tile that is vecs vectors high, and their stores.
func (o *outerKernel) tile(name string, vecs, cols int) {
	w := o.w
	size := int(w) // of a vector, in bytes
	full := vecs == tileVecs
	var mask avogen.Mask
	if !full {
		n := avogen.Get(o.rows)
		build.SUBQ(operand.U8((vecs-1)*w.Lanes(elem)), n)
		mask = firstElems(w, n)
	} else if cols > 1 {
		c := newColumns(o.c, o.field("ldc"), cols)
		for j := range cols {
			for offset := 0; offset < vecs*size; offset += line {
				build.PREFETCHT0(c.at(j, min(offset+line, vecs*size)-elem))
			}
		}
	}
	load := func(src operand.Mem, i int, dst reg.VecVirtual, masked bool) {
		if masked && i == vecs-1 {
			mask.Load(src, dst)
		} else {
			build.VMOVUPD(src, dst)
		}
	}

	unrolled := full || cols == 1 || cols == tileCols(w) // the other tiles are too rare
	// A one-vector tile has too few sums to hide the FMA's latency, so it keeps
	// a second set for the odd steps.
	sets := 1
	if unrolled && vecs == 1 {
		sets = 2
	}
	sums := make([]reg.VecVirtual, sets*vecs*cols)
	for i := range sums {
		sums[i] = w.Zero()
	}
	a := avogen.Get(o.a)
	lda := bytes(o.field("lda"))
	k := avogen.Get(o.field("k"))
	b := newColumns(o.field("b"), o.field("ldb"), cols)
	av, bv := w.Vecs(vecs), w.Vec()
	steps := func(n int) {
		for p := range n {
			for i := range av {
				load(avogen.At(a, i*size), i, av[i], !full)
			}
			build.ADDQ(lda, a)
			for j := range cols {
				build.VBROADCASTSD(b.at(j, p*elem), bv)
				column := (p%sets)*cols + j
				for i := range av {
					build.VFMADD231PD(av[i], bv, sums[column*vecs+i])
				}
			}
		}
		b.advance(n * elem)
	}
	if unrolled {
		avogen.CountDown(name+"_fast", k, unroll, func() {
			steps(unroll)
			if full && cols > 1 {
				o.prefetch(name, "nextA", o.nextA)
				o.prefetch(name, "nextB", o.nextB)
			}
		})
	}
	avogen.CountDown(name+"_slow", k, 1, func() { steps(1) })
	for i, odd := range sums[vecs*cols:] {
		build.VADDPD(odd, sums[i], sums[i])
	}
	sums = sums[:vecs*cols]

	c := newColumns(o.c, o.field("ldc"), cols)
	build.CMPB(o.field("add"), operand.U8(0))
	build.JE(operand.LabelRef(name + "_store"))
	for s, sum := range sums {
		load(c.at(s/vecs, s%vecs*size), s%vecs, bv, !full)
		build.VADDPD(bv, sum, sum)
	}
	build.Label(name + "_store")
	var left reg.GPVirtual
	if !full && w == avogen.AVX2 {
		left = avogen.Plus(avogen.Get(o.rows), -(vecs-1)*w.Lanes(elem))
	}
	for s, sum := range sums {
		dst := c.at(s/vecs, s%vecs*size)
		switch {
		case full || s%vecs < vecs-1:
			build.VMOVUPD(sum, dst)
		case w == avogen.AVX2:
			w.StoreFirst(fmt.Sprint(name, "_sum", s), sum, dst, left, elem)
		default:
			mask.Store(sum, dst)
		}
	}
}

// prefetch touches the cursor's address and moves it on.
func (o *outerKernel) prefetch(name, cursor string, at reg.GPVirtual) {
	end := o.field(cursor + ".end")
	sameColumn := name + "_" + cursor
	build.PREFETCHT1(avogen.At(at, 0))
	build.ADDQ(o.field(cursor+".step"), at)
	build.CMPQ(at, end)
	build.JLS(operand.LabelRef(sameColumn))
	build.MOVQ(end, at)
	build.ADDQ(o.field(cursor+".stride"), at)
	build.MOVQ(at, end)
	build.SUBQ(o.field(cursor+".run"), at)
	build.Label(sameColumn)
}
