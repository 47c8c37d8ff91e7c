package warpcell

import (
	"math"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The variant reference-gcc converts a double to an integer by way of a structure on the stack. These constants are
// the byte offsets of the structure's fields. Every store of a field rewrites a whole quadword.
const (
	classField    = 0
	signField     = 4
	exponentField = 8
	fractionField = 16

	// stackFrame is the structure's address, 4 KiB below the top of the local store, where the stack is kept.
	// Addresses wrap around, so a negative address works for a local store of any size.
	stackFrame = -4 * bytesize.KiB
	valueSlot  = 32 // the argument's place in the frame, after the structure
)

// These are the values of the structure's class field.
const (
	classNaN = iota
	classZero
	classOrdinary
	classInfinite
)

// The format of a double.
const (
	fractionBits      = 52
	upperFractionBits = fractionBits - 32 // those in the first word
	signBit           = 31                // in the first word
	exponentMask      = 0x7ff
	exponentBias      = 1023
)

// guardBits is the number of extra zero bits below the last bit of an unpacked fraction.
const guardBits = 8

// doubleToInt returns the SPU routine that converts a double to an int32, in the manner of GCC's software floating
// point: the routine unpacks its argument, rules out each special case, and shifts. The code that the slides timed
// is lost, so this code is a fitted shape: it is written to cost what they measured.
var doubleToInt = sync.OnceValue(func() *asm.Routine {
	return asm.Build("double to int", func(b *asm.Builder) {
		value := b.Arg()
		frame := b.Il(stackFrame)
		// load loads a field from the structure's first quadword, and rotates it to the register's first word.
		load := func(at int) asm.Reg { return b.Rotqbyi(b.Lqd(0, frame), at) }
		b.Stqd(value, valueSlot, frame)
		b.Call(unpackDouble(), b.Ai(frame, valueSlot), frame)

		result := b.Il(0)
		end := new(asm.Label)
		class := b.Lqd(classField, frame)
		b.Brnz(b.Ceqi(class, classZero), end)
		b.Brnz(b.Ceqi(class, classNaN), end)
		huge, inRange := new(asm.Label), new(asm.Label)
		b.Brnz(b.Ceqi(class, classInfinite), huge)
		const largestExponent = 30 // of an int32
		exponent := load(exponentField)
		b.Brz(b.Cgti(exponent, -1), end) // the magnitude is below 1
		b.Brz(b.Cgti(exponent, largestExponent), inRange)

		b.Place(huge)
		b.To(result).A(b.Word(math.MaxInt32), load(signField)) // a sign of 1 makes that MinInt32
		b.Br(end)

		b.Place(inRange)
		shift := b.Sfi(load(exponentField), fractionBits+guardBits) // Sfi(x, n) is n - x
		// A quadword shifts right in two steps: by shift%8 bits, and by shift/8 bytes. Each takes a negated count.
		fraction := b.Lqd(fractionField, frame)
		byBits := b.Rotqmbi(fraction, b.Sfi(shift, 0))
		shifted := b.Rotqmbybi(byBits, b.Sfi(shift, 7)) // the 7 makes shift/8 round down
		b.To(result).Rotqbyi(shifted, kit.Word)         // the lower word of the 64 bits
		negate := func() { b.To(result).Sfi(result, 0) }
		b.If(load(signField), negate)

		b.Place(end)
		b.Result(result)
	})
})

// unpackDouble returns the SPU routine that splits a double into class, sign, exponent and fraction. The routine
// takes the addresses of the double and of the structure to fill. Like the SPU, it counts a denormal as zero.
var unpackDouble = sync.OnceValue(func() *asm.Routine {
	return asm.Build("unpack double", func(b *asm.Builder) {
		from, parts := b.Arg(), b.Arg()
		set := func(field, size int, value asm.Reg) { b.StoreScalar(value, size, b.Ai(parts, field)) }
		bits := b.LoadScalar(0, from)
		exponent := b.And(kit.ShiftRight(b, bits, upperFractionBits), b.Word(exponentMask))
		fractionMask := b.Words((1<<upperFractionBits)-1, math.MaxUint32, 0, 0)
		fraction := b.And(bits, fractionMask)
		sign := kit.ShiftRight(b, bits, signBit)
		set(signField, kit.Word, sign)

		nonzero, finite := new(asm.Label), new(asm.Label)
		end := new(asm.Label)
		b.Brnz(exponent, nonzero)
		set(classField, kit.Word, b.Il(classZero))
		b.Br(end)

		b.Place(nonzero)
		b.Brz(b.Ceq(exponent, b.Word(exponentMask)), finite)
		noFraction := b.Ceqi(b.Orx(fraction), 0)
		set(classField, kit.Word, b.Andi(noFraction, classInfinite)) // or else 0, which is classNaN
		b.Br(end)

		b.Place(finite)
		set(exponentField, kit.Word, b.Add(exponent, -exponentBias))
		set(classField, kit.Word, b.Il(classOrdinary))
		guarded := b.Shlqbyi(fraction, guardBits/8)
		leadingOne := b.Words(1<<(upperFractionBits+guardBits), 0, 0, 0)
		set(fractionField, 2*kit.Word, b.Or(guarded, leadingOne))
		b.Place(end)
	})
})
