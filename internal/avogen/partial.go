package avogen

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// StoreFirst emits code that stores the first n elements of v at the address to. Each element has size bytes, 4 or 8.
// n must be from 0 to 2³⁰-1. If it exceeds the number of elements, the whole vector is stored. The code may destroy v,
// and its labels begin with name.
//
// AVX-512 uses a masked store. AVX2's masked stores are slow on some processors, so there the code stores pieces of 16,
// 8 and 4 bytes, according to the bits of n.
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
	// piece emits a store of the given number of bytes, which is skipped unless the matching bit of n is set. After the
	// store, shift moves the remaining elements to the low end of v. A piece of one element is the last, and needs no
	// shift.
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
