package warpcell

import (
	"math"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// pipelinedBlock goes down strips of eight columns, with the rows overlapped.
// Work on words is done for the even columns and for the odd; the rest is done
// on halfwords, for all eight at once.
func pipelinedBlock(c *coder) {
	g := gatherer{coder: c, rowStep: c.Pick(c.pitch, c.pitch, 1, 1, 1, 1, 1, 1, 1, 1)}
	origin := c.address([2]asm.Reg{c.Word(0), c.Word(0)})
	below := c.A(origin, c.pitch)
	g.bases = [4]asm.Reg{origin, c.Ai(origin, pixelBytes), below, c.Ai(below, pixelBytes)}
	if c.partial {
		for axis := range 2 {
			c.first[axis] = c.lowerHalves(c.first[axis], c.first[axis])
			c.count[axis] = c.lowerHalves(c.count[axis], c.count[axis])
		}
	}
	runs := c.Rotmi(c.rows, -bits.TrailingZeros(uint(c.run)))
	j := c.Copy(c.Floats(0, 2, 4, 6))
	c.Loop(c.quadwords(), func() {
		evenTop := c.terms(j, 0, c.corner())
		oddTop := c.terms(c.Fa(j, c.Float(1)), 0, c.corner())
		i := c.Il(0)
		out := c.Copy(c.out)
		c.Loop(runs, func() {
			c.Pipeline(c.run, func() {
				even, odd := c.terms(i, 1, evenTop), c.terms(i, 1, oddTop)
				c.To(i).Fa(i, c.Float(1))
				pixels := g.eightPixels(c.fixedPoint(even), c.fixedPoint(odd))
				c.store(pixels, 0, out)
				c.To(out).A(out, c.outPitch)
			})
		})
		c.To(j).Fa(j, c.Float(quadPixels))
		kit.Advance(c.Builder, kit.Quadword, c.out)
	})
}

// fixedPoint returns x and y with 16 bits of fraction. The Newton step aims one
// bit above 1, which offsets its truncation and makes 1/1 exact.
func (c *coder) fixedPoint(t [3]asm.Reg) [2]asm.Reg {
	r := c.reciprocal(t[2], c.Float(math.Nextafter32(1, 2)))
	return [2]asm.Reg{c.Cfltu(c.Fm(t[0], r), 16), c.Cfltu(c.Fm(t[1], r), 16)}
}

// upperHalves and lowerHalves interleave the even columns' words with the odd ones'.
func (c *coder) upperHalves(even, odd asm.Reg) asm.Reg {
	return c.Pick(even, odd, 0, 8, 2, 10, 4, 12, 6, 14)
}

func (c *coder) lowerHalves(even, odd asm.Reg) asm.Reg {
	return c.Pick(even, odd, 1, 9, 3, 11, 5, 13, 7, 15)
}

// A gatherer loads and blends the neighbours of eight pixels.
type gatherer struct {
	*coder
	rowStep asm.Reg    // the pitch, in every halfword
	bases   [4]asm.Reg // the neighbours of the box's origin
}

// eightPixels returns a quadword of output, from the [coder.fixedPoint] positions of its even and odd columns.
func (g *gatherer) eightPixels(even, odd [2]asm.Reg) asm.Reg {
	offset := func(p [2]asm.Reg) asm.Reg { // in bytes, from the whole pixels in the upper halfwords
		row := g.Mpyhhu(p[1], g.rowStep)
		return g.Mpyhhau(row, p[0], g.Word(pixelBytes<<16))
	}
	p := g.gather(offset(even), offset(odd))
	if g.partial {
		var inside [2][2]asm.Reg // by axis, for the near neighbour and the far
		for axis := range inside {
			at := g.Sfh(g.first[axis], g.upperHalves(even[axis], odd[axis]))
			inside[axis] = [2]asm.Reg{g.Clgth(g.count[axis], at), g.Clgth(g.count[axis], g.Ahi(at, 1))}
		}
		for i := range p {
			p[i] = g.And(g.And(p[i], inside[0][i%2]), inside[1][i/2])
		}
	}

	// The weights have 15 bits. Three come from the fourth by subtraction, so
	// they add up to exactly 1 and a flat image stays flat.
	const one = 1 << 15
	fx := g.Rothmi(g.lowerHalves(even[0], odd[0]), -1)
	fy16 := g.lowerHalves(even[1], odd[1]) // with 16 bits, so that a product's upper half has 15
	var w [4]asm.Reg
	w[3] = g.upperHalves(g.Mpyhhu(fx, fy16), g.Mpyu(fx, fy16))
	w[1] = g.Sfh(w[3], fx)
	w[2] = g.Sfh(w[3], g.Rothmi(fy16, -1))
	w[0] = g.Sfh(w[2], g.Sfh(fx, g.Word((one<<16)|one)))
	half := g.Word(one / 2)
	evenSum := g.A(half, g.Mpyhhu(p[0], w[0]))
	oddSum := g.A(half, g.Mpyu(p[0], w[0]))
	for i := 1; i < len(p); i++ {
		evenSum = g.Mpyhhau(evenSum, p[i], w[i])
		oddSum = g.A(oddSum, g.Mpyu(p[i], w[i]))
	}
	// No sum reaches its top bit, so the odd pipe can double all four in one shift.
	return g.upperHalves(g.Shlqbii(evenSum, 1), g.Shlqbii(oddSum, 1))
}

// gather returns each of the four neighbours for eight pixels. Every neighbour
// has a load of its own, so none straddles a quadword; one shuffle then takes two
// pixels from their quadwords straight to their lanes.
func (g *gatherer) gather(even, odd asm.Reg) (p [4]asm.Reg) {
	const (
		firstPixels = 0x0001_1011 // the shuffle that takes the first pixel of each of two quadwords
		pixelInQuad = 0x0e0e_0e0e // the bits of an offset that say which pixel to take instead
		nextPixel   = 0x0202_0202
	)
	// Each pixel's two bytes hold the low byte of its offset.
	low := g.Pick(even, odd, 3, 3, 19, 19, 7, 7, 23, 23, 11, 11, 27, 27, 15, 15, 31, 31)
	pattern := func(low asm.Reg) asm.Reg { return g.Selb(g.Word(firstPixels), low, g.Word(pixelInQuad)) }
	patterns := [2]asm.Reg{pattern(low), pattern(g.Ah(low, g.Word(nextPixel)))}
	for word := range 4 {
		a, b := even, odd
		var lane [4]uint32
		lane[word] = math.MaxUint32
		if word > 0 {
			a, b = g.Rotqbyi(even, kit.Word*word), g.Rotqbyi(odd, kit.Word*word)
		}
		for i, base := range g.bases {
			pair := g.Shufb(g.Lqx(base, a), g.Lqx(base, b), patterns[i%2])
			if word > 0 {
				pair = g.Selb(p[i], pair, g.Words(lane[0], lane[1], lane[2], lane[3]))
			}
			p[i] = pair
		}
	}
	return p
}
