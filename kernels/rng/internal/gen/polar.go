package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

func keepAccepted(w avogen.Width) {
	w.Func("keepAccepted", "func(words *uint32) (kept int)", "is keepAcceptedPortable for this width.")
	words := avogen.Arg("words")
	kept := avogen.Get(operand.U32(0))
	from := avogen.Get(words)
	ones := w.Splat32(1)
	gather := gatherer(w)
	avogen.CountDown("pairs", avogen.Get(operand.U32(stateWords)), w.Lanes(wordBytes), func() {
		pairs, x, y := w.Vec(), w.Vec(), w.Vec()
		build.VMOVUPS(avogen.At(from, 0), pairs)
		build.VORPS(ones, pairs, x)
		build.VPSRLQ(operand.U8(32), x, y)
		build.VPMULDQ(x, x, x)
		build.VPMULDQ(y, y, y)
		build.VPADDQ(y, x, x)
		build.VPADDQ(x, x, x) // so that the sign bit is worth 1
		count := gather(pairs, x)
		build.POPCNTL(count.As32(), count.As32())
		build.VMOVUPS(pairs, avogen.At(words, 0).Idx(kept, wordBytes))
		build.LEAQ(avogen.At(kept, 0).Idx(count, 2), kept)
		build.ADDQ(operand.U8(w), from)
	})
	build.Store(kept, build.Return("kept"))
	avogen.Return()
}

// gatherer returns a function that moves the accepted pairs to the front of their vector, and gives a register with a
// bit set for each. A pair is accepted if its lane of rejected has no sign bit.
func gatherer(w avogen.Width) func(pairs, rejected reg.VecVirtual) reg.GPVirtual {
	if w == avogen.AVX512 {
		return func(pairs, rejected reg.VecVirtual) reg.GPVirtual {
			mask := build.K()
			bits := build.GP64()
			build.VPMOVQ2M(rejected, mask)
			build.KNOTB(mask, mask)
			build.VPCOMPRESSQ(pairs, mask, pairs)
			build.KMOVB(mask, bits.As32())
			return bits
		}
	}
	table := build.GP64()
	build.LEAQ(gatherOrders(), table)
	return func(pairs, rejected reg.VecVirtual) reg.GPVirtual {
		bits := build.GP64()
		order := w.Vec()
		build.VMOVMSKPD(rejected, bits.As32())
		build.XORL(operand.U8(0b1111), bits.As32())
		build.VPMOVZXBD(avogen.At(table, 0).Idx(bits, 8), order)
		build.VPERMD(pairs, order, pairs)
		return bits
	}
}

// gatherOrders has, for each choice from four pairs, the numbers of their words as bytes.
func gatherOrders() operand.Mem {
	table := build.GLOBL("gatherOrders", attr.RODATA|attr.NOPTR)
	for choice := range 16 {
		var order uint64
		for pair := 3; pair >= 0; pair-- {
			if (choice>>pair)&1 == 1 {
				order = order<<16 | uint64(2*pair+1)<<8 | uint64(2*pair)
			}
		}
		build.DATA(8*choice, operand.U64(order))
	}
	return table
}
