// Gen writes the host's assembly of package codec. Its routines do the sums of the SPU's vector code.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// These repeat package codec's, which does not build until this has run.
const (
	cos1 = 22725
	cos2 = 21407
	cos3 = 19266
	cos4 = 16384
	cos5 = 12873
	cos6 = 8867
	cos7 = 4520

	acrossShift, downShift = 11, 20
	quadBytes              = 16
)

func main() {
	avogen.Main("codec", func(w avogen.Width) {
		if w == avogen.AVX2 { // a row of a block is too short to gain from wider vectors
			predict()
			add()
		}
	})
}

// An instruction takes its operands in Go's order, with the result last.
type instruction = func(...operand.Op)

// xmm and ymm emit an instruction, and return its result in a new register of 16 or 32 bytes.
func xmm(emit instruction, operands ...operand.Op) reg.VecVirtual {
	return into(build.XMM(), emit, operands)
}
func ymm(emit instruction, operands ...operand.Op) reg.VecVirtual {
	return into(build.YMM(), emit, operands)
}

func into(result reg.VecVirtual, emit instruction, operands []operand.Op) reg.VecVirtual {
	emit(append(operands, result)...)
	return result
}

// These are instructions that avo gives a fixed number of operands.
func and(o ...operand.Op)       { build.VPAND(o[0], o[1], o[2]) }
func or(o ...operand.Op)        { build.VPOR(o[0], o[1], o[2]) }
func xor(o ...operand.Op)       { build.VPXOR(o[0], o[1], o[2]) }
func load(o ...operand.Op)      { build.VMOVDQU(o[0], o[1]) }
func loadTwice(o ...operand.Op) { build.VBROADCASTI128(o[0], o[1]) }
func highHalf(o ...operand.Op)  { build.VEXTRACTI128(operand.U8(1), o[0], o[1]) }
func halves(o ...operand.Op)    { build.VINSERTI128(operand.U8(1), o[0], o[1], o[2]) }

// blend takes the bytes of its second operand where the first has the top bit set, and elsewhere those of the third.
func blend(o ...operand.Op) { build.VPBLENDVB(o[0], o[1], o[2], o[3]) }

var constants = map[uint32]operand.Mem{}

// constant addresses a vector with a word in every lane.
func constant(word uint32) operand.Mem {
	if _, made := constants[word]; !made {
		constants[word] = build.GLOBL(fmt.Sprintf("all%08x", word), attr.RODATA|attr.NOPTR)
		for i := range avogen.AVX2.Lanes(4) {
			build.DATA(4*i, operand.U32(word))
		}
	}
	return constants[word]
}

// A pairMean is the mean of two rows of samples, rounded up, and in its lowest bits whether it was.
type pairMean struct{ mean, rounded reg.VecVirtual }

func meanOfPair(a, b reg.VecVirtual) pairMean {
	return pairMean{ymm(build.VPAVGB, a, b), ymm(xor, a, b)}
}

func predict() {
	avogen.AVX2.Func("predict",
		"func(to, left, right *[16]byte, height, step, down int, here, across *[2][16]byte, second *[16]byte)",
		"does a prediction, two rows at a time. Distances are in bytes.",
		"Here and across have the shuffles of the left strip and of the right, and second has all bits set or none.")
	to := avogen.Arg("to")
	left, right := avogen.Arg("left"), avogen.Arg("right")
	height := avogen.Arg("height")
	step, down := avogen.Arg("step"), avogen.Arg("down")
	shuffles := func(name string) [2]reg.VecVirtual {
		at := avogen.Arg(name)
		return [2]reg.VecVirtual{ymm(loadTwice, avogen.At(at, 0)), ymm(loadTwice, avogen.At(at, quadBytes))}
	}
	here, across := shuffles("here"), shuffles("across")
	second := ymm(loadTwice, avogen.At(avogen.Arg("second"), 0))

	next := func(row reg.Register) operand.Mem { return operand.Mem{Base: row, Index: step, Scale: 1} }
	twoRows := func(row reg.Register) reg.VecVirtual {
		first := xmm(load, avogen.At(row, 0))
		return ymm(halves, next(row), first.AsY())
	}
	meanAcross := func(left, right reg.Register) pairMean {
		l, r := twoRows(left), twoRows(right)
		take := func(s [2]reg.VecVirtual) reg.VecVirtual {
			return ymm(or, ymm(build.VPSHUFB, s[0], l), ymm(build.VPSHUFB, s[1], r))
		}
		return meanOfPair(take(here), take(across))
	}
	below := func(row reg.Register) reg.Register {
		sum := build.GP64()
		build.LEAQ(operand.Mem{Base: row, Index: down, Scale: 1}, sum)
		return sum
	}

	build.Label("rows")
	upper, lower := meanAcross(left, right), meanAcross(below(left), below(right))
	both := meanOfPair(upper.mean, lower.mean)
	eitherRounded := ymm(or, upper.rounded, lower.rounded)
	excess := ymm(and, constant(0x01010101), ymm(and, both.rounded, eitherRounded))
	samples := ymm(build.VPSUBB, excess, both.mean)
	samples = ymm(blend, second, ymm(build.VPAVGB, twoRows(to), samples), samples)
	build.VMOVDQU(samples.AsX(), avogen.At(to, 0))
	highHalf(samples, next(to))
	for _, row := range []reg.Register{to, left, right} {
		build.LEAQ(operand.Mem{Base: row, Index: step, Scale: 2}, row)
	}
	build.SUBQ(step, height)
	build.SUBQ(step, height)
	build.JG(operand.LabelRef("rows"))
	avogen.Return()
}

