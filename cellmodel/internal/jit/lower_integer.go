package jit

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// These are masks of one word.
const (
	lowerHalf  = 0x0000ffff
	upperHalf  = 0xffff0000
	lowNibbles = 0x0f0f0f0f

	// The sign bits of the word's lanes, for each size of lane.
	byteSigns     = 0x80808080
	halfwordSigns = 0x80008000
	wordSign      = 0x80000000
)

// integerLowerings covers the integer and logical instructions. Each function below that is named after a
// mnemonic lowers that instruction. The decoder has already turned immediate forms into register forms.
var integerLowerings = map[isa.Op]lowering{
	isa.Ah:  same(x86.PADDW),
	isa.A:   addWords,
	isa.Sfh: swapped(x86.PSUBW),
	isa.Sf:  swapped(x86.PSUBD),

	// These add a and b, or subtract as b + ^a + carry, where a carry of 1 means no borrow. Cg and Bg give only the
	// carry out. The forms that end in x take their incoming carry from in.t, the target register's old value.
	isa.Addx: func(t *translator, in operands) value { return t.addWithCarry(in.a, in.b, in.t) },
	isa.Sfx:  func(t *translator, in operands) value { return t.addWithCarry(t.not(in.a), in.b, in.t) },
	isa.Cg:   func(t *translator, in operands) value { return t.carryOut(in.a, in.b, t.splat(0)) },
	isa.Cgx:  func(t *translator, in operands) value { return t.carryOut(in.a, in.b, in.t) },
	isa.Bg:   func(t *translator, in operands) value { return t.carryOut(t.not(in.a), in.b, t.splat(1)) },
	isa.Bgx:  func(t *translator, in operands) value { return t.carryOut(t.not(in.a), in.b, in.t) },

	isa.Mpy:     mpy,
	isa.Mpya:    func(t *translator, in operands) value { return t.op(x86.PADDD, mpy(t, in), in.c) },
	isa.Mpys:    func(t *translator, in operands) value { return t.imm(x86.PSRAD, mpy(t, in), halfwordBits) },
	isa.Mpyu:    mpyu,
	isa.Mpyh:    mpyh,
	isa.Mpyhh:   mpyhh,
	isa.Mpyhha:  accumulated(mpyhh),
	isa.Mpyhhu:  mpyhhu,
	isa.Mpyhhau: accumulated(mpyhhu),

	isa.Clz:   clz,
	isa.Cntb:  cntb,
	isa.Avgb:  same(x86.PAVGB),
	isa.Absdb: absdb,
	isa.Sumb:  sumb,
	isa.Xsbh:  xsbh,
	isa.Xshw:  xshw,
	isa.Xswd:  xswd,

	isa.And:  same(x86.PAND),
	isa.Nand: inverted(same(x86.PAND)),
	isa.Andc: swapped(x86.PANDN), // PANDN complements its first source
	isa.Or:   same(x86.POR),
	isa.Nor:  inverted(same(x86.POR)),
	isa.Orc:  inverted(same(x86.PANDN)),
	isa.Xor:  same(x86.PXOR),
	isa.Eqv:  inverted(same(x86.PXOR)),
	isa.Selb: selb,
	isa.Orx:  orx,

	isa.Ceqb:  same(x86.PCMPEQB),
	isa.Ceqh:  same(x86.PCMPEQW),
	isa.Ceq:   same(x86.PCMPEQD),
	isa.Cgtb:  same(x86.PCMPGTB),
	isa.Cgth:  same(x86.PCMPGTW),
	isa.Cgt:   same(x86.PCMPGTD),
	isa.Clgtb: unsigned(x86.PCMPGTB, byteSigns),
	isa.Clgth: unsigned(x86.PCMPGTW, halfwordSigns),
	isa.Clgt:  unsigned(x86.PCMPGTD, wordSign),
}

// inverted complements the result of a lowering.
func inverted(lower lowering) lowering {
	return func(t *translator, in operands) value { return t.not(lower(t, in)) }
}

// accumulated adds the target register's old value to the result of a lowering.
func accumulated(lower lowering) lowering {
	return func(t *translator, in operands) value { return t.op(x86.PADDD, lower(t, in), in.t) }
}

// unsigned lowers an unsigned comparison to the signed comparison op, by flipping the sign bit of each lane.
// The mask signs has the sign bits of one word's lanes.
func unsigned(op x86.VecOp, signs uint32) lowering {
	return func(t *translator, in operands) value {
		a := t.opSplat(x86.PXOR, in.a, signs)
		b := t.opSplat(x86.PXOR, in.b, signs)
		return t.op(op, a, b)
	}
}

// addWords adds words. If the result is another value plus a constant, it records that fact for sumOf.
func addWords(t *translator, in operands) value {
	v := t.op(x86.PADDD, in.a, in.b)
	s := t.sumOf(in.a, in.b)
	if s.second == none {
		t.values[v].base = s.first
		t.values[v].offset = s.offset
	}
	return v
}

// addWithCarry adds a, b and the lowest bit of carry.
func (t *translator) addWithCarry(a, b, carry value) value {
	partial := t.op(x86.PADDD, a, b)
	return t.op(x86.PADDD, partial, t.opSplat(x86.PAND, carry, 1))
}

// carryOut returns the carry, 0 or 1, out of each word of addWithCarry(a, b, carry).
func (t *translator) carryOut(a, b, carry value) value {
	total := t.addWithCarry(a, b, carry)
	// A bit carries out if it is set in both a and b, or if it is set in one and, by a carry, clear in total.
	propagated := t.op(x86.PANDN, total, t.op(x86.POR, a, b))
	generated := t.op(x86.PAND, a, b)
	carries := t.op(x86.POR, propagated, generated) // out of each bit
	return t.imm(x86.PSRLD, carries, wordBits-1)
}

