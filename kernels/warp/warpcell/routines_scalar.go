package warpcell

import (
	"math"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// scalarBlock is the slides' ANSI C, a pixel per trip, in a shape that costs what
// they measured with each compiler.
func scalarBlock(c *coder) {
	c.eachRow(func(start [3]asm.Reg, out asm.Reg) {
		j := c.Il(0)
		c.Loop(c.columns, func() {
			t := c.terms(j, 0, start)
			df := c.divide(t[2])
			var whole [2]asm.Reg
			var weights [2][2]asm.Reg
			for axis := range 2 {
				position := c.Fm(t[axis], df)
				whole[axis] = c.Cflts(position, 0)
				fraction := c.Fs(position, c.Csflt(whole[axis], 0))
				weights[axis] = c.weights(axis, whole[axis], c.fraction(fraction))
			}
			p := c.neighbours(c.address(whole))
			sum := c.blend(p, weights[0], weights[1])
			c.StoreScalar(c.Rotmi(sum, -2*weightBits), pixelBytes, out)
			kit.Advance(c.Builder, pixelBytes, out)
			c.To(j).Fa(j, c.Float(1))
		})
	})
}

// blend is the weighted sum of four neighbours, in ints.
func (c *coder) blend(p [4]asm.Reg, across, down [2]asm.Reg) asm.Reg {
	timesPixel, timesRow := c.multiply, c.multiply
	if c.without == wideMultiplies { // a pixel and a weight have 16 bits, and only a row's sum has more
		timesPixel = c.Mpyu
		timesRow = func(sum, weight asm.Reg) asm.Reg { return c.A(c.Mpyh(sum, weight), c.Mpyu(sum, weight)) }
	}
	upper := c.A(timesPixel(p[0], across[0]), timesPixel(p[1], across[1]))
	lower := c.A(timesPixel(p[2], across[0]), timesPixel(p[3], across[1]))
	return c.A(timesRow(upper, down[0]), timesRow(lower, down[1]))
}

// divide is 1.0 / w, for w > 0. In reference the quotient is a double, which
// takes another Newton step. In reference-gcc it is a float; as that truncates,
// the code tries the next number up, and keeps it unless it is too large.
func (c *coder) divide(w asm.Reg) asm.Reg {
	low := c.reciprocal(w, c.Float(1))
	if !c.gcc && c.without != doubles {
		estimate := c.Fesd(low)
		quotient := c.Copy(estimate)
		residual := c.Dfnms(c.Copy(c.Double(1)), c.Fesd(w), estimate)
		return c.Frds(c.Dfma(quotient, residual, estimate))
	}
	high := c.Ai(low, 1)
	residual := c.Fnms(w, high, c.Float(1))
	return c.Selb(low, high, c.Cgti(residual, -1))
}

// fraction is (int)(256.0 * f). The constant makes the product a double, and the
// SPU has no instruction that turns a double into an integer.
func (c *coder) fraction(f asm.Reg) asm.Reg {
	if c.without == doubles {
		return c.Cflts(c.Fm(f, c.Float(fullWeight)), 0)
	}
	product := c.Dfm(c.Fesd(f), c.Double(fullWeight))
	if c.gcc && c.without != libraryCall {
		return c.Call(doubleToInt(), product)
	}
	return c.Cflts(c.Frds(product), 0)
}

// reference-gcc converts by way of a structure on the stack, whose fields are
// these bytes from its start. Every store of a field rewrites a quadword.
const (
	classField    = 0
	signField     = 4
	exponentField = 8
	fractionField = 16

	// The frame is at the top of the local store, where the stack is kept. The
	// address wraps to it, whatever the size.
	stackFrame = -4 << 10
	valueSlot  = 32
)

// The classes of number.
const (
	notANumber = iota
	zero
	ordinary
	infinite
)

// The format of a double.
const (
	fractionBits      = 52
	upperFractionBits = fractionBits - 32 // those in the first word
	exponentMask      = 0x7ff
	exponentBias      = 1023
)

// guardBits follow the last bit of an unpacked fraction.
const guardBits = 8

// doubleToInt is a software conversion in the manner of GCC's portable floating
// point: it unpacks its argument, rules out each special case, and shifts. It is a
// fitted shape, since the code that the slides timed is lost.
var doubleToInt = sync.OnceValue(func() *asm.Routine {
	return asm.Build("double to int", func(b *asm.Builder) {
		value := b.Arg()
		frame := b.Il(stackFrame)
		field := func(at int) asm.Reg { return b.Rotqbyi(b.Lqd(0, frame), at) }
		b.Stqd(value, valueSlot, frame)
		b.Call(unpackDouble(), b.Ai(frame, valueSlot), frame)

		result := b.Il(0)
		end := new(asm.Label)
		class := b.Lqd(classField, frame)
		b.Brnz(b.Ceqi(class, zero), end)
		b.Brnz(b.Ceqi(class, notANumber), end)
		huge, inRange := new(asm.Label), new(asm.Label)
		b.Brnz(b.Ceqi(class, infinite), huge)
		const largestExponent = 30 // of an int32
		exponent := field(exponentField)
		b.Brz(b.Cgti(exponent, -1), end)
		b.Brz(b.Cgti(exponent, largestExponent), inRange)

		b.Place(huge)
		b.To(result).A(b.Word(math.MaxInt32), field(signField)) // a sign of 1 makes that MinInt32
		b.Br(end)

		b.Place(inRange)
		shift := b.Sfi(field(exponentField), fractionBits+guardBits)
		byBits := b.Rotqmbi(b.Lqd(fractionField, frame), b.Sfi(shift, 0))
		shifted := b.Rotqmbybi(byBits, b.Sfi(shift, 7)) // and by the whole bytes
		b.To(result).Rotqbyi(shifted, kit.Word)
		b.If(field(signField), func() { b.To(result).Sfi(result, 0) })

		b.Place(end)
		b.Result(result)
	})
})

// unpackDouble takes the addresses of a double and of a structure for its parts.
// Like the SPU, it counts a denormal as zero.
var unpackDouble = sync.OnceValue(func() *asm.Routine {
	return asm.Build("unpack double", func(b *asm.Builder) {
		from, parts := b.Arg(), b.Arg()
		set := func(field, size int, value asm.Reg) { b.StoreScalar(value, size, b.Ai(parts, field)) }
		bits := b.LoadScalar(0, from)
		exponent := b.And(b.Rotmi(bits, -upperFractionBits), b.Word(exponentMask))
		fraction := b.And(bits, b.Words((1<<upperFractionBits)-1, math.MaxUint32, 0, 0))
		set(signField, kit.Word, b.Rotmi(bits, -31))

		nonzero, finite := new(asm.Label), new(asm.Label)
		end := new(asm.Label)
		b.Brnz(exponent, nonzero)
		set(classField, kit.Word, b.Il(zero))
		b.Br(end)

		b.Place(nonzero)
		b.Brz(b.Ceq(exponent, b.Word(exponentMask)), finite)
		noFraction := b.Ceqi(b.Orx(fraction), 0)
		set(classField, kit.Word, b.Andi(noFraction, infinite)) // or else notANumber
		b.Br(end)

		b.Place(finite)
		set(exponentField, kit.Word, b.Add(exponent, -exponentBias))
		set(classField, kit.Word, b.Il(ordinary))
		guarded := b.Shlqbyi(fraction, guardBits/8)
		leadingOne := b.Words(1<<(upperFractionBits+guardBits), 0, 0, 0)
		set(fractionField, 2*kit.Word, b.Or(guarded, leadingOne))
		b.Place(end)
	})
})
