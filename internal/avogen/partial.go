package avogen

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// StoreFirst emits code that stores the first n elements of v at the given address. Each element has size bytes, 4 or
// 8. n must be from 0 to 2³⁰-1, so that the count of 4-byte lanes fits an int32. If n exceeds the number of elements,
// the whole vector is stored. The code may destroy v, and its labels begin with name.
func (w Width) StoreFirst(name string, v reg.VecVirtual, to operand.Mem, n reg.GPVirtual, size int) {
	if w == AVX2 { // whose masked stores are slow on some processors
		storeInPieces(name, v, to, n, size)
		return
	}
	lanes := build.GP64()
	build.IMUL3Q(operand.U8(size/laneSize), n, lanes)
	w.FirstLanes(lanes).Store(v, to)
}

// storeInPieces is StoreFirst for AVX2. Short of a whole vector, it stores pieces of 16, 8 and 4 bytes, according to
// the bits of n.
func storeInPieces(name string, v reg.VecVirtual, to operand.Mem, n reg.GPVirtual, size int) {
	build.CMPQ(n, operand.U8(AVX2.Lanes(size)))
	build.JL(operand.LabelRef(name + "_part"))
	build.VMOVUPS(v.AsY(), to)
	build.JMP(operand.LabelRef(name + "_done"))

	build.Label(name + "_part")
	at := build.GP64()
	build.LEAQ(to, at)
	for bytes := 16; bytes >= size; bytes /= 2 {
		elements := bytes / size // a power of two, and so one bit of n
		skip := fmt.Sprint(name, "_no", bytes)
		build.TESTB(operand.U8(elements), n.As8())
		build.JZ(operand.LabelRef(skip))
		storeLow(v, bytes, At(at, 0))
		if elements > 1 { // a smaller piece may follow
			shiftDown(v, bytes)
			build.ADDQ(operand.U8(bytes), at)
		}
		build.Label(skip)
	}
	build.Label(name + "_done")
}

// storeLow emits a store of the low 16, 8 or 4 bytes of v.
func storeLow(v reg.VecVirtual, bytes int, to operand.Mem) {
	switch bytes {
	case 16:
		build.VMOVUPS(v.AsX(), to)
	case 8:
		build.VMOVSD(v.AsX(), to)
	case 4:
		build.VMOVSS(v.AsX(), to)
	}
}

// shiftDown emits code that replaces the low 16 or 8 bytes of v with as many bytes from just above them. It destroys
// the rest of v.
func shiftDown(v reg.VecVirtual, bytes int) {
	x := v.AsX()
	switch bytes {
	case 16:
		build.VEXTRACTF128(operand.U8(UpperHalf), v.AsY(), x)
	case 8:
		build.VUNPCKHPD(x, x, x)
	}
}
