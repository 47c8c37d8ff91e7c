package warpcell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// scalarBlock emits the slides' ANSI C code, which makes one pixel per trip. The fitted shapes make it cost what
// the slides measured with each compiler.
func scalarBlock(b *blockWriter) {
	b.eachRow(func(start homogeneous, out asm.Reg) {
		j := b.Il(0) // the column, as a float
		b.Loop(b.columns, func() {
			t := b.positionAt(j, xAxis, start)
			overW := b.divide(t[wAxis])
			var whole [2]asm.Reg
			var weights [2][2]asm.Reg
			for axis := range 2 {
				position := b.Fm(t[axis], overW)
				whole[axis] = b.Cflts(position, 0)
				fraction := b.Fs(position, b.Csflt(whole[axis], 0))
				weights[axis] = b.weights(axis, whole[axis], b.fraction(fraction))
			}
			p := b.neighbours(b.address(whole))
			sum := b.blend(p, weights[xAxis], weights[yAxis])
			b.StoreScalar(b.Rotmi(sum, -2*weightBits), pixelBytes, out)
			kit.Advance(b.Builder, pixelBytes, out)
			b.To(j).Fa(j, b.Float(1))
		})
	})
}

// blend returns the weighted sum of four neighbours, in 32-bit integers.
func (b *blockWriter) blend(p [4]asm.Reg, across, down [2]asm.Reg) asm.Reg {
	timesPixel, timesRow := b.multiply, b.multiply
	if b.without == wideMultiplies { // a pixel and a weight have 16 bits, and only a row's sum has more
		timesPixel = b.Mpyu
		timesRow = func(sum, weight asm.Reg) asm.Reg { return b.A(b.Mpyh(sum, weight), b.Mpyu(sum, weight)) }
	}
	upper := b.A(timesPixel(p[topLeft], across[0]), timesPixel(p[topRight], across[1]))
	lower := b.A(timesPixel(p[bottomLeft], across[0]), timesPixel(p[bottomRight], across[1]))
	return b.A(timesRow(upper, down[0]), timesRow(lower, down[1]))
}

// divide returns 1.0 / w, for w > 0. In the variant reference, the quotient is a double, which takes a second
// Newton step. In reference-gcc, or without the fitted shape "doubles", it is a float. The SPU truncates floats, so
// that code tries the next float up, and keeps it unless it is too large.
func (b *blockWriter) divide(w asm.Reg) asm.Reg {
	low := b.reciprocal(w, b.Float(1))
	if !b.gcc && b.without != doubles {
		estimate := b.Fesd(low)
		quotient := b.Copy(estimate)
		residual := b.Dfnms(b.Copy(b.Double(1)), b.Fesd(w), estimate)
		return b.Frds(b.Dfma(quotient, residual, estimate))
	}
	high := b.Ai(low, 1)
	residual := b.Fnms(w, high, b.Float(1))
	return b.Selb(low, high, b.Cgti(residual, -1))
}

// fraction emits the C expression (int)(256.0 * f). The constant makes the product a double, and the SPU has no
// instruction that turns a double into an integer.
func (b *blockWriter) fraction(f asm.Reg) asm.Reg {
	if b.without == doubles {
		return b.Cflts(b.Fm(f, b.Float(fullWeight)), 0)
	}
	product := b.Dfm(b.Fesd(f), b.Double(fullWeight))
	if b.gcc && b.without != libraryCall {
		return b.Call(doubleToInt(), product)
	}
	return b.Cflts(b.Frds(product), 0)
}
