package spu

import (
	"math"
	"slices"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A value is a quadword that translated code computes once and never changes.
// It lives in a host register, at a home in memory, or both.
type value int32

const none value = 0

type valueInfo struct {
	home    x86.Operand
	hasHome bool
	known   bool // at translation, as quad
	// picksOnly marks a shuffle pattern that asks for no constant bytes.
	picksOnly bool
	// signedZero marks a single-precision result whose zeros may be negative.
	signedZero bool
	// If base is set, the preferred slot is base's plus offset.
	base    value
	offset  uint32
	loaded  bool // in reg
	reg     x86.Reg
	nextUse int32
	quad    Quad
}

const (
	never = math.MaxInt32
	soon  = 24 // uses, over which a value is likely to keep its register
)

// An emitter turns operations on values into host instructions. A block goes
// through it twice. The rehearsal only lists the uses of values, so that the
// second pass can always give up the register that it needs last.
type emitter struct {
	x86.Assembler
	native *native

	rehearsal bool
	uses      []value
	firstUse  []int32 // of each value
	nextUse   []int32 // for each use still to come, the next of the same value

	values    []valueInfo
	constants map[Quad]value
	holder    [vCauses]value // of each vector register
	spilled   []value        // the holder of each of the frame's spills
	// The instruction in hand reads the pinned registers, and perhaps fetched
	// from its home.
	pinned  uint16
	fetched value
}

// begin starts a pass.
func (e *emitter) begin(rehearsal bool) {
	if !rehearsal {
		e.firstUse, e.nextUse = make([]int32, len(e.values)), make([]int32, len(e.uses))
		for v := range e.firstUse {
			e.firstUse[v] = never
		}
		for i := len(e.uses) - 1; i >= 0; i-- {
			v := e.uses[i]
			e.nextUse[i], e.firstUse[v] = e.firstUse[v], int32(i)
		}
	}
	e.rehearsal, e.Code, e.values = rehearsal, e.Code[:0], append(e.values[:0], valueInfo{nextUse: never})
}

func (e *emitter) define(info valueInfo) value {
	v := value(len(e.values))
	if !e.rehearsal {
		info.nextUse = e.firstUse[v]
	}
	e.values = append(e.values, info)
	return v
}

// reserve takes quadwords from the pool, and returns the index of the first.
func (n *native) reserve(quads ...Quad) int {
	n.pooled += copy(n.pool[n.pooled:n.pooled+len(quads)], quads)
	return n.pooled - len(quads)
}

func inPool(index int) x86.Operand {
	return inFrame(unsafe.Offsetof(frame{}.pool)).Plus(16 * int32(index))
}

func (e *emitter) constant(q Quad) value {
	v := e.constants[q]
	if v == none {
		index, ok := e.native.constants[q]
		if !ok {
			index = e.native.reserve(q)
			e.native.constants[q] = index
		}
		v = e.define(valueInfo{home: inPool(index), hasHome: true, known: true, quad: q})
		e.constants[q] = v
	}
	return v
}

// words returns the constant with w in every word.
func (e *emitter) words(w uint32) value { return e.constant(splat(w)) }

// table returns the place of an instruction's table, whose rows row gives.
func (e *emitter) table(op isa.Op, rows uint32, row func(uint32) Quad) x86.Operand {
	index, ok := e.native.tables[op]
	if !ok {
		index = e.native.pooled
		for i := range rows {
			e.native.reserve(row(i))
		}
		e.native.tables[op] = index
	}
	return inPool(index)
}

// known returns the contents of v, if they are known at translation.
func (e *emitter) known(v value) (Quad, bool) { return e.values[v].quad, e.values[v].known }

// word copies one word of v to a general register.
func (e *emitter) word(r x86.Reg, v value, lane int) {
	if e.count(v); e.values[v].hasHome {
		e.Int(x86.Load, r, e.values[v].home.Plus(4*int32(lane)))
	} else {
		e.Vec(x86.PEXTRD, e.values[v].reg, 0, r.Direct())
		e.Byte(byte(lane))
	}
}

// spare returns the unpinned register whose holder is needed last.
func (e *emitter) spare() (best x86.Reg, neededAt int32) {
	neededAt = -1
	for r, v := range e.holder {
		if at := e.values[v].nextUse; e.pinned>>r&1 == 0 && at > neededAt {
			if best, neededAt = x86.Reg(r), at; at == never {
				break
			}
		}
	}
	return best, neededAt
}

// assign gives a register to v, first saving its holder if need be.
func (e *emitter) assign(r x86.Reg, v value) {
	old := &e.values[e.holder[r]]
	if old.loaded = false; old.nextUse != never && !old.hasHome {
		slot := slices.IndexFunc(e.spilled, func(v value) bool { return e.values[v].nextUse == never && v != e.fetched })
		if slot < 0 {
			slot, e.spilled = len(e.spilled), append(e.spilled, none)
		}
		e.spilled[slot] = e.holder[r]
		old.home, old.hasHome = inFrame(unsafe.Offsetof(frame{}.spills)).Plus(16*int32(slot)), true
		e.Vec(x86.MOVUPSStore, r, 0, old.home)
	}
	e.holder[r], e.values[v].reg, e.values[v].loaded = v, r, true
}

// count notes one use of v.
func (e *emitter) count(v value) {
	if e.rehearsal {
		e.uses = append(e.uses, v)
	} else {
		e.values[v].nextUse, e.nextUse = e.nextUse[0], e.nextUse[1:]
	}
}

// use readies v as a source of the next instruction. It stays in memory if
// that is allowed and no register is better spent on it.
func (e *emitter) use(v value, memory bool) x86.Operand {
	if e.count(v); e.rehearsal {
		return x86.Operand{}
	}
	info := &e.values[v]
	e.fetched = v
	if !info.loaded {
		r, neededAt := e.spare()
		if memory && (neededAt <= info.nextUse || int(info.nextUse) > len(e.uses)-len(e.nextUse)+soon) {
			return info.home
		}
		e.assign(r, v)
		e.Vec(x86.MOVUPS, r, 0, info.home)
	}
	e.pinned |= 1 << info.reg
	return info.reg.Direct()
}

// register readies v in a register.
func (e *emitter) register(v value) x86.Reg {
	e.use(v, false)
	return e.values[v].reg
}

// result returns a new value and the register in which to compute it, which
// may be that of a source.
func (e *emitter) result() (value, x86.Reg) {
	v := e.define(valueInfo{})
	if e.pinned = 0; !e.rehearsal {
		r, _ := e.spare()
		e.assign(r, v)
	}
	return v, e.values[v].reg
}

// opAt returns op of a, which may be none, and a host operand.
func (e *emitter) opAt(op x86.VecOp, a value, b x86.Operand) value {
	var first x86.Reg
	if a != none {
		first = e.register(a)
	}
	v, r := e.result()
	e.Vec(op, r, first, b)
	return v
}

// op returns op of a and b.
func (e *emitter) op(op x86.VecOp, a, b value) value {
	first, second := e.register(a), e.use(b, true)
	v, r := e.result()
	e.Vec(op, r, first, second)
	return v
}

// unary returns op of a.
func (e *emitter) unary(op x86.VecOp, a value) value {
	return e.opAt(op, none, e.use(a, op.TakesMemory()))
}

// imm returns op of a and an immediate.
func (e *emitter) imm(op x86.VecOp, a value, imm uint32) value {
	v := e.unary(op, a)
	e.Byte(byte(imm))
	return v
}

// blend takes each byte from b if that of the mask has its top bit set, and
// otherwise from a.
func (e *emitter) blend(a, b, mask value) value {
	r := e.register(mask)
	v := e.op(x86.PBLENDVB, a, b)
	e.Byte(byte(r) << 4)
	return v
}

// fused returns the multiply-add op of a times b, and c.
func (e *emitter) fused(op x86.VecOp, a, b, c value) value {
	// Were c to stay unpinned, loading a or b could take its register.
	addend := e.register(c)
	first, second := e.register(a), e.use(b, true)
	v, r := e.define(valueInfo{}), addend
	if !e.rehearsal {
		if spare, neededAt := e.spare(); neededAt < e.values[c].nextUse || e.values[c].nextUse == never {
			e.assign(r, v)
		} else {
			r = spare
			e.assign(r, v)
			e.Vec(x86.MOVUPS, r, 0, addend.Direct())
		}
	}
	e.pinned = 0
	e.Vec(op, r, first, second)
	return v
}

// signs collects the top bits of v's lanes in AX.
func (e *emitter) signs(op x86.VecOp, v value) {
	e.Vec(op, x86.AX, 0, e.use(v, false))
	e.pinned = 0
}

func (e *emitter) store(to x86.Operand, v value) {
	e.Vec(x86.MOVUPSStore, e.register(v), 0, to)
	e.pinned = 0
}
