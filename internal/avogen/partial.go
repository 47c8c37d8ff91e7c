package avogen

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// StoreFirst writes the first n elements, of 4 or 8 bytes, of v: all of them
// when it has no more, and none when n is 0. Under AVX2, whose masked stores are
// microcoded on some processors, it branches on n instead. It destroys v, and
// its labels begin with name.
func (w Width) StoreFirst(name string, v reg.VecVirtual, to operand.Mem, n reg.GPVirtual, size int) {
	if w == AVX512 {
		lanes := build.GP64()
		build.IMUL3Q(operand.U8(size/laneSize), n, lanes)
		w.FirstLanes(lanes).Store(v, to)
		return
	}
	build.CMPQ(n, operand.U8(AVX2.Lanes(size)))
	build.JL(operand.LabelRef(name + "_part"))
	build.VMOVUPS(v.AsY(), to)
	build.JMP(operand.LabelRef(name + "_done"))
	build.Label(name + "_part")
	at := build.GP64()
	x := v.AsX()
	build.LEAQ(to, at)
	// piece stores so many bytes if n has that bit, and shifts the rest of v down.
	piece := func(bytes int, store, shift func()) {
		skip := fmt.Sprint(name, "_no", bytes)
		build.TESTB(operand.U8(bytes/size), n.As8())
		build.JZ(operand.LabelRef(skip))
		store()
		if bytes > size {
			shift()
			build.ADDQ(operand.U8(bytes), at)
		}
		build.Label(skip)
	}
	piece(16, func() { build.VMOVUPS(x, At(at, 0)) },
		func() { build.VEXTRACTF128(operand.U8(1), v.AsY(), x) })
	piece(8, func() { build.VMOVSD(x, At(at, 0)) },
		func() { build.VUNPCKHPD(x, x, x) })
	if size == laneSize {
		piece(4, func() { build.VMOVSS(x, At(at, 0)) }, nil)
	}
	build.Label(name + "_done")
}
