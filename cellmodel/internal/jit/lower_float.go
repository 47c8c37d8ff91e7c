package jit

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// floatLowerings has the lowerings of the SPU's floating-point instructions. A single is a float32, and a double is a
// float64. A function with a name such as frest or fi lowers the instruction of that name.
var floatLowerings = map[isa.Op]lowering{
	isa.Fa:   inSingle(same(x86.ADDPS)),
	isa.Fs:   inSingle(same(x86.SUBPS)),
	isa.Fm:   inSingle(same(x86.MULPS)),
	isa.Fma:  inSingle(fusedWithC(x86.FMADD231PS)),
	isa.Fms:  inSingle(fusedWithC(x86.FMSUB231PS)),
	isa.Fnms: inSingle(fusedWithC(x86.FNMADD231PS)),

	isa.Fceq:  compareBy(x86.PCMPEQD, (*translator).sortKey),
	isa.Fcgt:  compareBy(x86.PCMPGTD, (*translator).sortKey),
	isa.Fcmeq: compareBy(x86.PCMPEQD, (*translator).magnitude),
	isa.Fcmgt: compareBy(x86.PCMPGTD, (*translator).magnitude),

	isa.Frest:   frest,
	isa.Frsqest: frsqest,
	isa.Fi:      fi,

	isa.Csflt: conversion(csflt),
	isa.Cuflt: conversion(cuflt),
	isa.Cflts: conversion(cflts),
	isa.Cfltu: conversion(cfltu),

	isa.Dfa:   inDouble(same(x86.ADDPD)),
	isa.Dfs:   inDouble(same(x86.SUBPD)),
	isa.Dfm:   inDouble(same(x86.MULPD)),
	isa.Dfma:  inDouble(fusedWithT(x86.FMADD231PD)),
	isa.Dfms:  inDouble(fusedWithT(x86.FMSUB231PD)),
	isa.Dfnma: negatedDouble(inDouble(fusedWithT(x86.FMADD231PD))),
	isa.Dfnms: negatedDouble(inDouble(fusedWithT(x86.FMSUB231PD))),
	isa.Fesd:  inDouble(fesd),
	isa.Frds:  frds,
}

// inSingle wraps a lowering so that it runs in singleMode and its result is checked by checkFloatRange.
func inSingle(lower lowering) lowering {
	return func(t *translator, in operands) value {
		t.setMode(singleMode)
		v := lower(t, in)
		t.noteSingle(v)
		t.values[v].signedZero = true
		return v
	}
}

// inDouble wraps a lowering so that it runs in doubleMode and its result is checked by checkFloatRange.
func inDouble(lower lowering) lowering {
	return func(t *translator, in operands) value {
		t.setMode(doubleMode)
		v := lower(t, in)
		t.noteDouble(v)
		return v
	}
}

// fusedWithC lowers a multiply-add whose addend is operand c.
func fusedWithC(op x86.VecOp) lowering {
	return func(t *translator, in operands) value { return t.fused(op, in.a, in.b, in.c) }
}

// fusedWithT lowers a multiply-add whose addend is the target register.
func fusedWithT(op x86.VecOp) lowering {
	return func(t *translator, in operands) value { return t.fused(op, in.a, in.b, in.t) }
}

// negatedDouble flips the signs of the doubles that a lowering gives.
func negatedDouble(lower lowering) lowering {
	return func(t *translator, in operands) value {
		v := lower(t, in)
		signs := t.constant(spu.Quad{1: spu.SignMask, 3: spu.SignMask}) // the upper word of each double
		return t.op(x86.PXOR, v, signs)
	}
}

// fesd widens two singles to doubles. They are in words 1 and 3, which the SPU's manual calls 2 and 0, and the host's
// instruction wants them in words 0 and 1.
func fesd(t *translator, in operands) value {
	const unused = 0
	singles := t.pickWords(in.a, [...]uint32{1, 3, unused, unused})
	return t.unary(x86.CVTPS2PD, singles)
}

// frds rounds two doubles to singles, which it moves to words 1 and 3. Words 0 and 2 become zero.
func frds(t *translator, in operands) value {
	t.setMode(doubleMode)
	t.noteDouble(in.a)
	singles := t.unary(x86.CVTPD2PS, in.a) // in words 0 and 1
	const cleared = 2                      // a word that the conversion sets to zero
	return t.pickWords(singles, [...]uint32{cleared, 0, cleared, 1})
}

// compareBy lowers a comparison of singles. It maps each operand to integers with key, and compares the integers.
func compareBy(op x86.VecOp, key func(*translator, value) value) lowering {
	return func(t *translator, in operands) value {
		a := key(t, in.a)
		b := key(t, in.b)
		return t.op(op, a, b)
	}
}

