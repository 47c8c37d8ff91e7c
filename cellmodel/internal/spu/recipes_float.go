package spu

import (
	"cmp"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A mode is a setting of the host's floating-point control register, MXCSR.
type mode uint32

const (
	// Every exception is masked, and denormal inputs read as zero. The flags
	// start raised, because raising one is slow.
	doubleMode mode = 0x1fff
	// Results are also truncated, and flushed to zero if they are denormal.
	singleMode mode = doubleMode | 0xe000
)

// need puts the host in a mode.
func (t *translator) need(m mode) {
	if t.mode == m {
		return
	}
	if t.mode = m; m == doubleMode {
		const roundings = 0xf00
		t.Int(x86.Load, x86.AX, inCore(unsafe.Offsetof(Core{}.fpscr)+4*Preferred))
		t.Imm(x86.And, ax, roundings)
		t.doubt(0, ax)
	}
	t.Imm(x86.Cmp, presentMode, int32(m))
	ready := t.Skip(x86.Equal)
	t.Imm(x86.Cmp, presentMode, 0)
	saved := t.Skip(x86.NotEqual)
	t.Vec(x86.STMXCSR, 0, 0, hostMode)
	t.Land(saved)
	t.Set(presentMode, uint32(m))
	t.Vec(x86.LDMXCSR, 0, 0, presentMode)
	t.Land(ready)
}

// extremes sum up a transaction's floating-point results.
type extremes struct {
	signed, unsigned value // the greatest of the singles, read as integers
	unordered        value // a NaN in each lane in which a double was one
}

func (t *translator) watchSingle(v value) {
	if x := &t.extremes; x.signed == none {
		x.signed, x.unsigned = v, v
	} else {
		x.signed, x.unsigned = t.op(x86.PMAXSD, v, x.signed), t.op(x86.PMAXUD, v, x.unsigned)
	}
}

func (t *translator) watchDouble(v value) {
	const unordered = 3
	t.extremes.unordered = t.op(x86.CMPPD, v, cmp.Or(t.extremes.unordered, v))
	t.Byte(unordered)
}

// doubtExtremes doubts the transaction if a result may not be the SPU's. Of
// doubles, only NaNs differ. So do singles that are infinities or NaNs, which
// any operand of exponent 255 causes, or the largest finite number, which
// overflow causes.
func (t *translator) doubtExtremes() {
	const largest = exponent - 1
	if x := t.extremes; x.signed != none {
		magnitude := t.op(x86.PMAXSD, t.with(x86.PAND, x.unsigned, sign-1), x.signed)
		t.signs(x86.MOVMSKPS, t.with(x86.PCMPGTD, magnitude, largest-1))
		t.doubt(0, ax)
	}
	if x := t.extremes; x.unordered != none {
		t.signs(x86.MOVMSKPS, x.unordered)
		t.doubt(0, ax)
	}
}

var floatRecipes = map[isa.Op]recipe{
	isa.Fa: inSingle(same(x86.ADDPS)), isa.Fs: inSingle(same(x86.SUBPS)), isa.Fm: inSingle(same(x86.MULPS)),
	isa.Fma: inSingle(withC(x86.FMADD231PS)), isa.Fms: inSingle(withC(x86.FMSUB231PS)), isa.Fnms: inSingle(withC(x86.FNMADD231PS)),

	isa.Fceq: ordered(x86.PCMPEQD, true), isa.Fcmeq: ordered(x86.PCMPEQD, false),
	isa.Fcgt: ordered(x86.PCMPGTD, true), isa.Fcmgt: ordered(x86.PCMPGTD, false),

	isa.Frest: func(t *translator, in operands) value {
		e := t.with(x86.PAND, in.a, exponent)
		rest := t.op(x86.POR, t.op(x86.PSUBUSW, t.words(253<<23), e), t.with(x86.PAND, in.a, sign))
		return t.estimate(isa.Frest, reciprocals[:], in.a, e, rest)
	},
	isa.Frsqest: func(t *translator, in operands) value {
		e := t.with(x86.PAND, in.a, exponent)
		half := t.with(x86.PAND, t.imm(x86.PSRLD, t.with(x86.PADDD, e, 1<<23), 1), exponent)
		return t.estimate(isa.Frsqest, roots[:], in.a, e, t.op(x86.PSUBD, t.words(190<<23), half))
	},
	isa.Fi: func(t *translator, in operands) value {
		// Here m has 31 bits of fraction, and its sign says that it fell below one.
		base := t.imm(x86.PSLLD, t.with(x86.PAND, in.b, 0x1fff<<10), 8)
		fall := t.op(x86.PMULLD, t.with(x86.PAND, in.b, 0x3ff), t.with(x86.PAND, in.a, 0x7ffff))
		m := t.op(x86.PSUBD, base, t.imm(x86.PSRLD, t.with(x86.PADDD, fall, 1), 1))
		below := t.imm(x86.PSRAD, m, 31)
		e := t.op(x86.PADDD, t.with(x86.PAND, in.b, exponent), t.imm(x86.PSLLD, below, 23))
		f := t.with(x86.PAND, t.op(x86.PSRLVD, m, t.with(x86.PADDD, below, 8)), fraction)
		v := t.op(x86.POR, t.op(x86.POR, e, f), t.with(x86.PAND, in.b, sign))
		return t.op(x86.PAND, v, t.with(x86.PCMPGTD, e, 0))
	},

	isa.Csflt: scaled(func(t *translator, a value, scale int32) value {
		return t.times(t.unary(x86.CVTDQ2PS, a), -scale)
	}),
	isa.Cuflt: scaled(func(t *translator, a value, scale int32) value {
		high := t.times(t.unary(x86.CVTDQ2PS, t.imm(x86.PSRLD, a, 16)), 16)
		return t.times(t.op(x86.ADDPS, high, t.unary(x86.CVTDQ2PS, t.with(x86.PAND, a, 0xffff))), -scale)
	}),
	// Out of range, the host's conversion gives the most negative integer.
	isa.Cflts: scaled(func(t *translator, a value, scale int32) value {
		x := t.times(a, scale)
		return t.op(x86.PXOR, t.unary(x86.CVTTPS2DQ, x), t.with(x86.PCMPGTD, x, powerOfTwo(31)-1))
	}),
	isa.Cfltu: scaled(func(t *translator, a value, scale int32) value {
		x := t.with(x86.PMAXSD, t.times(a, scale), 0)
		small, excess := t.unary(x86.CVTTPS2DQ, x), t.unary(x86.CVTTPS2DQ, t.with(x86.SUBPS, x, powerOfTwo(31)))
		v := t.op(x86.POR, small, t.op(x86.PAND, excess, t.imm(x86.PSRAD, small, 31)))
		return t.op(x86.POR, v, t.with(x86.PCMPGTD, x, powerOfTwo(32)-1))
	}),

	isa.Dfa: inDouble(same(x86.ADDPD)), isa.Dfs: inDouble(same(x86.SUBPD)), isa.Dfm: inDouble(same(x86.MULPD)),
	isa.Dfma: inDouble(withT(x86.FMADD231PD)), isa.Dfnma: negated(inDouble(withT(x86.FMADD231PD))),
	isa.Dfms: inDouble(withT(x86.FMSUB231PD)), isa.Dfnms: negated(inDouble(withT(x86.FMSUB231PD))),
	isa.Fesd: inDouble(func(t *translator, in operands) value {
		return t.unary(x86.CVTPS2PD, t.imm(x86.PSHUFD, in.a, 0b11_01))
	}),
	isa.Frds: func(t *translator, in operands) value {
		t.need(doubleMode)
		t.watchDouble(in.a)
		return t.imm(x86.PSHUFD, t.unary(x86.CVTPD2PS, in.a), 0b01_10_00_10)
	},
}

func withC(op x86.VecOp) recipe {
	return func(t *translator, in operands) value { return t.fused(op, in.a, in.b, in.c) }
}

func withT(op x86.VecOp) recipe {
	return func(t *translator, in operands) value { return t.fused(op, in.a, in.b, in.t) }
}

func inSingle(r recipe) recipe {
	return func(t *translator, in operands) value {
		t.need(singleMode)
		v := r(t, in)
		t.watchSingle(v)
		t.values[v].signedZero = true
		return v
	}
}

func inDouble(r recipe) recipe {
	return func(t *translator, in operands) value {
		t.need(doubleMode)
		v := r(t, in)
		t.watchDouble(v)
		return v
	}
}

// settle gives the zeros in a register their one sign. Single-precision
// arithmetic does not care, so a chain of it is settled only at its end.
func (t *translator) settle(r uint8) {
	if r != noSource && t.values[t.regs[r]].signedZero {
		t.regs[r] = t.with(x86.ADDPS, t.regs[r], 0)
	}
}

func negated(r recipe) recipe {
	return func(t *translator, in operands) value {
		return t.op(x86.PXOR, r(t, in), t.constant(Quad{1: sign, 3: sign}))
	}
}

// ordered is the recipe that compares singles, or their magnitudes, as integers.
func ordered(op x86.VecOp, signed bool) recipe {
	return func(t *translator, in operands) value {
		rank := func(x value) value {
			v := t.with(x86.PAND, x, sign-1)
			if v = t.op(x86.PAND, v, t.with(x86.PCMPGTD, v, fraction)); signed {
				v = t.op(x86.PSIGND, v, x)
			}
			return v
		}
		return t.op(op, rank(in.a), rank(in.b))
	}
}

// estimate joins rest with the segment for each word of x, and with the largest
// exponent where x's own, e, is zero.
func (t *translator) estimate(op isa.Op, segments []segment, x, e, rest value) value {
	table := t.table(op, uint32(len(segments)/4), func(i uint32) (q Quad) {
		for lane := range q {
			q[lane] = segments[4*int(i)+lane].bits()
		}
		return q
	})
	found := e
	for lane := range 4 {
		t.word(x86.AX, x, lane)
		t.Shift(x86.AX, -18)
		t.Imm(x86.And, ax, int32(len(segments)-1))
		found = t.opAt(x86.PINSRD, found, table.Indexed(x86.AX, 2))
		t.Byte(byte(lane))
	}
	return t.op(x86.POR, found, t.op(x86.POR, rest, t.with(x86.PAND, t.with(x86.PCMPEQD, e, 0), exponent)))
}

// scaled is the recipe of a conversion, for scales whose factor and its inverse
// are both normal numbers.
func scaled(convert func(t *translator, a value, scale int32) value) recipe {
	return func(t *translator, in operands) value {
		scale, _ := t.known(in.b)
		if scale[0] > 126 {
			return none
		}
		t.need(singleMode)
		return convert(t, in.a, int32(scale[0]))
	}
}

func powerOfTwo(n int32) uint32 { return uint32(127+n) << 23 }

// times multiplies by two to the n.
func (t *translator) times(v value, n int32) value {
	if n == 0 {
		return v
	}
	return t.with(x86.MULPS, v, powerOfTwo(n))
}