// mpy multiplies the signed lower halves of each word. PMADDWD adds the products of both halves,
// so the upper half of one source is cleared first.
func mpy(t *translator, in operands) value {
	return t.op(x86.PMADDWD, t.opSplat(x86.PAND, in.b, lowerHalf), in.a)
}

// mpyhh is like mpy for the upper halves.
func mpyhh(t *translator, in operands) value {
	return t.op(x86.PMADDWD, t.opSplat(x86.PAND, in.b, upperHalf), in.a)
}

// xshw extends the sign of each word's lower half, by multiplying the lower half by 1 and the upper by 0.
func xshw(t *translator, in operands) value { return t.opSplat(x86.PMADDWD, in.a, 1) }

// mpyu multiplies the unsigned lower halves of each word.
func mpyu(t *translator, in operands) value {
	a := t.opSplat(x86.PAND, in.a, lowerHalf)
	b := t.opSplat(x86.PAND, in.b, lowerHalf)
	return t.op(x86.PMULLD, a, b)
}

// mpyhhu multiplies the unsigned upper halves of each word.
func mpyhhu(t *translator, in operands) value {
	a := t.imm(x86.PSRLD, in.a, halfwordBits)
	b := t.imm(x86.PSRLD, in.b, halfwordBits)
	return t.op(x86.PMULLD, a, b)
}

// mpyh multiplies the upper half of each word of a by the lower half of b, into the upper half of the result.
func mpyh(t *translator, in operands) value {
	return t.op(x86.PMULLW, t.imm(x86.PSLLD, in.b, halfwordBits), in.a)
}

// clz counts the leading zeros of each word. It converts the word to a single, and reads the count from the exponent.
func clz(t *translator, in operands) value {
	// The conversion can round up to the next power of two only if the fraction is all 1s. So clear the bit at a fixed
	// distance below each 1, which spares the leading 1. Any distance from 1 to spu.FractionBits would do.
	const distance = 8
	thinned := t.op(x86.PANDN, t.imm(x86.PSRLD, in.a, distance), in.a)
	signAndExponent := t.imm(x86.PSRLD, t.unary(x86.CVTDQ2PS, thinned), spu.FractionBits)
	// A leading 1 in bit n gives the exponent bias+n, and has 31-n zeros above it. The subtraction saturates at zero
	// for a negative word, and the minimum corrects the count for a zero word.
	const topBitExponent = spu.Bias + wordBits - 1
	count := t.op(x86.PSUBUSW, t.splat(topBitExponent), signAndExponent)
	return t.opSplat(x86.PMINSD, count, wordBits)
}

// onesCounts has in byte i the number of bits that are set in i.
var onesCounts = quadOfBytes(func(i int) int { return bits.OnesCount(uint(i)) })

// cntb counts the bits that are set in each byte, by looking up each nibble in a table.
func cntb(t *translator, in operands) value {
	countOfNibble := t.constant(onesCounts)
	high := t.op(x86.PSHUFB, countOfNibble, t.highNibbles(in.a))
	low := t.op(x86.PSHUFB, countOfNibble, t.opSplat(x86.PAND, in.a, lowNibbles))
	return t.op(x86.PADDB, high, low)
}

// absdb returns the absolute difference of unsigned bytes. It subtracts both ways; one difference saturates at zero.
func absdb(t *translator, in operands) value {
	above := t.op(x86.PSUBUSB, in.a, in.b)
	below := t.op(x86.PSUBUSB, in.b, in.a)
	return t.op(x86.POR, above, below)
}

// sumb sums the four bytes of each word: b's into the upper half of the result's word, and a's into the lower.
func sumb(t *translator, in operands) value {
	// Each multiply-add has factors of 1, so it only adds neighbouring lanes.
	const onePerByte, onePerHalfword = 0x01010101, 0x00010001
	sumBytes := func(v value) value {
		pairs := t.opSplat(x86.PMADDUBSW, v, onePerByte)
		return t.opSplat(x86.PMADDWD, pairs, onePerHalfword)
	}
	high := t.imm(x86.PSLLD, sumBytes(in.b), halfwordBits)
	return t.op(x86.POR, high, sumBytes(in.a))
}

// xsbh extends the sign of the lower byte of each halfword.
func xsbh(t *translator, in operands) value {
	raised := t.imm(x86.PSLLW, in.a, byteBits)
	return t.imm(x86.PSRAW, raised, byteBits)
}

// xswd extends the sign of the lower word of each doubleword. It copies that word to the upper, and shifts the copy.
func xswd(t *translator, in operands) value {
	copies := t.pickWords(in.a, [...]uint32{0, 0, 2, 2})
	upperShifts := t.constant(spu.Quad{1: wordBits - 1, 3: wordBits - 1})
	return t.op(x86.PSRAVD, copies, upperShifts)
}

// selb takes each bit from b where c has a 1, and otherwise from a.
func selb(t *translator, in operands) value {
	fromA := t.op(x86.PANDN, in.c, in.a)
	fromB := t.op(x86.PAND, in.c, in.b)
	return t.op(x86.POR, fromA, fromB)
}

// orx combines the four words of a by OR, into the preferred slot.
func orx(t *translator, in operands) value {
	pairs := t.op(x86.POR, t.imm(x86.PSRLDQ, in.a, doublewordBytes), in.a)
	all := t.op(x86.POR, t.imm(x86.PSRLDQ, pairs, wordBytes), pairs)
	return t.asScalar(all)
}