// magnitude clears the sign of each single, and turns denormals into zero.
func (t *translator) magnitude(x value) value {
	absolute := t.opSplat(x86.PAND, x, magnitudeMask)
	normal := t.opSplat(x86.PCMPGTD, absolute, spu.FractionMask)
	return t.op(x86.PAND, absolute, normal)
}

// sortKey maps singles to signed integers that compare in the same order: each single's magnitude, negated if the
// single is negative.
func (t *translator) sortKey(x value) value { return t.op(x86.PSIGND, t.magnitude(x), x) }

// frest estimates the reciprocal of each single. The reciprocal of m×2ⁿ is (2/m)×2⁻ⁿ⁻¹, so the result's exponent field
// is 2×bias-1, which is the field of 2^(bias-1), minus the operand's.
func frest(t *translator, in operands) value {
	exponents := t.opSplat(x86.PAND, in.a, spu.ExponentMask)
	// The field lies within a word's upper half, so a subtraction of halfwords can serve. It saturates at zero.
	inverse := t.op(x86.PSUBUSW, t.splat(powerOfTwo(spu.Bias-1)), exponents)
	signs := t.opSplat(x86.PAND, in.a, spu.SignMask)
	signed := t.op(x86.POR, inverse, signs)
	const segments = 1 << spu.SegmentBits
	return t.estimate(isa.Frest, segments, in.a, exponents, signed)
}

// frsqest estimates the reciprocal square root of each single. The root halves the exponent: for an operand whose
// exponent field is e, the result's is bias + bias/2 - (e+1)/2, with both divisions rounded down.
func frsqest(t *translator, in operands) value {
	exponents := t.opSplat(x86.PAND, in.a, spu.ExponentMask)
	next := t.opSplat(x86.PADDD, exponents, 1<<spu.FractionBits) // the exponent plus one
	half := t.opSplat(x86.PAND, t.imm(x86.PSRLD, next, 1), spu.ExponentMask)
	inverse := t.op(x86.PSUBD, t.splat(powerOfTwo(spu.Bias/2)), half)
	const segments = 2 << spu.SegmentBits // one set for even exponents, and one for odd
	return t.estimate(isa.Frsqest, segments, in.a, exponents, inverse)
}

// estimateRow returns one row of op's table of estimates: the fractions that op gives for four consecutive segments.
// The SPU approximates each curve by straight segments; see estimate.go in package spu. The top bits of an operand's
// fraction give its segment's index. For frsqest, the index also includes the next bit up, the exponent's lowest.
func estimateRow(op isa.Op, row uint32) spu.Quad {
	var samples spu.Quad // a single from each segment
	for lane := range uint32(wordsPerQuad) {
		segment := wordsPerQuad*row + lane
		samples[lane] = segment << spu.SegmentShift
	}
	estimates := evaluate(op, samples, spu.Quad{})
	return evaluate(isa.And, estimates, spu.Splat(spu.FractionMask))
}

// estimate completes frest or frsqest of x, given x's exponent fields and the result's signs and exponents. It takes
// each result's fraction from a table that has the given number of segments. Where x's exponent is zero, the result
// gets the largest exponent.
func (t *translator) estimate(op isa.Op, segments uint32, x, xExponents, signAndExponent value) value {
	table := t.arena.table(op, segments/wordsPerQuad, func(row uint32) spu.Quad { return estimateRow(op, row) })
	fractions := xExponents // any value will do, as every lane is replaced
	for lane := range wordsPerQuad {
		t.extractWord(x86.AX, x, lane)
		t.ShiftRight(x86.AX, spu.SegmentShift)
		t.Imm(x86.And, ax, int32(segments-1))
		fractions = t.insertWord(fractions, lane, table.Indexed(x86.AX, wordShift))
	}
	isZero := t.opSplat(x86.PCMPEQD, xExponents, 0)
	largest := t.opSplat(x86.PAND, isZero, spu.ExponentMask)
	return t.op(x86.POR, fractions, t.op(x86.POR, signAndExponent, largest))
}

