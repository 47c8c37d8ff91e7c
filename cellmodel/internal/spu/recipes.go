package spu

import (
	"maps"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// operands are the values of a step's registers before it.
type operands struct{ t, a, b, c value }

// A recipe emits the host's equal of an operation, and returns the result as a
// new value. It may return none to leave the step to the interpreter.
type recipe func(t *translator, in operands) value

var recipes = func() (table [256]recipe) {
	all := map[isa.Op]recipe{}
	for _, chapter := range []map[isa.Op]recipe{integerRecipes, permuteRecipes, floatRecipes} {
		maps.Copy(all, chapter)
	}
	for op, r := range all {
		table[op] = r
	}
	return table
}()

// same is the recipe of an instruction that the host has too.
func same(op x86.VecOp) recipe {
	return func(t *translator, in operands) value { return t.op(op, in.a, in.b) }
}

// swapped is likewise, for one that takes its operands in the other order.
func swapped(op x86.VecOp) recipe {
	return func(t *translator, in operands) value { return t.op(op, in.b, in.a) }
}

// inverted complements the result of r.
func inverted(r recipe) recipe {
	return func(t *translator, in operands) value { return t.not(r(t, in)) }
}

// plus adds operand t to the result of r.
func plus(r recipe) recipe {
	return func(t *translator, in operands) value { return t.op(x86.PADDD, r(t, in), in.t) }
}

// unsigned makes a signed comparison unsigned, given the lanes' sign bits.
func unsigned(op x86.VecOp, signs uint32) recipe {
	return func(t *translator, in operands) value {
		return t.op(op, t.with(x86.PXOR, in.a, signs), t.with(x86.PXOR, in.b, signs))
	}
}

// with returns op of a and the constant that has w in every word.
func (t *translator) with(op x86.VecOp, a value, w uint32) value { return t.op(op, a, t.words(w)) }

func (t *translator) not(a value) value { return t.with(x86.PXOR, a, 0xffffffff) }

var integerRecipes = map[isa.Op]recipe{
	isa.Ah: same(x86.PADDW), isa.A: addWords, isa.Sfh: swapped(x86.PSUBW), isa.Sf: swapped(x86.PSUBD),
	isa.Addx: func(t *translator, in operands) value { return t.addWithCarry(in.a, in.b, in.t) },
	isa.Sfx:  func(t *translator, in operands) value { return t.addWithCarry(t.not(in.a), in.b, in.t) },
	isa.Cg:   func(t *translator, in operands) value { return t.carry(in.a, in.b, t.words(0)) },
	isa.Cgx:  func(t *translator, in operands) value { return t.carry(in.a, in.b, in.t) },
	isa.Bg:   func(t *translator, in operands) value { return t.carry(t.not(in.a), in.b, t.words(1)) },
	isa.Bgx:  func(t *translator, in operands) value { return t.carry(t.not(in.a), in.b, in.t) },

	isa.Mpy:  mpy,
	isa.Mpya: func(t *translator, in operands) value { return t.op(x86.PADDD, mpy(t, in), in.c) },
	isa.Mpys: func(t *translator, in operands) value { return t.imm(x86.PSRAD, mpy(t, in), 16) },
	isa.Mpyu: func(t *translator, in operands) value {
		return t.op(x86.PMULLD, t.with(x86.PAND, in.a, 0xffff), t.with(x86.PAND, in.b, 0xffff))
	},
	isa.Mpyh:  func(t *translator, in operands) value { return t.op(x86.PMULLW, t.imm(x86.PSLLD, in.b, 16), in.a) },
	isa.Mpyhh: mpyhh, isa.Mpyhha: plus(mpyhh), isa.Mpyhhu: mpyhhu, isa.Mpyhhau: plus(mpyhhu),

	isa.Clz: func(t *translator, in operands) value {
		// The count is in the exponent. A hole below the top bit keeps the
		// conversion from rounding up to the next one.
		float := t.unary(x86.CVTDQ2PS, t.op(x86.PANDN, t.imm(x86.PSRLD, in.a, 8), in.a))
		return t.with(x86.PMINSD, t.op(x86.PSUBUSW, t.words(127+31), t.imm(x86.PSRLD, float, 23)), 32)
	},
	isa.Cntb: func(t *translator, in operands) value {
		counts := t.constant(Quad{0x02010100, 0x03020201, 0x03020201, 0x04030302})
		return t.op(x86.PADDB, t.op(x86.PSHUFB, counts, t.nibbles(in.a)), t.op(x86.PSHUFB, counts, t.with(x86.PAND, in.a, 0x0f0f0f0f)))
	},
	isa.Avgb: same(x86.PAVGB),
	isa.Absdb: func(t *translator, in operands) value {
		return t.op(x86.POR, t.op(x86.PSUBUSB, in.a, in.b), t.op(x86.PSUBUSB, in.b, in.a))
	},
	isa.Sumb: func(t *translator, in operands) value {
		sum := func(v value) value { return t.with(x86.PMADDWD, t.with(x86.PMADDUBSW, v, 0x01010101), 0x00010001) }
		return t.op(x86.POR, t.imm(x86.PSLLD, sum(in.b), 16), sum(in.a))
	},
	isa.Xsbh: func(t *translator, in operands) value { return t.imm(x86.PSRAW, t.imm(x86.PSLLW, in.a, 8), 8) },
	isa.Xshw: func(t *translator, in operands) value { return t.with(x86.PMADDWD, in.a, 1) },
	isa.Xswd: func(t *translator, in operands) value {
		return t.op(x86.PSRAVD, t.imm(x86.PSHUFD, in.a, 0b10_10_00_00), t.constant(Quad{0, 31, 0, 31}))
	},

	isa.And: same(x86.PAND), isa.Nand: inverted(same(x86.PAND)), isa.Andc: swapped(x86.PANDN),
	isa.Or: same(x86.POR), isa.Nor: inverted(same(x86.POR)), isa.Orc: inverted(same(x86.PANDN)),
	isa.Xor: same(x86.PXOR), isa.Eqv: inverted(same(x86.PXOR)),
	isa.Selb: func(t *translator, in operands) value {
		return t.op(x86.POR, t.op(x86.PANDN, in.c, in.a), t.op(x86.PAND, in.c, in.b))
	},
	isa.Orx: func(t *translator, in operands) value {
		pairs := t.op(x86.POR, t.imm(x86.PSRLDQ, in.a, 8), in.a)
		return t.asScalar(t.op(x86.POR, t.imm(x86.PSRLDQ, pairs, 4), pairs))
	},

	isa.Ceqb: same(x86.PCMPEQB), isa.Cgtb: same(x86.PCMPGTB), isa.Clgtb: unsigned(x86.PCMPGTB, 0x80808080),
	isa.Ceqh: same(x86.PCMPEQW), isa.Cgth: same(x86.PCMPGTW), isa.Clgth: unsigned(x86.PCMPGTW, 0x80008000),
	isa.Ceq: same(x86.PCMPEQD), isa.Cgt: same(x86.PCMPGTD), isa.Clgt: unsigned(x86.PCMPGTD, sign),
}

func addWords(t *translator, in operands) value {
	v := t.op(x86.PADDD, in.a, in.b)
	if s := t.sumOf(in.a, in.b); s.second == none {
		t.values[v].base, t.values[v].offset = s.first, s.offset
	}
	return v
}

func mpy(t *translator, in operands) value {
	return t.op(x86.PMADDWD, t.with(x86.PAND, in.b, 0xffff), in.a)
}

func mpyhh(t *translator, in operands) value {
	return t.op(x86.PMADDWD, t.with(x86.PAND, in.b, 0xffff0000), in.a)
}

func mpyhhu(t *translator, in operands) value {
	return t.op(x86.PMULLD, t.imm(x86.PSRLD, in.a, 16), t.imm(x86.PSRLD, in.b, 16))
}

// addWithCarry adds a, b and the lowest bit of in.
func (t *translator) addWithCarry(a, b, in value) value {
	return t.op(x86.PADDD, t.op(x86.PADDD, a, b), t.with(x86.PAND, in, 1))
}

// carry is the bit that falls out of that sum.
func (t *translator) carry(a, b, in value) value {
	passed := t.op(x86.PANDN, t.addWithCarry(a, b, in), t.op(x86.POR, a, b))
	return t.imm(x86.PSRLD, t.op(x86.POR, passed, t.op(x86.PAND, a, b)), 31)
}

// nibbles returns the upper half of each byte.
func (t *translator) nibbles(v value) value {
	return t.with(x86.PAND, t.imm(x86.PSRLW, v, 4), 0x0f0f0f0f)
}

// asScalar moves the host's first word to the preferred slot, and clears the rest.
func (t *translator) asScalar(v value) value { return t.imm(x86.PSLLDQ, v, 4*Preferred) }
