package jit

import (
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

var floatLowerings = map[isa.Op]lowering{
	isa.Fa:   inSingle(same(x86.ADDPS)),
	isa.Fs:   inSingle(same(x86.SUBPS)),
	isa.Fm:   inSingle(same(x86.MULPS)),
	isa.Fma:  inSingle(fusedWithC(x86.FMADD231PS)),
	isa.Fms:  inSingle(fusedWithC(x86.FMSUB231PS)),
	isa.Fnms: inSingle(fusedWithC(x86.FNMADD231PS)),

	isa.Fceq:  compareBy(x86.PCMPEQD, (*translator).rank),
	isa.Fcgt:  compareBy(x86.PCMPGTD, (*translator).rank),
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

// inSingle runs a lowering in the host's mode for singles, and has its result checked.
func inSingle(lower lowering) lowering {
	return func(t *translator, in operands) value {
		t.setMode(singleMode)
		v := lower(t, in)
		t.noteSingle(v)
		t.values[v].signedZero = true
		return v
	}
}

// inDouble does the same for doubles.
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

// fusedWithT lowers one whose addend is its target.
func fusedWithT(op x86.VecOp) lowering {
	return func(t *translator, in operands) value { return t.fused(op, in.a, in.b, in.t) }
}

// negatedDouble flips the signs of the doubles that a lowering gives.
func negatedDouble(lower lowering) lowering {
	return func(t *translator, in operands) value {
		return t.op(x86.PXOR, lower(t, in), t.constant(spu.Quad{1: sign, 3: sign}))
	}
}

// The singles of fesd and frds are the odd words, and those of the host's conversions are the low two.

func fesd(t *translator, in operands) value {
	return t.unary(x86.CVTPS2PD, t.pickWords(in.a, [...]uint32{1, 3, 0, 0}))
}

func frds(t *translator, in operands) value {
	t.setMode(doubleMode)
	t.noteDouble(in.a)
	singles := t.unary(x86.CVTPD2PS, in.a) // whose upper two words are zero
	return t.pickWords(singles, [...]uint32{2, 0, 2, 1})
}

// compareBy lowers a comparison of singles to one of the integers that key gives for them.
func compareBy(op x86.VecOp, key func(*translator, value) value) lowering {
	return func(t *translator, in operands) value {
		a := key(t, in.a)
		b := key(t, in.b)
		return t.op(op, a, b)
	}
}

// magnitude clears the sign of each single, and the whole of a denormal.
func (t *translator) magnitude(x value) value {
	unsigned := t.with(x86.PAND, x, magnitudeBits)
	normal := t.with(x86.PCMPGTD, unsigned, fraction)
	return t.op(x86.PAND, unsigned, normal)
}

// rank returns integers that are in the same order as the singles.
func (t *translator) rank(x value) value { return t.op(x86.PSIGND, t.magnitude(x), x) }

// The next three follow the interpreter's estimate.go, which explains their numbers.

func frest(t *translator, in operands) value {
	e := t.with(x86.PAND, in.a, exponent)
	inverse := t.op(x86.PSUBUSW, t.words(powerOfTwo(bias-1)), e) // stops at zero
	signed := t.op(x86.POR, inverse, t.with(x86.PAND, in.a, sign))
	const segments = 32
	return t.estimate(isa.Frest, segments, in.a, e, signed)
}

func frsqest(t *translator, in operands) value {
	e := t.with(x86.PAND, in.a, exponent)
	next := t.with(x86.PADDD, e, 1<<fractionBits) // the exponent plus one
	half := t.with(x86.PAND, t.imm(x86.PSRLD, next, 1), exponent)
	inverse := t.op(x86.PSUBD, t.words(powerOfTwo(bias/2)), half)
	const segments = 64
	return t.estimate(isa.Frsqest, segments, in.a, e, inverse)
}

// estimate completes frest or frsqest of x, given x's exponent fields e and the result's signs and exponents. It looks
// each fraction up in a table with a number of segments, and gives the largest exponent where e is zero.
func (t *translator) estimate(op isa.Op, segments uint32, x, e, signAndExponent value) value {
	const indexShift = fractionBits - 5 // the index starts at the fraction's top five bits
	table := t.arena.table(op, segments/wordsPerQuad, func(row uint32) (q spu.Quad) {
		for lane := range uint32(wordsPerQuad) {
			q[lane] = (wordsPerQuad*row + lane) << indexShift
		}
		return evaluate(isa.And, evaluate(op, q, spu.Quad{}), spu.Splat(fraction))
	})
	fractions := e // any value will do, as every lane is replaced
	for lane := range wordsPerQuad {
		t.extractWord(x86.AX, x, lane)
		t.ShiftRight(x86.AX, indexShift)
		t.Imm(x86.And, ax, int32(segments-1))
		fractions = t.opAt(x86.PINSRD, fractions, table.Indexed(x86.AX, wordShift))
		t.Byte(byte(lane))
	}
	largest := t.with(x86.PAND, t.with(x86.PCMPEQD, e, 0), exponent)
	return t.op(x86.POR, fractions, t.op(x86.POR, signAndExponent, largest))
}

func fi(t *translator, in operands) value {
	const (
		slopeBits    = 0x3ff                 // of the estimate
		baseBits     = fraction &^ slopeBits // of the estimate
		distanceBits = 0x7ffff               // of its operand
		extraBits    = 31 - fractionBits     // that the significand has below a single's fraction
	)
	// The significand has 31 bits of fraction and no leading one, so its sign says that it fell below one.
	base := t.imm(x86.PSLLD, t.with(x86.PAND, in.b, baseBits), extraBits)
	slope := t.with(x86.PAND, in.b, slopeBits)
	distance := t.with(x86.PAND, in.a, distanceBits)
	fall := t.op(x86.PMULLD, slope, distance)
	halfFall := t.imm(x86.PSRLD, t.with(x86.PADDD, fall, 1), 1) // rounded up
	significand := t.op(x86.PSUBD, base, halfFall)
	below := t.imm(x86.PSRAD, significand, 31) // -1 or 0

	e := t.with(x86.PAND, in.b, exponent)
	e = t.op(x86.PADDD, e, t.imm(x86.PSLLD, below, fractionBits))
	f := t.op(x86.PSRLVD, significand, t.with(x86.PADDD, below, extraBits)) // one less doubles a significand below one
	f = t.with(x86.PAND, f, fraction)

	unsigned := t.op(x86.POR, e, f)
	v := t.op(x86.POR, unsigned, t.with(x86.PAND, in.b, sign))
	return t.op(x86.PAND, v, t.with(x86.PCMPGTD, e, 0)) // underflow gives zero
}

// conversion lowers a conversion between integers and singles, for scales whose factor and its inverse are both normal
// numbers.
func conversion(convert func(t *translator, a value, scale int32) value) lowering {
	return func(t *translator, in operands) value {
		scale, _ := t.known(in.b) // it is an immediate
		if scale[0] >= bias {
			return none
		}
		t.setMode(singleMode)
		return convert(t, in.a, int32(scale[0]))
	}
}

func csflt(t *translator, a value, scale int32) value {
	return t.scaled(t.unary(x86.CVTDQ2PS, a), -scale)
}

// cuflt converts by halves, because the host converts only signed words.
func cuflt(t *translator, a value, scale int32) value {
	high := t.unary(x86.CVTDQ2PS, t.imm(x86.PSRLD, a, 16))
	high = t.scaled(high, 16)
	low := t.unary(x86.CVTDQ2PS, t.with(x86.PAND, a, 0xffff))
	return t.scaled(t.op(x86.ADDPS, high, low), -scale)
}

// Out of range either way, the host's conversion to an integer gives the most negative one.

func cflts(t *translator, a value, scale int32) value {
	x := t.scaled(a, scale)
	converted := t.unary(x86.CVTTPS2DQ, x)
	tooLarge := t.with(x86.PCMPGTD, x, powerOfTwo(31)-1)
	return t.op(x86.PXOR, converted, tooLarge)
}

func cfltu(t *translator, a value, scale int32) value {
	x := t.with(x86.PMAXSD, t.scaled(a, scale), 0)
	small := t.unary(x86.CVTTPS2DQ, x) // from 2³¹ up, only the top bit
	excess := t.unary(x86.CVTTPS2DQ, t.with(x86.SUBPS, x, powerOfTwo(31)))
	large := t.imm(x86.PSRAD, small, 31)
	converted := t.op(x86.POR, small, t.op(x86.PAND, excess, large))
	tooLarge := t.with(x86.PCMPGTD, x, powerOfTwo(32)-1)
	return t.op(x86.POR, converted, tooLarge)
}

// powerOfTwo returns the bits of the single 2ⁿ.
func powerOfTwo(n int32) uint32 { return uint32(bias+n) << fractionBits }

// scaled multiplies singles by 2ⁿ.
func (t *translator) scaled(v value, n int32) value {
	if n == 0 {
		return v
	}
	return t.with(x86.MULPS, v, powerOfTwo(n))
}
