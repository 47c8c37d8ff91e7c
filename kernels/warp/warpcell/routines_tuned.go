package warpcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	halfwordBits = 16
	// positionFractionBits puts the whole part of a fixed-point position in a word's upper halfword, and its fraction
	// in the lower.
	positionFractionBits = halfwordBits
)

// pipelinedBlock emits the tuned routine. It goes down each strip of eight columns in a software-pipelined loop,
// which overlaps the work on successive rows. A register holds only four words, so steps that need 32 bits are done
// twice: for the even columns and for the odd. The other steps work on halfwords, for all eight columns at once.
func pipelinedBlock(b *blockWriter) {
	g := gatherer{blockWriter: b}
	g.rowStep = b.Pick(b.pitch, b.pitch, 1, 1, 1, 1, 1, 1, 1, 1) // copy the pitch's low halfword to every halfword
	origin := b.address([2]asm.Reg{b.Word(0), b.Word(0)})
	below := b.A(origin, b.pitch)
	g.bases = [4]asm.Reg{
		topLeft:     origin,
		topRight:    b.Ai(origin, pixelBytes),
		bottomLeft:  below,
		bottomRight: b.Ai(below, pixelBytes),
	}
	if b.partial { // maskOutside compares halfwords
		for axis := range 2 {
			b.first[axis] = b.lowerHalves(b.first[axis], b.first[axis])
			b.count[axis] = b.lowerHalves(b.count[axis], b.count[axis])
		}
	}
	runs := kit.Divide(b.Builder, b.rows, b.run) // the pipelined loop covers b.run rows each time that it runs
	evenColumns := b.Copy(b.Floats(0, 2, 4, 6))
	b.Loop(b.quadwords(), func() {
		evenTop := b.positionAt(evenColumns, xAxis, b.corner())
		oddColumns := b.Fa(evenColumns, b.Float(1))
		oddTop := b.positionAt(oddColumns, xAxis, b.corner())
		row := b.Il(0) // a float, whose zero has the same bits as an integer's
		out := b.Copy(b.out)
		b.Loop(runs, func() {
			b.Pipeline(b.run, func() {
				even, odd := b.positionAt(row, yAxis, evenTop), b.positionAt(row, yAxis, oddTop)
				b.To(row).Fa(row, b.Float(1))
				pixels := g.eightPixels(b.fixedPoint(even), b.fixedPoint(odd))
				b.store(pixels, 0, out)
				b.To(out).A(out, b.outPitch)
			})
		})
		b.To(evenColumns).Fa(evenColumns, b.Float(quadPixels))
		kit.Advance(b.Builder, kit.Quadword, b.out)
	})
}

// fixedPoint returns the source position's x and y in fixed point. The SPU truncates its results, so the Newton step
// that refines 1/w uses the next float above 1 in place of 1. That offsets the truncation, and makes 1/1 exact.
func (b *blockWriter) fixedPoint(t homogeneous) [2]asm.Reg {
	r := spumath.Reciprocal(b, t[wAxis], b.Float(math.Nextafter32(1, 2)))
	x := b.Cfltu(b.Fm(t[xAxis], r), positionFractionBits)
	y := b.Cfltu(b.Fm(t[yAxis], r), positionFractionBits)
	return [2]asm.Reg{x, y}
}

// upperHalves returns the upper halfword of every word in even and odd, interleaved into column order.
func (b *blockWriter) upperHalves(even, odd asm.Reg) asm.Reg {
	return b.Pick(even, odd, 0, 8, 2, 10, 4, 12, 6, 14)
}

// lowerHalves is like upperHalves, for the lower halfwords.
func (b *blockWriter) lowerHalves(even, odd asm.Reg) asm.Reg {
	return b.Pick(even, odd, 1, 9, 3, 11, 5, 13, 7, 15)
}

// A gatherer loads and blends the neighbours of eight pixels.
type gatherer struct {
	*blockWriter
	rowStep asm.Reg // the pitch, in every halfword
	// bases holds the addresses of the four neighbours of the block's origin. The left two are quadword-aligned, so a
	// pixel's offset from them alone decides its place in a quadword.
	bases [4]asm.Reg
}

// squareAt returns a neighbour's column and row in the square of four, given its index, such as topRight.
func squareAt(neighbour int) (column, row int) { return neighbour % 2, neighbour / 2 }

// eightPixels returns a quadword of output, from the [blockWriter.fixedPoint] positions of its even and odd columns.
func (g *gatherer) eightPixels(even, odd [2]asm.Reg) asm.Reg {
	p := g.gather(g.byteOffset(even), g.byteOffset(odd))
	if g.partial {
		p = g.maskOutside(p, even, odd)
	}
	return g.weightedSum(p, g.cornerWeights(even, odd))
}

// byteOffset returns the bytes from the block's origin to the top left neighbour of each position. The whole part
// of a position is in the upper halfword.
func (g *gatherer) byteOffset(position [2]asm.Reg) asm.Reg {
	row := g.Mpyhhu(position[yAxis], g.rowStep)
	columnStep := g.Word(pixelBytes << halfwordBits) // Mpyhhu and Mpyhhau multiply upper halfwords
	return g.Mpyhhau(row, position[xAxis], columnStep)
}

