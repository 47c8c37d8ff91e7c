package spu

import (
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
		t.handOverIf(x86.NotEqual)
	}
	t.Imm(x86.Cmp, rMode.Direct(), int32(m))
	ready := t.Skip(x86.Equal)
	t.Int(x86.Test, rMode, rMode.Direct())
	saved := t.Skip(x86.NotEqual)
	t.Vec(x86.STMXCSR, 0, 0, hostMode)
	t.Land(saved)
	wanted := inFrame(unsafe.Offsetof(frame{}.mode))
	t.Set(rMode.Direct(), uint32(m))
	t.Int(x86.Store, rMode, wanted)
	t.Vec(x86.LDMXCSR, 0, 0, wanted)
	t.Land(ready)
}

// handOverIfAny does so if any word of v has its top bit set.
func (t *translator) handOverIfAny(v value) {
	t.signs(x86.MOVMSKPS, v)
	t.Int(x86.Test, x86.AX, ax)
	t.handOverIf(x86.NotEqual)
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
		t.handOverIfNaN(in.a)
		return t.imm(x86.PSHUFD, t.unary(x86.CVTPD2PS, in.a), 0b01_10_00_10)
	},
}

func withC(op x86.VecOp) recipe {
	return func(t *translator, in operands) value { return t.fused(op, in.a, in.b, in.c) }
}

func withT(op x86.VecOp) recipe {
	return func(t *translator, in operands) value { return t.fused(op, in.a, in.b, in.t) }
}

// inSingle completes the recipe of single-precision arithmetic. The host's
// result is the SPU's, but for the sign of zero, unless it is an infinity or a
// NaN, which any operand of exponent 255 causes, or the largest finite number,
// which overflow causes.
func inSingle(r recipe) recipe {
	return func(t *translator, in operands) value {
		const largest = exponent - 1
		t.need(singleMode)
		v := t.with(x86.ADDPS, r(t, in), 0)
		t.handOverIfAny(t.op(x86.PXOR, t.with(x86.PADDD, v, sign-largest), v))
		return v
	}
}

// inDouble completes that of double precision, where only NaNs differ.
func inDouble(r recipe) recipe {
	return func(t *translator, in operands) value {
		t.need(doubleMode)
		v := r(t, in)
		t.handOverIfNaN(v)
		return v
	}
}

func (t *translator) handOverIfNaN(v value) {
	const unordered = 3
	nan := t.op(x86.CMPPD, v, v)
	t.Byte(unordered)
	t.handOverIfAny(nan)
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
	for lane := range int32(4) {
		t.Int(x86.Load, x86.AX, t.values[x].home.Plus(4*lane))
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
