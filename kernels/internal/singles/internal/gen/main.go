// Gen writes the assembly of package singles.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
)

const (
	// blockLength is singles.Length. It cannot be imported, because that package does not build until this generator
	// has run.
	blockLength = 624
	floatBytes  = 4
	blockBytes  = blockLength * floatBytes
)

// An unrolling gives a routine's number of ways (see [host]) for each width of vector.
type unrolling map[avogen.Width]int

func main() {
	constants := constantPool{}
	avogen.Main("singles", func(w avogen.Width) {
		newHost := func(ways unrolling) *host { return &host{width: w, constants: constants, ways: ways[w]} }
		// The numbers of ways are choices: more ways overlap more instructions, but need more registers. payoffs and
		// defaults accumulate, so theirs must divide a block's vectors: 78 for AVX2, and 39 for AVX-512.
		newHost(unrolling{avogen.AVX2: 3, avogen.AVX512: 4}).normals("cartesian", spumath.Cartesian)
		newHost(unrolling{avogen.AVX2: 1, avogen.AVX512: 4}).normals("polar", spumath.Polar)
		newHost(unrolling{avogen.AVX2: 1, avogen.AVX512: 2}).normals("lowDistortion", spumath.LowDistortion)
		newHost(unrolling{avogen.AVX2: 3, avogen.AVX512: 3}).payoffs()
		newHost(unrolling{avogen.AVX2: 1, avogen.AVX512: 1}).defaults()
	})
}

// overBlock emits a loop over a block. Each trip runs body, and advances the pointers by vectorsPerWay
// vectors for each way. If that step does not divide the block, a final trip overlaps the previous one and processes
// some elements twice. So a body that accumulates must have a step that divides the block.
func (h *host) overBlock(vectorsPerWay int, body func(), pointers ...reg.GPVirtual) {
	step := vectorsPerWay * h.ways * int(h.width)
	avogen.CountDown("block", avogen.Get(operand.U32(blockBytes)), step, func() {
		body()
		for _, p := range pointers {
			build.ADDQ(operand.U32(step), p)
		}
	})
	rest := blockBytes % step
	if rest > 0 {
		for _, p := range pointers {
			build.SUBQ(operand.U32(step-rest), p)
		}
		body()
	}
}

// A transform turns two uniform words into two normal variates.
type transform func(b spumath.Arithmetic, u, v asm.Reg) (x, y asm.Reg)

// normals emits the routine that applies pair to each pair of words in a block.
func (h *host) normals(name string, pair transform) {
	h.width.Func(name, "func(z *float32, words *uint32)")
	z, words := avogen.Arg("z"), avogen.Arg("words")
	const vectorsPerWay = 2
	h.overBlock(vectorsPerWay, func() {
		// Each way takes two vectors, and splits them into the first and the second words of their pairs. The unpacks
		// at the end undo that order.
		first, second := h.pairAt(words)
		u := h.do(withImmediate(avogen.EvenLanes, build.VSHUFPS), first, second)
		v := h.do(withImmediate(avogen.OddLanes, build.VSHUFPS), first, second)
		x, y := pair(h, u, v)
		toFirst, toSecond := h.pairAt(z)
		h.store(h.do(build.VUNPCKLPS, x, y), toFirst)
		h.store(h.do(build.VUNPCKHPS, x, y), toSecond)
	}, z, words)
	avogen.Return()
}

// payoffs emits the routine behind Option.Payoffs. The routine writes two vectors to its parameter lanes: the
// partial sums, and then the partial sums of squares.
func (h *host) payoffs() {
	h.width.Func("payoffs", "func(lanes, z *float32, scale, asset, cash, centre float32)")
	z := avogen.Arg("z")
	scale := h.splat("scale")
	asset := h.splat("asset")
	cash := h.splat("cash")
	centre := h.splat("centre")
	sum, squares := h.width.Zero(), h.width.Zero()
	const vectorsPerWay = 1
	h.overBlock(vectorsPerWay, func() {
		growth := spumath.Exp2(h, h.Fm(scale, h.at(z)))
		gain := h.Fma(growth, asset, cash)
		payoff := h.do(build.VMAXPS, gain, h.Word(0))
		distances := h.Fs(payoff, centre)
		for _, distance := range h.values[distances] {
			build.VADDPS(distance, sum, sum)
			build.VFMADD231PS(distance, distance, squares)
		}
	}, z)
	const squaresOffset = int(avogen.AVX512) // at either width, lanes has room for two of the widest vectors
	lanes := avogen.Arg("lanes")
	build.VMOVUPS(sum, avogen.At(lanes, 0))
	build.VMOVUPS(squares, avogen.At(lanes, squaresOffset))
	avogen.Return()
}

// defaults emits the routine behind Defaults.
func (h *host) defaults() {
	h.width.Func("defaults", "func(counts *int32, market, own *float32, loading, barrier float32)")
	counts := avogen.Arg("counts")
	market := avogen.Arg("market")
	own := avogen.Arg("own")
	loading, barrier := h.splat("loading"), h.splat("barrier")
	const vectorsPerWay = 1
	h.overBlock(vectorsPerWay, func() {
		count := h.at(counts)
		value := h.Fma(h.at(market), loading, h.at(own))
		defaulted := h.Fcgt(barrier, value)
		h.store(h.Sf(defaulted, count), count) // a true mask is -1, so subtracting it adds one
	}, counts, market, own)
	avogen.Return()
}
