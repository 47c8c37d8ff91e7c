package warpcell

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// vectorBlock is the slides' SIMD C. A trip makes whole quadwords of output,
// each from two vectors of four pixels.
func vectorBlock(c *coder) {
	c.source, c.pitch = c.Splat(c.source, 0), c.Splat(c.pitch, 0)
	quadwords := c.quadwords()
	c.eachRow(func(start [3]asm.Reg, out asm.Reg) {
		j := c.Copy(c.Floats(0, 1, 2, 3))
		trip := func(quadwords int) {
			if c.reloads && c.without != reloads {
				c.reloadSteps()
			}
			sums := make([]asm.Reg, 2*quadwords)
			for i := range sums {
				sums[i] = c.fourPixels(c.terms(j, 0, start))
				c.To(j).Fa(j, c.Float(4))
			}
			for i := range quadwords {
				pixels := c.Pick(sums[2*i], sums[2*i+1], 0, 2, 4, 6, 8, 10, 12, 14) // the upper halves
				c.store(pixels, kit.Quadword*i, out)
			}
			kit.Advance(c.Builder, kit.Quadword*quadwords, out)
		}
		if c.unroll == 1 {
			c.Loop(quadwords, func() { trip(1) })
			return
		}
		long := c.Rotmi(quadwords, -bits.TrailingZeros(uint(c.unroll)))
		short := c.Andi(quadwords, c.unroll-1)
		c.If(long, func() { c.Loop(long, func() { trip(c.unroll) }) })
		c.If(short, func() { c.Loop(short, func() { trip(1) }) })
	})
}

// reloadSteps is the slides' spu_splats(*(coeffs + 6)) and its like, inside the
// loop. Loading them again after each trip's store is a fitted shape.
func (c *coder) reloadSteps() {
	for i := range c.m {
		c.To(c.m[i][0]).Splat(c.LoadScalar(kit.Quadword*i, c.parameters), 0)
	}
}

// eightBits is the whole part of 256 times a fraction.
func (c *coder) eightBits(fraction asm.Reg) asm.Reg {
	if c.without == scalingMultiply {
		return c.Cflts(fraction, weightBits)
	}
	return c.Cflts(c.Fm(c.Float(fullWeight), fraction), 0)
}

// fourPixels returns a pixel in the upper half of each word. The arithmetic is
// on vectors, but each neighbour is loaded as a scalar and inserted in its lane.
func (c *coder) fourPixels(t [3]asm.Reg) asm.Reg {
	df := c.reciprocal(t[2], c.Float(1))
	var whole [2]asm.Reg
	var weights [2][2]asm.Reg
	for axis := range 2 {
		position := c.Fm(t[axis], df)
		if !c.noNudge {
			// 1/w was truncated, so a whole position has come out one bit short.
			position = c.Ai(position, 1)
		}
		whole[axis] = c.Cflts(position, 0)
		fraction := c.Fs(position, c.Csflt(whole[axis], 0))
		weights[axis] = c.weights(axis, whole[axis], c.eightBits(fraction))
	}

	addresses := c.address(whole)
	p := c.neighbours(addresses)
	for lane := 1; lane < 4; lane++ {
		insert := []int{4, 5, 6, 7} // keeps the words so far, but for this lane
		insert[lane] = 0
		for i, pixel := range c.neighbours(c.Rotqbyi(addresses, kit.Word*lane)) {
			p[i] = c.Pick(pixel, p[i], insert...)
		}
	}

	across, down := weights[0], weights[1]
	upper := c.A(c.Mpyu(p[0], across[0]), c.Mpyu(p[1], across[1]))
	lower := c.A(c.Mpyu(p[2], across[0]), c.Mpyu(p[3], across[1]))
	return c.A(c.multiply(upper, down[0]), c.multiply(lower, down[1]))
}
