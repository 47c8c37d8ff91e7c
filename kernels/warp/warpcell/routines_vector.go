package warpcell

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// vectorBlock emits the slides' SIMD C code. Each trip of the loop makes whole quadwords of output, each from two
// vectors of four pixels.
func vectorBlock(b *blockWriter) {
	b.source, b.pitch = b.Splat(b.source, 0), b.Splat(b.pitch, 0)
	quadwords := b.quadwords()
	b.eachRow(func(start homogeneous, out asm.Reg) {
		j := b.Copy(b.Floats(0, 1, 2, 3))
		// trip emits the code for n quadwords.
		trip := func(n int) {
			if b.reloads && b.without != reloads {
				b.reloadSteps()
			}
			sums := make([]asm.Reg, 2*n)
			for i := range sums {
				sums[i] = b.fourPixels(b.positionAt(j, xAxis, start))
				b.To(j).Fa(j, b.Float(lanes))
			}
			for i := range n {
				pixels := b.Pick(sums[2*i], sums[2*i+1], 0, 2, 4, 6, 8, 10, 12, 14) // the upper halves
				b.store(pixels, kit.Quadword*i, out)
			}
			kit.Advance(b.Builder, kit.Quadword*n, out)
		}
		if b.unroll == 1 {
			b.Loop(quadwords, func() { trip(1) })
			return
		}
		long := b.Rotmi(quadwords, -bits.TrailingZeros(uint(b.unroll))) // quadwords / unroll
		short := b.Andi(quadwords, b.unroll-1)                          // and the remainder
		b.If(long, func() { b.Loop(long, func() { trip(b.unroll) }) })
		b.If(short, func() { b.Loop(short, func() { trip(1) }) })
	})
}

// reloadSteps loads the first column of the matrix again, as the slides' spu_splats(*(coeffs + 6)) and two similar
// expressions would inside the loop. Repeating these loads in every trip is a fitted shape.
func (b *blockWriter) reloadSteps() {
	for i := range b.m {
		b.To(b.m[i][xAxis]).Splat(b.LoadScalar(kit.Quadword*i, b.parameters), 0)
	}
}

// eightBits returns the whole part of 256 times a fraction.
func (b *blockWriter) eightBits(fraction asm.Reg) asm.Reg {
	if b.without == scalingMultiply {
		return b.Cflts(fraction, weightBits)
	}
	return b.Cflts(b.Fm(b.Float(fullWeight), fraction), 0)
}

// fourPixels returns the output for the four source positions in t, with a pixel in the upper half of each word.
// The arithmetic is on vectors, but each neighbour is loaded as a scalar and inserted in its lane.
func (b *blockWriter) fourPixels(t homogeneous) asm.Reg {
	overW := b.reciprocal(t[wAxis], b.Float(1))
	var whole [2]asm.Reg
	var weights [2][2]asm.Reg
	for axis := range 2 {
		position := b.Fm(t[axis], overW)
		if !b.noNudge {
			// 1/w was truncated, so a whole position has come out one bit short.
			position = b.Ai(position, 1)
		}
		whole[axis] = b.Cflts(position, 0)
		fraction := b.Fs(position, b.Csflt(whole[axis], 0))
		weights[axis] = b.weights(axis, whole[axis], b.eightBits(fraction))
	}

	addresses := b.address(whole)
	p := b.neighbours(addresses)
	for lane := 1; lane < lanes; lane++ {
		insert := []int{4, 5, 6, 7} // keep the words of p[i], except in this lane
		insert[lane] = 0
		for i, pixel := range b.neighbours(b.Rotqbyi(addresses, kit.Word*lane)) {
			p[i] = b.Pick(pixel, p[i], insert...)
		}
	}

	across, down := weights[xAxis], weights[yAxis]
	upper := b.A(b.Mpyu(p[topLeft], across[0]), b.Mpyu(p[topRight], across[1]))
	lower := b.A(b.Mpyu(p[bottomLeft], across[0]), b.Mpyu(p[bottomRight], across[1]))
	return b.A(b.multiply(upper, down[0]), b.multiply(lower, down[1]))
}
