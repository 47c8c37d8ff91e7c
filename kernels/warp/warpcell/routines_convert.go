package warpcell

import (
	"math"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// reference-gcc converts by way of a structure on the stack, whose fields are
// these bytes from its start. Every store of a field rewrites a quadword.
const (
	classField    = 0
	signField     = 4
	exponentField = 8
	fractionField = 16

	// The frame is at the top of the local store, where the stack is kept. The
	// address wraps to it, whatever the size.
	stackFrame = -(4 << 10)
	valueSlot  = 32 // the argument's place in the frame, after the structure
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
		// A quadword shifts right in two steps, each of which takes a negated count.
		byBits := b.Rotqmbi(b.Lqd(fractionField, frame), b.Sfi(shift, 0))
		shifted := b.Rotqmbybi(byBits, b.Sfi(shift, 7)) // by the whole bytes; the 7 makes the count round down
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
		sign := b.Rotmi(bits, -31)
		set(signField, kit.Word, sign)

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