// fi refines the estimate in operand b, from frest or frsqest of operand a, by linear interpolation. The estimate's
// fraction holds a line for one segment of the curve: its base, and the slope at which it falls from there.
func fi(t *translator, in operands) value {
	const (
		slopeMask    = (1 << spu.SlopeBits) - 1
		baseMask     = spu.FractionMask &^ slopeMask
		distanceMask = (1 << spu.DistanceBits) - 1

		// The significand is in fixed point, with no leading 1, so it is negative if the true value is below 1.
		significandBits = wordBits - 1 // all but the sign
		extraBits       = significandBits - spu.FractionBits
	)
	base := t.imm(x86.PSLLD, t.opSplat(x86.PAND, in.b, baseMask), extraBits)
	slope := t.opSplat(x86.PAND, in.b, slopeMask)
	distance := t.opSplat(x86.PAND, in.a, distanceMask)
	// The product has 32 bits after the point, one more than the significand. Adding 1 before that bit is dropped
	// rounds the fall up, so that the difference is truncated, as on the SPU.
	product := t.op(x86.PMULLD, slope, distance)
	fall := t.imm(x86.PSRLD, t.opSplat(x86.PADDD, product, 1), 1)
	significand := t.op(x86.PSUBD, base, fall)
	below := t.isNegative(significand) // -1 or 0

	exponents := t.opSplat(x86.PAND, in.b, spu.ExponentMask)
	exponents = t.op(x86.PADDD, exponents, t.imm(x86.PSLLD, below, spu.FractionBits))
	// Where the significand is below 1, the exponent has dropped by one, so shift by one bit less to double it.
	fractions := t.op(x86.PSRLVD, significand, t.opSplat(x86.PADDD, below, extraBits))
	fractions = t.opSplat(x86.PAND, fractions, spu.FractionMask)

	absolute := t.op(x86.POR, exponents, fractions)
	signs := t.opSplat(x86.PAND, in.b, spu.SignMask)
	signed := t.op(x86.POR, absolute, signs)
	normal := t.opSplat(x86.PCMPGTD, exponents, 0)
	return t.op(x86.PAND, signed, normal) // underflow gives zero
}

// conversion lowers a conversion between integers and singles, which also scales by a power of two. It leaves the step
// to the interpreter if that power is less than 1, or so large that its inverse is not a normal number.
func conversion(convert func(t *translator, a value, scale int32) value) lowering {
	return func(t *translator, in operands) value {
		immediate, _ := t.known(in.b) // an immediate is always known, and this one is the same in every word
		scale := immediate[0]
		if scale >= spu.Bias { // as an unsigned number, a negative scale is too large as well
			return none
		}
		t.setMode(singleMode)
		return convert(t, in.a, int32(scale))
	}
}

// csflt converts signed words to singles, and divides them by 2^scale.
func csflt(t *translator, a value, scale int32) value {
	return t.scaled(t.unary(x86.CVTDQ2PS, a), -scale)
}

// cuflt is like csflt for unsigned words. The host converts only signed words, so each half is converted separately.
// Both halves convert exactly, so only their sum is rounded.
func cuflt(t *translator, a value, scale int32) value {
	high := t.unary(x86.CVTDQ2PS, t.imm(x86.PSRLD, a, halfwordBits))
	high = t.scaled(high, halfwordBits)
	low := t.unary(x86.CVTDQ2PS, t.opSplat(x86.PAND, a, math.MaxUint16))
	return t.scaled(t.op(x86.ADDPS, high, low), -scale)
}

// cflts multiplies singles by 2^scale, and converts them to signed words with saturation. For any number out of range
// the host gives the most negative word, so that result is complemented where the number is too large.
func cflts(t *translator, a value, scale int32) value {
	x := t.scaled(a, scale)
	converted := t.unary(x86.CVTTPS2DQ, x)
	tooLarge := t.atLeast(x, powerOfTwo(31))
	return t.op(x86.PXOR, converted, tooLarge)
}

// cfltu is like cflts for unsigned words. From 2³¹ up, it converts the excess over 2³¹ and sets the top bit.
func cfltu(t *translator, a value, scale int32) value {
	x := t.opSplat(x86.PMAXSD, t.scaled(a, scale), 0) // a negative single becomes zero

	small := t.unary(x86.CVTTPS2DQ, x) // from 2³¹ up, only the top bit
	excess := t.unary(x86.CVTTPS2DQ, t.opSplat(x86.SUBPS, x, powerOfTwo(31)))
	isLarge := t.isNegative(small)
	converted := t.op(x86.POR, small, t.op(x86.PAND, excess, isLarge))
	tooLarge := t.atLeast(x, powerOfTwo(32))
	return t.op(x86.POR, converted, tooLarge)
}

// powerOfTwo returns the bits of the single 2ⁿ.
func powerOfTwo(n int32) uint32 { return uint32(spu.Bias+n) << spu.FractionBits }

// scaled multiplies singles by 2ⁿ.
func (t *translator) scaled(v value, n int32) value {
	if n == 0 {
		return v
	}
	return t.opSplat(x86.MULPS, v, powerOfTwo(n))
}
