package warpcell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
)

// packUpper has the indices with which Pick packs the upper halfwords of two registers: the first's, then the second's.
var packUpper = []int{0, 2, 4, 6, 8, 10, 12, 14}

// vectorBlock emits the slides' SIMD C code. Each trip (iteration) of the loop makes whole quadwords of output, each
// from two vectors of four pixels.
func vectorBlock(b *blockWriter) {
	b.source, b.pitch = b.Splat(b.source, 0), b.Splat(b.pitch, 0)
	quadwords := b.quadwords()
	b.eachRow(func(start homogeneous, out asm.Reg) {
		j := b.Copy(b.Floats(0, 1, 2, 3)) // the columns of the next four pixels
		nextFour := func() asm.Reg {
			pixels := b.fourPixels(b.positionAt(j, xAxis, start))
			b.To(j).Fa(j, b.Float(kit.Lanes))
			return pixels
		}
		// trip emits the code for n quadwords.
		trip := func(n int) {
			shapeLeftOut := b.without == reloads // by the key "without"
			if b.reloads && !shapeLeftOut {
				b.reloadCoefficients()
			}
			left, right := make([]asm.Reg, n), make([]asm.Reg, n) // the two halves of each quadword
			for i := range n {
				left[i] = nextFour()
				right[i] = nextFour()
			}
			for i := range n {
				pixels := b.Pick(left[i], right[i], packUpper...)
				b.store(pixels, kit.Quadword*i, out)
			}
			kit.Advance(b.Builder, kit.Quadword*n, out)
		}
		if b.unroll == 1 {
			b.Loop(quadwords, func() { trip(1) })
			return
		}
		trips := kit.Divide(b.Builder, quadwords, b.unroll)
		remainder := kit.Remainder(b.Builder, quadwords, b.unroll)
		b.If(trips, func() {
			b.Loop(trips, func() { trip(b.unroll) })
		})
		b.If(remainder, func() {
			b.Loop(remainder, func() { trip(1) })
		})
	})
}

// reloadCoefficients loads the first column of the matrix again, as the slides' spu_splats(*(coeffs + 6)) and two
// similar expressions would inside the loop. Repeating these loads in every trip is a fitted shape: a guess at
// their code, chosen to cost what they measured.
func (b *blockWriter) reloadCoefficients() {
	for i := range b.m {
		b.To(b.m[i][xAxis]).Splat(b.LoadScalar(kit.Quadword*i, b.parameters), 0)
	}
}

// vectorWeight returns the whole part of 256 times a fraction.
func (b *blockWriter) vectorWeight(fraction asm.Reg) asm.Reg {
	if b.without == scalingMultiply {
		return b.Cflts(fraction, weightBits)
	}
	return b.Cflts(b.Fm(b.Float(fullWeight), fraction), kit.Unscaled)
}

// fourPixels returns the output for the four source positions in t, with a pixel in the upper half of each word.
// The arithmetic is on vectors, but each neighbour is loaded as a scalar and inserted in its lane.
func (b *blockWriter) fourPixels(t homogeneous) asm.Reg {
	overW := spumath.Reciprocal(b, t[wAxis], b.Float(1))
	var whole [2]asm.Reg
	var weights [2]weightPair
	for axis := range whole {
		position := b.Fm(t[axis], overW)
		if !b.noNudge {
			// 1/w was truncated, so a position that should be a whole number may fall just short. Adding 1 to the
			// float's bits, as an integer, raises it by one unit in the last place.
			position = b.Ai(position, 1)
		}
		whole[axis], weights[axis] = b.split(axis, position, b.vectorWeight)
	}

	addresses := b.address(whole)
	p := b.neighbours(addresses) // for lane 0
	for lane := 1; lane < kit.Lanes; lane++ {
		// The indices 4 to 7 keep the words of p[i]. The index 0 puts the loaded pixel in this lane.
		insert := []int{4, 5, 6, 7}
		insert[lane] = 0
		// A load takes its address from a register's first word, so rotate this lane's address to there.
		address := b.Rotqbyi(addresses, kit.Word*lane)
		loaded := b.neighbours(address)
		for i, pixel := range loaded {
			p[i] = b.Pick(pixel, p[i], insert...)
		}
	}
	// The sum is the pixel times fullWeight², which is 2¹⁶, so its upper half is the pixel.
	return b.blend(p, weights, b.Mpyu, b.multiply)
}