// A block is eight vectors of eight halfwords.
type block [8]reg.VecVirtual

func add() {
	avogen.AVX2.Func("add", "func(to *[16]byte, step int, block *[8]int16, widen, spread *[16]byte)",
		"transforms a block, and adds it to eight rows that are step bytes apart.",
		"The shuffle widen takes a lane's bytes as halfwords, and spread takes eight bytes to that lane.")
	from := avogen.Arg("block")
	var coefficients block
	for i := range coefficients {
		coefficients[i] = xmm(load, avogen.At(from, i*quadBytes))
	}
	across := coefficients.transformed(acrossShift)
	transposed := across.interleaved().interleaved().interleaved()
	rows := transposed.transformed(downShift)

	to, step := avogen.Arg("to"), avogen.Arg("step")
	widen := xmm(load, avogen.At(avogen.Arg("widen"), 0))
	spread := xmm(load, avogen.At(avogen.Arg("spread"), 0))
	for _, row := range rows {
		old := xmm(load, avogen.At(to, 0))
		sum := xmm(build.VPADDW, row, xmm(build.VPSHUFB, widen, old))
		clipped := xmm(build.VPSHUFB, spread, xmm(build.VPACKUSWB, sum, sum))
		build.VMOVDQU(xmm(blend, spread, old, clipped), avogen.At(to, 0))
		build.ADDQ(step, to)
	}
	avogen.Return()
}

// transformed is one pass of the inverse DCT, on eight lines that each have one element of each vector.
func (in block) transformed(shift uint8) (out block) {
	pairs := func(a, b int) reg.VecVirtual {
		return ymm(halves, xmm(build.VPUNPCKHWD, in[b], in[a]), xmm(build.VPUNPCKLWD, in[b], in[a]).AsY())
	}
	times := func(pairs reg.VecVirtual, a, b int16) reg.VecVirtual {
		return ymm(build.VPMADDWD, constant(uint32(uint16(a))|uint32(uint16(b))<<16), pairs)
	}
	plus := func(a operand.Op, b reg.VecVirtual) reg.VecVirtual { return ymm(build.VPADDD, a, b) }
	minus := func(a, b reg.VecVirtual) reg.VecVirtual { return ymm(build.VPSUBD, b, a) }
	narrow := func(words reg.VecVirtual) reg.VecVirtual {
		if shift < 16 { // drop the bits that would make packing saturate
			words = ymm(build.VPSLLD, operand.U8(16-shift), words)
		}
		words = ymm(build.VPSRAD, operand.U8(max(shift, 16)), words)
		return xmm(build.VPACKSSDW, xmm(highHalf, words), words.AsX())
	}

	x04, x26 := pairs(0, 4), pairs(2, 6)
	x13, x57 := pairs(1, 3), pairs(5, 7)
	half := constant(1 << (shift - 1))
	sum, difference := plus(half, times(x04, cos4, cos4)), plus(half, times(x04, cos4, -cos4))
	outer, inner := times(x26, cos2, cos6), times(x26, cos6, -cos2)
	even := [4]reg.VecVirtual{plus(sum, outer), plus(difference, inner), minus(difference, inner), minus(sum, outer)}
	for i, f := range [4][4]int16{
		{cos1, cos3, cos5, cos7},
		{cos3, -cos7, -cos1, -cos5},
		{cos5, -cos1, cos7, cos3},
		{cos7, -cos5, cos3, -cos1},
	} {
		odd := plus(times(x13, f[0], f[1]), times(x57, f[2], f[3]))
		out[i] = narrow(plus(even[i], odd))
		out[7-i] = narrow(minus(even[i], odd))
	}
	return out
}

// interleaved mixes the first four vectors with the last four. Three times over, that transposes a block.
func (in block) interleaved() (out block) {
	for i := range 4 {
		out[2*i] = xmm(build.VPUNPCKLWD, in[i+4], in[i])
		out[2*i+1] = xmm(build.VPUNPCKHWD, in[i+4], in[i])
	}
	return out
}
