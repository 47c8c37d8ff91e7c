package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// A predictor holds the registers that have the arguments of predictAVX2.
type predictor struct {
	to, left, right reg.Register // point to the next row of the tile, and of the two strips

	// These are in bytes.
	height reg.Register // the part of the tile that is left; it counts down to 0
	step   reg.Register // from one row to the next
	down   reg.Register // to the row below if the motion vector has a vertical half sample, and otherwise 0

	// here and across each hold a shuffle for the left strip and one for the right. here picks a row's samples. across
	// picks their right neighbours if the motion vector has a horizontal half sample, and otherwise the same samples.
	here, across [2]reg.VecVirtual

	second     reg.VecVirtual // all ones if the tile has a prediction to average with, and otherwise zeros
	lowestBits operand.Mem    // a mask of the lowest bit of each byte
}

// predict emits predictAVX2, which does the motion compensation of one plane of a macroblock.
func predict() {
	p := predictor{lowestBits: repeated(0x01010101)}
	avogen.AVX2.Func("predict",
		"func(to, left, right *[16]byte, height, step, down int, here, across *[2][16]byte, second *[16]byte)",
		"does the motion compensation of one plane of a macroblock, two rows at a time.",
		"The arguments height, step and down are in bytes. The arguments here and across each hold two shuffles: one",
		"for the left strip, and one for the right. The mask second is all ones to average the result with the",
		"prediction already at to, and otherwise zeros.")
	p.to = avogen.Arg("to")
	p.left, p.right = avogen.Arg("left"), avogen.Arg("right")
	p.height = avogen.Arg("height")
	p.step, p.down = avogen.Arg("step"), avogen.Arg("down")
	shuffles := func(name string) [2]reg.VecVirtual {
		at := avogen.Arg(name)
		return [2]reg.VecVirtual{ymm(loadTwice, avogen.At(at, 0)), ymm(loadTwice, avogen.At(at, xmmBytes))}
	}
	p.here, p.across = shuffles("here"), shuffles("across")
	p.second = ymm(loadTwice, avogen.At(avogen.Arg("second"), 0))

	const frameStep = xmmBytes // one row; a field's step is two
	build.CMPQ(p.step, operand.U8(frameStep))
	build.JNE(operand.LabelRef("field"))
	p.loops("frame", rowAccess{
		load:  func(at operand.Mem) reg.VecVirtual { return ymm(load, at) },
		store: func(rows reg.VecVirtual, at operand.Mem) { build.VMOVDQU(rows, at) },
	})
	build.Label("field")
	p.loops("field", rowAccess{
		load:  func(at operand.Mem) reg.VecVirtual { return loadTwoRows(at, p.step) },
		store: func(rows reg.VecVirtual, at operand.Mem) { storeTwoRows(rows, at, p.step) },
	})
}

// A rowAccess emits the load or the store of two rows. The rows of a frame are neighbours in memory, so two take one
// instruction; those of a field are not.
type rowAccess struct {
	load  func(first operand.Mem) reg.VecVirtual
	store func(rows reg.VecVirtual, first operand.Mem)
}

// loops emits one loop for motion vectors whose vertical part is whole rows, and another for those with a half row
// more. Each loop ends with a return.
func (p predictor) loops(name string, rows rowAccess) {
	build.TESTQ(p.down, p.down)
	build.JNE(operand.LabelRef(name + "_half"))
	p.loop(name+"_whole", rows, func() reg.VecVirtual {
		here, across := p.samples(rows, p.left, p.right)
		return ymm(build.VPAVGB, here, across)
	})
	p.loop(name+"_half", rows, func() reg.VecVirtual {
		upper := meanOfPair(p.samples(rows, p.left, p.right))
		belowLeft, belowRight := p.below(p.left), p.below(p.right)
		lower := meanOfPair(p.samples(rows, belowLeft, belowRight))
		return p.meanOfPairs(upper, lower)
	})
}

// loop emits a loop that predicts two rows in each iteration. It stores the rows, or for a second prediction their mean
// with the first.
func (p predictor) loop(label string, rows rowAccess, predictRows func() reg.VecVirtual) {
	build.Label(label)
	predicted := predictRows()
	to := avogen.At(p.to, 0)
	first := rows.load(to)
	withFirst := ymm(build.VPAVGB, first, predicted)
	result := ymm(blend, p.second, withFirst, predicted)
	rows.store(result, to)
	skipTwoRows(p.step, p.to, p.left, p.right)
	build.SUBQ(p.step, p.height) // once for each of the two rows
	build.SUBQ(p.step, p.height)
	build.JG(operand.LabelRef(label))
	avogen.Return()
}

// samples returns what each pair of shuffles takes from two rows of the strips.
func (p predictor) samples(rows rowAccess, left, right reg.Register) (here, across reg.VecVirtual) {
	leftRows, rightRows := rows.load(avogen.At(left, 0)), rows.load(avogen.At(right, 0))
	take := func(shuffles [2]reg.VecVirtual) reg.VecVirtual {
		leftPart := ymm(build.VPSHUFB, shuffles[0], leftRows)
		rightPart := ymm(build.VPSHUFB, shuffles[1], rightRows)
		return ymm(or, leftPart, rightPart)
	}
	return take(p.here), take(p.across)
}

// below returns a pointer that is p.down bytes after a row.
func (p predictor) below(row reg.Register) reg.Register {
	sum := build.GP64()
	build.LEAQ(avogen.At(row, 0).Idx(p.down, 1), sum)
	return sum
}

// A pairMean is the mean of two rows of samples.
type pairMean struct {
	mean    reg.VecVirtual // rounded up
	rounded reg.VecVirtual // each byte's lowest bit says that its mean was not exact
}

// meanOfPair emits the mean of a and b, byte by byte.
func meanOfPair(a, b reg.VecVirtual) pairMean {
	return pairMean{mean: ymm(build.VPAVGB, a, b), rounded: ymm(xor, a, b)}
}

// meanOfPairs emits the mean of four samples, by the method of package codec's meanOfPairs.
func (p predictor) meanOfPairs(upper, lower pairMean) reg.VecVirtual {
	both := meanOfPair(upper.mean, lower.mean)
	eitherRounded := ymm(or, upper.rounded, lower.rounded)
	roundedTwice := ymm(and, both.rounded, eitherRounded)
	excess := ymm(and, p.lowestBits, roundedTwice)
	return ymm(build.VPSUBB, excess, both.mean)
}
