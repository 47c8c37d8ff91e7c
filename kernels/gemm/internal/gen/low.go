package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// A lowKernel holds the registers and stack slots of the routine that low emits.
type lowKernel struct {
	w    avogen.Width
	rows reg.GPVirtual // of A and of C
	mask avogen.Mask   // selects that many elements of a vector
	lda  reg.GPVirtual // bytes from one column of A to the next
	b, c columns       // at the top of the next columns to compute

	firstOfA, rowsOfB operand.Mem // on the stack, because there are too few registers
}

// low emits the routine for a product AB in which a column of C fits one 256-bit vector. The AVX-512 version uses
// 256-bit vectors too, and differs only in using mask registers and embedded broadcasts.
//
// The routine computes four columns of C at a time, and then the remaining columns one by one.
func low(w avogen.Width) {
	const groupCols = columnsPerBase // as many as one register addresses
	w.Func("low", "func(c, a, b *"+matrixType+")",
		"computes C = AB, for a C of up to 4 rows. No matrix may be empty.")
	ofA := avogen.Fields("a")
	ofB := avogen.Fields("b")
	ofC := avogen.Fields("c")
	l := lowKernel{w: w}
	l.rows = avogen.Get(ofC("Rows"))
	colsLeft := avogen.Get(ofC("Cols"))
	l.lda = bytes(ofA("Stride"))
	l.mask = firstElems(w, l.rows)
	l.b = newColumns(ofB("Data"), ofB("Stride"), groupCols)
	l.c = newColumns(ofC("Data"), ofC("Stride"), groupCols)
	l.firstOfA = build.AllocLocal(avogen.WordSize)
	l.rowsOfB = build.AllocLocal(avogen.WordSize)
	build.MOVQ(avogen.Get(ofA("Data")), l.firstOfA)
	build.MOVQ(avogen.Get(ofB("Rows")), l.rowsOfB)
	for _, cols := range []int{groupCols, 1} {
		name := fmt.Sprint("cols", cols)
		avogen.CountDown(name, colsLeft, cols, func() {
			sums := l.multiply(name, cols)
			l.store(name, sums)
			l.b.moveRight(cols)
			l.c.moveRight(cols)
		})
	}
	avogen.Return()
}

// multiply emits the loop that multiplies A by the next cols columns of B, and returns a register for each column of
// the product. The loop's label begins with name.
func (l *lowKernel) multiply(name string, cols int) []reg.VecVirtual {
	const narrow = avogen.AVX2 // 256 bits, whatever l.w is
	a := avogen.Get(l.firstOfA)
	termsLeft := avogen.Get(l.rowsOfB)
	b := l.b // walks down the columns in a register of its own, while l.b stays at their top
	b.bases = []reg.GPVirtual{avogen.Get(l.b.bases[0])}
	sums := make([]reg.VecVirtual, cols)
	for j := range sums {
		sums[j] = narrow.Zero()
	}

	// No matrix is empty, so this loop leaves out the test that avogen.CountDown makes before the first iteration.
	build.Label(name + "_term")
	columnOfA, elemOfB := narrow.Vec(), narrow.Vec()
	l.mask.Load(avogen.At(a, 0), columnOfA)
	for j, sum := range sums {
		if l.w == avogen.AVX512 {
			build.VFMADD231PD_BCST(b.at(j, 0), columnOfA, sum)
		} else {
			build.VBROADCASTSD(b.at(j, 0), elemOfB)
			build.VFMADD231PD(columnOfA, elemOfB, sum)
		}
	}
	build.ADDQ(l.lda, a)
	b.advance(elem)
	build.DECQ(termsLeft)
	build.JNZ(operand.LabelRef(name + "_term"))
	return sums
}

// store emits the stores of sums to the next columns of C. Its labels begin with name.
func (l *lowKernel) store(name string, sums []reg.VecVirtual) {
	for j, sum := range sums {
		column := l.c.at(j, 0)
		if l.w == avogen.AVX512 {
			l.mask.Store(sum, column)
		} else { // AVX2's masked stores are slow on some processors
			label := fmt.Sprint(name, "_sum", j)
			l.w.StoreFirst(label, sum, column, l.rows, elem)
		}
	}
}
