package main

import (
	"encoding/binary"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// pairWords is the number of words in a pair, which is one point.
const pairWords = 2

// keepAccepted emits the vector version of rng's keepAcceptedPortable.
func keepAccepted(w avogen.Width) {
	w.Func("keepAccepted", "func(words *uint32) (kept int)", "is keepAcceptedPortable for this width.")
	words := avogen.Arg("words")
	kept := avogen.Get(operand.U32(0)) // the number of words kept so far
	from := avogen.Get(words)
	lowestBit := w.SplatConstant(1)
	gather := gatherer(w)
	avogen.CountDown("pairs", avogen.Get(operand.U32(stateWords)), w.Lanes(wordBytes), func() {
		pairs := w.Vec()
		x, y := w.Vec(), w.Vec()
		build.VMOVUPS(avogen.At(from, 0), pairs)
		// Each 64-bit lane finds x² + y² for its pair, as rng.Accepted does, in units of 2⁻⁶². VPMULDQ multiplies
		// the lanes' low words, as signed numbers.
		build.VORPS(lowestBit, pairs, x) // makes each word odd, so that no coordinate is zero
		build.VPSRLQ(operand.U8(8*wordBytes), x, y)
		build.VPMULDQ(x, x, x)
		build.VPMULDQ(y, y, y)
		build.VPADDQ(y, x, x)
		build.VPADDQ(x, x, x) // double, so that the sign bit is set if x² + y² is 1 or more
		rejected := x
		accepted := gather(pairs, rejected)
		build.POPCNTL(accepted.As32(), accepted.As32()) // from a bit for each pair to their number
		// The whole vector is stored. Its surplus lanes land only on words that have already been read.
		build.VMOVUPS(pairs, avogen.At(words, 0).Idx(kept, wordBytes))
		build.LEAQ(avogen.At(kept, 0).Idx(accepted, pairWords), kept) // kept += accepted * pairWords
		build.ADDQ(operand.U8(w), from)                               // a Width is the vector's size in bytes
	})
	build.Store(kept, build.Return("kept"))
	avogen.Return()
}

// gatherer returns a function that emits the code to move the accepted pairs to the front of the vector pairs. A
// pair is accepted if the sign bit of its lane in rejected is clear. The function returns a register with one bit
// set for each accepted pair.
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
		build.XORL(operand.U8(allPairs), bits.As32())
		build.VPMOVZXBD(avogen.At(table, 0).Idx(bits, orderBytes), order)
		build.VPERMD(pairs, order, pairs)
		return bits
	}
}

// An AVX2 vector holds four pairs.
const (
	vectorPairs = 4
	allPairs    = (1 << vectorPairs) - 1
	orderBytes  = pairWords * vectorPairs // one for each word
)

// gatherOrders emits a table of permutations, and returns its address. The table is indexed by a bit mask of
// accepted pairs. Each entry lists the indices of those pairs' words, one in each byte.
func gatherOrders() operand.Mem {
	table := build.GLOBL("gatherOrders", attr.RODATA|attr.NOPTR)
	for choice := range allPairs + 1 {
		var order []byte
		for pair := range byte(vectorPairs) {
			if (choice>>pair)&1 == 1 {
				order = append(order, pairWords*pair, pairWords*pair+1)
			}
		}
		padded := make([]byte, orderBytes)
		copy(padded, order)
		build.DATA(orderBytes*choice, operand.U64(binary.LittleEndian.Uint64(padded)))
	}
	return table
}
