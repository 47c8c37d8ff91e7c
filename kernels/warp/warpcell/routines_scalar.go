package warpcell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
)

// scalarBlock emits the slides' ANSI C code, which makes one pixel per iteration. The fitted shapes, which
// design.go lists, make it cost what the slides measured with each compiler.
func scalarBlock(b *blockWriter) {
	timesPixel, timesRow := b.scalarMultipliers()
	b.eachRow(func(start homogeneous, out asm.Reg) {
		j := b.Il(0) // the column, as a float
		b.Loop(b.columns, func() {
			t := b.positionAt(j, xAxis, start)
			overW := b.scalarReciprocal(t[wAxis])
			var whole [2]asm.Reg
			var weights [2]weightPair
			for axis := range whole {
				position := b.Fm(t[axis], overW)
				whole[axis], weights[axis] = b.split(axis, position, b.scalarWeight)
			}
			neighbours := b.neighbours(b.address(whole))
			sum := b.blend(neighbours, weights, timesPixel, timesRow)
			pixel := kit.Divide(b.Builder, sum, fullWeight*fullWeight)
			b.StoreScalar(pixel, pixelBytes, out)
			kit.Advance(b.Builder, pixelBytes, out)
			b.To(j).Fa(j, b.Float(1))
		})
	})
}

// scalarMultipliers returns the scalar code's multipliers for [blockWriter.blend].
func (b *blockWriter) scalarMultipliers() (timesPixel, timesRow multiplier) {
	if b.without != wideMultiplies {
		return b.multiply, b.multiply
	}
	// A pixel and a weight have 16 bits, and only a row's sum has more.
	timesRow = func(sum, weight asm.Reg) asm.Reg {
		high := b.Mpyh(sum, weight) // the product of sum's high half, shifted left by 16 bits
		low := b.Mpyu(sum, weight)  // the product of its low half
		return b.A(high, low)
	}
	return b.Mpyu, timesRow
}

// scalarReciprocal returns 1.0 / w, for w > 0. In the variant reference, the quotient is a double, which takes a second
// Newton step. In reference-gcc, or without the fitted shape "doubles", it is a float. The SPU truncates floats, so
// that code tries the next float up, and keeps it unless it is too large.
func (b *blockWriter) scalarReciprocal(w asm.Reg) asm.Reg {
	low := spumath.Reciprocal(b, w, b.Float(1))
	if !b.gcc && b.without != doubles {
		// Dfnms and Dfma overwrite their first operand, so each is given a copy.
		estimate := b.Fesd(low)
		quotient := b.Copy(estimate)
		one := b.Copy(b.Double(1))
		residual := b.Dfnms(one, b.Fesd(w), estimate)   // 1 - w*estimate
		refined := b.Dfma(quotient, residual, estimate) // estimate + residual*estimate
		return b.Frds(refined)
	}
	high := b.Ai(low, 1)                    // adding 1 to a float's bits gives the next float
	residual := b.Fnms(w, high, b.Float(1)) // 1 - w*high
	notTooLarge := b.Cgti(residual, -1)     // the residual's sign bit is clear
	return b.Selb(low, high, notTooLarge)
}

// scalarWeight emits the C expression (int)(256.0 * f). The constant makes the product a double, and the SPU has no
// instruction that turns a double into an integer.
func (b *blockWriter) scalarWeight(f asm.Reg) asm.Reg {
	if b.without == doubles {
		product := b.Fm(f, b.Float(fullWeight))
		return b.Cflts(product, kit.Unscaled)
	}
	product := b.Dfm(b.Fesd(f), b.Double(fullWeight))
	if b.gcc && b.without != libraryCall {
		return b.Call(doubleToInt(), product)
	}
	return b.Cflts(b.Frds(product), kit.Unscaled)
}
