// Gen writes the assembly of package rng.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// These constants repeat those of package rng, which cannot be imported: it does not build until this program has
// run.
const (
	stateWords = 624
	middle     = 397
	twist      = 0x9908b0df
	temperU    = 11
	temperS    = 7
	temperT    = 15
	temperL    = 18
	temperB    = 0x9d2c5680
	temperC    = 0xefc60000
)

const (
	wordBytes = 4
	topBit    = 31
)

func main() {
	avogen.Main("rng", func(w avogen.Width) {
		blocks(w)
		temper(w)
		keepAccepted(w)
	})
}

// A twister holds MT19937's constants in registers.
type twister struct {
	w            avogen.Width
	top          reg.VecVirtual // a word's top bit
	row          reg.VecVirtual // the last row of the recurrence's matrix
	maskB, maskC reg.VecVirtual // the tempering's masks
}

func newTwister(w avogen.Width) twister {
	return twister{
		w:     w,
		top:   w.SplatConstant(1 << topBit),
		row:   w.SplatConstant(twist),
		maskB: w.SplatConstant(temperB),
		maskC: w.SplatConstant(temperC),
	}
}

// xorMasked sets y to y ^ (t & mask), and destroys t.
func (m twister) xorMasked(y, t, mask reg.VecVirtual) {
	if m.w == avogen.AVX512 {
		const firstXorBoth = 0b0111_1000 // the truth table of y ^ (t & mask)
		build.VPTERNLOGD(operand.U8(firstXorBoth), mask, t, y)
		return
	}
	build.VANDPS(mask, t, t)
	build.VXORPS(t, y, y)
}

// recur applies the recurrence in place to the vector of the state at x, and returns the new vector. The middle
// words are toMiddle words after x.
func (m twister) recur(x reg.GPVirtual, toMiddle int) reg.VecVirtual {
	y := m.w.Vec()
	odd := m.w.Vec()
	t := m.w.Vec()
	build.VMOVUPS(avogen.At(x, wordBytes), y)
	// y has the next words. Spread each one's lowest bit over its lane, to select the matrix's row for the odd ones.
	build.VPSLLD(operand.U8(topBit), y, odd)
	build.VPSRAD(operand.U8(topBit), odd, odd)
	// Replace the next word's top bit by the first word's, as next ^ ((first ^ next) & top), and shift right by one.
	build.VXORPS(avogen.At(x, 0), y, t)
	m.xorMasked(y, t, m.top)
	build.VPSRLD(operand.U8(1), y, y)
	m.xorMasked(y, odd, m.row)
	build.VXORPS(avogen.At(x, wordBytes*toMiddle), y, y)
	build.VMOVUPS(y, avogen.At(x, 0))
	return y
}

// output tempers y and stores it at out. It then advances x and out by one vector.
func (m twister) output(y reg.VecVirtual, x, out reg.GPVirtual) {
	t := m.w.Vec()
	build.VPSRLD(operand.U8(temperU), y, t)
	build.VXORPS(t, y, y)
	build.VPSLLD(operand.U8(temperS), y, t)
	m.xorMasked(y, t, m.maskB)
	build.VPSLLD(operand.U8(temperT), y, t)
	m.xorMasked(y, t, m.maskC)
	build.VPSRLD(operand.U8(temperL), y, t)
	build.VXORPS(t, y, y)
	build.VMOVUPS(y, avogen.At(out, 0))
	build.ADDQ(operand.U8(m.w), x)
	build.ADDQ(operand.U8(m.w), out)
}

// blocks emits the vector version of rng's blocksPortable.
func blocks(w avogen.Width) {
	w.Func("blocks", "func(state, out *uint32, n int)",
		"is blocksPortable for n words of output. It needs a spare vector after the state.")
	m := newTwister(w)
	out := avogen.Arg("out")
	lanes := w.Lanes(wordBytes)
	// The middle words of the first vectors are old words, further on in the state. Those of the later vectors, from
	// word wrapAt on, are new words nearer its start. The vector just before wrapAt needs some of each: its load runs
	// past the state's end, into a copy of the first new vector.
	oldVectors := (stateWords-middle)/lanes + 1
	wrapAt := oldVectors * lanes
	avogen.CountDown("block", avogen.Arg("n"), stateWords, func() {
		x := avogen.Arg("state")
		// The first vector is done apart, to store that copy. The last vector's load of its next words needs it too.
		first := m.recur(x, middle)
		build.VMOVUPS(first, avogen.At(x, wordBytes*stateWords))
		m.output(first, x, out)
		avogen.CountDown("old", avogen.Get(operand.U32(wrapAt-lanes)), lanes, func() {
			y := m.recur(x, middle)
			m.output(y, x, out)
		})
		avogen.CountDown("new", avogen.Get(operand.U32(stateWords-wrapAt)), lanes, func() {
			y := m.recur(x, middle-stateWords)
			m.output(y, x, out)
		})
	})
	avogen.Return()
}

// temper emits the routine that tempers words of the state without advancing the state.
func temper(w avogen.Width) {
	w.Func("temper", "func(words, out *uint32, n int)", "tempers n words, a multiple of 16.")
	m := newTwister(w)
	words, out := avogen.Arg("words"), avogen.Arg("out")
	avogen.CountDown("words", avogen.Arg("n"), w.Lanes(wordBytes), func() {
		y := w.Vec()
		build.VMOVUPS(avogen.At(words, 0), y)
		m.output(y, words, out)
	})
	avogen.Return()
}
