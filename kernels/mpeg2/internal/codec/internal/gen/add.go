package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// The inverse DCT of an 8 x 8 block takes two passes: one along its rows, and then one along its columns. A line is a
// row in the first pass, and a column in the second. A pass turns each line's eight coefficients into eight elements.
// It works on all eight lines at once, with one in each 32-bit word of its vectors.

// pairings are the pairs in which a line's coefficients are held: the even coefficients, and then the odd. A word holds
// a pair because VPMADDWD multiplies two pairs of halfwords and adds the products.
var pairings = [4][2]int{{0, 4}, {2, 6}, {1, 3}, {5, 7}}

// paired is the input of a pass, with a vector for each of the pairings.
type paired [len(pairings)]reg.VecVirtual

// packed is the output of a pass. Vector i has elements 2i and 2i+1 of every line, as halfwords. Its quarters are the
// first four lines' element 2i, their element 2i+1, and then the same of the other four lines.
type packed [4]reg.VecVirtual

// A transformer holds the operands that both passes of the inverse DCT use.
type transformer struct {
	basis        reg.Register // points to the table of cosines
	lowHalfwords operand.Mem  // a mask of the low halfword of each word
}

// add emits addAVX2, which does the inverse DCT of a block and adds the result to a tile.
func add() {
	t := transformer{lowHalfwords: repeated(0xffff)}
	order := shuffle("pairingOrder", pairingOrder())
	avogen.AVX2.Func("add",
		"func(to *[16]byte, step int, block *[8]int16, widen, spread *[16]byte, "+
			"basis *[4][4][8][2]int16, scalings *[2][2][8]int32)",
		"transforms a block, and adds it to eight rows that are step bytes apart.",
		"The shuffle widen takes a half-quad's bytes as halfwords, and spread takes eight bytes to that half-quad.",
		"The basis has the factors of a line's first four elements, for its coefficients 0 and 4, 2 and 6, 1 and 3,",
		"and 5 and 7. Each pass has a scaling: what it adds to round a sum, and how far it then shifts the sum right.")
	t.basis = avogen.Arg("basis")
	scalings := avogen.Arg("scalings")
	const scalingBytes = 2 * ymmBytes // of one pass
	coefficients := loadPaired(avogen.Arg("block"), order)
	across := t.pass(coefficients, avogen.At(scalings, 0))
	down := t.pass(across.transposed(), avogen.At(scalings, scalingBytes))
	down.addToTile()
	avogen.Return()
}

// addToTile emits the addition of a transformed block, two rows at a time, to the tile that the routine's arguments
// describe.
func (p packed) addToTile() {
	to, step := avogen.Arg("to"), avogen.Arg("step")
	widen := ymm(loadTwice, avogen.At(avogen.Arg("widen"), 0))
	spread := ymm(loadTwice, avogen.At(avogen.Arg("spread"), 0))
	for _, quarters := range p {
		twoRows := ymm(build.VPERMQ, operand.U8(avogen.SwapMiddle), quarters)
		old := loadTwoRows(avogen.At(to, 0), step)
		predicted := ymm(build.VPSHUFB, widen, old)
		sum := ymm(build.VPADDW, twoRows, predicted)
		clipped := ymm(build.VPACKUSWB, sum, sum)
		inHalfQuad := ymm(build.VPSHUFB, spread, clipped)
		merged := ymm(blend, spread, old, inHalfQuad) // elsewhere spread has its top bits set, so old stays
		storeTwoRows(merged, avogen.At(to, 0), step)
		skipTwoRows(step, to)
	}
}

// pairingOrder returns a shuffle's pattern for a register that has the same eight halfwords in both halves. The shuffle
// puts the even halfwords at the start of the low half, and the odd ones at the start of the high half, in the order of
// the pairings.
func pairingOrder() (pattern [ymmBytes]uint8) {
	for i, pair := range pairings {
		half, word := i/2, i%2 // where the pair goes in the register
		first := half*xmmBytes + word*wordBytes
		for j, halfword := range pair {
			to, from := first+j*halfwordBytes, halfword*halfwordBytes
			pattern[to] = uint8(from)
			pattern[to+1] = uint8(from + 1)
		}
	}
	return pattern
}

// loadPaired loads a block, which is stored column by column, for the first pass. It puts the lines in the order of the
// pairings, so that the results are paired for the second pass.
func loadPaired(block reg.Register, order operand.Mem) (in paired) {
	column := func(u int) reg.VecVirtual {
		twice := ymm(loadTwice, avogen.At(block, u*xmmBytes))
		return ymm(build.VPSHUFB, order, twice)
	}
	for i, pair := range pairings {
		second := column(pair[1])
		first := column(pair[0])
		in[i] = ymm(build.VPUNPCKLWD, second, first)
	}
	return in
}

// pass emits the inverse DCT of eight lines. At scaling are two vectors: what is added to round a sum, and its shift.
func (t transformer) pass(in paired, scaling operand.Mem) (out packed) {
	rounding, shift := scaling, scaling.Offset(ymmBytes)
	scaled := func(sum reg.VecVirtual) reg.VecVirtual {
		shifted := ymm(build.VPSRAVD, shift, sum)
		return ymm(and, t.lowHalfwords, shifted) // the mask keeps packing from saturating
	}
	// The cosines are symmetric: element 7-i has the same terms as element i, with the odd coefficients' terms negated.
	var elements [8]reg.VecVirtual
	for i := range len(elements) / 2 {
		product := func(pair int) reg.VecVirtual {
			factors := avogen.At(t.basis, (i*len(pairings)+pair)*ymmBytes)
			return ymm(build.VPMADDWD, factors, in[pair])
		}
		even := ymm(build.VPADDD, product(0), product(1))
		even = ymm(build.VPADDD, rounding, even)
		odd := ymm(build.VPADDD, product(2), product(3))
		elements[i] = scaled(ymm(build.VPADDD, odd, even))
		elements[7-i] = scaled(ymm(build.VPSUBD, odd, even)) // even - odd
	}
	for i := range out {
		out[i] = ymm(build.VPACKUSDW, elements[2*i+1], elements[2*i])
	}
	return out
}

// transposed turns the output of the first pass into the input of the second. Each of its words is already a pair: in
// the low half of a vector the first two pairings alternate, and in the high half the last two.
func (p packed) transposed() (in paired) {
	for i, words := range []operand.U8{avogen.EvenLanes, avogen.OddLanes} {
		left := ymm(build.VSHUFPS, words, p[1], p[0]) // of the first four elements
		right := ymm(build.VSHUFPS, words, p[3], p[2])
		in[i] = ymm(pickHalves, operand.U8(avogen.BothLow), right, left)
		in[i+2] = ymm(pickHalves, operand.U8(avogen.BothHigh), right, left)
	}
	return in
}
