package warpcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file has the parts that the scalar and vector routines share. Both follow the slides of the case study that the
// package's documentation cites.

// eachRow emits a loop over the block's rows. body receives the source position of the row's first pixel, and the
// address of the row's output in a register that it may change.
func (b *blockWriter) eachRow(body func(start homogeneous, out asm.Reg)) {
	i := b.Il(0) // the row, as a float, whose zero has the same bits as an integer's
	b.Loop(b.rows, func() {
		start := b.positionAt(i, yAxis, b.corner())
		body(start, b.Copy(b.out))
		b.To(i).Fa(i, b.Float(1))
		b.To(b.out).A(b.out, b.outPitch)
	})
}

// The slides' weights are in fixed point.
const (
	weightBits = 8
	fullWeight = 1 << weightBits
)

// A weightPair holds the weights of a position's two neighbours along an axis. near is for the pixel at the position's
// floor, and far for the next.
type weightPair struct{ near, far asm.Reg }

// split returns the whole part of a position along an axis, and the slides' 8-bit weights for its neighbours. toWeight
// emits the conversion of a fraction to a weight. A partial routine gives no weight to a pixel outside the source.
func (b *blockWriter) split(axis int, position asm.Reg, toWeight func(asm.Reg) asm.Reg) (whole asm.Reg, w weightPair) {
	whole = b.Cflts(position, kit.Unscaled)
	fraction := b.Fs(position, b.Csflt(whole, kit.Unscaled))
	w.far = toWeight(fraction)
	w.near = b.Sfi(w.far, fullWeight)
	if b.partial {
		w = b.maskWeights(axis, whole, w)
	}
	return whole, w
}

// maskWeights returns w, the weights of the pixels at whole and whole+1, with zero for a pixel outside the source.
func (b *blockWriter) maskWeights(axis int, whole asm.Reg, w weightPair) weightPair {
	at := b.Sf(b.first[axis], whole) // whole, counted from the first pixel that is inside
	// The comparison is unsigned, so it also fails for a pixel before the first.
	inside := func(index asm.Reg) asm.Reg { return b.Clgt(b.count[axis], index) }
	if b.without != edgeMasks {
		near := b.And(w.near, inside(at))
		far := b.And(w.far, inside(b.Ai(at, 1)))
		return weightPair{near: near, far: far}
	}
	// With edgeMasks left out, a branch skips the masks if every pixel is inside.
	nearInside := inside(at)
	farInside := inside(b.Ai(at, 1))
	outside := b.Nand(nearInside, farInside)
	if b.style == kit.Vector {
		outside = b.Orx(outside) // in any lane
	}
	b.If(outside, func() {
		b.To(w.near).And(w.near, nearInside)
		b.To(w.far).And(w.far, farInside)
	})
	return w
}

// A multiplier emits the product of a value and a weight.
type multiplier func(value, weight asm.Reg) asm.Reg

// blend returns the weighted sum of four neighbours, which is the output pixel times fullWeight². timesPixel weights
// a pixel, and timesRow the sum of a row's two.
func (b *blockWriter) blend(p [4]asm.Reg, weights [2]weightPair, timesPixel, timesRow multiplier) asm.Reg {
	across, down := weights[xAxis], weights[yAxis]
	upper := b.A(timesPixel(p[topLeft], across.near), timesPixel(p[topRight], across.far))
	lower := b.A(timesPixel(p[bottomLeft], across.near), timesPixel(p[bottomRight], across.far))
	return b.A(timesRow(upper, down.near), timesRow(lower, down.far))
}

func (b *blockWriter) multiply(x, y asm.Reg) asm.Reg { return kit.Multiply(b.Builder, x, y) }

// pixel loads the 16-bit pixel at an address, as compiled C loads an unsigned short. The SPU loads only whole
// quadwords, so the code rotates the pixel into the preferred slot (the first word, where scalars are kept) and
// masks it.
func (b *blockWriter) pixel(at asm.Reg) asm.Reg {
	quad := b.Lqd(0, at)
	rotated := b.Rotqby(quad, b.Ai(at, kit.Quadword-pixelBytes)) // to the low half of the preferred slot
	return b.And(rotated, b.Word(math.MaxUint16))
}

// neighbours loads the square of four pixels that starts at an address.
func (b *blockWriter) neighbours(at asm.Reg) [4]asm.Reg {
	below := b.A(at, b.pitch)
	return [4]asm.Reg{
		topLeft:     b.pixel(at),
		topRight:    b.pixel(b.Ai(at, pixelBytes)),
		bottomLeft:  b.pixel(below),
		bottomRight: b.pixel(b.Ai(below, pixelBytes)),
	}
}