// maskOutside zeroes the neighbours that lie outside the source.
func (g *gatherer) maskOutside(p [4]asm.Reg, even, odd [2]asm.Reg) [4]asm.Reg {
	var inside [2][2]asm.Reg // by axis, for the near neighbour and the far
	for axis := range inside {
		at := g.Sfh(g.first[axis], g.upperHalves(even[axis], odd[axis]))
		// The comparisons are unsigned, so they also fail for a pixel before the first.
		near := g.Clgth(g.count[axis], at)
		far := g.Clgth(g.count[axis], g.Ahi(at, 1))
		inside[axis] = [2]asm.Reg{near, far}
	}
	for i := range p {
		column, row := squareAt(i)
		p[i] = g.And(p[i], inside[xAxis][column])
		p[i] = g.And(p[i], inside[yAxis][row])
	}
	return p
}

// tunedOne is a weight of 1 in the tuned routine, whose weights have 15 bits of fraction.
const tunedOne = 1 << 15

// cornerWeights returns the weight of each neighbour. Only the bottom right weight is a product. The other three
// follow by subtraction, so the four add up to exactly 1 and a flat image stays flat.
func (g *gatherer) cornerWeights(even, odd [2]asm.Reg) (w [4]asm.Reg) {
	const halve = -1 // as Rothmi's count: a shift right by one bit
	// fx and fy are the fractions of x and y, with 15 bits. fy16 keeps all 16, so that a product's upper half has 15.
	fx := g.Rothmi(g.lowerHalves(even[xAxis], odd[xAxis]), halve)
	fy16 := g.lowerHalves(even[yAxis], odd[yAxis])
	w[bottomRight] = g.upperHalves(g.Mpyhhu(fx, fy16), g.Mpyu(fx, fy16)) // fx·fy
	w[topRight] = g.Sfh(w[bottomRight], fx)                              // fx·(1-fy)
	fy := g.Rothmi(fy16, halve)
	w[bottomLeft] = g.Sfh(w[bottomRight], fy) // (1-fx)·fy
	ones := g.Word((tunedOne << halfwordBits) | tunedOne)
	w[topLeft] = g.Sfh(w[bottomLeft], g.Sfh(fx, ones)) // (1-fx)·(1-fy)
	return w
}

// weightedSum blends the four neighbours of eight pixels, and rounds. A word holds an even column in its upper half,
// which Mpyhhu and Mpyhhau multiply, and an odd column in its lower half, which Mpyu multiplies.
func (g *gatherer) weightedSum(p, w [4]asm.Reg) asm.Reg {
	half := g.Word(tunedOne / 2)
	evenSum := g.A(half, g.Mpyhhu(p[0], w[0]))
	oddSum := g.A(half, g.Mpyu(p[0], w[0]))
	for i := 1; i < len(p); i++ {
		evenSum = g.Mpyhhau(evenSum, p[i], w[i])
		oddSum = g.A(oddSum, g.Mpyu(p[i], w[i]))
	}
	// Doubling a sum moves its whole part into the upper halfword. No sum has its top bit set, so one shift of the
	// whole quadword doubles all four words. The SPU can issue that shift together with an arithmetic instruction.
	return g.upperHalves(g.Shlqbii(evenSum, 1), g.Shlqbii(oddSum, 1))
}

// gather returns each of the four neighbours for eight pixels, given the byte offsets of the even and the odd
// columns. Each neighbour is loaded separately, because a pair could straddle two quadwords. One shuffle then moves
// an even and an odd column's pixel from their quadwords straight to their lanes.
func (g *gatherer) gather(even, odd asm.Reg) (p [4]asm.Reg) {
	const (
		firstPixels = 0x0001_1011 // the shuffle that takes the first pixel of each of two quadwords
		pixelInQuad = 0x0e0e_0e0e // the bits of an offset that say which pixel to take instead
		nextPixel   = 0x0202_0202 // pixelBytes, in every byte
	)
	// In low, both bytes of each pixel's halfword hold the low byte of that pixel's offset. The words' low bytes
	// are numbers 3, 7, 11 and 15 in even, and 19, 23, 27 and 31 in odd.
	low := g.Pick(even, odd, 3, 3, 19, 19, 7, 7, 23, 23, 11, 11, 27, 27, 15, 15, 31, 31)
	pattern := func(low asm.Reg) asm.Reg { return g.Selb(g.Word(firstPixels), low, g.Word(pixelInQuad)) }
	left := pattern(low)
	// Adding nextPixel may carry into the lowest bit of a halfword's upper byte, which pixelInQuad leaves out.
	right := pattern(g.Ah(low, g.Word(nextPixel)))
	patterns := [2]asm.Reg{left, right} // by the neighbour's column
	for word := range kit.Lanes {
		evenOffset, oddOffset := even, odd // loads take their address from the first word
		if word > 0 {
			evenOffset, oddOffset = g.Rotqbyi(even, kit.Word*word), g.Rotqbyi(odd, kit.Word*word)
		}
		var mask [kit.Lanes]uint32 // selects this word of a result
		mask[word] = math.MaxUint32
		for i, base := range g.bases {
			column, _ := squareAt(i)
			pair := g.Shufb(g.Lqx(base, evenOffset), g.Lqx(base, oddOffset), patterns[column])
			if word > 0 { // keep the earlier words
				pair = g.Selb(p[i], pair, g.Words(mask[0], mask[1], mask[2], mask[3]))
			}
			p[i] = pair
		}
	}
	return p
}
