package spu

import (
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

var permuteRecipes = map[isa.Op]recipe{
	isa.Shlh:   shifted(x86.PSLLW, 0, 1, 31),
	isa.Rothm:  shifted(x86.PSRLW, 0, -1, 31),
	isa.Rotmah: shifted(x86.PSRAW, 0, -1, 31),
	isa.Shl:    shifted(x86.PSLLD, x86.PSLLVD, 1, 63),
	isa.Rotm:   shifted(x86.PSRLD, x86.PSRLVD, -1, 63),
	isa.Rotma:  shifted(x86.PSRAD, x86.PSRAVD, -1, 63),
	isa.Roth:   either(shifted(x86.PSLLW, 0, 1, 15), shifted(x86.PSRLW, 0, -1, 15)),
	isa.Rot:    either(shifted(x86.PSLLD, x86.PSLLVD, 1, 31), shifted(x86.PSRLD, x86.PSRLVD, -1, 31)),

	isa.Shlqbi: func(t *translator, in operands) value {
		return t.funnel(x86.PSLLQ, x86.PSRLQ, in.a, t.imm(x86.PSLLDQ, in.a, 8), in.b)
	},
	isa.Rotqbi: func(t *translator, in operands) value {
		return t.funnel(x86.PSLLQ, x86.PSRLQ, in.a, t.imm(x86.PSHUFD, in.a, 0b01_00_11_10), in.b)
	},
	isa.Rotqmbi: func(t *translator, in operands) value {
		return t.funnel(x86.PSRLQ, x86.PSLLQ, in.a, t.imm(x86.PSRLDQ, in.a, 8), t.op(x86.PSUBD, t.words(0), in.b))
	},
	isa.Shlqby: movesBytes(isa.Shlqby, 0), isa.Shlqbybi: movesBytes(isa.Shlqby, 3),
	isa.Rotqby: movesBytes(isa.Rotqby, 0), isa.Rotqbybi: movesBytes(isa.Rotqby, 3),
	isa.Rotqmby: movesBytes(isa.Rotqmby, 0), isa.Rotqmbybi: movesBytes(isa.Rotqmby, 3),

	isa.Shufb: shufb,
	isa.Cbx:   inserts(1, isa.Cbx), isa.Chx: inserts(2, isa.Chx), isa.Cwx: inserts(4, isa.Cwx), isa.Cdx: inserts(8, isa.Cdx),

	isa.Fsmb: expands(x86.PCMPEQB, Quad{0x0c0c0c0c, 0x0c0c0c0c, 0x0d0d0d0d, 0x0d0d0d0d}, Quad{0x08040201, 0x80402010, 0x08040201, 0x80402010}),
	isa.Fsmh: expands(x86.PCMPEQW, splat(0x0c0c0c0c), Quad{0x00020001, 0x00080004, 0x00200010, 0x00800040}),
	isa.Fsm:  expands(x86.PCMPEQD, splat(0x0c0c0c0c), Quad{1, 2, 4, 8}),
	isa.Gbb:  gathers(Quad{0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c}),
	isa.Gbh:  gathers(Quad{0x06040200, 0x0e0c0a08, 0x80808080, 0x80808080}),
	isa.Gb:   gathers(Quad{0x0c080400, 0x80808080, 0x80808080, 0x80808080}),
}

// shifted is the recipe of a shift of each lane by (direction * b) & mask.
// The host has a form for counts that vary only for words.
func shifted(fixed, varying x86.VecOp, direction int32, mask uint32) recipe {
	return func(t *translator, in operands) value {
		q, known := t.known(in.b)
		if known && (varying != 0 && q == splat(q[0]) || q == inHalves(int32(q[0]))) {
			return t.imm(fixed, in.a, uint32(direction)*q[0]&mask)
		}
		if varying == 0 {
			return none
		}
		if direction < 0 {
			in.b = t.op(x86.PSUBD, t.words(0), in.b)
		}
		return t.op(varying, in.a, t.with(x86.PAND, in.b, mask))
	}
}

// either joins the two shifts of a rotation.
func either(left, right recipe) recipe {
	return func(t *translator, in operands) value {
		if v := left(t, in); v != none {
			return t.op(x86.POR, v, right(t, in))
		}
		return none
	}
}

// funnel shifts the doublewords of a by the low three bits of count's preferred
// slot, and fills them from those of neighbour.
func (t *translator) funnel(forth, back x86.VecOp, a, neighbour, count value) value {
	n := t.with(x86.PAND, t.imm(x86.PSRLDQ, count, 4*Preferred), 7)
	return t.op(x86.POR, t.op(forth, a, n), t.op(back, neighbour, t.op(x86.PSUBD, t.constant(Quad{64}), n)))
}

// row returns the place of the row of a table that the low five bits of AX select.
func (t *translator) row(op isa.Op, row func(uint32) Quad) x86.Operand {
	t.Imm(x86.And, ax, 31)
	t.Int(x86.Add, x86.AX, ax)
	return t.table(op, 32, row).Indexed(x86.AX, 3)
}

// movesBytes is the recipe of op, with a count of b >> shift. The interpreter
// shows where each byte goes.
func movesBytes(op isa.Op, shift int) recipe {
	control := func(count uint32) Quad {
		q, b := Quad{0x83828180, 0x87868584, 0x8b8a8988, 0x8f8e8d8c}, Scalar(count)
		operations[op](&q, &q, &b, nil)
		eachByte(&q, &q, &q, func(x, _ uint8) uint8 { return x ^ 0x80 })
		return q
	}
	return func(t *translator, in operands) value {
		if q, known := t.known(in.b); known {
			return t.op(x86.PSHUFB, in.a, t.constant(control(q[Preferred]>>shift)))
		}
		if t.load(x86.AX, t.sumOf(in.b)); shift != 0 {
			t.Shift(x86.AX, -shift)
		}
		return t.opAt(x86.PSHUFB, in.a, t.row(op, control))
	}
}

func inserts(size uint32, op isa.Op) recipe {
	return func(t *translator, in operands) value {
		t.load(x86.AX, t.sumOf(in.a, in.b))
		v := t.opAt(x86.MOVUPS, none, t.row(op, func(address uint32) Quad { return insertion(address, size) }))
		t.values[v].picksOnly = true
		return v
	}
}

// A pattern is shufb's third operand as the host needs it. The shuffles of a
// block share those that they can.
type pattern struct {
	index     value // into either source, or with the top bit set for a constant
	fromB     value // has the top bit of each byte set if it comes from b
	constants value // zero in the bytes that are picked
}

func shufb(t *translator, in operands) value {
	p := t.patterns[in.c]
	if p.index == none {
		p.index = t.with(x86.PXOR, in.c, 0x0f0f0f0f)
	}
	v := t.op(x86.PSHUFB, in.a, p.index)
	if in.a != in.b {
		if p.fromB == none {
			p.fromB = t.imm(x86.PSLLW, in.c, 3)
		}
		v = t.blend(v, t.op(x86.PSHUFB, in.b, p.index), p.fromB)
	}
	if !t.values[in.c].picksOnly {
		if p.constants == none {
			p.constants = t.op(x86.PSHUFB, t.constant(Quad{3: 0x8080ffff}), t.nibbles(in.c))
		}
		v = t.op(x86.POR, v, p.constants)
	}
	t.patterns[in.c] = p
	return v
}

// expands is the recipe of a mask whose lanes each test one of bits in the
// byte that source picks for them.
func expands(equal x86.VecOp, source, bits Quad) recipe {
	return func(t *translator, in operands) value {
		return t.op(equal, t.op(x86.PAND, t.op(x86.PSHUFB, in.a, t.constant(source)), t.constant(bits)), t.constant(bits))
	}
}

// gathers is the recipe that collects the lowest bit of the bytes that source picks.
func gathers(source Quad) recipe {
	return func(t *translator, in operands) value {
		t.signs(x86.PMOVMSKB, t.imm(x86.PSLLW, t.op(x86.PSHUFB, in.a, t.constant(source)), 7))
		return t.asScalar(t.opAt(x86.MOVD, none, ax))
	}
}
